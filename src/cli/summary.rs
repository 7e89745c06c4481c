//! What a run has come to.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::output;
use crate::analysis::{counted, samples_words};
use crate::trial::{Job, Note, Outcome, Trial, is_held_out};
use crate::workspace::run::{Spending, dollars_label};
use crate::workspace::{Run, RunKind, Workspace};

#[derive(Clone, Default)]
struct Tally {
    outcomes: [u32; Outcome::ALL.len()],
    scored: u32,
    points: f64,
}

impl Tally {
    fn add(&mut self, outcome: Outcome, score: Option<f64>) {
        self.outcomes[outcome as usize] += 1;
        self.scored += u32::from(score.is_some());
        self.points += score.unwrap_or(0.0);
    }

    fn trials(&self) -> u32 {
        self.outcomes.iter().sum()
    }

    fn score(&self) -> String {
        if self.scored == 0 { "-".into() } else { format!("{:.3}", self.points / f64::from(self.scored)) }
    }
}

/// No score mixes the held-out questions with the rest.
#[derive(Clone, Default)]
struct Parts {
    tuning: Tally,
    held_out: Tally,
}

#[derive(Default)]
pub struct Summary {
    pub total: usize,
    held_out: f64,
    variants: Vec<(String, Parts)>,
    all: Parts,
    judged: u32,
    partly_judged: u32,
    quote_lists: u32,
    pub not_judged: u32,
    corrected: u32,
    cut_off_early: u32,
    story_unchanged: u32,
    /// How many trials had each.
    adaptations: BTreeMap<String, u32>,
}

impl Summary {
    /// `held_out` is the set's share.
    pub fn new(total: usize, variants: &[String], held_out: f64) -> Self {
        let variants = variants.iter().map(|name| (name.clone(), Parts::default())).collect();
        Self { total, held_out, variants, ..Self::default() }
    }

    pub fn add(&mut self, variant: usize, trial: &Trial, note: &Note) {
        let Some(verdict) = &trial.verdict else { return };
        let corrected = note.corrected(&trial.question);
        let (outcome, score) = corrected.unwrap_or((verdict.outcome, verdict.score));
        for parts in [&mut self.variants[variant].1, &mut self.all] {
            let part = if is_held_out(&trial.question, self.held_out) {
                &mut parts.held_out
            } else {
                &mut parts.tuning
            };
            part.add(outcome, score);
        }
        self.corrected += u32::from(corrected.is_some());
        self.judged += u32::from(trial.judged().is_some());
        self.partly_judged += u32::from(trial.judged().is_some_and(|judgement| judgement.gaps.any()));
        self.quote_lists += u32::from(trial.judged_with_other_prompt && trial.judged().is_some());
        self.not_judged += u32::from(matches!(trial.judgement, Some(Err(_))));
        self.cut_off_early += u32::from(verdict.cut_off_early);
        self.story_unchanged += u32::from(verdict.story_unchanged);
        let judges = trial.judge_call().into_iter().flat_map(|call| call.completion.kinds_of_adaptation());
        for words in
            verdict.adaptations.iter().cloned().chain(judges.map(|words| format!("for the judge, {words}")))
        {
            *self.adaptations.entry(words).or_default() += 1;
        }
    }

    /// Of the questions that are not held out.
    pub fn score(&self) -> String {
        self.all.tuning.score()
    }

    fn count(&self, outcome: Outcome) -> u32 {
        self.all.tuning.outcomes[outcome as usize] + self.all.held_out.outcomes[outcome as usize]
    }

    pub fn has_errors(&self) -> bool {
        self.count(Outcome::Error) > 0
    }

    fn table(&self) -> String {
        let seen: Vec<Outcome> =
            Outcome::ALL.into_iter().filter(|&outcome| self.count(outcome) > 0).collect();
        let header = ["variant", "score"].into_iter().chain(seen.iter().map(|outcome| outcome.name()));
        let row = |name: String, tally: &Tally| {
            let counts = seen.iter().map(|&outcome| tally.outcomes[outcome as usize].to_string());
            [name, tally.score()].into_iter().chain(counts).collect()
        };
        let part = if self.held_out > 0.0 { " (tuning)" } else { "" };
        let tuning = self.variants.iter().map(|(name, parts)| row(format!("{name}{part}"), &parts.tuning));
        let held_out = self.variants.iter().filter(|(_, parts)| parts.held_out.trials() > 0);
        let held_out = held_out.map(|(name, parts)| row(format!("{name} (held out)"), &parts.held_out));
        output::columns(
            &[header.map(String::from).collect()]
                .into_iter()
                .chain(tuning)
                .chain(held_out)
                .collect::<Vec<_>>(),
        )
    }

    pub fn text(&self, spending: Spending) -> String {
        let counts = [
            (self.judged, "judged"),
            (self.partly_judged, "of them partly"),
            (self.not_judged, "not judged"),
            (self.corrected, "as you corrected them"),
            (self.cut_off_early, "with a stage cut off before the answer"),
            (self.story_unchanged, "whose control found nothing to change"),
        ];
        let counts: String = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!(", {count} {what}"))
            .collect();
        let judge = match spending.judge_dollars {
            0.0 => String::new(),
            dollars => format!(", of which the judge took {}", dollars_label(dollars)),
        };
        let adaptations = self
            .adaptations
            .iter()
            .map(|(words, trials)| format!("\nAdapted in {trials} of these trials: {words}."));
        let quote_lists = (self.quote_lists > 0).then(|| {
            let count = self.quote_lists;
            format!(
                "\nJudged with the quote-list prompt: {count}. `sot judge --again` asks with the default one."
            )
        });
        format!(
            "{}\n{} of {} trials{counts}; {} new calls, {}{judge}. `sot report` has the intervals.{}",
            self.table(),
            self.all.tuning.trials() + self.all.held_out.trials(),
            self.total,
            spending.calls,
            spending.label(),
            adaptations.chain(quote_lists).collect::<String>()
        )
    }
}

/// After a run of several samples, says how many count in no score, and what those of a single question show.
pub fn note_samples(workspace: &Workspace, run: &Run, jobs: impl Iterator<Item = Job> + Clone) -> Result<()> {
    let RunKind::Trials { set } = &run.kind else { return Ok(()) };
    if jobs.clone().all(|job| job.sample == 0 || job.is_rerun()) {
        return Ok(());
    }
    let results = workspace.store().results(set)?;
    let ids: HashSet<String> = jobs.map(|job| job.question.id.clone()).collect();
    let asked: Vec<usize> =
        (0..results.questions.len()).filter(|&at| ids.contains(&results.questions[at].id)).collect();
    for variant in run.variants.iter().filter_map(|variant| results.index_of(variant.id())) {
        let label = &results.variants[variant].label;
        let trials = asked.iter().flat_map(|&question| results.cell(variant, question));
        if let further @ 1.. = trials.filter(|trial| !trial.is_counted).count() {
            let further = counted(further, "further trial");
            output::note(&format!(
                "reports leave out {further} of {label}, since only some of its questions have that many samples"
            ));
        }
        if let [question] = asked[..]
            && let Some(words) = samples_words(results.cell(variant, question))
        {
            output::note(&format!("{label} is {words}"));
        }
    }
    Ok(())
}
