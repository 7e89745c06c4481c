"""A set of questions with JEEBench's size, layout and mix of types, made from the model-written samples."""

import json
import random
import re
from pathlib import Path

SAMPLES = Path(__file__).resolve().parent.parent / "sample_data" / "jeebench_layout.json"
TYPES = {"MCQ": 110, "MCQ(multiple)": 186, "Integer": 82, "Numeric": 137}


def write(target: Path) -> Path:
    """Writes the same file every time."""
    samples = json.loads(SAMPLES.read_text(encoding="utf-8"))
    # A letter in brackets could be read as an option.
    asides = [one["explanation"] for one in samples if not re.search(r"\([A-D]\)", one["explanation"])]
    chance = random.Random(0)
    types = [name for name, count in TYPES.items() for _ in range(count)]
    chance.shuffle(types)
    rows = []
    for index, name in enumerate(types, start=1):
        sample = chance.choice([one for one in samples if one["type"] == name])
        # The number keeps any two from sharing a call, and the aside makes them as long as JEEBench's.
        text = f"Problem {index}. Recall: {chance.choice(asides)}\n\n{sample['question']}"
        kept = {field: sample[field] for field in ("subject", "type", "gold")}
        rows.append({"description": "Generated", "index": index, "question": text, **kept})
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(json.dumps(rows), encoding="utf-8")
    return target
