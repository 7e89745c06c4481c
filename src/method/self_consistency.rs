//! Self-consistency: sample several chains of thought, and take the majority's answer.

use super::{Reply, Result, Stages, catalogue, majority, verdict};
use crate::answer::{self, Answer};
use crate::model::Usage;
use crate::trial::{MethodSpec, StageName, Trial, Width, identity};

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

/// What self-consistency comes to with only some of a trial's chains.
pub struct ChainVote {
    pub answer: Option<Answer>,
    pub usage: Usage,
    /// In dollars; `None` where a price is unknown.
    pub cost: Option<f64>,
}

/// The vote of a stored trial's first chain, of its first two, and so on. A run with fewer `--chains` has just those
/// chains, and so gives the same answer.
pub fn votes_of_first_chains(trial: &Trial) -> Vec<ChainVote> {
    let mut chains = Vec::from_iter(trial.stages.iter().filter(|stage| stage.id.name == CHAIN));
    chains.sort_by_key(|chain| chain.id.draw);
    let tie_breaker = identity::tie_breaker(&trial.job, None);
    let mut answers = Vec::new();
    let (mut usage, mut cost) = (Usage::default(), Some(0.0));
    let mut votes = Vec::new();
    for chain in chains.into_iter().take_while(|chain| chain.is_finished()) {
        let reply = Reply::new(chain.id, chain.completion.clone().into());
        let found = verdict::read(&trial.job.variant.method, &reply, &trial.question);
        answers.extend(found.map(|found| found.answer));
        usage.prompt_tokens = usage.prompt_tokens.saturating_add(chain.completion.usage.prompt_tokens);
        usage.completion_tokens =
            usage.completion_tokens.saturating_add(chain.completion.usage.completion_tokens);
        usage.estimated |= chain.completion.usage.estimated;
        cost = cost.zip(chain.completion.cost).map(|(sum, cost)| sum + cost);
        votes.push(ChainVote {
            answer: answer::majority(&answers, &trial.question, tie_breaker),
            usage,
            cost,
        });
    }
    votes
}
