//! Runs trials for the screen. Every piece of news names its run.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use futures_util::FutureExt;

use crate::trial::Trial;
use crate::tui::message::{Message, RunNews, Start};
use crate::workspace::Workspace;
use crate::workspace::run::{Step, Stop};

pub async fn run(
    workspace: Arc<Workspace>,
    start: Start,
    messages: Sender<Message>,
    watcher: Sender<Option<String>>,
) {
    let Start { id, run, jobs, work } = start;
    let spent = messages.clone();
    let tell = move |news| drop(messages.send(Message::Run(id, news)));
    if let Err(error) = workspace.prepare(&run).await {
        return tell(RunNews::Finished(Some(Stop::Fatal(error.to_string()))));
    }
    let tell_event = tell.clone();
    let sink = Arc::new(move |event| tell_event(RunNews::Event(event)));
    let report = |step: Step<'_>| match step {
        Step::Started(job) => tell(RunNews::Started(Box::new(Trial::new(job.clone())))),
        Step::Ended(position, trial) => tell(RunNews::Ended(position, trial)),
    };
    let work = async {
        match work {
            Some(work) => work
                .run(&workspace, id, sink, &tell)
                .await
                .unwrap_or_else(|error| Some(Stop::Fatal(error.to_string()))),
            None => workspace.run(run, jobs.into_iter(), sink, report).await,
        }
    };
    let ended = AssertUnwindSafe(work).catch_unwind().await;
    let stop = ended.unwrap_or_else(|panic| Some(Stop::Fatal(super::crash("The run stopped", &*panic))));
    // Ahead of the news, whose message may speak of it.
    let _ = spent.send(Message::Spent(workspace.spending()));
    tell(RunNews::Finished(stop));
    let _ = watcher.send(None);
}
