"""Time every report but `similarity` on a store of 20,000 trials.

The commands that read every trial's text are also timed on 5,000 trials, to show how their memory grows.
"""

import sys
import tempfile
from pathlib import Path

import arguments
import big_store
import cost
import streaming_server

REPORTS = ["accuracy", "compare", "ablation", "techniques", "correlation", "narrators", "order"]
FORMATS = ["table", "markdown", "csv", "json", "latex", "svg"]


def show(name: str, best: cost.Cost, bytes_written: int) -> None:
    figures = f"{best.seconds:6.2f} s {best.cpu_seconds:6.2f} s CPU {best.peak_mib:5.0f} MiB"
    print(f"  sot {name:26}{figures}  wrote {bytes_written >> 10:,} KiB", flush=True)


def time_output(sot: Path, words: list[str], store: Path, rounds: int) -> None:
    """Times a command that must print something."""
    best = min(cost.measure([str(sot), *words], store) for _ in range(rounds))
    if not best.output:
        sys.exit(f"sot {' '.join(words)} had no data")
    show(" ".join(words), best, len(best.output.encode()))


def time_bundle(sot: Path, store: Path, rounds: int) -> None:
    """Times the export of the whole store, and the import of that bundle into an empty home."""
    exports, imports = [], []
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as folder:
            bundle, home = Path(folder) / "study.sot", Path(folder) / "home"
            exports.append(cost.measure([str(sot), "export", str(bundle)], store))
            imports.append(cost.measure([str(sot), "import", str(bundle)], home))
            if big_store.count(home, "trials") != big_store.count(store, "trials"):
                sys.exit("the import lacks some trials")
            bundle_bytes, store_bytes = bundle.stat().st_size, (home / "results.db").stat().st_size
    show("export", min(exports), bundle_bytes)
    show("import", min(imports), store_bytes)


def main() -> None:
    parser = arguments.parser(__doc__, rounds=5)
    parser.add_argument("--store", type=arguments.absolute, help=big_store.HELP)
    args = arguments.parse_with_questions(parser)
    large = args.store or big_store.default(args.questions)
    small = large.with_name(f"{large.name}-quarter")
    for store, questions_run in ((small, big_store.QUESTIONS // 4 + 1), (large, big_store.QUESTIONS)):
        print(big_store.fill(args.sot, args.questions, store, args.port, questions_run))
        time_output(args.sot, ["report", "--format", "html"], store, args.rounds)
        time_bundle(args.sot, store, args.rounds)
        with streaming_server.running(args.port):
            time_output(args.sot, ["explain", "--dry-run"], store, args.rounds)
    time_output(args.sot, ["report", "compare", "--by", "techniques"], large, args.rounds)
    for words in [[report] for report in REPORTS] + [["--format", form] for form in FORMATS]:
        time_output(args.sot, ["report", *words], large, args.rounds)

    study = large.with_name(f"{large.name}-story")
    print(big_store.fill_with_story(args.sot, args.questions, study, args.port))
    for words in [["story"], ["cost"], ["compare", "--by", "method"], []]:
        time_output(args.sot, ["report", *words], study, args.rounds)


if __name__ == "__main__":
    main()
