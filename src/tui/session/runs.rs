//! Trials that are running, in groups that are cancelled together.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use super::Session;
use crate::trial::{Job, Pick, Trial, TrialId, Variant};
use crate::tui::screen::Screen;
use crate::tui::worker::work::Work;
use crate::workspace::run::JudgeReuse;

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
    pub title: String,
    pub jobs: Vec<Job>,
    /// Where later rounds may follow `jobs`: the most that all of them can take, whose cost is shown.
    pub at_most: Vec<Job>,
    /// It is done in place of the jobs.
    pub work: Option<Work>,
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
            title: title.into(),
            jobs,
            at_most: Vec::new(),
            work: None,
            pick: Pick::Hand,
            judge_reuse: JudgeReuse::default(),
            on_start: None,
            on_end: None,
            resize: None,
        }
    }

    /// A probe, whose screen opens when it starts.
    pub fn probe<S: Screen>(
        title: String,
        jobs: Vec<Job>,
        screen: impl Fn(RunId) -> S + Send + Sync + 'static,
    ) -> Self {
        Self {
            on_start: Some(Arc::new(move |session, run| session.replace(screen(run)))),
            ..Self::new(Purpose::Probe, title, jobs)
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
    /// Its trials are stored ones, which the analyst reads.
    pub is_explaining: bool,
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
        let to_read =
            if let Some(Work::Explain(inquiry)) = &plan.work { Some(inquiry.unasked().len()) } else { None };
        let (purpose, total) = (plan.purpose, to_read.unwrap_or(plan.jobs.len()));
        Self {
            id,
            purpose,
            is_explaining: to_read.is_some(),
            variants: plan.variants(),
            live: HashMap::new(),
            total,
            done: 0,
            errors: 0,
            score: (0.0, 0),
            began: Instant::now(),
            on_end: plan.on_end.clone(),
        }
    }
}
