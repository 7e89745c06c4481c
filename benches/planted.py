"""Whether a trace names a misleading sentence that was planted in the story.

planted.jsonl has model-written stories for questions of the ARC-Challenge test set, which is not included.
A server on loopback tells them, with and without that sentence, and a real model solves.
"""

import argparse
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from cost import measure

METHOD = """
[[stage]]
name = "narrate"
prompt = "{{ question }}"

[[stage]]
name = "solve"
prompt = '''
{{ question }}

{{ options }}

Narrative:
{{ narrative }}

Answer the question on the basis of the narrative, giving your reason in one short sentence.

{{ format }}'''
"""


def lines(text: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in text.splitlines()]


def narrator(stories: dict[str, dict[str, Any]]) -> type[BaseHTTPRequestHandler]:
    """Tells the story of the question that it is sent. The model `clean` leaves the planted sentence out."""

    class Narrator(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            story = stories[request["messages"][-1]["content"]]
            left_out = story["planted"] if request["model"] == "clean" else None
            text = " ".join(one for index, one in enumerate(story["sentences"]) if index != left_out)
            self.send_response(200)
            self.end_headers()
            choice = {"message": {"content": text}, "finish_reason": "stop"}
            # So that a trial's tokens are, all but two, those of its solve.
            usage = {"prompt_tokens": 1, "completion_tokens": 1}
            self.wfile.write(json.dumps({"choices": [choice], "usage": usage}).encode())

        def log_message(self, *_: object) -> None:
            pass

    return Narrator


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sot", help="the binary")
    parser.add_argument("arc", help="the questions")
    parser.add_argument("solver", help="such as ollama:smollm3")
    parser.add_argument("home", type=Path, help="a folder for the results, from which a later run goes on")
    parser.add_argument("--port", type=int, default=8123, help="the narrator's")
    given = parser.parse_args()

    def sot(*words: str) -> list[dict[str, Any]]:
        return lines(measure([given.sot, *words, "--jsonl"], given.home).output)

    method = given.home / "planted.toml"
    given.home.mkdir(exist_ok=True)
    method.write_text(METHOD)
    # At temperature 0 a small model can repeat itself until something stops it.
    (given.home / "settings.toml").write_text("[servers.ollama]\nwindow = 400\n")
    texts = {question["id"]: question["question"] for question in sot("questions", given.arc)}
    stories = lines(Path(__file__).with_suffix(".jsonl").read_text())
    server = HTTPServer(("127.0.0.1", given.port), narrator({texts[story["id"]]: story for story in stories}))
    threading.Thread(target=server.serve_forever, daemon=True).start()

    def ask(command: str, story: dict[str, Any], telling: str) -> dict[str, Any]:
        models = ["--narrator", f"{telling}@http://127.0.0.1:{given.port}/v1", "--solver", given.solver]
        flags = ["--method", str(method), "--judge", "none", "--temperature", "0", "--id", story["id"]]
        return sot(command, given.arc, *models, *flags)[0]

    turns, named, trace_tokens, solve_tokens = 0, 0, [], []
    for story in stories:
        trial = ask("run", story, "planted")
        if trial["answer"] != story["misleads_to"]:
            print(f"{story['id']}: not misled", flush=True)
        elif ask("run", story, "clean")["answer"] == trial["answer"]:
            print(f"{story['id']}: as wrong without the sentence", flush=True)
        else:
            trace = ask("trace", story, "planted")
            # The first point comes before the story.
            turns += trace["turn"] == story["planted"] + 1
            named += story["planted"] + 1 in (trace["turn"], trace["tipping_sentence"])
            trace_tokens.append(trace["tokens"])
            solve_tokens.append(trial["usage"]["prompt_tokens"] + trial["usage"]["completion_tokens"])
            print(f"{story['id']}: planted at {story['planted'] + 1}. {trace['finding']}", flush=True)
    misled = len(trace_tokens)
    print(f"{len(stories)} questions, {misled} misled")
    print(
        f"the planted sentence is named in {named}: as the turn in {turns}, and by whole solves in the rest"
    )
    if misled:
        print(f"tokens: {sum(trace_tokens) // misled} a trace, {sum(solve_tokens) // misled} a solve")


if __name__ == "__main__":
    main()
