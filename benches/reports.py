"""Time every report but `similarity` on a store of 20,000 trials."""

import sys

import arguments
import big_store
import cost

REPORTS = ["accuracy", "compare", "ablation", "techniques", "correlation", "narrators", "order"]
FORMATS = ["table", "markdown", "csv", "json", "latex", "svg", "html"]


def main() -> None:
    parser = arguments.parser(__doc__, rounds=5)
    parser.add_argument("--store", type=arguments.absolute, help=big_store.HELP)
    args = arguments.parse_with_questions(parser)
    store = args.store or big_store.default(args.questions)
    print(big_store.fill(args.sot, args.questions, store, args.port))
    for words in [[report] for report in REPORTS] + [["--format", form] for form in FORMATS]:
        best = min(cost.measure([str(args.sot), "report", *words], store) for _ in range(args.rounds))
        name = " ".join(["sot report", *words])
        if not best.output:
            sys.exit(f"{name} had no data")
        size = len(best.output.encode()) >> 10
        print(f"{name:30} {best.seconds:6.2f} s {best.peak_mib:6.0f} MiB  wrote {size:,} KiB", flush=True)


if __name__ == "__main__":
    main()
