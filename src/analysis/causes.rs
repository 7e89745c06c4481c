//! Trials grouped by what has been said of them: their causes, the user's tags, and the user's hunches.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::statistics::{Interval, Tally, fisher, mean, unpaired_interval};
use crate::trial::{Results, StageName, Summary};

/// The cause of a failure that has none yet, in lists and filters.
pub const UNEXPLAINED: &str = "unexplained";

/// What the trials of a group have in common.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heading {
    Cause(String),
    Unexplained,
    Tag(String),
    /// The analyst answered yes to this question of the user's.
    Hunch(String),
}

impl Heading {
    pub fn name(&self) -> String {
        match self {
            Self::Cause(name) | Self::Hunch(name) => name.clone(),
            Self::Unexplained => UNEXPLAINED.into(),
            Self::Tag(tag) => format!("#{tag}"),
        }
    }

    /// The filter that keeps the questions under this heading.
    pub fn filter(&self) -> String {
        match self {
            Self::Cause(_) | Self::Unexplained => format!("cause:{}", self.name()),
            Self::Tag(tag) => format!("tag:{tag}"),
            Self::Hunch(ask) => format!("hunch:\"{}\"", ask.replace('"', "")),
        }
    }

    /// The question of a hunch.
    pub fn ask(&self) -> Option<&str> {
        if let Self::Hunch(ask) = self { Some(ask) } else { None }
    }

    pub fn has(&self, trial: &Summary) -> bool {
        match self {
            Self::Cause(name) => trial.cause() == Some(name),
            Self::Unexplained => trial.needs_cause() && trial.cause().is_none(),
            Self::Tag(tag) => trial.tags().iter().any(|own| own.to_lowercase() == *tag),
            Self::Hunch(ask) => trial.opinion(Some(ask)).is_some_and(|opinion| opinion.holds()),
        }
    }

    /// The trial's cause and tags, and every hunch that was tested on the trial, whatever the answer.
    fn all_of(trial: &Summary) -> Vec<Self> {
        let mut headings = Vec::new();
        if trial.needs_cause() {
            headings.push(trial.cause().map_or(Self::Unexplained, |name| Self::Cause(name.into())));
        }
        headings.extend(trial.tags().iter().map(|tag| Self::Tag(tag.to_lowercase())));
        headings.extend(trial.opinions.iter().filter_map(|opinion| Some(Self::Hunch(opinion.ask()?.into()))));
        headings
    }

    fn rank(&self) -> usize {
        match self {
            Self::Cause(_) => 0,
            Self::Unexplained => 1,
            Self::Tag(_) => 2,
            Self::Hunch(_) => 3,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct TrialGroup {
    pub heading: Heading,
    /// Indices into `Results::trials`.
    pub trials: Vec<usize>,
}

/// Groups `trials`: by cause, the most frequent first; then the unexplained failures, the tags and the hunches.
pub fn groups(results: &Results, trials: &[usize]) -> Vec<TrialGroup> {
    let mut found: BTreeMap<Heading, Vec<usize>> = BTreeMap::new();
    for &index in trials {
        for heading in Heading::all_of(&results.trials[index]) {
            let is_member = heading.has(&results.trials[index]);
            // A hunch that holds of no trial still has its group.
            let members = found.entry(heading).or_default();
            if is_member && members.last() != Some(&index) {
                members.push(index);
            }
        }
    }
    let mut groups: Vec<_> =
        found.into_iter().map(|(heading, trials)| TrialGroup { heading, trials }).collect();
    groups.sort_by_key(|group| (group.heading.rank(), Reverse(group.trials.len())));
    groups
}

/// Each value with the number of times that it occurs, the most frequent first.
pub fn ranked<T: Ord>(values: impl Iterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = BTreeMap::new();
    for value in values {
        *counts.entry(value).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct LabelledStage<'a> {
    pub name: StageName,
    pub label: &'a str,
}

impl TrialGroup {
    /// The stage in which the analyst most often puts the first mistake.
    pub fn usual_stage<'a>(&self, results: &'a Results) -> Option<LabelledStage<'a>> {
        let stages = self.trials.iter().filter_map(|&index| {
            let trial = &results.trials[index];
            let name = trial.opinion(None)?.stage()?;
            Some(LabelledStage { name, label: results.variants[trial.variant].variant.method.label(name) })
        });
        ranked(stages).into_iter().next().map(|(stage, _count)| stage)
    }

    /// What the group's cause means, if the analyst proposed the cause.
    pub fn proposed<'a>(&self, results: &'a Results) -> Option<&'a str> {
        let Heading::Cause(name) = &self.heading else { return None };
        let opinions = self.trials.iter().filter_map(|&index| results.trials[index].opinion(None));
        opinions.filter(|opinion| opinion.cause() == Some(name)).find_map(|opinion| opinion.proposed())
    }
}

/// The trials of which a hunch holds, against the trials of which it does not.
#[derive(Default)]
pub struct HunchTest {
    pub yes: HunchSide,
    pub no: HunchSide,
    /// The number of questions with a score about which the analyst has said nothing.
    pub unasked: usize,
    /// The score with the hunch less the score without.
    pub difference: Option<f64>,
    pub interval: Option<Interval>,
    /// The p-value of Fisher's exact test, on right against not right.
    pub p: Option<f64>,
}

/// The trials on which the analyst gave one answer to a hunch.
#[derive(Default)]
pub struct HunchSide {
    /// Indices into `Results::trials`.
    pub trials: Vec<usize>,
    scores: Vec<f64>,
}

impl HunchTest {
    /// Tests a hunch on one variant's `trials`. Each question counts once, since its samples are not independent.
    pub fn new(results: &Results, trials: &[usize], ask: &str) -> Self {
        let mut test = Self::default();
        let all = &results.trials;
        let scored: Vec<usize> = trials.iter().copied().filter(|&index| all[index].score.is_some()).collect();
        for samples in scored.chunk_by(|&a, &b| all[a].question == all[b].question) {
            let first_asked = samples.iter().find_map(|&index| Some((index, all[index].opinion(Some(ask))?)));
            let Some((index, opinion)) = first_asked else {
                test.unasked += 1;
                continue;
            };
            let side = if opinion.holds() { &mut test.yes } else { &mut test.no };
            side.trials.push(index);
            side.scores.extend(all[index].score);
        }
        if let (Some(with), Some(without)) = (test.yes.score(), test.no.score()) {
            test.difference = Some(with - without);
            test.interval = unpaired_interval(&test.yes.scores, &test.no.scores);
            test.p = Some(fisher(test.yes.tally(), test.no.tally()));
        }
        test
    }
}

impl HunchSide {
    pub fn score(&self) -> Option<f64> {
        mean(self.scores.iter().copied())
    }

    fn tally(&self) -> Tally {
        let right = self.scores.iter().filter(|&&score| score == 1.0).count();
        Tally { right: right as u32, of: self.scores.len() as u32 }
    }
}
