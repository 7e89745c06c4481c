"""Story of Thought's three stages in Inspect AI, which run.py times beside `sot run`.

Its arguments are the questions, the paced server's port and the concurrency.
"""

import json
import re
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model
from inspect_ai.scorer import pattern
from inspect_ai.solver import Generate, Solver, TaskState, solver

PROMPTS = Path(__file__).resolve().parent.parent / "prompts"
# Each prompt, and the placeholder that its reply fills.
STAGES = {"clarify": "clarification", "narrate": "narrative", "solve": "solution"}
FIXED = {
    "techniques": "progressive disclosure, branching, analogy, analogical reasoning, metaphor",
    # JEEBench has them in the question's text.
    "options": "",
    "format": "End with a line that begins with 'Answer:'.",
}


def story_of_thought() -> Solver:
    templates = {fills: (PROMPTS / f"{name}.md").read_text("utf-8") for name, fills in STAGES.items()}

    async def chain(state: TaskState, generate: Generate) -> TaskState:
        values = {**FIXED, "question": state.input_text}
        for fills, template in templates.items():
            prompt = re.sub(r"{{ (\w+) }}", lambda placeholder: values[placeholder[1]], template)
            state.output = await get_model().generate(prompt)
            values[fills] = state.output.completion
        return state

    return chain


def main() -> None:
    questions, port, concurrency = sys.argv[1:]
    rows = json.loads(Path(questions).read_text(encoding="utf-8"))
    task = inspect_ai.Task(
        dataset=[Sample(input=row["question"], target=row["gold"]) for row in rows],
        solver=solver(story_of_thought)(),
        scorer=pattern(r"Answer: (\S+)"),
    )
    with tempfile.TemporaryDirectory() as logs:
        (log,) = inspect_ai.eval(
            task,
            model="openai-api/loopback/paced",
            model_base_url=f"http://127.0.0.1:{port}/v1",
            model_args={"api_key": "unused"},
            max_connections=int(concurrency),
            log_dir=logs,
            display="none",
        )
    if log.status != "success":
        sys.exit(f"Inspect AI did not finish: {log.error}")
    print(f"Inspect AI {version('inspect-ai')}, {len(rows) * len(STAGES):,} calls")


if __name__ == "__main__":
    main()
