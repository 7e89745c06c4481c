//! How a run is going: a bar on a terminal, plain lines elsewhere.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{DecimalBytes, HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use super::output;
use super::summary::Summary;
use crate::model::Status;
use crate::text;
use crate::trial::{Change, Note, Trial};
use crate::workspace::run::{Sink, Spending};

const BETWEEN_LINES: Duration = Duration::from_secs(5);

pub struct Progress {
    bar: ProgressBar,
    pub summary: Summary,
    last_line: Option<Instant>,
    /// A problem is told once, however many trials it hits.
    told: HashSet<String>,
}

/// Counts `total` of `what`, with room for a message.
pub fn bar(total: usize, what: &str) -> ProgressBar {
    let template = format!("{{bar:24}} {{pos}}/{{len}} {what} · {{prefix}} {{wide_msg}}");
    let style = ProgressStyle::with_template(&template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(total as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    bar.tick();
    bar
}

impl Progress {
    pub fn new(summary: Summary) -> Self {
        let bar = bar(summary.total, "trials");
        Self { bar, summary, last_line: None, told: HashSet::new() }
    }

    pub fn sink(&self) -> Sink {
        Self::sink_on(&self.bar)
    }

    /// Shows why calls are held up.
    pub fn sink_on(bar: &ProgressBar) -> Sink {
        let (bar, last_line) = (bar.clone(), Mutex::new(None::<Instant>));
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
        self.summary.add(variant, trial, note);
        let not_judged = trial.judgement.as_ref().and_then(|judgement| judgement.as_ref().err());
        let problems = [
            ("failed", verdict.error.as_ref()),
            (verdict.outcome.name(), verdict.reason.as_ref()),
            ("not judged", not_judged),
        ];
        for (what, why) in problems {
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
                self.summary.score(),
                HumanDuration(self.bar.eta()),
                spending.label()
            )
        };
        if !self.bar.is_hidden() {
            self.bar.set_prefix(standing());
        } else if is_due(&mut self.last_line) {
            output::tell(&format!("{done}/{} trials · {}", self.summary.total, standing()));
        }
    }

    /// Clears the bar.
    pub fn finish(self) -> Summary {
        self.bar.finish_and_clear();
        self.summary
    }
}

fn is_due(last: &mut Option<Instant>) -> bool {
    let due = last.is_none_or(|last| last.elapsed() >= BETWEEN_LINES);
    if due {
        *last = Some(Instant::now());
    }
    due
}
