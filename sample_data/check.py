"""Recompute the samples' answers, where possible by another route than their explanations.

Run with `python3 sample_data/check.py`. It exits with 1 if a file disagrees with a calculation.
"""

import csv
import json
import math
import re
import sys
from collections import Counter
from collections.abc import Callable
from itertools import combinations, pairwise, permutations, product
from pathlib import Path

Function = Callable[[float], float]

FOLDER = Path(__file__).parent
NOT_NUMERIC = {"ring-opening", "lac-diploid"}
NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


def root(f: Function, low: float, high: float) -> float:
    for _ in range(200):
        middle = (low + high) / 2
        low, high = (middle, high) if (f(middle) > 0) == (f(low) > 0) else (low, middle)
    return low


def grid(low: float, high: float, steps: int = 20_000) -> list[float]:
    return [low + (high - low) * (step + 0.5) / steps for step in range(steps)]


def integral(f: Function, low: float, high: float) -> float:
    points = grid(low, high)
    return sum(map(f, points)) * (high - low) / len(points)


def near(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=1e-3)


def letters(*truths: bool) -> str:
    return "".join(letter for letter, true in zip("ABCD", truths, strict=True) if true)


def boson_flight() -> list[float]:
    m, mass = 0.511, 17.0
    momentum = root(lambda p: (math.hypot(p, m) + m) ** 2 - p**2 - mass**2, 1, 1e4)
    return [momentum / mass * 2.998e11 * 2.0e-13]


def trapped_fermions() -> list[float]:
    states = [nx + 2 * ny + 1.5 for nx, ny, _spin in product(range(4), range(2), range(2))]
    energies = Counter(map(sum, combinations(states, 6)))
    return [min(energies), energies[min(energies)]]


def two_blocks() -> list[float]:
    end = root(lambda t: 500 * math.log(t / 800) + 1000 * math.log(t / 100), 100, 800)
    return [(500 * (800 - end) - 1000 * (end - 100)) / 1000]


def transit_density() -> list[float]:
    mass, period = 1e30, 4 * 86400  # The mass cancels.
    orbit = math.pow(6.674e-11 * mass * period**2 / (4 * math.pi**2), 1 / 3)
    radius = orbit * math.sin(math.pi * 3 * 3600 / period)
    return [mass / (4 / 3 * math.pi * radius**3) / 1000]


def fluorite_in_acid() -> list[float]:
    return [1000 * root(lambda s: math.sqrt(3.9e-11 / s) * (1 + 0.01 / 6.8e-4) - 2 * s, 1e-9, 1)]


def heavy_co_line() -> list[float]:
    constant = 115.27 / 2 * (1 / 13.003 + 1 / 17.999) / (1 / 12 + 1 / 15.995)
    return [constant * (3 * 4 - 2 * 3)]


def copper_iodide() -> list[float]:
    per_volt = 96485 / (8.3145 * 298.15 * math.log(10))
    return [(4 * 0.340 - 2 * 0.520 - 2 * 0.535) * per_volt + 2 * 12]


def three_genes() -> list[float]:
    double = 0.2 * 0.1 * (1 - 0.4)
    parental = 1 - (0.2 - double) - (0.1 - double) - double
    return [100 * parental / 2 * 0.5]


def parallel_plots() -> list[float]:
    def share(substrate: float, alpha: float) -> float:
        return (2 + substrate) / (2 + alpha * substrate)

    return [100 * share(18, root(lambda alpha: share(2, alpha) - 0.4, 1, 100))]


def double_cousins() -> list[float]:
    # A gamete of either cousin carries any of the same eight copies, four in each grandparental couple.
    q = math.sqrt(1 / 40_000)
    risk = sum(q if a == b else q * q for a, b in product(range(8), repeat=2)) / 64
    return [1, round(1 / risk, -1)]


def sliding_sphere() -> float:
    time = root(lambda t: (6 - 2 * t) - (-4.5 + 2.5 * 2 * t), 0, 10)
    return integral(lambda t: 6 - 2 * t, 0, time)


def rod_heat() -> float:
    speed, volts, heat, step = 0.0, 12.0, 0.0, 1e-5  # With a resistance of 1 ohm.
    for _ in range(100_000):
        current = volts - 2 * 0.5 * speed
        speed += 2 * 0.5 * current / 0.3 * step
        volts -= current / 0.1 * step
        heat += current**2 * step
    return heat


def straight_expansion() -> str:
    def heat_rate(v: float) -> float:
        return 1.5 * (4 - 2 * v) + (4 - v)

    return letters(
        near(max(v * (4 - v) for v in grid(1, 3)), 3),
        near(integral(heat_rate, 1, 3), 4),
        near(root(heat_rate, 1, 3), 2),
        near(integral(lambda v: heat_rate(v) / (v * (4 - v)), 1, 3), math.log(3)),
    )


def decomposition_time() -> float:
    def total(rate: float, time: float) -> float:
        left = 160 * math.exp(-rate * time)
        return 40 + left + 3 * (160 - left)

    rate = root(lambda k: total(k, 10) - 320, 0, 1)
    return root(lambda t: total(rate, t) - 440, 0, 100)


def stereoisomers() -> float:
    # Sites in the order +x, -x, +y, -y, +z, -z. Two quarter turns generate every rotation.
    turns = [(2, 3, 1, 0, 4, 5), (0, 1, 4, 5, 3, 2)]
    unseen = set(permutations("aabbcd"))
    count = 0
    while unseen:
        count += 1
        reached = {unseen.pop()}
        while reached:
            reached = {tuple(ion[site] for site in turn) for ion in reached for turn in turns} & unseen
            unseen -= reached
    return count


def ferric_share() -> float:
    iron = root(lambda x: 4 * (55.85 * x + 16) / 6.022e23 / 430e-10**3 - 5.70, 0.5, 1)
    return 100 * root(lambda share: iron * (3 * share + 2 * (1 - share)) - 2, 0, 1)


def coin_race() -> float:
    chances = {"": 1.0}
    won = 0.0
    for _ in range(300):
        after: dict[str, float] = {}
        for (last, chance), (toss, p) in product(chances.items(), [("H", 2 / 3), ("T", 1 / 3)]):
            after[last[-2:] + toss] = after.get(last[-2:] + toss, 0) + chance * p
        won += after.pop("HHT", 0)
        after.pop("HTH", None)
        chances = after
    return won


def matrix_claims() -> str:
    roots = [x for x in range(-9, 10) if x * x == 5 * x - 6]
    values = next(triple for triple in product(roots, repeat=3) if sum(triple) == 7)
    return letters(
        math.prod(values) == 12,
        near(sum(1 / value for value in values), 4 / 3),
        sum(a * b for a, b in combinations(values, 2)) == 12,
        sum(value != 2 for value in values) == 1,
    )


def cubic_claims() -> str:
    def g(x: float) -> float:
        return (x**3 - 3 * x) ** 3 - 3 * (x**3 - 3 * x)

    def changes(flags: list[bool]) -> int:
        return sum(a != b for a, b in pairwise(flags))

    values = [g(x) for x in grid(-3, 3, 200_000)]
    return letters(
        changes([value > 0 for value in values]) == 9,
        changes([abs(value - 2) < 0.01 for value in values]) == 2 * 6,
        changes([a < b for a, b in pairwise(values)]) == 8,
        near(integral(g, 0, 2), 2 / 5),
    )


GPQA: dict[str, Callable[[], list[float]]] = {
    "boson-flight": boson_flight,
    "trapped-fermions": trapped_fermions,
    "two-blocks": two_blocks,
    "transit-density": transit_density,
    "fluorite-in-acid": fluorite_in_acid,
    "heavy-co-line": heavy_co_line,
    "copper-iodide": copper_iodide,
    "three-genes": three_genes,
    "parallel-plots": parallel_plots,
    "double-cousins": double_cousins,
}

JEEBENCH: dict[int, Callable[[], float | str]] = {
    1: sliding_sphere,
    2: rod_heat,
    3: straight_expansion,
    4: decomposition_time,
    5: stereoisomers,
    6: ferric_share,
    7: lambda: sum(sum(subset) % 3 == 0 for subset in combinations(range(1, 13), 6)),
    8: lambda: integral(lambda x: x * math.sin(x) ** 3 / (1 + math.cos(x) ** 2), 0, math.pi),
    9: coin_race,
    10: matrix_claims,
    11: cubic_claims,
    12: lambda: math.prod(5 - 4 * math.cos(2 * math.pi * k / 7) for k in range(1, 7)),
}


def states(option: str, values: list[float]) -> bool:
    """Whether the option's numbers are the values, rounded to the digits that it shows."""
    shown = NUMBER.findall(option)
    if r"\frac" in option:
        return near(float(shown[0]) / float(shown[1]), values[0])
    return all(
        round(value, len(text.partition(".")[2])) == float(text)
        for text, value in zip(shown, values, strict=True)
    )


def gpqa_agrees(row: dict[str, str]) -> bool:
    values = GPQA[row["Record ID"]]()
    options = [
        row["Correct Answer"],
        *(row[f"Incorrect Answer {n}"] for n in (1, 2, 3)),
    ]
    return letters(*(states(option, values) for option in options)) == "A"


def jeebench_agrees(index: int, question: str, gold: str) -> bool:
    value = JEEBENCH[index]()
    if isinstance(value, str):
        return value == gold
    if options := re.findall(r"^\([A-D]\) (.*)$", question, re.MULTILINE):
        return letters(*(states(option, [value]) for option in options)) == gold
    return abs(value - float(gold)) <= 0.005


def main() -> int:
    with (FOLDER / "gpqa_layout.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["Record ID"] not in NOT_NUMERIC]
    results = {row["Record ID"]: gpqa_agrees(row) for row in rows}
    for item in json.loads((FOLDER / "jeebench_layout.json").read_text(encoding="utf-8")):
        results[f"sample-q{item['index']}"] = jeebench_agrees(item["index"], item["question"], item["gold"])
    for name, agrees in results.items():
        if not agrees:
            print(f"{name}: the file's answer is not the calculated one")
    print(f"{sum(results.values())} of {len(results)} calculated answers agree")
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
