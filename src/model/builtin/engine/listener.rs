//! The channel from the engine's thread to the caller. The work stops when the caller drops its end.

use anyhow::{Result, anyhow};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::model::{Completion, ModelError, Status};

pub enum EngineEvent {
    Status(Status),
    Text(String),
    Finished(Result<Completion, ModelError>),
}

/// Every method that returns a `Result` fails once the call is cancelled, so `?` ends the work.
pub struct Listener(UnboundedSender<EngineEvent>);

impl Listener {
    pub fn new() -> (Self, UnboundedReceiver<EngineEvent>) {
        let (sender, receiver) = unbounded_channel();
        (Self(sender), receiver)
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

    pub fn finish(self, result: Result<Completion, ModelError>) {
        let _ = self.0.send(EngineEvent::Finished(result));
    }

    fn send(&self, event: EngineEvent) -> Result<()> {
        self.0.send(event).or_else(|_| self.check_cancelled())
    }
}
