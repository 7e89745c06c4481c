//! Trials grouped by what has been said of them: their causes, the user's tags, and the user's hunches.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::cell::{p_text, points};
use super::statistics::{Interval, Tally, fisher, mean, unpaired_interval};
use super::{Cell, counted};
use crate::trial::{Results, StageName, Summary};

/// The cause of a failure that has none yet, in lists and filters.
pub const UNEXPLAINED: &str = "unexplained";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heading {
    Cause(String),
    Unexplained,
    Tag(String),
    /// Its trials are those of which the analyst said yes.
    Hunch(String),
}

impl Heading {
    pub fn name(&self) -> String {
        match self {
            Self::Cause(name) => name.clone(),
            Self::Unexplained => UNEXPLAINED.into(),
            Self::Tag(tag) => format!("#{tag}"),
            Self::Hunch(ask) => ask.clone(),
        }
    }

    /// The filter that keeps its questions.
    pub fn filter(&self) -> String {
        match self {
            Self::Cause(_) | Self::Unexplained => format!("cause:{}", self.name()),
            Self::Tag(tag) => format!("tag:{tag}"),
            Self::Hunch(ask) => format!("hunch:\"{}\"", ask.replace('"', "")),
        }
    }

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

    fn all_of(trial: &Summary) -> impl Iterator<Item = Self> {
        let cause = trial.cause().map_or(Self::Unexplained, |name| Self::Cause(name.into()));
        let tags = trial.tags().iter().map(|tag| Self::Tag(tag.to_lowercase()));
        let hunches = trial.opinions.iter().filter_map(|opinion| Some(Self::Hunch(opinion.ask()?.into())));
        trial.needs_cause().then_some(cause).into_iter().chain(tags).chain(hunches)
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

/// The causes, the most frequent first; then the failures without one, the tags and the hunches.
pub fn groups(results: &Results, trials: &[usize]) -> Vec<TrialGroup> {
    let mut found: BTreeMap<Heading, Vec<usize>> = BTreeMap::new();
    for &index in trials {
        for heading in Heading::all_of(&results.trials[index]) {
            let has = heading.has(&results.trials[index]);
            let members = found.entry(heading).or_default();
            members.extend((has && members.last() != Some(&index)).then_some(index));
        }
    }
    let mut groups: Vec<TrialGroup> =
        found.into_iter().map(|(heading, trials)| TrialGroup { heading, trials }).collect();
    groups.sort_by_key(|group| (group.heading.rank(), Reverse(group.trials.len())));
    groups
}

/// Each value with the number of times that it occurs, the most frequent first.
pub fn ranked<T: Ord>(values: impl Iterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts
}

impl TrialGroup {
    fn members<'a>(&self, results: &'a Results) -> impl Iterator<Item = &'a Summary> {
        self.trials.iter().map(|&index| &results.trials[index])
    }

    /// The stage in which the analyst most often puts the first mistake, with its label.
    pub fn usual_stage<'a>(&self, results: &'a Results) -> Option<(StageName, &'a str)> {
        let stages = self.members(results).filter_map(|trial| {
            let stage = trial.opinion(None)?.stage()?;
            Some((stage, results.variants[trial.variant].variant.method.label(stage)))
        });
        Some(ranked(stages).first()?.0)
    }

    /// What its cause means, if the analyst proposed it.
    pub fn proposed<'a>(&self, results: &'a Results) -> Option<&'a str> {
        let Heading::Cause(name) = &self.heading else { return None };
        let mut opinions = self.members(results).filter_map(|trial| trial.opinion(None));
        opinions.find_map(|opinion| opinion.proposed().filter(|_| opinion.cause() == Some(name)))
    }
}

/// The scores of the trials of which a hunch holds, against those of which it does not.
pub struct HunchTest {
    /// Indices into `Results::trials`: yes, then no.
    pub trials: [Vec<usize>; 2],
    /// The questions with a score about which the analyst has said nothing.
    pub unasked: usize,
    pub scores: [Option<f64>; 2],
    pub difference: Option<f64>,
    pub interval: Option<Interval>,
    /// Fisher's exact test, on right against not right.
    pub p: Option<f64>,
}

impl HunchTest {
    /// `trials` are those of one variant. Each question counts once, since its samples are not independent.
    pub fn new(results: &Results, trials: &[usize], ask: &str) -> Self {
        let trial = |index: &usize| &results.trials[*index];
        let is_asked =
            |index: &usize| trial(index).score.is_some() && trial(index).opinion(Some(ask)).is_some();
        let mut asked: Vec<usize> = trials.iter().copied().filter(is_asked).collect();
        asked.dedup_by_key(|index| trial(index).question);
        let scored = trials.iter().map(trial).filter(|one| one.score.is_some()).map(|one| one.question);
        let unasked = BTreeSet::from_iter(scored).len() - asked.len();
        let heading = Heading::Hunch(ask.into());
        let trials: [Vec<usize>; 2] =
            <(_, _)>::into(asked.into_iter().partition(|index| heading.has(trial(index))));
        let [with, without] =
            trials.each_ref().map(|side| Vec::from_iter(side.iter().filter_map(|index| trial(index).score)));
        let tally =
            |scores: &[f64]| Tally::of(&Vec::from_iter(scores.iter().map(|&score| Some(score == 1.0))));
        let scores = [&with, &without].map(|side| mean(side.iter().copied()));
        let difference = scores[0].zip(scores[1]).map(|(with, without)| with - without);
        let p = difference.map(|_| fisher(tally(&with), tally(&without)));
        Self { trials, unasked, scores, difference, interval: unpaired_interval(&with, &without), p }
    }

    pub fn lines(&self) -> Vec<String> {
        let side = |index: usize| match self.scores[index] {
            None => "no question".to_owned(),
            score => format!(
                "{}, score {}",
                counted(self.trials[index].len(), "question"),
                Cell::score(score).text
            ),
        };
        let test = self.difference.zip(self.p).map(|(difference, p)| {
            let interval = Cell::points_interval("difference", self.interval).text;
            format!("{} points {interval}, p {}", points(difference), p_text(p))
        });
        [format!("Yes: {}", side(0)), format!("No: {}", side(1))].into_iter().chain(test).collect()
    }
}
