"""Time a whole trial on the built-in engine beside llama.cpp running the same model.

    llama-server -m SmolLM2-360M-Instruct-Q8_0.gguf -c 8192 --port 8080 &
    cargo build --release
    python3 benches/engine.py --server http://127.0.0.1:8080

Each round runs `sot run` on the first sample question with an empty store. llama.cpp then gets
the same prompts and must write as many tokens for each, so both do the same work. Only the
built-in engine's time includes starting the program, loading the model and obeying the judge's
schema.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cost

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Stage:
    name: str
    prompt: str
    reply: str


@dataclass(frozen=True)
class Replay:
    seconds: float
    prompt_tokens: int
    reply_tokens: int


def run_builtin(sot: Path, model: str, *options: str) -> tuple[float, list[Stage]]:
    """The seconds that one trial takes, and its stages."""
    command = [
        str(sot),
        "run",
        "--model",
        f"builtin:{model}",
        "--limit",
        "1",
        "--jsonl",
    ]
    with tempfile.TemporaryDirectory() as home:
        start = time.perf_counter()
        done = subprocess.run(
            [*command, *options],
            env=cost.environment(Path(home)),
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        seconds = time.perf_counter() - start
    if done.returncode != 0:
        sys.exit(f"sot run failed:\n{done.stderr}")
    stages = json.loads(done.stdout)["stages"]
    return seconds, [Stage(one["name"], one["prompt"], one["reply"]) for one in stages]


def post(url: str, body: dict[str, Any]) -> Any:
    request = urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
    try:
        with urllib.request.urlopen(request) as response:
            return json.load(response)
    except OSError as error:
        sys.exit(f"{url}: {error}; start llama-server and give its address in --server")


def count_tokens(server: str, text: str) -> int:
    return len(post(f"{server}/tokenize", {"content": text})["tokens"])


def replay(server: str, stage: Stage) -> Replay:
    """Has llama.cpp read the stage's prompt and write a reply of the same length."""
    length = count_tokens(server, stage.reply)
    body = {
        "messages": [{"role": "user", "content": stage.prompt}],
        "max_tokens": length,
        "ignore_eos": True,
        "cache_prompt": False,
    }
    start = time.perf_counter()
    usage = post(f"{server}/v1/chat/completions", body)["usage"]
    seconds = time.perf_counter() - start
    if usage["completion_tokens"] != length:
        sys.exit(f"{stage.name}: llama.cpp did not write exactly {length} tokens")
    return Replay(seconds, usage["prompt_tokens"], length)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--server", default="http://127.0.0.1:8080")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--sot", type=Path, default=ROOT / "target/release/sot")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()

    # Untimed: the first start downloads and quantises, and the server maps its weights.
    replay(args.server, Stage("warm-up", "Hello", "Hello there"))
    shortest = ["--method", "zero-shot", "--max-tokens", "4", "--no-follow-up"]
    run_builtin(args.sot, args.model, *shortest)

    ratios = []
    for seed in range(1, args.rounds + 1):
        ours, stages = run_builtin(args.sot, args.model, "--seed", str(seed), "--no-follow-up")
        replays = [replay(args.server, stage) for stage in stages]
        theirs = sum(one.seconds for one in replays)
        ratios.append(ours / theirs)
        work = ", ".join(
            f"{stage.name} {one.prompt_tokens}+{one.reply_tokens}"
            for stage, one in zip(stages, replays, strict=True)
        )
        print(f"seed {seed}: prompt+reply tokens {work}")
        print(
            f"  built-in {ours:.1f} s, llama.cpp {theirs:.1f} s: {ours / theirs:.2f}x",
            flush=True,
        )
    print(f"median: {statistics.median(ratios):.2f}x the time of llama.cpp")


if __name__ == "__main__":
    main()
