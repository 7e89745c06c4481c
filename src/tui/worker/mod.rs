//! Carries out effects, and answers with messages.

pub mod probes;
mod queue;
pub mod runs;
mod watcher;

use std::any::Any;
use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use anyhow::{Context, Result, anyhow};
use tokio::runtime::Runtime;
use tokio::task::AbortHandle;

use super::message::{Effect, Lane, Message};
use super::session::RunId;
use crate::method::Library;
use crate::workspace::Workspace;
use queue::Queue;

/// Says that `what` happened because of a panic, which the screen would otherwise hide.
fn crash(what: &str, panic: &(dyn Any + Send)) -> String {
    let words = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    format!("{what} because of a bug in sot ({}); please report it", words.unwrap_or("no message"))
}

/// Turns a panic in `work` into an error, so that the thread that runs it lives on.
fn guarded<T>(what: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|panic| Err(anyhow!(crash(what, &*panic))))
}

/// Cancelled calls are charged after their run has ended, so the spending is news of its own.
async fn follow_spending(workspace: Arc<Workspace>, messages: Sender<Message>) {
    let mut spending = workspace.spending();
    loop {
        spending = workspace.spending_after(spending).await;
        if messages.send(Message::Spent(spending)).is_err() {
            return;
        }
    }
}

pub struct Worker {
    workspace: Arc<Workspace>,
    runtime: Runtime,
    messages: Sender<Message>,
    runs: HashMap<RunId, AbortHandle>,
    writer: Queue,
    reader: Queue,
    watcher: watcher::Watcher,
}

impl Worker {
    pub fn start(workspace: Workspace, library: Library, messages: Sender<Message>) -> Result<Self> {
        let workspace = Arc::new(workspace);
        let reader = Queue::start(Lane::LookUp, workspace.reader()?.into(), messages.clone());
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
        let watcher = watcher::start(workspace.clone(), library, messages.clone());
        let writer = Queue::start(Lane::Write, workspace.clone(), messages.clone());
        let runtime = runtime.context("cannot start")?;
        runtime.spawn(follow_spending(workspace.clone(), messages.clone()));
        Ok(Self { workspace, reader, runtime, messages, runs: HashMap::new(), writer, watcher })
    }

    pub fn scratch(&self) -> PathBuf {
        self.workspace.home.scratch()
    }

    pub fn finish(self) {
        self.runs.values().for_each(AbortHandle::abort);
        crate::signals::note_quit();
        self.writer.finish();
        self.runtime.shutdown_background();
    }

    /// Returns the answer of a task that is run at once.
    pub fn perform(&mut self, effect: Effect) -> Option<Message> {
        let (workspace, messages) = (self.workspace.clone(), self.messages.clone());
        match effect {
            Effect::Terminal(_) => {}
            Effect::Task(Lane::Now, task) => {
                return task(&workspace).unwrap_or_else(|error| Some(Message::failed(error)));
            }
            Effect::Task(Lane::LookUp, task) => self.reader.push(task),
            Effect::Task(Lane::Write, task) => self.writer.push(task),
            Effect::Task(Lane::Any, task) => {
                self.answer_from(self.runtime.spawn_blocking(move || task(&workspace)))
            }
            Effect::Spawn(task) => {
                let work = task(workspace, messages);
                self.answer_from(self.runtime.spawn(async { work.await.map(Some) }));
            }
            Effect::Start(start) => {
                self.runs.retain(|_, run| !run.is_finished());
                let id = start.id;
                let run = runs::run(workspace, *start, messages, self.watcher.clone());
                self.runs.insert(id, self.runtime.spawn(run).abort_handle());
            }
            Effect::Cancel(run) => self.runs.remove(&run).iter().for_each(AbortHandle::abort),
            Effect::Pause(paused) => workspace.pause(paused),
            Effect::Follow(set) => drop(self.watcher.send(set)),
        }
        None
    }

    fn answer_from(&self, task: tokio::task::JoinHandle<Result<Option<Message>>>) {
        let messages = self.messages.clone();
        self.runtime.spawn(async move {
            if let Some(answer) = task.await.unwrap_or_else(|panic| Err(panic.into())).transpose() {
                let _ = messages.send(answer.unwrap_or_else(Message::failed));
            }
        });
    }
}
