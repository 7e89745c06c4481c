"""Checks sot's files against the programs that they are for: Inspect and pandas.

Usage: interop.py SOT
"""

import io
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log, read_eval_log_sample_summaries
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import choice
from inspect_ai.solver import multiple_choice

REPLIES = ["Half of a half. " * 20 + "\nANSWER: B", "=SUM(1), 'quoted'\nANSWER: A", "No idea."]


def main(binary: str, home: Path) -> None:
    def sot(*words: str) -> bytes:
        variables = {**os.environ, "SOT_HOME": str(home), "SOT_NO_DISCOVERY": "1"}
        return subprocess.run([binary, *words], env=variables, stdout=subprocess.PIPE, check=True).stdout

    samples = [
        Sample(f"What is left of sample {number} after two half-lives?", ["a half", "a quarter"], "B")
        for number in range(len(REPLIES))
    ]
    outputs = [ModelOutput.from_content("mockllm/model", reply) for reply in REPLIES]
    for output in outputs:
        # Without counts, Inspect would download a tokenizer.
        output.usage = ModelUsage(input_tokens=10, output_tokens=5, total_tokens=15)
    task = Task(samples, solver=multiple_choice(), scorer=choice(), name="decay")
    model = get_model("mockllm/model", custom_outputs=outputs)
    theirs = eval(task, model, log_dir=str(home / "logs"), max_samples=1, display="none")[0]

    sot("import", theirs.location)
    trials = [json.loads(line) for line in sot("trials").splitlines()]
    assert [trial["stages"][0]["reply"] for trial in trials] == REPLIES
    assert [(trial["outcome"], trial["imported_answer"]) for trial in trials] == [
        ("correct", "B"),
        ("wrong", "A"),
        ("no-answer", None),
    ]

    sot("export", str(home / "run.eval"))
    ours = read_eval_log(home / "run.eval")
    assert ours.samples and ours.results and theirs.results
    assert [sample.output.completion for sample in ours.samples] == REPLIES
    assert [sample.scores["sot"].value for sample in ours.samples if sample.scores] == ["C", "I", "N"]
    assert (
        ours.results.scores[0].metrics["accuracy"].value == theirs.results.scores[0].metrics["accuracy"].value
    )
    assert len(read_eval_log_sample_summaries(home / "run.eval")) == len(REPLIES)

    csv = pandas.read_csv(io.BytesIO(sot("trials", "--format", "csv")))
    parquet = pandas.read_parquet(io.BytesIO(sot("trials", "--format", "parquet")))
    assert list(csv.columns) == list(parquet.columns)
    assert list(csv["score"]) == list(parquet["score"]) == [1, 0, 0]
    assert list(parquet["solution"]) == REPLIES and csv["solution"][1] == "'" + REPLIES[1]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], Path(folder))
