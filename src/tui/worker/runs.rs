//! Runs trials for the screen. Every piece of news names its run.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use crate::run::{Step, Stop};
use crate::trial::Trial;
use crate::tui::message::{Message, RunNews, Start};
use crate::workspace::Workspace;

pub async fn run(
    workspace: Arc<Workspace>,
    start: Start,
    messages: Sender<Message>,
    watcher: Sender<Option<String>>,
) {
    let Start { id, run, jobs } = start;
    let tell = move |news| drop(messages.send(Message::Run(id, news)));
    if let Err(error) = workspace.prepare(&run).await {
        return tell(RunNews::Finished(Some(Stop::Fatal(error.to_string()))));
    }
    let tell_event = tell.clone();
    let sink = Arc::new(move |event| tell_event(RunNews::Event(event)));
    let report = |step: Step<'_>| match step {
        Step::Started(job) => tell(RunNews::Started(Box::new(Trial::new(job.clone())))),
        Step::Ended(position, trial) => tell(RunNews::Ended(position, trial, workspace.spending())),
    };
    let stop = workspace.run(run, jobs.into_iter(), sink, report).await;
    tell(RunNews::Finished(stop));
    let _ = watcher.send(None);
}
