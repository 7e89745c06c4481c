use super::{Reply, Result, Stages, ballot};
use crate::prompt::PromptName::{TreePlan, TreeSolve, TreeVote};
use crate::trial::Mark;

/// Draw plans and keep the one with most votes; draw solutions from it and vote again.
pub async fn tree_of_thoughts(trial: &Stages<'_>) -> Result<Reply> {
    let plans = trial.draw(trial.width(0), TreePlan, &[]).await?;
    let plan = elect(trial, plans).await?;
    let solutions = trial.draw(trial.width(0), TreeSolve, &[("plan", plan.text())]).await?;
    elect(trial, solutions).await
}

async fn elect(trial: &Stages<'_>, candidates: Vec<Reply>) -> Result<Reply> {
    let values = [("candidates", &*ballot::numbered(&candidates)), ("format", ballot::VOTE_FORMAT)];
    let mut votes = vec![0.0; candidates.len()];
    for vote in trial.draw(trial.width(1), TreeVote, &values).await?.iter().filter(|vote| !vote.missing) {
        let Some(choice) = ballot::read_vote(vote.text(), candidates.len()) else {
            trial.mark(vote.stage, Mark::Unreadable);
            continue;
        };
        votes[choice] += 1.0;
        trial.mark(vote.stage, Mark::Opinion { on: candidates[choice].stage, says: "a vote".into() });
    }
    let standing = |votes: f64| format!("{votes} vote{}", if votes == 1.0 { "" } else { "s" });
    let rated = candidates.into_iter().zip(votes.into_iter().map(Some)).collect();
    Ok(ballot::keep(trial, rated, 1, standing).remove(0))
}
