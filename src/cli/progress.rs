//! Shows how a run is going: a bar on a terminal, and a line every few seconds elsewhere.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{DecimalBytes, HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use super::output;
use super::summary::RunSummary;
use crate::model::Status;
use crate::text;
use crate::trial::{Note, StageName, StageState, Trial};
use crate::workspace::{OnStatus, Spending};

/// The least time between two lines of progress, where there is no terminal for a bar.
const LINE_INTERVAL: Duration = Duration::from_secs(5);

/// The most problems of trials that one run prints.
const MOST_PROBLEMS: usize = 20;

/// A wait that is this long is announced even right after another line.
const LONG_WAIT: Duration = Duration::from_secs(10);

/// A bar that counts to `total` of `what`, with room for a prefix and a message.
pub fn bar(total: u64, what: &str) -> ProgressBar {
    let template = format!("{{bar:24}} {{pos}}/{{len}} {what} · {{prefix}} {{wide_msg}}");
    let style = ProgressStyle::with_template(&template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(total).with_style(style).with_finish(ProgressFinish::AndClear);
    bar.tick();
    bar
}

/// What [`show_status`] remembers between two statuses.
#[derive(Default)]
struct Shown {
    last_line: Option<Instant>,
    /// When the latest long wait ends.
    wait_ends: Option<Instant>,
}

/// Shows on the bar why calls are held up.
pub fn show_status(bar: &ProgressBar) -> OnStatus {
    let bar = bar.clone();
    let shown = Mutex::new(Shown::default());
    Arc::new(move |status| {
        let mut shown = shown.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Instant::now();
        let is_in_long_wait = shown.wait_ends.is_some_and(|end| now < end);
        let message = match status {
            Status::Retrying { at, cause, .. } if at >= now + LONG_WAIT => {
                // Calls that are turned away together wait together.
                if shown.wait_ends.is_none_or(|end| at > end + LONG_WAIT) {
                    shown.wait_ends = Some(at);
                    announce_wait(&bar, at, &cause);
                }
                return;
            }
            _ if is_in_long_wait => return,
            Status::Waiting | Status::ReadingPrompt { .. } => return bar.set_message(""),
            Status::Downloading { what, done, total } => {
                let total = total.map(|total| format!(" of {}", DecimalBytes(total))).unwrap_or_default();
                format!("downloading {what}: {}{total}", DecimalBytes(done))
            }
            Status::Loading(what) => what,
            // A quick first retry is usually for a kept-alive connection that the server has closed, which is no news.
            Status::Retrying { attempt: 1, at, .. } if at < now + Duration::from_secs(1) => return,
            Status::Retrying { at, attempt, cause } => {
                let wait = at.saturating_duration_since(now).as_secs_f64();
                format!("retry {attempt} in {wait:.0} s: {cause}")
            }
        };
        if !bar.is_hidden() {
            bar.set_message(text::one_line(&message));
        } else if take_turn(&mut shown.last_line) {
            output::eprint(&message);
        }
    })
}

/// Says why the run waits, and counts down to `end` on the bar.
fn announce_wait(bar: &ProgressBar, end: Instant, cause: &str) {
    let seconds_left = move || end.saturating_duration_since(Instant::now()).as_secs_f64().round();
    let line = format!("waiting {} s before trying again: {cause}", seconds_left());
    bar.suspend(|| output::eprint(&text::one_line(&line)));
    if bar.is_hidden() {
        return;
    }
    let bar = bar.downgrade();
    tokio::spawn(async move {
        while let Some(bar) = bar.upgrade() {
            if seconds_left() == 0.0 {
                return bar.set_message("");
            }
            bar.set_message(format!("waiting {} s", seconds_left()));
            drop(bar);
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    });
}

/// Whether it is time for another line. If so, `last_line` becomes now.
fn take_turn(last_line: &mut Option<Instant>) -> bool {
    let is_due = last_line.is_none_or(|last| last.elapsed() >= LINE_INTERVAL);
    if is_due {
        *last_line = Some(Instant::now());
    }
    is_due
}

/// The progress of a run of trials.
pub struct RunProgress {
    pub bar: ProgressBar,
    summary: RunSummary,
    last_line: Option<Instant>,
    /// The problems that have been printed. Each is printed once, however many trials it hits.
    problems: HashSet<String>,
}

impl RunProgress {
    pub fn new(summary: RunSummary) -> Self {
        Self { bar: bar(summary.total as u64, "trials"), summary, last_line: None, problems: HashSet::new() }
    }

    /// Counts a trial that has ended. `row` is the index of its row in the summary.
    pub fn count(&mut self, row: usize, trial: &Trial, note: &Note, spending: Spending) {
        let Some(verdict) = &trial.verdict else { return };
        self.summary.add(row, trial, note);
        if let Some(why) = &verdict.error {
            self.print_problem(trial, "failed", why);
        }
        if let Some(why) = &verdict.reason {
            self.print_problem(trial, verdict.outcome.name(), why);
        }
        if let Some(StageState::Failed(why)) = trial.stage(StageName::GRADER).map(|call| &call.state) {
            self.print_problem(trial, "the grader failed", why);
        }
        if let Some(Err(why)) = &trial.judgement {
            self.print_problem(trial, "not judged", why);
        }
        self.bar.inc(1);
        if !self.bar.is_hidden() {
            self.bar.set_prefix(self.standing(spending));
        } else if take_turn(&mut self.last_line) {
            output::eprint(&format!(
                "{}/{} trials · {}",
                self.bar.position(),
                self.summary.total,
                self.standing(spending)
            ));
        }
    }

    fn print_problem(&mut self, trial: &Trial, what: &str, why: &str) {
        if self.problems.len() < MOST_PROBLEMS && self.problems.insert(why.into()) {
            self.bar.suspend(|| output::eprint(&format!("{}: {what}: {why}", trial.question.id)));
        }
    }

    /// The score so far, the speed, the time left and the cost.
    fn standing(&self, spending: Spending) -> String {
        let per_second = spending.calls as f64 / self.bar.elapsed().as_secs_f64().max(0.001);
        let speed = if per_second < 1.0 {
            format!("{:.1} calls/min", per_second * 60.0)
        } else {
            format!("{per_second:.1} calls/s")
        };
        let time_left = HumanDuration(self.bar.eta());
        format!("score {} · {speed} · {time_left} left · {}", self.summary.score(), spending.label())
    }

    /// Clears the bar, and returns what has been counted.
    pub fn finish(self) -> RunSummary {
        self.bar.finish_and_clear();
        self.summary
    }
}
