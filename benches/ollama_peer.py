"""Has Ollama repeat the work of a built-in engine's trial: the same tokens read, and as many written."""

import json
import sys
import time
import urllib.error
import urllib.request
from dataclasses import dataclass
from typing import Any

from builtin_trial import Call, Timing

# What each chat template adds before the messages, and before the reply, when there is no system message.
SMOLLM2 = ("You are a helpful AI assistant named SmolLM, trained by Hugging Face<|im_end|>\n", "")
SMOLLM3_SYSTEM = (
    f"## Metadata\n\nKnowledge Cutoff Date: June 2025\nToday Date: {time.strftime('%d %B %Y')}\n"
    "Reasoning Mode: /no_think\n\n## Custom Instructions\n\n"
    "You are a helpful AI assistant named SmolLM, trained by Hugging Face.\n\n"
)
SMOLLM3 = (SMOLLM3_SYSTEM, "<think>\n\n</think>\n")
# Added to the text of a model that has stopped, which would otherwise stop again at once.
NUDGE = "\n\nHere is a longer explanation. First,"
UNLOAD_SECONDS = 60


def raw_prompt(messages: list[dict[str, str]], model: str) -> str:
    """Renders a chat as the built-in engine does, since Ollama's own template may differ."""
    system, opening = SMOLLM3 if "smollm3" in model.lower() else SMOLLM2
    text = "".join(f"<|im_start|>{turn['role']}\n{turn['content']}<|im_end|>\n" for turn in messages)
    return f"<|im_start|>system\n{system}{text}<|im_start|>assistant\n{opening}"


@dataclass(frozen=True)
class Replay:
    seconds: float
    reading_seconds: float
    writing_seconds: float


@dataclass(frozen=True)
class Ollama:
    address: str
    model: str

    def ask(self, path: str, body: dict[str, Any] | None = None) -> Any:
        url = f"http://{self.address}/api/{path}"
        data = None if body is None else json.dumps({"model": self.model, "stream": False, **body}).encode()
        request = urllib.request.Request(url, data, {"Content-Type": "application/json"})
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            sys.exit(f"{url}: {error.read().decode()}; is {self.model} in `ollama list`?")
        except OSError as error:
            sys.exit(f"{url}: {error}; start Ollama, and give its HOST:PORT in --ollama")

    def generate(self, prompt: str, tokens: int, window: int, seed: int = 0) -> Any:
        options = {"num_predict": tokens, "num_ctx": window, "num_gpu": 0, "temperature": 1, "seed": seed}
        reply = self.ask("generate", {"prompt": prompt, "raw": True, "keep_alive": "5m", "options": options})
        if not reply.get("done"):
            sys.exit("Ollama broke off a reply, and gave no times for it")
        return reply

    def unload(self) -> None:
        self.ask("generate", {"keep_alive": 0})
        # The reply can come before the model is gone.
        deadline = time.monotonic() + UNLOAD_SECONDS
        while any(one["name"] in (self.model, f"{self.model}:latest") for one in self.ask("ps")["models"]):
            if time.monotonic() > deadline:
                sys.exit(f"Ollama did not unload {self.model}; is another program using it?")
            time.sleep(0.1)

    def load_afresh(self, window: int) -> float:
        """Empties the prompt cache, which has no switch. Returns the seconds until the model was ready."""
        self.unload()
        start = time.perf_counter()
        # One token pages the weights in, and is the start of no real prompt.
        self.generate("Hi", 1, window)
        return time.perf_counter() - start

    def replay(self, call: Call, window: int, seed: int) -> Replay:
        text = raw_prompt(call.messages, self.model)
        start = time.perf_counter()
        reply = self.generate(text, call.written, window, seed)
        seconds = time.perf_counter() - start
        if reply["prompt_eval_count"] != call.read:
            print(f"  unequal prompts: Ollama read {reply['prompt_eval_count']} tokens, not {call.read}")
        reading, writing = reply["prompt_eval_duration"] / 1e9, reply.get("eval_duration", 0) / 1e9
        missing = call.written - max(1, reply.get("eval_count", 0))
        # Ollama cannot be told to ignore the end token, so it goes on from its own text. Only the writing
        # of that is timed, and its first token is not counted, since that comes of the reading.
        while missing > 0:
            seed += 1
            text += reply["response"] + NUDGE
            reply = self.generate(text, missing + 1, window, seed)
            # Past its window, Ollama would drop text and so do less work.
            if reply["prompt_eval_count"] + missing >= window:
                sys.exit(f"Ollama stopped too often to write {call.written} tokens")
            missing -= max(0, reply.get("eval_count", 0) - 1)
            more = reply.get("eval_duration", 0) / 1e9
            seconds, writing = seconds + more, writing + more
        return Replay(seconds, reading, writing)

    def trial(self, calls: list[Call], seed: int) -> Timing:
        """Each call finds the start that it shares with the one before in the cache, as it does in the engine."""
        # With room for nudges. A change of window would load the model again.
        window = max(call.read + call.written for call in calls) + 1024
        loading = self.load_afresh(window)
        replays = [self.replay(call, window, seed) for call in calls]
        self.unload()
        return Timing(
            seconds=loading + sum(one.seconds for one in replays),
            loading_seconds=loading,
            reading_rate=sum(call.read for call in calls[1:])
            / sum(one.reading_seconds for one in replays[1:]),
            writing_rate=sum(call.written - 1 for call in calls)
            / sum(one.writing_seconds for one in replays),
        )
