"""A chat server on loopback whose made-up replies depend only on the request.

The model's name sets the pace:

    instant...   the whole reply at once
    paced        400 tokens, each an event of its own, all after 0.2 s; always the same, and streamed if asked
    steady       50 tokens a second, each in a write of its own
    after-N      a narrative of N tokens at once, then one token every 40 ms
    unbroken-N   the same, all in one paragraph
    table-N      the same, as one table
    code-N       the same, as one block of Python
"""

import asyncio
import contextlib
import json
import random
import re
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from typing import Any

REPLY_SECONDS = 0.2
REPLY_TOKENS = 400
SLOW_TOKEN_SECONDS = 0.04
OPENING = "Tale "
DONE = b"data: [DONE]\n\n"
TECHNIQUES = ["progressive-disclosure", "branching", "analogy", "analogical-reasoning", "metaphor"]
WORDS = re.split(
    r"\s+",
    """a the one each small heavy ball wave spring river lamp rolls meets follows carries slows and then while
    through under like until energy charge **force** *path* $x^2$ $\\frac{1}{2}$""",
)


def prose(count: int, paragraphs: bool = True) -> list[str]:
    """Tokens of Markdown with some mathematics: 12 to a sentence, 60 to a paragraph."""
    chance = random.Random(0)
    ends = [" "] * 11 + [". "]
    ends = ends * 4 + ends[:-1] + [".\n\n" if paragraphs else ". "]
    words = [chance.choice(WORDS) + ends[index % 60] for index in range(count)]
    return [word.capitalize() if index % 12 == 0 else word for index, word in enumerate(words)]


def table(count: int) -> list[str]:
    """Three cells of four tokens to a row."""
    chance = random.Random(0)
    ends = [" ", " ", " ", " | "] * 2 + [" ", " ", " ", " |\n| "]
    cells = [chance.choice(WORDS) + ends[index % 12] for index in range(count)]
    return ["| One | Two | Three |\n|---|---|---|\n| ", *cells]


def code(count: int) -> list[str]:
    """Sixteen tokens to a line."""
    line = re.findall(r"\s*\S+\n?", "speed = max( 1.5 , mass * 2 ) if mass else len( 'ball' ) #\n")
    return ["```python\n", *(line[index % len(line)] for index in range(count))]


STORY = prose(6000)
SHAPES: dict[str, Callable[[int], list[str]]] = {
    "after": prose,
    "unbroken": lambda count: prose(count, paragraphs=False),
    "table": table,
    "code": code,
}


def reply(request: dict[str, Any]) -> list[str]:
    chance = random.Random(request["seed"])
    prompt = request["messages"][-1]["content"]
    if '{"uses":' in prompt:
        places = chance.sample(range(2, 15), chance.randint(1, 8))
        use = {"quote": "the", "reason": "It is made up."}
        uses = [{"technique": chance.choice(TECHNIQUES), "first": at, "last": at, **use} for at in places]
        return [json.dumps({"uses": uses})]
    answer = chance.choice(["A", "B", "C", "D", "A, C"] if "letter" in prompt[-400:] else "12345")
    start = 60 * chance.randrange(90)
    story = STORY[start : start + chance.randint(200, 400)]
    # The number makes every reply new, so that no later call is shared.
    return [f"{OPENING}{request['seed']}. ", *story, f"\n\nAnswer: {answer}"]


def event(text: str, finish: str | None = None) -> bytes:
    choice = {"index": 0, "delta": {"content": text}, "finish_reason": finish}
    return f"data: {json.dumps({'object': 'chat.completion.chunk', 'choices': [choice]})}\n\n".encode()


def head(kind: str, size: int) -> bytes:
    return f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {size}\r\n\r\n".encode()


def paced_response(streamed: bool) -> bytes:
    tokens = [*STORY[: REPLY_TOKENS - 1], "\n\nAnswer: A"]
    usage = {"prompt_tokens": 500, "completion_tokens": REPLY_TOKENS, "total_tokens": 500 + REPLY_TOKENS}
    if streamed:
        counts = f"data: {json.dumps({'choices': [], 'usage': usage})}\n\n".encode()
        body = b"".join([*map(event, tokens), event("", "stop"), counts, DONE])
        return head("text/event-stream", len(body)) + body
    message = {"role": "assistant", "content": "".join(tokens)}
    choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
    body = json.dumps({"id": "paced", "model": "paced", "choices": choices, "usage": usage}).encode()
    return head("application/json", len(body)) + body


class Server:
    def __init__(self) -> None:
        # Made once, so that the server is not the limit when hundreds of calls are in flight.
        self.paced_responses = {streamed: paced_response(streamed) for streamed in (False, True)}
        self.streaming = 0
        self.single_tokens = 0

    async def complete(self, request: dict[str, Any], writer: asyncio.StreamWriter) -> None:
        pace, _, size = request["model"].partition("-")
        if pace == "paced":
            await asyncio.sleep(REPLY_SECONDS)
            writer.write(self.paced_responses[bool(request.get("stream"))])
            return
        tokens, pause = reply(request), 0.02
        at_once = 0 if pace == "steady" else len(tokens)
        if pace in SHAPES and OPENING in request["messages"][-1]["content"]:
            tokens, at_once, pause = SHAPES[pace](int(size) + 1000), int(size), SLOW_TOKEN_SECONDS
        first, rest = event("".join(tokens[:at_once])), [event(token) for token in tokens[at_once:]]
        last = event("", "stop") + DONE
        writer.write(head("text/event-stream", sum(map(len, [first, *rest, last]))) + first)
        self.streaming += 1
        try:
            for one in rest:
                await asyncio.sleep(pause)
                writer.write(one)
                await writer.drain()
                self.single_tokens += 1
        finally:
            self.streaming -= 1
        writer.write(last)

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError), contextlib.closing(writer):
            while True:
                size = re.search(rb"content-length: *(\d+)", (await reader.readuntil(b"\r\n\r\n")).lower())
                if size:
                    await self.complete(json.loads(await reader.readexactly(int(size[1]))), writer)
                else:
                    body = json.dumps({"data": [], "streaming": self.streaming, "tokens": self.single_tokens})
                    writer.write(head("application/json", len(body)) + body.encode())


def model(name: str, port: int) -> str:
    return f"{name}@http://127.0.0.1:{port}/v1"


def activity(port: int) -> tuple[int, int]:
    """The calls streaming now, and the tokens sent one at a time so far."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://127.0.0.1:{port}/v1/models") as response:
        answer = json.load(response)
    return answer["streaming"], answer["tokens"]


@contextlib.contextmanager
def running(port: int) -> Iterator[None]:
    """Keeps this server going in a process of its own."""
    # Fails if the port is taken, so that nobody else's server is measured.
    socket.create_server(("127.0.0.1", port)).close()
    with subprocess.Popen([sys.executable, __file__, str(port)]) as process:
        try:
            while process.poll() is None:
                with contextlib.suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            else:
                sys.exit("the server did not start")
            yield
        finally:
            process.terminate()


async def main() -> None:
    server = await asyncio.start_server(Server().serve, "127.0.0.1", int(sys.argv[1]), backlog=1024)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
