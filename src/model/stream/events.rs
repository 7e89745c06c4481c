//! Gathers a stream's lines into events, and hands the JSON of each to the reply.

use super::lines::check_size;
use super::{PartialReply, StreamError};

/// How a stream is divided into JSON objects.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Framing {
    #[default]
    ServerSentEvents,
    /// Each line is an object.
    JsonLines,
}

#[derive(Default)]
pub struct EventReader {
    framing: Framing,
    /// The `data:` lines of the event being read.
    data: Vec<u8>,
    kind: EventKind,
    /// The lines that are no part of an event.
    stray_lines: Vec<u8>,
    has_had_event: bool,
}

#[derive(Clone, Copy, Default)]
enum EventKind {
    #[default]
    Message,
    Error,
    Ping,
}

impl EventReader {
    pub fn new(framing: Framing) -> Self {
        Self { framing, ..Self::default() }
    }

    pub fn read_line(&mut self, line: &[u8], reply: &mut PartialReply) -> Result<(), StreamError> {
        if reply.is_stream_over {
            return Ok(());
        }
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        if self.framing == Framing::JsonLines {
            if !line.trim_ascii().is_empty() {
                reply.add_chunk(line)?;
            }
        } else if let Some(data) = line.strip_prefix(b"data:") {
            append_line(&mut self.data, data)?;
        } else if line.is_empty() {
            self.end_event(reply)?;
        } else if let Some(error) = line.strip_prefix(b"error:") {
            reply.add_error(error);
        } else if let Some(name) = line.strip_prefix(b"event:") {
            self.kind = match name.trim_ascii() {
                b"error" => EventKind::Error,
                b"ping" | b"keepalive" | b"keep-alive" | b"heartbeat" => EventKind::Ping,
                _ => EventKind::Message,
            };
        } else if self.has_had_event && line.starts_with(b"{") {
            // Some proxies report a failure as a bare object in the middle of a stream.
            reply.add_chunk(line)?;
        } else if !line.starts_with(b":") && !line.starts_with(b"id:") && !line.starts_with(b"retry:") {
            append_line(&mut self.stray_lines, line)?;
        }
        Ok(())
    }

    pub fn end_event(&mut self, reply: &mut PartialReply) -> Result<(), StreamError> {
        let mut result = Ok(());
        match (std::mem::take(&mut self.kind), self.data.trim_ascii()) {
            (EventKind::Error, error) => reply.add_error(error),
            (EventKind::Ping, _) | (_, b"") => {}
            (EventKind::Message, data) => {
                self.has_had_event = true;
                match data {
                    b"[DONE]" => reply.end_stream(),
                    json => result = reply.add_chunk(json),
                }
            }
        }
        self.data.clear();
        result
    }

    /// The whole body, from a server that has sent a plain reply and no events.
    pub fn unstreamed_body(&self) -> Option<&[u8]> {
        if self.has_had_event || self.stray_lines.is_empty() { None } else { Some(&self.stray_lines) }
    }
}

fn append_line(buffer: &mut Vec<u8>, line: &[u8]) -> Result<(), StreamError> {
    buffer.extend_from_slice(line);
    buffer.push(b'\n');
    check_size(buffer.len())
}
