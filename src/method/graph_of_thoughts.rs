use futures_util::future::join_all;

use super::{Reply, Result, Stages, ballot};
use crate::prompt::PromptName::{GraphGenerate, GraphMerge, GraphRefine, GraphScore};
use crate::trial::Mark;

/// Generate solutions and keep the best few; merge those and keep the best merger; refine it likewise.
pub async fn graph_of_thoughts(trial: &Stages<'_>) -> Result<Reply> {
    let [candidates, _, kept, merges, refinements] = std::array::from_fn(|index| trial.width(index));
    let drafts = trial.draw(candidates, GraphGenerate, &[]).await?;
    let drafts = best(trial, drafts, kept).await?;
    let merged = trial.draw(merges, GraphMerge, &[("candidates", &ballot::numbered(&drafts))]).await?;
    let merged = best(trial, merged, 1).await?.remove(0);
    let refined = trial.draw(refinements, GraphRefine, &[("solution", merged.text())]).await?;
    Ok(best(trial, refined, 1).await?.remove(0))
}

async fn best(trial: &Stages<'_>, candidates: Vec<Reply>, count: usize) -> Result<Vec<Reply>> {
    let means = join_all(candidates.iter().map(|candidate| mean_score(trial, candidate))).await;
    let rated = candidates.into_iter().zip(means.into_iter().collect::<Result<Vec<_>>>()?).collect();
    Ok(ballot::keep(trial, rated, count, |mean| format!("score {mean:.1}")))
}

async fn mean_score(trial: &Stages<'_>, candidate: &Reply) -> Result<Option<f64>> {
    let values = [("solution", candidate.text()), ("format", ballot::SCORE_FORMAT)];
    let mut scores = Vec::new();
    for reply in trial.draw(trial.width(1), GraphScore, &values).await?.iter().filter(|reply| !reply.missing)
    {
        let score = ballot::read_score(reply.text());
        let opinion = |score| Mark::Opinion { on: candidate.stage, says: format!("{score} of 10") };
        trial.mark(reply.stage, score.map_or(Mark::Unreadable, opinion));
        scores.extend(score);
    }
    Ok((!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64))
}
