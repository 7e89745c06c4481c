//! Self-consistency: sample several chains of thought, and take the majority's answer.

use super::{Reply, Result, Stages, catalogue, majority};
use crate::trial::{MethodSpec, StageName, Width};

const CHAIN: StageName = StageName::fixed("chain-of-thought");
const CHAINS: Width = Width { name: "chains", default: 8, meaning: "The chains of self-consistency" };

pub fn spec() -> MethodSpec {
    let chain =
        catalogue::stage(CHAIN, "solve", include_str!("../../prompts/chain-of-thought.md"), &["format"]);
    let spec =
        catalogue::in_code("self-consistency", "the majority of several chains", &[CHAINS], vec![chain]);
    MethodSpec { temperature: 0.5, ..spec }
}

pub async fn run(trial: &Stages<'_>) -> Result<Reply> {
    let chains = trial.draw(trial.width(&CHAINS), CHAIN, &[]).await?;
    Ok(majority::of(trial, chains))
}
