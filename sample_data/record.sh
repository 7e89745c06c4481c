#!/usr/bin/env bash
# Makes recording.sot, the real trials that a first run shows. The same command goes on where it stopped.
# Usage: record.sh SOT_HOME [MODEL]
# To add to the present recording, first `sot import` it into that home.
set -euo pipefail
export SOT_HOME=${1:?give a folder for the results, apart from your own}
sot=${SOT:-sot}
model=(--model "${2:-builtin:HuggingFaceTB/SmolLM3-3B}" --concurrency 16)
# The first two samples of each science.
questions=(samples --id "boson-flight,trapped-fermions,fluorite-in-acid,ring-opening,three-genes,lac-diploid")
ablation=(samples --id trapped-fermions --ablate single)

"$sot" why "${questions[@]}" "${model[@]}" --method story-of-thought,zero-shot --failures
"$sot" why "${ablation[@]}" "${model[@]}" --failures
# The belief bars. The diagnoses have made whole solves already.
"$sot" trace "${questions[@]}" "${model[@]}" --failures --no-solves
"$sot" judge --concurrency 16

"$sot" export "$(dirname "$0")/recording.sot"
