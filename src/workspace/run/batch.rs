//! Runs many trials, a few more at a time than there is room for calls, and stops them when the budget ends.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use tokio::task::JoinSet;

use super::engine::{EndedTrial, Engine, RunOptions};
use crate::method::{Halt, Setup};
use crate::model::{ErrorKind, ModelSpec};
use crate::trial::{Digest, Job, Judge, Trial};

/// Why a run or a probe ended early.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The budget allows no further call, for this reason.
    Budget(String),
    /// An error that every further call would meet.
    Fatal(String),
    /// The user pressed Ctrl-C.
    Interrupted,
}

impl Stop {
    /// The stop that one trial's halt means for the whole batch, or `None` if other trials may still pass.
    fn of_halt(halt: &Halt) -> Option<Self> {
        match halt {
            Halt::Budget(why) => Some(Self::Budget(why.clone())),
            Halt::Model(error) if error.kind == ErrorKind::Call => None,
            fatal => Some(Self::Fatal(fatal.to_string())),
        }
    }
}

pub enum TrialUpdate<'a> {
    Started(&'a Job),
    /// The trial, with the position that its job came with.
    Ended(usize, Box<Trial>),
}

/// A job that waits for its turn.
pub struct QueuedJob {
    /// The number by which [`TrialUpdate::Ended`] gives its trial back.
    pub position: usize,
    pub job: Job,
    /// The stored run that the trial belongs to.
    pub run: Option<Digest>,
}

/// Trials that are run together, and their state while they are.
pub struct Batch {
    engine: Arc<Engine>,
    /// The set-up that says who judges each trial, or `None` if no trial is judged.
    judging: Option<Setup>,
    options: RunOptions,
    waiting: VecDeque<QueuedJob>,
    running: JoinSet<Finished>,
    /// Why the budget allows no further call, once it does not.
    budget_spent: Option<String>,
    /// The judges that are asked no more, each with its error. The answers go on without them.
    judges_down: HashMap<ModelSpec, String>,
    /// The graders that are asked no more. The answers that need them stay ungraded.
    graders_down: HashSet<ModelSpec>,
    /// The new calls that the running trials needed when they started. Counted only under a budget.
    open_calls: usize,
    /// Whether a trial that needed calls has got to its end, which shows what a call costs at every stage.
    knows_typical_cost: bool,
}

/// What the task of one trial returns.
struct Finished {
    position: usize,
    judge: Option<Judge>,
    calls_at_start: usize,
    ended: EndedTrial,
}

impl Batch {
    /// The jobs start in the order given.
    pub fn new(
        engine: Arc<Engine>,
        jobs: Vec<QueuedJob>,
        judging: Option<Setup>,
        options: RunOptions,
    ) -> Self {
        Self {
            engine,
            judging,
            options,
            waiting: jobs.into(),
            running: JoinSet::new(),
            budget_spent: None,
            judges_down: HashMap::new(),
            graders_down: HashSet::new(),
            open_calls: 0,
            knows_typical_cost: false,
        }
    }

    /// Runs the trials to their end, or says what stopped them. Dropping the future cancels the running trials.
    pub async fn run(mut self, mut on_update: impl FnMut(TrialUpdate<'_>)) -> Option<Stop> {
        let engine = self.engine.clone();
        loop {
            let spending = engine.budget.spending();
            self.start_trials(&mut on_update).await;
            let joined = tokio::select! {
                biased;
                joined = self.running.join_next() => joined,
                // Each charge shows better what calls cost, which may let more trials start.
                _ = engine.budget.spending_after(spending), if engine.budget.is_limited() => continue,
            };
            let finished = match joined {
                None => return self.budget_spent.map(Stop::Budget),
                Some(Ok(finished)) => finished,
                Some(Err(error)) => {
                    return Some(Stop::Fatal(format!("a trial stopped unexpectedly: {error}")));
                }
            };
            let stop = self.learn_from(&finished);
            on_update(TrialUpdate::Ended(finished.position, Box::new(finished.ended.trial)));
            match stop {
                None => {}
                // Calls in flight are paid for, so a spent budget lets them land.
                Some(Stop::Budget(why)) => self.budget_spent = Some(why),
                Some(fatal) => {
                    // Other trials that have ended are in the store, so they are reported too.
                    while let Some(Ok(other)) = self.running.try_join_next() {
                        on_update(TrialUpdate::Ended(other.position, Box::new(other.ended.trial)));
                    }
                    return Some(fatal);
                }
            }
        }
    }

    /// Starts as many waiting jobs as there is room and money for.
    async fn start_trials(&mut self, on_update: &mut impl FnMut(TrialUpdate<'_>)) {
        while self.has_room()
            && let Some(QueuedJob { position, mut job, run }) = self.waiting.pop_front()
        {
            job.grader.take_if(|grader| self.graders_down.contains(&grader.model));
            let judge = self.judging.as_ref().and_then(|setup| setup.judge_of_job(&job));
            let calls = self.calls_to_pay_for(&job, judge.as_ref());
            if self.would_starve_running_trials(calls) {
                self.waiting.push_front(QueuedJob { position, job, run });
                return;
            }
            let mut why_not_judged =
                judge.as_ref().and_then(|judge| self.judges_down.get(&judge.model)).cloned();
            // Once the budget is spent, only stored trials go on, and only stored judgements with them.
            if let Some(why) = &self.budget_spent
                && calls > 0
            {
                if self.calls_to_pay_for(&job, None) > 0 {
                    // Skipping thousands of jobs must not keep Ctrl-C waiting.
                    tokio::task::consume_budget().await;
                    continue;
                }
                why_not_judged = Some(Halt::Budget(why.clone()).to_string());
            }

            on_update(TrialUpdate::Started(&job));
            self.open_calls += calls;
            let engine = self.engine.clone();
            let options = RunOptions { run, ..self.options.clone() };
            self.running.spawn(async move {
                let judge_to_ask = if why_not_judged.is_none() { judge.as_ref() } else { None };
                let mut ended = engine.run(job, judge_to_ask, &options).await;
                if ended.trial.judgement.is_none() {
                    ended.trial.judgement = why_not_judged.map(Err);
                }
                Finished { position, judge, calls_at_start: calls, ended }
            });
        }
    }

    /// Takes note of a finished trial, and says whether it stops the batch.
    fn learn_from(&mut self, finished: &Finished) -> Option<Stop> {
        self.open_calls -= finished.calls_at_start;
        if let Some(halt) = &finished.ended.halt {
            return Stop::of_halt(halt);
        }
        match (&finished.ended.trial.job.grader, &finished.ended.grader_halt) {
            // A probe has no use for answers that are not graded, so it stops.
            (Some(grader), Some(Halt::Model(error)))
                if error.kind == ErrorKind::Fatal && self.options.is_listed =>
            {
                self.graders_down.insert(grader.model.clone());
            }
            (_, Some(halt)) if let Some(stop) = Stop::of_halt(halt) => return Some(stop),
            _ => {}
        }
        if finished.calls_at_start > 0 {
            self.knows_typical_cost = true;
        }
        match (&finished.judge, finished.ended.judge_halt.as_ref()?) {
            (Some(judge), Halt::Model(error)) if error.kind == ErrorKind::Fatal => {
                self.judges_down.insert(judge.model.clone(), error.message.clone());
                None
            }
            (_, halt) => Stop::of_halt(halt),
        }
    }

    /// How many new calls a job needs. Without a budget the number does not matter, and is taken as zero.
    fn calls_to_pay_for(&self, job: &Job, judge: Option<&Judge>) -> usize {
        if !self.engine.budget.is_limited() {
            return 0;
        }
        match self.engine.replay(job.clone(), judge, self.options.judge_reuse) {
            Ok(replay) => replay.calls.iter().filter(|call| call.missing.is_some()).count(),
            // The trial itself will report a store that cannot be read.
            Err(_) => 0,
        }
    }

    /// Whether a trial with so many new calls would take money that the running ones need to finish.
    fn would_starve_running_trials(&self, calls: usize) -> bool {
        if self.budget_spent.is_some() || calls == 0 || self.open_calls == 0 {
            return false;
        }
        !self.engine.budget.is_likely_to_cover(self.open_calls + calls, self.knows_typical_cost)
    }

    fn has_room(&self) -> bool {
        let Some(QueuedJob { job: next, .. }) = self.waiting.front() else { return false };
        let places = next.variant.models().map(|model| self.engine.gate.capacity(model)).max().unwrap_or(1);
        // Spare trials keep every place for a call filled between one stage and the next.
        let spare = places - 1;
        // The last few start early, or they would go through their stages with most places empty.
        self.running.len() < places + spare || self.waiting.len() <= spare
    }
}
