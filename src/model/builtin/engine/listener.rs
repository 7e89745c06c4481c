//! The line from the engine's thread to the caller. That the caller has gone is the signal to stop.

use anyhow::{Result, anyhow};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::model::{Completion, ModelError, Status};

pub enum Event {
    Status(Status),
    Text(String),
    Finished(Result<Completion, ModelError>),
}

/// Every method that returns a `Result` fails once the call is cancelled, so `?` ends the work.
pub struct Listener(UnboundedSender<Event>);

impl Listener {
    pub fn new() -> (Self, UnboundedReceiver<Event>) {
        let (sender, receiver) = unbounded_channel();
        (Self(sender), receiver)
    }

    pub fn status(&self, status: Status) -> Result<()> {
        self.send(Event::Status(status))
    }

    pub fn text(&self, text: &str) -> Result<()> {
        if text.is_empty() { self.check() } else { self.send(Event::Text(text.into())) }
    }

    pub fn check(&self) -> Result<()> {
        if self.0.is_closed() { Err(anyhow!("cancelled")) } else { Ok(()) }
    }

    pub fn finish(self, result: Result<Completion, ModelError>) {
        let _ = self.0.send(Event::Finished(result));
    }

    fn send(&self, event: Event) -> Result<()> {
        self.0.send(event).or_else(|_| self.check())
    }
}
