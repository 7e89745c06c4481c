//! Runs trials for the screen. Every piece of news names its run.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use crate::run::{Batch, Engine, Step, Stop, Terms};
use crate::trial::Trial;
use crate::tui::message::{Message, RunNews, Start};

pub async fn run(
    engine: Arc<Engine>,
    start: Start,
    messages: Sender<Message>,
    watcher: Sender<Option<String>>,
) {
    let Start { run, jobs, setup, priority, set, pass_over } = start;
    let tell = move |news| drop(messages.send(Message::Run(run, news)));
    let prepared = pass_over
        .map_or(Ok(()), |key| engine.store.pass_over(key))
        .and_then(|()| set.as_ref().map_or(Ok(()), |set| engine.store.set_last_run(set)));
    if let Err(error) = prepared {
        return tell(RunNews::Finished(Some(Stop::Fatal(error.to_string()))));
    }
    let tell_event = tell.clone();
    let sink = Arc::new(move |event| tell_event(RunNews::Event(event)));
    let batch = Batch {
        engine: engine.clone(),
        setup,
        terms: Terms { priority, sink: Some(sink), keep: set.is_some() },
    };
    let report = |step: Step<'_>| match step {
        Step::Started(job) => tell(RunNews::Started(Box::new(Trial::new(job.clone())))),
        Step::Ended(position, trial) => tell(RunNews::Ended(position, trial, engine.spending())),
    };
    let stop = batch.run(jobs.into_iter(), report).await;
    tell(RunNews::Finished(stop));
    let _ = watcher.send(None);
}
