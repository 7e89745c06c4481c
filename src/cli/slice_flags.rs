//! The flags that cut a report down to some of its questions.

use anyhow::{Result, bail, ensure};

use super::selection::TopicFlags;
use crate::analysis::{Filter, Scope, Slice};
use crate::trial::{NamedVariant, Results};
use crate::workspace::Workspace;

#[derive(clap::Args)]
#[command(next_help_heading = "Selecting questions")]
pub struct SliceFlags {
    #[command(flatten)]
    topics: TopicFlags,
    /// Only those that pass the explorer's filter, such as "subject:bio enzyme". One on trials, such as
    /// outcome:wrong, is about the one --variant, or a report's --baseline
    #[arg(long, value_name = "QUERY")]
    filter: Option<String>,
}

/// Reads the value of `--filter`.
pub fn parse_filter(query: &str, results: &Results) -> Result<Filter> {
    let query = query.trim();
    let filter = Filter::parse(query, results, &results.techniques());
    if let Some(problem) = &filter.problem {
        bail!("--filter: {problem}");
    }
    ensure!(
        filter.narrows() || !filter.words.trim().is_empty(),
        "--filter \"{query}\" names nothing to look for; try one such as subject:bio or outcome:wrong"
    );
    Ok(filter)
}

impl SliceFlags {
    /// Refuses a subject that no question of the sets has.
    pub fn check(&self, sets: &[Results]) -> Result<()> {
        self.topics.check(&Vec::from_iter(sets.iter().flat_map(|results| results.questions.clone())))
    }

    /// Returns the questions that the flags keep, which may be none. Returns `None` if no flag is given.
    pub fn slice(&self, results: &Results, scope: &Scope, workspace: &Workspace) -> Result<Option<Slice>> {
        let query = self.filter.as_deref().unwrap_or("").trim();
        let mut terms = self.topics.terms();
        let mut filter = Filter::default();
        if self.filter.is_some() {
            filter = parse_filter(query, results)?;
            terms.push(query.into());
        }
        let label = terms.join(" ");
        if label.is_empty() {
            return Ok(None);
        }
        // Any variant serves a filter that reads no trial.
        let about =
            if filter.reads_trials() { filtered_variant(results, scope)? } else { &results.variants[0] };
        let mut questions = workspace.filter_questions(results, &filter, &about.variant)?;
        questions.retain(|&index| self.topics.has(&results.questions[index]));
        let picked = filter.picked(query, results, results.index_of(about.id));
        Ok(Some(Slice { questions, label, picked }))
    }
}

/// Returns the variant whose trials a filter reads: the baseline, or else the only variant in scope.
fn filtered_variant<'a>(results: &'a Results, scope: &Scope) -> Result<&'a NamedVariant> {
    let reported: Vec<usize> =
        (0..results.variants.len()).filter(|&index| scope.has_variant(results, index)).collect();
    match (scope.baseline, &reported[..]) {
        (Some(index), _) | (None, &[index]) => Ok(&results.variants[index]),
        _ => {
            let names = Vec::from_iter(reported.iter().take(8).map(|&index| &*results.variants[index].label));
            bail!(
                "this --filter is about one variant's trials; say which with --baseline in a report, or with one \
                 --variant by its whole name: {}",
                names.join(", ")
            )
        }
    }
}
