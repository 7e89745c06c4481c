//! Trials that are running, in groups that are cancelled together.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use super::Session;
use crate::model::Status;
use crate::trial::{Job, Pick, Trial, TrialId, Variant};
use crate::tui::worker::probes::{AnyProbe, ShowFinding, WatchedProbe};
use crate::workspace::probe::Probe;
use crate::workspace::{JudgeReuse, Priority};

pub type RunId = u64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Trial,
    /// One of the next questions, behind what is on screen.
    Ahead,
    Ablation,
    /// Over many questions, in the background.
    Many,
    /// Its trials are listed nowhere, and it ends with its screen.
    Probe,
}

impl Purpose {
    pub fn is_single(self) -> bool {
        matches!(self, Self::Trial | Self::Ahead)
    }

    pub fn is_in_background(self) -> bool {
        matches!(self, Self::Many | Self::Ahead)
    }
}

type Callback = Arc<dyn Fn(&mut Session) + Send + Sync>;
type OnStart = Arc<dyn Fn(&mut Session, RunId) + Send + Sync>;

/// A run that has yet to start.
#[derive(Clone)]
pub struct Plan {
    pub purpose: Purpose,
    pub priority: Priority,
    pub title: String,
    pub jobs: Vec<Job>,
    /// A probe to run in place of the jobs, which then only say what it is about.
    pub probe: Option<Arc<dyn AnyProbe>>,
    /// Whether a few calls that cost nothing are made without asking.
    pub starts_if_free: bool,
    /// A sentence to show below the cost.
    pub note: Option<&'static str>,
    /// How its questions were picked.
    pub pick: Pick,
    pub judge_reuse: JudgeReuse,
    pub on_start: Option<OnStart>,
    /// Follows a run that has got to its end.
    pub on_end: Option<Callback>,
    /// Asks for another number of questions, in place of starting.
    pub resize: Option<Callback>,
}

impl Plan {
    pub fn new(purpose: Purpose, title: impl Into<String>, jobs: Vec<Job>) -> Self {
        Self {
            purpose,
            priority: if purpose.is_in_background() { Priority::Background } else { Priority::Foreground },
            title: title.into(),
            jobs,
            probe: None,
            starts_if_free: purpose == Purpose::Ablation,
            note: None,
            pick: Pick::Hand,
            judge_reuse: JudgeReuse::default(),
            on_start: None,
            on_end: None,
            resize: None,
        }
    }

    /// A plan to run a probe that ends with its screen. `watch` takes the finding to the screen.
    pub fn of_probe<P: Probe>(title: String, probe: P, watch: fn(&P) -> ShowFinding) -> Self {
        Self {
            probe: Some(Arc::new(WatchedProbe { probe, watch })),
            ..Self::new(Purpose::Probe, title, Vec::new())
        }
    }

    pub fn variants(&self) -> Vec<Arc<Variant>> {
        let mut variants: Vec<Arc<Variant>> = Vec::new();
        for job in &self.jobs {
            if !variants.iter().any(|variant| Arc::ptr_eq(variant, &job.variant)) {
                variants.push(job.variant.clone());
            }
        }
        variants
    }
}

pub struct Run {
    pub id: RunId,
    pub purpose: Purpose,
    pub is_probe: bool,
    /// Why the next call of its probe is held up.
    pub status: Option<Status>,
    pub variants: Vec<Arc<Variant>>,
    pub live: HashMap<TrialId, Trial>,
    pub total: usize,
    pub done: usize,
    pub errors: usize,
    /// The sum of the scores so far, and their number.
    pub score: (f64, usize),
    pub began: Instant,
    pub on_end: Option<Callback>,
}

impl Run {
    pub fn new(id: RunId, plan: &Plan) -> Self {
        Self {
            id,
            purpose: plan.purpose,
            is_probe: plan.probe.is_some(),
            status: None,
            variants: plan.variants(),
            live: HashMap::new(),
            total: plan.jobs.len(),
            done: 0,
            errors: 0,
            score: (0.0, 0),
            began: Instant::now(),
            on_end: plan.on_end.clone(),
        }
    }
}
