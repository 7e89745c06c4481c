//! The list of reports. Each report has a file of its name, and the other files hold what reports share.

mod ablation;
mod accuracy;
mod by_factor;
mod causes;
mod compare;
mod comparison;
mod controls;
mod corrected;
mod correlation;
mod cost;
mod expense;
mod family;
mod judges;
mod narrators;
mod order;
mod pooled;
mod story;
#[cfg(test)]
mod study_tests;
mod technique_counts;
mod techniques;
#[cfg(test)]
mod tests;
mod turns;
mod why;

use super::split::Split;
use super::{Pairs, Scope, ScopedResults, Table, caveats, fewer_chains};
use crate::method::Factor;
use crate::trial::{Control, Results, Variant};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Report {
    #[default]
    Accuracy,
    Compare,
    Story,
    Cost,
    Ablation,
    Techniques,
    Correlation,
    Narrators,
    Order,
    Similarity,
    Judges,
    Controls,
    Turns,
    Causes,
    Why,
}

impl Report {
    pub const ALL: [Self; 15] = [
        Self::Accuracy,
        Self::Compare,
        Self::Story,
        Self::Cost,
        Self::Ablation,
        Self::Techniques,
        Self::Correlation,
        Self::Narrators,
        Self::Order,
        Self::Similarity,
        Self::Controls,
        Self::Why,
        Self::Turns,
        Self::Causes,
        Self::Judges,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Accuracy => "accuracy",
            Self::Compare => "compare",
            Self::Story => "story",
            Self::Cost => "cost",
            Self::Ablation => "ablation",
            Self::Techniques => "techniques",
            Self::Correlation => "correlation",
            Self::Narrators => "narrators",
            Self::Order => "order",
            Self::Similarity => "similarity",
            Self::Judges => "judges",
            Self::Controls => "controls",
            Self::Turns => "turns",
            Self::Causes => "causes",
            Self::Why => "why",
        }
    }

    /// Says what to run so that the report has data.
    pub fn needs(self) -> &'static str {
        match self {
            Self::Accuracy => "Run some questions, for example with `sot run`.",
            Self::Compare => {
                "Run two variants on the same questions: `sot run --method story-of-thought,zero-shot`."
            }
            Self::Story | Self::Cost => "Run the story and its rivals: `sot run --experiment story`.",
            Self::Ablation => "Run variants that differ only in their techniques: `sot run --ablate single`.",
            Self::Techniques => "Run story-of-thought with a judge: `sot run --judge MODEL`.",
            Self::Correlation => {
                "Run story-of-thought with a judge on questions with right answers: `sot run --judge MODEL`."
            }
            Self::Narrators => {
                "Let one model narrate for another: `sot run --narrator MODEL --solver OTHER`."
            }
            Self::Order => {
                "Run questions with one right option, best in every position: `sot run --order rotate`."
            }
            Self::Similarity => "Run questions that come with an expert's explanation, as GPQA's do.",
            Self::Judges => {
                "Label some stories in the explorer, or ask a second judge: `sot judge --judge MODEL`."
            }
            Self::Controls => {
                "Give the solver other texts in place of the story: `sot run --experiment controls`."
            }
            Self::Causes => "Have the failures explained: `sot explain`.",
            Self::Why => "Diagnose the failures: `sot why --failures`.",
            Self::Turns => "Trace some trials: `sot trace --failures`.",
        }
    }
}

/// Makes one report's tables on the sets of a study, or with `None` those of the default report. There are none
/// without data. `Similarity` needs an encoder, so only [`similarity`](super::similarity()) makes its tables.
pub fn study_tables(study: &[ScopedResults], report: Option<Report>) -> Vec<Table> {
    let reports = report.map_or_else(|| default_reports(study), |report| vec![report]);
    let mut with_fewer_chains = Vec::new();
    if reports.iter().any(|report| matches!(report, Report::Story | Report::Cost)) {
        with_fewer_chains.extend(study.iter().map(fewer_chains::added));
    }
    let (splits, extended) = (Split::of_study(study), Split::of_study(&with_fewer_chains));
    let mut all = Vec::new();
    // Otherwise the default report of several sets would have no verdict on them together.
    if report.is_none() && study.len() > 1 && study[0].scope.pairs == Pairs::Neighbours {
        for splits in &splits {
            all.extend(caveats::add(
                splits,
                Vec::from_iter(by_factor::of_report(splits, Factor::METHOD, Report::Compare)),
            ));
        }
    }
    for one in reports {
        for (splits, extended) in splits.iter().zip(&extended) {
            let tables = tables_of_share(one, splits, extended);
            // In the default report, a table that one report borrows from another comes only once.
            all.extend(tables.into_iter().filter(|table| report.is_some() || table.report == one));
        }
    }
    all
}

/// Makes a report's tables on one set.
pub fn tables(results: &Results, report: Report, scope: &Scope) -> Vec<Table> {
    study_tables(&[ScopedResults::borrowed(results, scope)], Some(report))
}

/// Makes the tables of each report that has something to say on one set.
pub fn tables_by_report(results: &Results, scope: &Scope) -> Vec<(Report, Vec<Table>)> {
    let study = [ScopedResults::borrowed(results, scope)];
    let mut reports = default_reports(&study);
    // Any two variants can be set against their cost, though the default report waits for the story's rivals.
    if results.variants.len() > 1 && !reports.contains(&Report::Cost) {
        reports.push(Report::Cost);
    }
    let with_fewer_chains = [fewer_chains::added(&study[0])];
    let (splits, extended) = (Split::of_study(&study), Split::of_study(&with_fewer_chains));
    let tables_of = |report| {
        let shares = splits.iter().zip(&extended);
        shares.flat_map(|(splits, extended)| tables_of_share(report, splits, extended)).collect()
    };
    reports.into_iter().map(|report| (report, tables_of(report))).collect()
}

/// Every report but those that would only say what has not been run.
fn default_reports(study: &[ScopedResults]) -> Vec<Report> {
    let trials = || study.iter().flat_map(|set| &set.results.trials);
    let has_causes = trials().any(|trial| !trial.opinions.is_empty() || trial.cause().is_some());
    let has_variant = |is_wanted: fn(&Variant) -> bool| {
        study.iter().any(|ScopedResults { results, scope }| {
            let mut variants = results.variants.iter().enumerate();
            variants.any(|(index, named)| scope.has_variant(results, index) && is_wanted(&named.variant))
        })
    };
    let has_rivals =
        has_variant(|one| one.chains().is_some()) && has_variant(|one| one.control != Control::None);
    let is_wanted = |report: &Report| match report {
        Report::Causes => has_causes,
        Report::Story | Report::Cost => has_rivals,
        _ => true,
    };
    Report::ALL.into_iter().filter(is_wanted).collect()
}

/// Makes a report's tables on one share of each set, and then the table that joins the sets, whose answer replaces theirs.
/// `with_fewer_chains` are the same splits with the variants of [`fewer_chains`].
fn tables_of_share(report: Report, splits: &[Split], with_fewer_chains: &[Split]) -> Vec<Table> {
    let joint = match report {
        Report::Compare => by_factor::of_compare(splits),
        Report::Story => story::table(with_fewer_chains),
        Report::Cost => cost::table(with_fewer_chains),
        Report::Ablation => by_factor::of_report(splits, Factor::TECHNIQUES, report),
        Report::Controls => by_factor::of_report(splits, Factor::CONTROL, report),
        Report::Narrators => by_factor::of_report(splits, Factor::NARRATOR, report),
        Report::Order => by_factor::of_report(splits, Factor::ORDER, report),
        _ => None,
    };
    let mut tables = Vec::new();
    for split in splits {
        tables.extend(caveats::add(std::slice::from_ref(split), tables_of_set(report, split)));
    }
    if let Some(mut joint) = joint {
        tables.iter_mut().for_each(|table| table.answer = None);
        // A cell can open only the stored trials of one set.
        let stored = if let [split] = splits { split.results.trials.len() } else { 0 };
        for cell in joint.rows.iter_mut().flatten() {
            cell.trials.retain(|&index| index < stored);
        }
        let with_rows = Vec::from_iter(splits.iter().map(|split| with_variants_of(&joint, split)));
        tables.extend(caveats::add(&with_rows, vec![joint]));
    }
    tables
}

/// The split with only the variants that `table` rests on, so that it gets no caveat on another.
fn with_variants_of<'a>(table: &Table, split: &Split<'a>) -> Split<'a> {
    let cells = || table.rows.iter().flatten();
    let is_named = |name: &str| {
        cells().any(|cell| {
            ["variant", "baseline"].iter().any(|field| cell.field(field).is_some_and(|value| value == name))
        })
    };
    let has_votes = matches!(table.report, Report::Story | Report::Cost);
    let mut split = split.clone();
    split.by_variant.retain(|trials| {
        is_named(&trials.named().name) || (has_votes && trials.variant().chains().is_some())
    });
    split
}

fn tables_of_set(report: Report, split: &Split) -> Vec<Table> {
    match report {
        Report::Accuracy => accuracy::tables(split),
        Report::Compare if matches!(split.scope.pairs, Pairs::By { .. }) => Vec::new(),
        Report::Compare => compare::tables(split),
        Report::Ablation => ablation::tables(split),
        Report::Techniques => techniques::tables(split),
        Report::Correlation => correlation::tables(split),
        Report::Narrators => narrators::tables(split),
        Report::Order => order::tables(split),
        Report::Judges => judges::tables(split),
        Report::Controls => controls::tables(split),
        Report::Turns => turns::tables(split),
        Report::Causes => causes::tables(split),
        Report::Why => why::tables(split),
        Report::Story | Report::Cost | Report::Similarity => Vec::new(),
    }
}
