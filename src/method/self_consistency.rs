//! Self-consistency: sample several chains of thought, and take the majority's answer.

use super::{Reply, Result, Stages, catalogue, majority, verdict};
use crate::answer;
use crate::model::Usage;
use crate::trial::{ChainVote, MethodSpec, StageId, StageName, Trial, Width, identity};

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

/// The vote of a trial's first chain, of its first two, and so on. A run with fewer `--chains` has just those chains,
/// and so gives the same answer. A trial of another method has no votes.
pub fn votes_of_first_chains(trial: &Trial) -> Vec<ChainVote> {
    let variant = &trial.job.variant;
    let tie_breaker = identity::tie_breaker(&trial.job, None);
    let mut votes: Vec<ChainVote> = Vec::new();
    let mut answers = Vec::new();
    let (mut usage, mut cost, mut has_whole_reply) = (Usage::default(), Some(0.0), false);
    for draw in 0..variant.chains().unwrap_or(0) {
        let Some(chain) = trial.stage(StageId { name: CHAIN, draw }).filter(|chain| chain.is_finished())
        else {
            break;
        };
        let reply = Reply::new(chain.id, chain.completion.clone().into());
        answers.extend(verdict::read(&variant.method, &reply, &trial.question).map(|found| found.answer));
        has_whole_reply |= !reply.is_cut_off() && !reply.is_blank();
        let own = chain.completion.usage;
        usage.prompt_tokens = usage.prompt_tokens.saturating_add(own.prompt_tokens);
        usage.completion_tokens = usage.completion_tokens.saturating_add(own.completion_tokens);
        usage.estimated |= own.estimated;
        cost = cost.zip(chain.completion.cost).map(|(sum, cost)| sum + cost);
        let answer = answer::majority(&answers, &trial.question, tie_breaker);
        let needs_follow_up = answer.is_none() && has_whole_reply && variant.follows_up();
        votes.push(ChainVote { answer, needs_follow_up, usage, cost });
    }
    votes
}
