//! Runs trials or a probe for the screen. Every update names its run.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use futures_util::FutureExt;

use super::watcher::Watcher;
use crate::trial::Trial;
use crate::tui::message::{Message, RunUpdate, SendUpdate, Start};
use crate::workspace::{Error, SetRun, Stop, TrialUpdate, Workspace};

pub async fn run(workspace: Arc<Workspace>, start: Start, messages: Sender<Message>, watcher: Watcher) {
    let id = start.id;
    let updates = messages.clone();
    let send: SendUpdate = Arc::new(move |update| drop(updates.send(Message::Run(id, update))));
    let stop = match AssertUnwindSafe(do_work(&workspace, start, send.clone())).catch_unwind().await {
        Ok(Ok(stop)) => stop,
        Ok(Err(error)) => Some(Stop::Fatal(error.to_string())),
        Err(panic) => Some(Stop::Fatal(super::crash("The run stopped", &*panic))),
    };
    // The spending goes first, since the message at the run's end may speak of it.
    let _ = messages.send(Message::Spent(workspace.spending()));
    send(RunUpdate::Finished(stop));
    let _ = watcher.send(None);
}

async fn do_work(workspace: &Workspace, start: Start, send: SendUpdate) -> Result<Option<Stop>, Error> {
    if !start.probes.is_empty() {
        for probe in &start.probes {
            if let Some(stop) = probe.run(workspace, start.spec.priority, send.clone()).await? {
                return Ok(Some(stop));
            }
        }
        return Ok(None);
    }
    let sets = [SetRun { spec: start.spec, jobs: start.jobs }];
    workspace.prepare(&sets).await?;
    let send_event = send.clone();
    let on_event = Arc::new(move |event| send_event(RunUpdate::Event(event)));
    let on_update = |update: TrialUpdate<'_>| match update {
        TrialUpdate::Started(job) => send(RunUpdate::Started(Box::new(Trial::new(job.clone())))),
        TrialUpdate::Ended(_, trial) => send(RunUpdate::Ended(trial)),
    };
    workspace.run(&sets, on_event, on_update).await
}
