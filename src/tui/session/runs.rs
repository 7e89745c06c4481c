//! The trials and probes that are running, in groups that are cancelled together.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use super::Session;
use crate::model::Status;
use crate::trial::{CallKey, Job, Pick, Trial, TrialId, Variant};
use crate::tui::worker::probes::{AnyProbe, ShowFinding, WatchedProbe};
use crate::workspace::probe::Probe;
use crate::workspace::{JudgeReuse, Priority, Spending};

pub type RunId = u64;

/// How many questions are run ahead where the settings say nothing.
const USUALLY_AHEAD: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// The trial on show.
    Trial,
    /// One of the next questions, behind what is on screen.
    Ahead,
    /// Several variants on the question on show.
    Ablation,
    /// Many questions, in the background.
    Many,
    /// An experiment whose trials are listed nowhere.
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
    /// Probes to run one after another in place of the jobs, which then only say what the run is about.
    pub probes: Vec<Arc<dyn AnyProbe>>,
    /// A sentence to show with the cost.
    pub note: Option<String>,
    /// How the questions were picked.
    pub pick: Pick,
    pub judge_reuse: JudgeReuse,
    /// A stored call that is made again.
    pub ask_again: Option<CallKey>,
    pub on_start: Option<OnStart>,
    /// Follows a run that has got to its end without an error.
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
            probes: Vec::new(),
            note: None,
            pick: Pick::Hand,
            judge_reuse: JudgeReuse::default(),
            ask_again: None,
            on_start: None,
            on_end: None,
            resize: None,
        }
    }

    /// A plan to run a probe. `watch` takes the probe's finding to the screen.
    pub fn of_probe<P: Probe>(title: String, probe: P, watch: fn(&P) -> ShowFinding) -> Self {
        Self::new(Purpose::Probe, title, Vec::new()).then_probe(probe, watch)
    }

    pub fn then_probe<P: Probe>(mut self, probe: P, watch: fn(&P) -> ShowFinding) -> Self {
        self.probes.push(Arc::new(WatchedProbe { probe, watch }));
        self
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
    pub title: String,
    pub is_probe: bool,
    /// Why the next call of a probe is held up.
    pub status: Option<Status>,
    pub variants: Vec<Arc<Variant>>,
    pub live: HashMap<TrialId, Trial>,
    /// The number of trials. It is zero for a probe that cannot tell.
    pub total: usize,
    pub done: usize,
    pub errors: usize,
    pub scores: Vec<f64>,
    pub began: Instant,
    pub on_end: Option<Callback>,
}

/// Running the next questions while the user reads.
#[derive(Default)]
pub struct Ahead {
    pub is_on: bool,
    pub questions: usize,
    /// The variant on which Enter was pressed. No other is paid for unasked.
    pub variant: Option<Arc<Variant>>,
    /// The trials begun since then, so that one that fails is not tried for ever.
    pub begun: HashMap<TrialId, RunId>,
}

#[derive(Default)]
pub struct Runs {
    pub all: Vec<Run>,
    latest_id: RunId,
    /// The plan whose calls are being counted.
    pub counting: Option<RunId>,
    pub ahead: Ahead,
    pub is_paused: bool,
    pub spending: Spending,
}

impl Runs {
    pub fn new(ahead: usize) -> Self {
        let questions = if ahead == 0 { USUALLY_AHEAD } else { ahead };
        Self { ahead: Ahead { is_on: ahead > 0, questions, ..Ahead::default() }, ..Self::default() }
    }

    pub fn next_id(&mut self) -> RunId {
        self.latest_id += 1;
        self.latest_id
    }

    pub fn add(&mut self, plan: &Plan) -> RunId {
        let (id, is_probe) = (self.next_id(), !plan.probes.is_empty());
        self.all.push(Run {
            id,
            purpose: plan.purpose,
            title: plan.title.clone(),
            is_probe,
            status: None,
            variants: plan.variants(),
            live: HashMap::new(),
            total: if is_probe { 0 } else { plan.jobs.len() },
            done: 0,
            errors: 0,
            scores: Vec::new(),
            began: Instant::now(),
            on_end: plan.on_end.clone(),
        });
        id
    }

    /// The run with this id, while it goes on.
    pub fn get(&self, id: Option<RunId>) -> Option<&Run> {
        self.all.iter().find(|run| Some(run.id) == id)
    }

    pub fn get_mut(&mut self, id: RunId) -> Option<&mut Run> {
        self.all.iter_mut().find(|run| run.id == id)
    }

    pub fn live(&self, id: TrialId) -> Option<&Trial> {
        self.all.iter().rev().find_map(|run| run.live.get(&id))
    }

    /// Whether some trial of a variant on the question with this id is running.
    pub fn is_running(&self, variant: &Variant, question: &str) -> bool {
        let mut live = self.all.iter().flat_map(|run| run.live.values());
        live.any(|trial| trial.job.question.id == question && *trial.job.variant == *variant)
    }

    pub fn of_many_questions(&self) -> Option<&Run> {
        self.all.iter().find(|run| run.purpose == Purpose::Many)
    }

    /// Runs nothing more ahead until Enter is pressed again.
    pub fn rest_ahead(&mut self) {
        self.ahead.variant = None;
    }
}
