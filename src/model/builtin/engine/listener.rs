//! The channel from the engine's thread to the caller. The work stops when the caller drops its end.

use anyhow::{Result, anyhow};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::model::{Completion, ModelError, OnProgress, Progress, Status};

enum EngineEvent {
    Status(Status),
    Text(String),
    Finished(Result<Completion, ModelError>),
}

/// The caller's end.
pub struct Events(UnboundedReceiver<EngineEvent>);

impl Events {
    /// Passes events on to `progress` until there is a result. `None` if the listener is dropped without one.
    pub async fn relay(&mut self, progress: OnProgress<'_>) -> Option<Result<Completion, ModelError>> {
        loop {
            match self.0.recv().await? {
                EngineEvent::Status(status) => progress(Progress::Status(status)),
                EngineEvent::Text(text) => progress(Progress::Reply(&text)),
                EngineEvent::Finished(result) => return Some(result),
            }
        }
    }
}

/// Every method that returns a `Result` fails once the call is cancelled, so `?` ends the work.
pub struct Listener(UnboundedSender<EngineEvent>);

impl Listener {
    pub fn new() -> (Self, Events) {
        let (sender, receiver) = unbounded_channel();
        (Self(sender), Events(receiver))
    }

    pub fn status(&self, status: Status) -> Result<()> {
        self.send(EngineEvent::Status(status))
    }

    pub fn text(&self, text: &str) -> Result<()> {
        if text.is_empty() { self.check_cancelled() } else { self.send(EngineEvent::Text(text.into())) }
    }

    pub fn check_cancelled(&self) -> Result<()> {
        if self.0.is_closed() { Err(anyhow!("cancelled")) } else { Ok(()) }
    }

    pub fn finish(&self, result: Result<Completion, ModelError>) {
        let _ = self.0.send(EngineEvent::Finished(result));
    }

    fn send(&self, event: EngineEvent) -> Result<()> {
        self.0.send(event).or_else(|_| self.check_cancelled())
    }
}
