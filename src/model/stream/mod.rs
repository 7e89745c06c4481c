//! Turns the bytes of a streamed reply into text, wherever the network cuts them. No I/O.
//!
//! The bytes become [lines], the lines [events], and each event's JSON a [`Chunk`] that adds to the [reply].

mod chunk;
mod envelope;
mod events;
mod lines;
mod markers;
mod reply;
mod top_tokens;
mod transcript;
mod usage;

use serde_json::Value;

use super::Request;
use super::server::protocol::Protocol;
pub use chunk::{Chunk, JsonText};
use events::EventReader;
pub use events::Framing;
use lines::LineReader;
pub use markers::MARKERS;
pub use reply::{FinishedReply, PartialReply};
pub use transcript::Transcript;
pub use usage::ReportedUsage;

/// The most bytes that one line or event may hold, and a reply unless its token cap allows more.
const SIZE_LIMIT: usize = 2 << 20;

#[derive(Debug, PartialEq)]
pub enum StreamError {
    /// The server reported a failure, in this body.
    Reported(Value),
    /// The stream is malformed or ended early; another try may pass.
    Broken(String),
    /// The stream ended with nothing in it; another try may pass.
    Empty,
    /// Another try would end the same way.
    Unusable(String),
}

/// Reads the stream that answers one request.
pub struct Decoder {
    lines: LineReader,
    events: EventReader,
    pub reply: PartialReply,
}

impl Decoder {
    pub fn new(protocol: &'static dyn Protocol, request: &Request) -> Self {
        Self {
            lines: LineReader::default(),
            events: EventReader::new(protocol.framing()),
            reply: PartialReply::new(protocol, request),
        }
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), StreamError> {
        self.lines.feed(bytes, |line| self.events.read_line(line, &mut self.reply))
    }

    /// Ends the stream. A stream that gave neither a finish reason nor an end mark is broken.
    pub fn end(&mut self) -> Result<FinishedReply, StreamError> {
        let was_finished = self.reply.is_finished;
        match self.read_unended_event() {
            // Only the usage was lost.
            Err(StreamError::Broken(_)) if was_finished || self.reply.failure.is_some() => {}
            other => other?,
        }
        if let Some(body) = self.events.unstreamed_body() {
            self.reply.add_chunk(body)?;
            self.reply.is_finished |= self.reply.text_bytes > 0;
        }
        self.reply.finish()
    }

    fn read_unended_event(&mut self) -> Result<(), StreamError> {
        if !self.lines.unended.is_empty() {
            self.events.read_line(&self.lines.unended, &mut self.reply)?;
        }
        self.events.end_event(&mut self.reply)
    }
}

#[cfg(test)]
mod tests;
