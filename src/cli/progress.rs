//! How a run is going: a bar on a terminal, plain lines elsewhere.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{DecimalBytes, HumanDuration, ProgressBar, ProgressStyle};

use super::output;
use crate::model::Status;
use crate::run::{Sink, Spending};
use crate::text;
use crate::trial::{Change, Note, Outcome, Trial};

const BETWEEN_LINES: Duration = Duration::from_secs(5);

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

    fn score(&self) -> String {
        if self.scored == 0 { "-".into() } else { format!("{:.3}", self.points / f64::from(self.scored)) }
    }
}

pub struct Progress {
    bar: ProgressBar,
    total: usize,
    variants: Vec<(String, Tally)>,
    all: Tally,
    pub judged: u32,
    pub not_judged: u32,
    corrected: u32,
    thinking_ignored: u32,
    last_line: Option<Instant>,
    /// A problem is told once, however many trials it hits.
    told: HashSet<String>,
}

impl Progress {
    pub fn new(total: usize, variants: Vec<String>) -> Self {
        let template = "{bar:24} {pos}/{len} trials · {prefix} {wide_msg}";
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(total as u64).with_style(style);
        bar.tick();
        let variants = variants.into_iter().map(|name| (name, Tally::default())).collect();
        Self {
            bar,
            total,
            variants,
            all: Tally::default(),
            judged: 0,
            not_judged: 0,
            corrected: 0,
            thinking_ignored: 0,
            last_line: None,
            told: HashSet::new(),
        }
    }

    /// Shows why calls are held up.
    pub fn sink(&self) -> Sink {
        let (bar, last_line) = (self.bar.clone(), Mutex::new(None::<Instant>));
        Arc::new(move |event| {
            let Change::Status(_, status) = event.change else { return };
            let message = match status {
                Status::Waiting | Status::ReadingPrompt { .. } => return bar.set_message(""),
                Status::Downloading { what, done, total } => {
                    let total = total.map(|total| format!(" of {}", DecimalBytes(total))).unwrap_or_default();
                    format!("downloading {what}: {}{total}", DecimalBytes(done))
                }
                Status::Loading(what) => what,
                // Usually a kept-alive connection that the server has closed, which is no news.
                Status::Retrying { attempt: 1, at, .. } if at < Instant::now() + Duration::from_secs(1) => {
                    return;
                }
                Status::Retrying { at, attempt, cause } => {
                    let wait = at.saturating_duration_since(Instant::now()).as_secs_f64();
                    format!("retry {attempt} in {wait:.0} s: {cause}")
                }
            };
            if !bar.is_hidden() {
                bar.set_message(text::one_line(&message));
            } else if is_due(&mut last_line.lock().unwrap_or_else(PoisonError::into_inner)) {
                output::tell(&message);
            }
        })
    }

    pub fn suspend<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.bar.is_hidden() { work() } else { self.bar.suspend(work) }
    }

    pub fn count(&mut self, variant: usize, trial: &Trial, note: &Note, spending: Spending) {
        let Some(verdict) = &trial.verdict else { return };
        let corrected = note.corrected(&trial.question);
        let (outcome, score) = corrected.unwrap_or((verdict.outcome, verdict.score));
        self.variants[variant].1.add(outcome, score);
        self.all.add(outcome, score);
        self.corrected += u32::from(corrected.is_some());
        self.judged += u32::from(trial.judged().is_some());
        let not_judged = trial.judgement.as_ref().and_then(|judgement| judgement.as_ref().err());
        self.not_judged += u32::from(not_judged.is_some());
        self.thinking_ignored += u32::from(verdict.thinking_ignored);
        let disobeyed = trial.stages.iter().find_map(|stage| stage.completion.thinking_warning());
        for (what, why) in
            [("failed", verdict.error.as_ref()), ("not judged", not_judged), ("warning", disobeyed)]
        {
            if let Some(why) = why.filter(|why| self.told.len() < 20 && self.told.insert((*why).clone())) {
                self.bar.suspend(|| output::tell(&format!("{}: {what}: {why}", trial.question.id)));
            }
        }
        self.bar.inc(1);
        let done = self.bar.position();
        let standing = || {
            let rate = spending.calls as f64 / self.bar.elapsed().as_secs_f64().max(0.001);
            let rate = if rate < 1.0 {
                format!("{:.1} calls/min", rate * 60.0)
            } else {
                format!("{rate:.1} calls/s")
            };
            format!(
                "score {} · {rate} · {} left · {}",
                self.all.score(),
                HumanDuration(self.bar.eta()),
                spending.label()
            )
        };
        if !self.bar.is_hidden() {
            self.bar.set_prefix(standing());
        } else if is_due(&mut self.last_line) {
            output::tell(&format!("{done}/{} trials · {}", self.total, standing()));
        }
    }

    pub fn has_errors(&self) -> bool {
        self.all.outcomes[Outcome::Error as usize] > 0
    }

    /// Clears the bar and returns the summary.
    pub fn finish(&self, spending: Spending) -> String {
        self.bar.finish_and_clear();
        let seen: Vec<Outcome> =
            Outcome::ALL.into_iter().filter(|&outcome| self.all.outcomes[outcome as usize] > 0).collect();
        let header = ["variant", "score"].into_iter().chain(seen.iter().map(|outcome| outcome.name()));
        let rows = self.variants.iter().map(|(name, tally)| {
            let counts = seen.iter().map(|&outcome| tally.outcomes[outcome as usize].to_string());
            [name.clone(), tally.score()].into_iter().chain(counts).collect()
        });
        let table: Vec<Vec<String>> = [header.map(String::from).collect()].into_iter().chain(rows).collect();
        let counts = [
            (self.judged, "judged"),
            (self.not_judged, "not judged"),
            (self.corrected, "as you corrected them"),
            (self.thinking_ignored, "against what --thinking asks"),
        ];
        let counts: String = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!(", {count} {what}"))
            .collect();
        format!(
            "{}\n{} of {} trials{counts}; {} new calls, {}. `sot report` has the intervals.",
            output::columns(&table),
            self.all.outcomes.iter().sum::<u32>(),
            self.total,
            spending.calls,
            spending.label()
        )
    }
}

fn is_due(last: &mut Option<Instant>) -> bool {
    let due = last.is_none_or(|last| last.elapsed() >= BETWEEN_LINES);
    if due {
        *last = Some(Instant::now());
    }
    due
}
