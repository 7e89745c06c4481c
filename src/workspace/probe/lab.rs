//! How a probe reaches models and the store.

use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;

use crate::method::Halt;
use crate::model::{Completion, ErrorKind, ModelError};
use crate::trial::{Call, Job, Judge, Trial};
use crate::workspace::run::{
    Batch, JudgeReuse, OnStatus, Priority, QueuedJob, RunOptions, Stop, TrialUpdate, statuses_only,
};
use crate::workspace::store::{Lookup, StoreError};
use crate::workspace::{Error, Workspace};

/// Why a probe did not get to its end.
#[derive(Debug)]
pub enum ProbeError {
    /// The budget is spent, or every further call would fail.
    Stopped(Stop),
    /// A model failed on one of the probe's calls.
    Model(ModelError),
    /// The lab has only stored replies, and one is missing.
    NotStored,
    Workspace(Error),
}

impl From<Error> for ProbeError {
    fn from(error: Error) -> Self {
        Self::Workspace(error)
    }
}

impl From<StoreError> for ProbeError {
    fn from(error: StoreError) -> Self {
        Self::Workspace(error.into())
    }
}

impl From<Halt> for ProbeError {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Model(error) => Self::Model(error),
            Halt::Budget(why) => Self::Stopped(Stop::Budget(why)),
            other => Self::Stopped(Stop::Fatal(other.to_string())),
        }
    }
}

/// Makes a probe's calls within the budget, or only looks them up.
pub struct Lab<'a> {
    pub(super) workspace: &'a Workspace,
    /// `None` in a lab that has only stored replies.
    live: Option<Live>,
}

struct Live {
    priority: Priority,
    on_status: OnStatus,
}

impl<'a> Lab<'a> {
    pub(super) fn live(workspace: &'a Workspace, priority: Priority, on_status: OnStatus) -> Self {
        Self { workspace, live: Some(Live { priority, on_status }) }
    }

    pub(super) fn stored_only(workspace: &'a Workspace) -> Self {
        Self { workspace, live: None }
    }

    /// How many calls may be in flight at once.
    pub(super) fn concurrency(&self) -> usize {
        self.workspace.engine.concurrency()
    }

    /// Runs `write`, unless the lab has only stored replies: a dry run leaves the store as it was.
    pub(super) fn save<E: Into<ProbeError>>(
        &self,
        write: impl FnOnce(&Workspace) -> Result<(), E>,
    ) -> Result<(), ProbeError> {
        if self.live.is_none() {
            return Ok(());
        }
        write(self.workspace).map_err(Into::into)
    }

    /// The reply to a call: the stored one, or else a new one, which is then stored.
    pub(super) async fn ask(&self, call: Call) -> Result<Arc<Completion>, ProbeError> {
        if let Some(live) = &self.live {
            return Ok(self.workspace.engine.call(call, live.priority, live.on_status.clone()).await?);
        }
        match self.workspace.store().look_up(&call)? {
            Lookup::Hit(stored) => Ok(stored.completion),
            Lookup::Miss(_) => Err(ProbeError::NotStored),
        }
    }

    /// The question that settles whether `judge` goes sentence by sentence. A lab with only stored replies asks no
    /// server, and so has none.
    pub(super) async fn first_question(&self, judge: &Judge) -> Option<Call> {
        self.live.as_ref()?;
        self.workspace.engine.first_question(judge).await
    }

    /// Makes a few calls side by side, and returns each one's reply or the model's error, in their order.
    pub(super) async fn ask_all(
        &self,
        calls: &[Call],
    ) -> Result<Vec<Result<Arc<Completion>, ModelError>>, ProbeError> {
        let mut replies = Vec::new();
        for reply in join_all(calls.iter().map(|call| self.ask(call.clone()))).await {
            match reply {
                Ok(reply) => replies.push(Ok(reply)),
                Err(ProbeError::Model(error)) => replies.push(Err(error)),
                Err(stop) => return Err(stop),
            }
        }
        Ok(replies)
    }

    /// Runs trials that no judge reads and no report lists. `take` gets each as it ends, with its position in `jobs`.
    pub(super) async fn solve(
        &self,
        jobs: Vec<Job>,
        mut take: impl FnMut(usize, Trial) -> Result<(), Error>,
    ) -> Result<(), ProbeError> {
        let Some(live) = &self.live else { return self.look_up_trials(jobs, take) };
        let options = RunOptions {
            priority: live.priority,
            on_event: statuses_only(live.on_status.clone()),
            is_listed: false,
            run: None,
            judge_reuse: JudgeReuse::default(),
        };
        let queue =
            jobs.into_iter().enumerate().map(|(position, job)| QueuedJob { position, job, run: None });
        let batch = Batch::new(self.workspace.engine.clone(), queue.collect(), None, options);
        let mut taken = Ok(());
        let on_update = |update: TrialUpdate<'_>| {
            if let TrialUpdate::Ended(position, trial) = update
                && taken.is_ok()
            {
                taken = take(position, *trial);
            }
        };
        let stop = batch.run(on_update).await;
        taken?;
        match stop {
            Some(stop) => Err(ProbeError::Stopped(stop)),
            None => Ok(()),
        }
    }

    /// Gives `take` the trials that are stored with a score. One that ended in error would be run again.
    fn look_up_trials(
        &self,
        jobs: Vec<Job>,
        mut take: impl FnMut(usize, Trial) -> Result<(), Error>,
    ) -> Result<(), ProbeError> {
        let mut result = Ok(());
        for (position, job) in jobs.into_iter().enumerate() {
            let trial = self.workspace.engine.look_up(job, None)?;
            if trial.verdict.as_ref().is_some_and(|verdict| verdict.score.is_some()) && !trial.awaits_grader()
            {
                take(position, trial)?;
            } else {
                result = Err(ProbeError::NotStored);
            }
        }
        result
    }
}

/// Runs `task` for each item, `at_once` of them at a time. `take` gets each item with its task's result, or with
/// the model's error if that leaves the other tasks able to pass.
pub(super) async fn for_each<Item: Copy, Output, Task>(
    items: Vec<Item>,
    at_once: usize,
    mut task: impl FnMut(Item) -> Task,
    mut take: impl FnMut(Item, Result<Output, ModelError>) -> Result<(), ProbeError>,
) -> Result<(), ProbeError>
where
    Task: Future<Output = Result<Output, ProbeError>>,
{
    let mut waiting = items.into_iter();
    let mut running = FuturesUnordered::new();
    let mut result = Ok(());
    loop {
        while running.len() < at_once
            && let Some(item) = waiting.next()
        {
            let task = task(item);
            running.push(async move { (item, task.await) });
        }
        let Some((item, ended)) = running.next().await else { return result };
        match ended {
            Ok(output) => take(item, Ok(output))?,
            Err(ProbeError::Model(error)) if error.kind == ErrorKind::Call => take(item, Err(error))?,
            // The other tasks go on, since their calls may be stored, or in flight and so paid for.
            Err(stop @ (ProbeError::NotStored | ProbeError::Stopped(Stop::Budget(_)))) => result = Err(stop),
            Err(fatal) => return Err(fatal),
        }
    }
}
