//! Graph of Thoughts: generate solutions and keep the best few, merge those and keep the best merger, then refine it.

use futures_util::future::join_all;

use super::ballot::{self, Rated};
use super::catalogue::{self, stage};
use super::{Reply, Result, Stages};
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
    let solutions = ballot::candidates(trial, trial.width(&CANDIDATES), GENERATE, &[]).await?;
    let kept = ballot::numbered(&best(trial, solutions, trial.width(&KEPT)).await?);

    let mergers = ballot::candidates(trial, trial.width(&MERGES), MERGE, &[("candidates", &kept)]).await?;
    let merger = best(trial, mergers, 1).await?.remove(0);

    let values = [("solution", merger.text())];
    let refinements = ballot::candidates(trial, trial.width(&REFINEMENTS), REFINE, &values).await?;
    Ok(best(trial, refinements, 1).await?.remove(0))
}

/// Scores the candidates side by side, and keeps the best `count`.
async fn best(trial: &Stages<'_>, candidates: Vec<Reply>, count: usize) -> Result<Vec<Reply>> {
    let rated = join_all(candidates.into_iter().map(|candidate| rate(trial, candidate))).await;
    let rated = rated.into_iter().collect::<Result<_>>()?;
    Ok(ballot::keep(trial, rated, count, |mean| format!("score {mean:.1}")))
}

/// Rates a candidate by the mean of the scores that can be read.
async fn rate(trial: &Stages<'_>, candidate: Reply) -> Result<Rated> {
    let replies =
        trial.draw_with_text(trial.width(&SCORES), SCORE, &[("solution", candidate.text())]).await?;
    let mut scores = Vec::new();
    for reply in replies.iter().filter(|reply| !reply.missing) {
        let Some(score) = ballot::read_score(reply.text()) else {
            trial.mark(reply.stage, Mark::Unreadable);
            continue;
        };
        scores.push(score);
        trial.mark(reply.stage, Mark::Opinion { on: candidate.stage, says: format!("{score} of 10") });
    }
    let mean = if scores.is_empty() { None } else { Some(scores.iter().sum::<f64>() / scores.len() as f64) };
    Ok(Rated { reply: candidate, rating: mean })
}
