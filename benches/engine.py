"""Time a whole trial on the built-in engine beside Ollama, with the same weights and equal lengths.

    python3 benches/engine.py --peer-model smollm3

Ollama must have SmolLM3-3B at Q4_0 under that name, or SmolLM2 at Q8_0 for `--model` of that kind.

Each round runs `sot run` on the first sample question, with an empty store. For each of its three
calls, Ollama then reads the same prompt on the CPU and writes as many tokens. Both times include
loading the model once. Only the engine's includes starting the program.

Ollama's rates are those that it reports, and the engine's come from the times in the store. The
engine's loading is what is left of its time, so it is rough.
"""

import statistics
import sys

import arguments
import builtin_trial
from ollama_peer import Ollama

STAGES = 3


def show(name: str, timing: builtin_trial.Timing) -> None:
    rates = f"reads {timing.reading_rate:.1f} and writes {timing.writing_rate:.1f} tokens/s"
    print(f"  {name:9}{timing.seconds:6.1f} s: loads in {timing.loading_seconds:.1f} s, {rates}", flush=True)


def main() -> None:
    parser = arguments.parser(__doc__, rounds=3)
    parser.add_argument("--ollama", default="127.0.0.1:11434", metavar="HOST:PORT", help="[%(default)s]")
    parser.add_argument("--peer-model", default="smollm3", help="Ollama's name for it [%(default)s]")
    parser.add_argument("--model", default="builtin:HuggingFaceTB/SmolLM3-3B", help="[%(default)s]")
    parser.add_argument("--max-tokens", default="128", help="the cap of each stage [%(default)s]")
    args = parser.parse_args()
    ollama = Ollama(args.ollama, args.peer_model)

    level = ollama.ask("show", {})["details"]["quantization_level"]
    own_level = "Q4_0" if "SmolLM3" in args.model else "Q8_0"
    if level != own_level:
        sys.exit(f"{args.peer_model} is at {level} and the engine at {own_level}; see --help")
    print(f"Ollama {ollama.ask('version')['version']}, {args.peer_model}", flush=True)
    # Untimed: the engine's first start downloads, and both first read their weights from disk.
    ollama.load_afresh(window=512)
    ollama.unload()
    builtin_trial.run(args.sot, args.model, "--method", "zero-shot", "--max-tokens", "4")

    ratios = []
    for seed in range(1, args.rounds + 1):
        flags = ["--seed", str(seed), "--max-tokens", args.max_tokens]
        (seconds, _, peak_mib, _), calls = builtin_trial.run(args.sot, args.model, *flags)
        print(f"seed {seed}: tokens read+written {', '.join(f'{one.read}+{one.written}' for one in calls)}")
        if len(calls) < STAGES:
            print("  left out, since a stage did not finish")
            continue
        show("built-in", builtin_trial.timing(seconds, calls))
        theirs = ollama.trial(calls, seed)
        show("Ollama", theirs)
        ratios.append(seconds / theirs.seconds)
        print(f"  ratio {ratios[-1]:.2f}x; the engine's peak memory is {peak_mib:.0f} MiB", flush=True)
    if not ratios:
        sys.exit("no round finished")
    print(f"median of {len(ratios)}: {statistics.median(ratios):.2f}x the time of Ollama")


if __name__ == "__main__":
    main()
