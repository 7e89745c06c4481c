//! Turns the bytes of a streamed reply into text, wherever the network cuts them. No I/O.

mod chunk;
mod counts;
mod envelope;
mod lines;
mod markers;
mod top_tokens;
mod transcript;

use serde_json::Value;

use super::repeats::repeats_itself;
use super::server::protocol::Protocol;
use super::{Finish, Progress};
pub use chunk::{Chunk, Text};
pub use counts::Counts;
use envelope::Envelope;
use lines::Lines;
pub use markers::MARKERS;
pub use transcript::Transcript;

/// The most that one line or event may hold, and a reply unless its token cap allows more.
pub const SIZE_LIMIT: usize = 2 << 20;

/// How a stream is divided into JSON objects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Framing {
    ServerSentEvents,
    /// Each line is an object.
    JsonLines,
}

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

/// What a whole stream said.
#[derive(Debug, Default)]
pub struct Streamed {
    pub text: Transcript,
    pub finish: Finish,
    /// The server said why the reply ended, and did not merely end the stream.
    pub has_finish_reason: bool,
    pub model: Option<String>,
    /// It was cut off for repeating itself, here or by the server.
    pub looped: bool,
    pub top_tokens: Vec<(String, f64)>,
}

pub struct Decoder {
    lines: Lines,
    events: Events,
}

struct Events {
    protocol: &'static dyn Protocol,
    framing: Framing,
    repeat_limit: Option<u32>,
    reply_limit: usize,
    stops_loops: bool,
    reads_probabilities: bool,
    /// The `data:` lines of the event being read.
    data: Vec<u8>,
    kind: EventKind,
    /// Lines that are no part of an event: the whole body, from a server that does not stream.
    stray: Vec<u8>,
    envelope: Envelope,
    any: bool,
    /// A finish reason has come; usage may follow.
    finished: bool,
    done: bool,
    /// What the server reported. It is raised at the end, since the usage that follows it is billed.
    failure: Option<StreamError>,
    /// The bytes of text so far.
    written: usize,
    counts: Counts,
    /// `written` when the counts came, if they came in a chunk without text.
    counted_at: Option<usize>,
    /// The last token, and how often in a row it has come.
    repeats: (String, u32),
    streamed: Streamed,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum EventKind {
    #[default]
    Message,
    Error,
    Ping,
}

impl Decoder {
    pub fn new(protocol: &'static dyn Protocol, max_tokens: u32) -> Self {
        let reply_limit = SIZE_LIMIT.max((max_tokens as usize).saturating_mul(32));
        Self {
            lines: Lines::default(),
            events: Events {
                protocol,
                framing: protocol.framing(),
                repeat_limit: protocol.repeat_limit(),
                reply_limit,
                stops_loops: false,
                reads_probabilities: false,
                data: Vec::new(),
                kind: EventKind::Message,
                stray: Vec::new(),
                envelope: Envelope::default(),
                any: false,
                finished: false,
                done: false,
                failure: None,
                written: 0,
                counts: Counts::default(),
                counted_at: None,
                repeats: (String::new(), 0),
                streamed: Streamed::default(),
            },
        }
    }

    /// Whether it ends a reply that repeats itself.
    pub fn stopping_loops(mut self, stops: bool) -> Self {
        self.events.stops_loops = stops;
        self
    }

    /// Whether it keeps the likeliest first tokens.
    pub fn reading_probabilities(mut self, reads: bool) -> Self {
        self.events.reads_probabilities = reads;
        self
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), StreamError> {
        self.lines.feed(bytes, |line| self.events.line(line))
    }

    /// Reports the text that came since the last report.
    pub fn report(&mut self, progress: &mut (dyn FnMut(Progress<'_>) + Send)) {
        self.events.streamed.text.report(progress);
    }

    /// The bytes of text so far.
    pub fn written(&self) -> usize {
        self.events.written
    }

    pub fn counts(&self) -> Counts {
        self.events.counts
    }

    /// Takes final counts that came outside the stream.
    pub fn set_counts(&mut self, counts: Counts) {
        self.events.counts = counts;
        self.events.counted_at = Some(self.events.written);
    }

    /// Some servers send a running count with the text, and that of a broken stream may be short.
    pub fn has_final_counts(&self) -> bool {
        self.is_finished() || self.events.counted_at == Some(self.events.written)
    }

    /// The text is whole, though usage may follow.
    pub fn is_finished(&self) -> bool {
        self.events.finished || self.events.done
    }

    pub fn has_failed(&self) -> bool {
        self.events.failure.is_some()
    }

    /// Nothing more is to come.
    pub fn is_done(&self) -> bool {
        self.events.done
    }

    /// Ends the stream. One that gave neither a finish reason nor an end mark is broken.
    pub fn end(&mut self) -> Result<Streamed, StreamError> {
        let was_finished = self.is_finished();
        let events = &mut self.events;
        match self.lines.end(|line| events.line(line)).and_then(|()| events.dispatch()) {
            // Only the usage was lost.
            Err(StreamError::Broken(_)) if was_finished || events.failure.is_some() => {}
            other => other?,
        }
        if !events.any && !events.stray.is_empty() {
            let body = std::mem::take(&mut events.stray);
            events.chunk(&body)?;
            events.finished |= events.written > 0;
        }
        if let Some(failure) = events.failure.take() {
            return Err(failure);
        }
        if !events.finished
            && !events.done
            && events.repeat_limit.is_some_and(|limit| events.repeats.1 >= limit)
        {
            events.cut_off();
        }
        if !self.is_finished() {
            return Err(match self.written() {
                0 => StreamError::Empty,
                _ => StreamError::Broken("the stream ended before the reply did".into()),
            });
        }
        let mut streamed = std::mem::take(&mut self.events.streamed);
        streamed.text.close(streamed.finish);
        Ok(streamed)
    }
}

impl Events {
    fn line(&mut self, line: &[u8]) -> Result<(), StreamError> {
        if self.done {
            return Ok(());
        }
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        if self.framing == Framing::JsonLines {
            return if line.trim_ascii().is_empty() { Ok(()) } else { self.chunk(line) };
        }
        if let Some(data) = line.strip_prefix(b"data:") {
            append(&mut self.data, data)
        } else if line.is_empty() {
            self.dispatch()
        } else if let Some(error) = line.strip_prefix(b"error:") {
            self.fail(reported(error))
        } else if let Some(name) = line.strip_prefix(b"event:") {
            self.kind = match name.trim_ascii() {
                b"error" => EventKind::Error,
                b"ping" | b"keepalive" | b"keep-alive" | b"heartbeat" => EventKind::Ping,
                _ => EventKind::Message,
            };
            Ok(())
        } else if [&b":"[..], b"id:", b"retry:"].iter().any(|field| line.starts_with(field)) {
            Ok(())
        } else if self.any && line.starts_with(b"{") {
            // Some proxies report a failure as a bare object in the middle of a stream.
            self.chunk(line)
        } else {
            append(&mut self.stray, line)
        }
    }

    fn dispatch(&mut self) -> Result<(), StreamError> {
        let mut data = std::mem::take(&mut self.data);
        let result = match (std::mem::take(&mut self.kind), data.trim_ascii()) {
            (EventKind::Error, error) => self.fail(reported(error)),
            (EventKind::Ping, _) | (_, b"") => Ok(()),
            (_, b"[DONE]") => {
                (self.any, self.done) = (true, true);
                Ok(())
            }
            (_, json) => self.chunk(json),
        };
        data.clear();
        self.data = data;
        result
    }

    fn chunk(&mut self, json: &[u8]) -> Result<(), StreamError> {
        self.any = true;
        if self.reads_probabilities && self.streamed.top_tokens.is_empty() {
            self.streamed.top_tokens = top_tokens::read(json, self.protocol.top_token_pointers());
        }
        if let Some(content) = self.envelope.open(json) {
            return self.push("", content);
        }
        let text = std::str::from_utf8(json).map_or_else(|_| String::from_utf8_lossy(json), Into::into);
        // Skipping what cannot be read could drop words from a reply that is then scored.
        let mut chunk = self.protocol.read_chunk(&text).map_err(|_| {
            StreamError::Broken(format!("the server sent something that is no part of a chat reply: {text}"))
        })?;
        let before = self.written;
        let error = chunk.error.take();
        if error.is_none() {
            self.push(&chunk.reasoning, &chunk.content)?;
        }
        if let Some(counts) = &chunk.counts {
            self.counts = **counts;
            self.counted_at = (self.written == before).then_some(before);
        }
        match error {
            // The same seed would repeat it, so it is no fault.
            Some(error) if error.to_string().contains("token repeat limit") => {
                self.cut_off();
                return Ok(());
            }
            Some(error) => return self.fail(StreamError::Reported(*error)),
            None => {}
        }
        if chunk.is_only_content() {
            self.envelope.learn(&text, &chunk.content);
        }
        let streamed = &mut self.streamed;
        if streamed.model.is_none() && !chunk.model.is_empty() {
            streamed.model = Some(chunk.model.to_string());
        }
        self.done |= chunk.is_last;
        if chunk.finish_reason.is_empty() { Ok(()) } else { self.end_for(&chunk.finish_reason) }
    }

    /// Takes a finish reason. An unknown one is a normal end, as servers have many words for that.
    fn end_for(&mut self, reason: &str) -> Result<(), StreamError> {
        self.streamed.has_finish_reason = true;
        // Gemini adds a cause, as in `content_filter: RECITATION`.
        let name = reason.split_once(':').map_or(reason, |(name, _cause)| name).trim().to_lowercase();
        match name.as_str() {
            "error" | "abort" | "aborted" | "insufficient_system_resource" => {
                return self.fail(reported(format!("the reply ended with the reason `{reason}`").as_bytes()));
            }
            _ if name.starts_with("content_filter") => {
                let cause = format!(
                    "the server's content filter stopped the reply ({reason}); try another model or server"
                );
                return self.fail(StreamError::Unusable(cause));
            }
            "length" | "max_tokens" | "model_length" => self.cut_off(),
            "repetition" => {
                self.cut_off();
                self.streamed.looped = true;
            }
            _ => self.finished = true,
        }
        Ok(())
    }

    fn cut_off(&mut self) {
        self.finished = true;
        self.streamed.finish = Finish::CutOff;
    }

    fn fail(&mut self, failure: StreamError) -> Result<(), StreamError> {
        self.failure.get_or_insert(failure);
        self.finished = true;
        Ok(())
    }

    fn push(&mut self, reasoning: &str, content: &str) -> Result<(), StreamError> {
        self.written += reasoning.len() + content.len();
        if self.repeat_limit.is_some() {
            let token = if content.is_empty() { reasoning } else { content }.trim();
            self.repeats = (token.into(), if token == self.repeats.0 { self.repeats.1 + 1 } else { 1 });
        }
        let text = &mut self.streamed.text;
        text.push_reasoning(reasoning);
        text.push_content(content);
        if self.stops_loops && (repeats_itself(&text.reply) || repeats_itself(&text.reasoning)) {
            self.cut_off();
            self.done = true;
            self.streamed.looped = true;
        }
        if self.written > self.reply_limit {
            return Err(StreamError::Unusable(format!(
                "the reply passed the limit of {} MiB; check that the server obeys the token cap",
                self.reply_limit >> 20
            )));
        }
        Ok(())
    }
}

fn append(buffer: &mut Vec<u8>, line: &[u8]) -> Result<(), StreamError> {
    buffer.extend_from_slice(line);
    buffer.push(b'\n');
    lines::within_limit(buffer.len())
}

fn reported(body: &[u8]) -> StreamError {
    let text = String::from_utf8_lossy(body.trim_ascii());
    StreamError::Reported(serde_json::from_str(&text).unwrap_or_else(|_| text.into()))
}

#[cfg(test)]
mod tests;
