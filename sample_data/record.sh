#!/usr/bin/env bash
# Makes recording.sot, the real trials that a first run shows. The same command goes on where it stopped.
# Usage: record.sh SOT_HOME [MODEL]
# To add to the present recording, first `sot import` it into that home.
set -euo pipefail
export SOT_HOME=${1:?give a folder for the results, apart from your own}
sot=${SOT:-sot}
model=${2:-ollama:smollm3}
# The first two samples of each science.
questions=boson-flight,trapped-fermions,fluorite-in-acid,ring-opening,three-genes,lac-diploid

"$sot" run samples --id "$questions" --model "$model" --method story-of-thought,zero-shot
"$sot" trace samples --id boson-flight,trapped-fermions,ring-opening,lac-diploid --model "$model"
# Their whole solves are too long for two cores.
"$sot" trace samples --id fluorite-in-acid,three-genes --model "$model" --no-solves

"$sot" trace samples --id lac-diploid --model "$model" --techniques analogy,metaphor --ablate single
"$sot" trace samples --id ring-opening --model "$model" --ablate single --failures

"$sot" export "$(dirname "$0")/recording.sot"
