//! Many trials, a few more at a time than there is room for calls.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use tokio::task::JoinSet;

use super::Priority;
use super::engine::{Ended, Engine, RunOptions};
use crate::method::{Halt, Setup};
use crate::model::{Completion, ErrorKind, ModelSpec};
use crate::trial::{Call, Job, Judge, Trial};

/// Why a batch ended early.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The budget allows no further call, for this reason.
    Budget(String),
    /// An error that every call would meet.
    Fatal(String),
}

pub enum Step<'a> {
    Started(&'a Job),
    /// With its position among the jobs.
    Ended(usize, Box<Trial>),
}

pub struct Batch {
    pub engine: Arc<Engine>,
    /// Says who judges.
    pub setup: Setup,
    pub options: RunOptions,
}

/// A trial of a batch that has ended.
struct Done {
    position: usize,
    judge: Option<Judge>,
    /// Those that it needed when it started.
    calls: usize,
    ended: Ended,
}

/// `None` where other calls may still pass.
pub fn stop_for(halt: Option<&Halt>) -> Option<Stop> {
    match halt? {
        Halt::Budget(why) => Some(Stop::Budget(why.clone())),
        Halt::Model(error) if error.kind == ErrorKind::Call => None,
        fatal => Some(Stop::Fatal(fatal.to_string())),
    }
}

impl Engine {
    /// Makes calls that belong to no trial. `report` gets each one's position, and its reply or why it failed.
    pub async fn call_all(
        self: &Arc<Self>,
        calls: &[Call],
        mut report: impl FnMut(usize, Result<Arc<Completion>, String>),
    ) -> Option<Stop> {
        let make = async |(position, call): (usize, Call)| {
            (position, self.call(call, Priority::Background, None).await)
        };
        let mut made =
            stream::iter(calls.iter().cloned().enumerate()).map(make).buffer_unordered(self.gate.limit);
        let mut stop = None;
        while let Some((position, ended)) = made.next().await {
            match stop_for(ended.as_ref().err()) {
                Some(budget @ Stop::Budget(_)) => stop = Some(budget),
                Some(fatal) => return Some(fatal),
                None => report(position, ended.map_err(|halt| halt.to_string())),
            }
        }
        stop
    }
}

impl Batch {
    /// Each job comes with the position that its end is reported with. Dropping the future cancels the running trials.
    pub async fn run(
        &self,
        jobs: impl Iterator<Item = (usize, Job)>,
        mut report: impl FnMut(Step<'_>),
    ) -> Option<Stop> {
        let mut jobs = jobs.fuse();
        let mut ahead: VecDeque<_> = jobs.by_ref().take(self.engine.gate.limit).collect();
        let mut running = JoinSet::new();
        let mut stop = None;
        // A judge that is down is asked no more, and the answers go on.
        let mut judges_down: HashMap<ModelSpec, String> = HashMap::new();
        // Under a budget: the calls that the open trials needed when they started, and whether one that needed
        // calls has finished, which shows what a call costs at every stage.
        let (mut open_calls, mut has_finished) = (0, false);
        let budget = &self.engine.budget;
        loop {
            let spending = budget.spending();
            while self.has_room(&ahead, running.len())
                && let Some((position, job)) = ahead.pop_front()
            {
                let judge = self.setup.judge_of_job(&job);
                let calls = self.calls_under_budget(&job, judge.as_ref());
                // Money that goes on the early stages of many trials finishes none.
                let competes = stop.is_none() && calls > 0 && open_calls > 0;
                if competes && !budget.is_likely_to_cover(open_calls + calls, has_finished) {
                    ahead.push_front((position, job));
                    break;
                }
                ahead.extend(jobs.next());
                let mut down = judge.as_ref().and_then(|judge| judges_down.get(&judge.model)).cloned();
                // Once the budget is spent, only stored trials go on, and only stored judgements with them.
                if let Some(Stop::Budget(why)) = &stop
                    && calls > 0
                {
                    if self.calls_under_budget(&job, None) > 0 {
                        tokio::task::consume_budget().await;
                        continue;
                    }
                    down = Some(Halt::Budget(why.clone()).to_string());
                }
                report(Step::Started(&job));
                open_calls += calls;
                let (engine, options) = (self.engine.clone(), self.options.clone());
                running.spawn(async move {
                    let mut ended =
                        engine.run(job, judge.as_ref().filter(|_| down.is_none()), &options).await;
                    ended.trial.judgement = ended.trial.judgement.or(down.map(Err));
                    Done { position, judge, calls, ended }
                });
            }
            let joined = tokio::select! {
                biased;
                joined = running.join_next() => joined,
                _ = budget.spending_after(spending), if budget.is_limited() => continue,
            };
            let Done { position, judge, calls, ended: Ended { trial, halt, judge_halt } } = match joined {
                None => return stop,
                Some(Ok(done)) => done,
                Some(Err(error)) => {
                    return Some(Stop::Fatal(format!("a trial stopped unexpectedly: {error}")));
                }
            };
            open_calls -= calls;
            has_finished |= calls > 0 && halt.is_none();
            report(Step::Ended(position, Box::new(trial)));
            let judge_stop = match (judge, &judge_halt) {
                (Some(judge), Some(Halt::Model(error))) if error.kind == ErrorKind::Fatal => {
                    judges_down.insert(judge.model, error.message.clone());
                    None
                }
                _ => stop_for(judge_halt.as_ref()),
            };
            // Calls in flight are paid for, so a spent budget lets them land.
            match stop_for(halt.as_ref()).or(judge_stop) {
                Some(budget @ Stop::Budget(_)) => stop = Some(budget),
                Some(fatal) => {
                    // Those that have ended are in the store, so they are reported too.
                    while let Some(Ok(Done { position, ended, .. })) = running.try_join_next() {
                        report(Step::Ended(position, Box::new(ended.trial)));
                    }
                    return Some(fatal);
                }
                None => {}
            }
        }
    }

    /// The new calls that a job needs. They are not counted where there is no budget.
    fn calls_under_budget(&self, job: &Job, judge: Option<&Judge>) -> usize {
        if !self.engine.budget.is_limited() {
            return 0;
        }
        // The trial itself reports a store that cannot be read.
        self.engine.calls_to_make(job.clone(), judge, self.options.judge_reuse).unwrap_or(0)
    }

    /// The last few start early, or they would go through their stages with most places empty.
    fn has_room(&self, ahead: &VecDeque<(usize, Job)>, running: usize) -> bool {
        let window = ahead.front().map_or(0, |(_, job)| self.window(job));
        running < window || ahead.len() <= window / 2
    }

    /// Spare trials keep every place in flight filled between one stage and the next. With one place,
    /// they would only put off the first result.
    fn window(&self, job: &Job) -> usize {
        2 * job.variant.models().map(|model| self.engine.gate.capacity(model)).max().unwrap_or(1) - 1
    }
}
