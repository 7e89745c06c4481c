//! Generate solutions and keep the best few; merge those and keep the best merger; refine it likewise.

use futures_util::future::join_all;

use super::catalogue::{self, stage};
use super::{Reply, Result, Stages, ballot};
use crate::trial::{Input, Mark, MethodSpec, StageName, StageSpec, Width};

const GENERATE: StageName = StageName::fixed("graph-generate");
const SCORE: StageName = StageName::fixed("graph-score");
const MERGE: StageName = StageName::fixed("graph-merge");
const REFINE: StageName = StageName::fixed("graph-refine");

const CANDIDATES: Width =
    Width { name: "graph-candidates", default: 5, meaning: "The first solutions of graph-of-thoughts" };
const SCORES: Width = Width { name: "graph-scores", default: 3, meaning: "The scores of each candidate" };
const KEPT: Width = Width { name: "graph-kept", default: 3, meaning: "The solutions that are merged" };
const MERGES: Width = Width { name: "graph-merges", default: 5, meaning: "The mergers of those solutions" };
const REFINEMENTS: Width =
    Width { name: "graph-refinements", default: 10, meaning: "The refinements of the best merger" };

pub fn spec() -> MethodSpec {
    let generate = stage(GENERATE, "generate", include_str!("../../prompts/graph-generate.md"), &["format"]);
    let score = stage(SCORE, "score", include_str!("../../prompts/graph-score.md"), &["solution", "format"]);
    let merge =
        stage(MERGE, "merge", include_str!("../../prompts/graph-merge.md"), &["candidates", "format"]);
    let refine =
        stage(REFINE, "refine", include_str!("../../prompts/graph-refine.md"), &["solution", "format"]);
    let solution_of = |stage| vec![Input { placeholder: "solution", stage }];
    let stages = vec![
        generate,
        StageSpec { format: Some(ballot::SCORE_FORMAT), inputs: solution_of(GENERATE), ..score },
        merge,
        StageSpec { inputs: solution_of(MERGE), ..refine },
    ];
    let widths = &[CANDIDATES, SCORES, KEPT, MERGES, REFINEMENTS];
    catalogue::in_code("graph-of-thoughts", "generate, merge and refine, by score", widths, stages)
}

pub async fn run(trial: &Stages<'_>) -> Result<Reply> {
    let drafts = ballot::candidates(trial, trial.width(&CANDIDATES), GENERATE, &[]).await?;
    let drafts = ballot::numbered(&best(trial, drafts, trial.width(&KEPT)).await?);
    let merged = ballot::candidates(trial, trial.width(&MERGES), MERGE, &[("candidates", &drafts)]).await?;
    let merged = best(trial, merged, 1).await?.remove(0);
    let values = [("solution", merged.text())];
    let refined = ballot::candidates(trial, trial.width(&REFINEMENTS), REFINE, &values).await?;
    Ok(best(trial, refined, 1).await?.remove(0))
}

async fn best(trial: &Stages<'_>, candidates: Vec<Reply>, count: usize) -> Result<Vec<Reply>> {
    let means = join_all(candidates.iter().map(|candidate| mean_score(trial, candidate))).await;
    let rated = candidates.into_iter().zip(means.into_iter().collect::<Result<Vec<_>>>()?).collect();
    Ok(ballot::keep(trial, rated, count, |mean| format!("score {mean:.1}")))
}

async fn mean_score(trial: &Stages<'_>, candidate: &Reply) -> Result<Option<f64>> {
    let values = [("solution", candidate.text())];
    let mut scores = Vec::new();
    for reply in trial.draw(trial.width(&SCORES), SCORE, &values).await?.iter().filter(|reply| !reply.missing)
    {
        let score = ballot::read_score(reply.text());
        let opinion = |score| Mark::Opinion { on: candidate.stage, says: format!("{score} of 10") };
        trial.mark(reply.stage, score.map_or(Mark::Unreadable, opinion));
        scores.extend(score);
    }
    Ok((!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64))
}
