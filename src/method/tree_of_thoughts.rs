//! Tree of Thoughts: draw plans and keep the one with most votes, then draw solutions from it and vote again.

use super::ballot::{self, Rated};
use super::catalogue::{self, stage};
use super::{Reply, Result, Stages};
use crate::trial::{Input, Mark, MethodSpec, StageName, StageSpec, Width};

const PLAN: StageName = StageName::fixed("tree-plan");
const VOTE: StageName = StageName::fixed("tree-vote");
const SOLVE: StageName = StageName::fixed("tree-solve");

const CANDIDATES: Width = Width {
    name: "tree-candidates",
    default: 5,
    meaning: "The plans of tree-of-thoughts, and its solutions",
};
const VOTES: Width =
    Width { name: "tree-votes", default: 5, meaning: "The votes on the plans, and on the solutions" };

pub fn spec() -> MethodSpec {
    let plan = stage(PLAN, "plan", include_str!("../../prompts/tree-plan.md"), &[]);
    let vote = stage(VOTE, "vote", include_str!("../../prompts/tree-vote.md"), &["candidates", "format"]);
    let solve = stage(SOLVE, "solve", include_str!("../../prompts/tree-solve.md"), &["plan", "format"]);
    let stages = vec![
        plan,
        StageSpec { format: Some(ballot::VOTE_FORMAT), ..vote },
        StageSpec { inputs: vec![Input { placeholder: "plan", stage: PLAN }], ..solve },
    ];
    catalogue::in_code("tree-of-thoughts", "plans and solutions, by vote", &[CANDIDATES, VOTES], stages)
}

pub async fn run(trial: &Stages<'_>) -> Result<Reply> {
    let candidates = trial.width(&CANDIDATES);
    let plans = ballot::candidates(trial, candidates, PLAN, &[]).await?;
    let plan = elect(trial, plans).await?;
    let solutions = ballot::candidates(trial, candidates, SOLVE, &[("plan", plan.text())]).await?;
    elect(trial, solutions).await
}

/// Has the model vote on the candidates, and returns the winner.
async fn elect(trial: &Stages<'_>, candidates: Vec<Reply>) -> Result<Reply> {
    let list = ballot::numbered(&candidates);
    let votes = trial.draw_with_text(trial.width(&VOTES), VOTE, &[("candidates", &list)]).await?;
    let mut tally = vec![0.0; candidates.len()];
    for vote in votes.iter().filter(|vote| !vote.missing) {
        let Some(choice) = ballot::read_vote(vote.text(), candidates.len()) else {
            trial.mark(vote.stage, Mark::Unreadable);
            continue;
        };
        tally[choice] += 1.0;
        trial.mark(vote.stage, Mark::Opinion { on: candidates[choice].stage, says: "a vote".into() });
    }
    let rated = candidates.into_iter().zip(tally).map(|(reply, votes)| Rated { reply, rating: Some(votes) });
    let standing = |votes| if votes == 1.0 { "1 vote".into() } else { format!("{votes} votes") };
    Ok(ballot::keep(trial, rated.collect(), 1, standing).remove(0))
}
