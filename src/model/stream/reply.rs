//! A reply as it is put together from a stream's chunks: its text, its usage and how it ended.

use super::envelope::Envelope;
use super::{ReportedUsage, SIZE_LIMIT, StreamError, Transcript, top_tokens};
use crate::model::repeats::repeats_itself;
use crate::model::server::protocol::Protocol;
use crate::model::{Finish, OnProgress, Request};

/// What a whole stream said, apart from its usage.
#[derive(Debug, Default)]
pub struct FinishedReply {
    pub text: Transcript,
    pub finish: Finish,
    /// The server said why the reply ended, and did not merely end the stream.
    pub has_finish_reason: bool,
    /// The name that the server gives the model.
    pub model: Option<String>,
    /// The reply was cut off for repeating itself, here or by the server.
    pub has_looped: bool,
    pub top_tokens: Vec<(String, f64)>,
}

#[derive(Default)]
pub struct PartialReply {
    /// The length of the reply and the reasoning so far.
    pub text_bytes: usize,
    pub usage: ReportedUsage,
    /// The text is whole, though usage may follow.
    pub is_finished: bool,
    /// Nothing more is to be read.
    pub is_stream_over: bool,
    /// The first failure that the server reported. It is raised at the end, since usage after it is billed.
    pub failure: Option<StreamError>,
    so_far: FinishedReply,
    /// `text_bytes` when the usage came, if it came in a chunk without text.
    usage_at: Option<usize>,
    /// Kept only for a protocol with a [`Protocol::repeat_limit`].
    last_token: String,
    /// How often in a row `last_token` has come.
    repeats: u32,
    envelope: Envelope,
    protocol: &'static dyn Protocol,
    size_limit: usize,
    stops_loops: bool,
    reads_probabilities: bool,
}

impl PartialReply {
    pub(super) fn new(protocol: &'static dyn Protocol, request: &Request) -> Self {
        Self {
            protocol,
            size_limit: SIZE_LIMIT.max((request.max_tokens as usize).saturating_mul(32)),
            stops_loops: request.stops_loops,
            reads_probabilities: request.probabilities,
            ..Self::default()
        }
    }

    /// Reports the text that has come since the last report.
    pub fn report(&mut self, progress: OnProgress<'_>) {
        self.so_far.text.report(progress);
    }

    /// Takes usage that came outside the stream.
    pub fn set_final_usage(&mut self, usage: ReportedUsage) {
        self.usage = usage;
        self.usage_at = Some(self.text_bytes);
    }

    /// Whether `usage` covers all the text. Some servers send a running count, which a broken stream leaves short.
    pub fn has_final_usage(&self) -> bool {
        self.is_finished || self.usage_at == Some(self.text_bytes)
    }

    pub(super) fn add_chunk(&mut self, json: &[u8]) -> Result<(), StreamError> {
        if self.reads_probabilities && self.so_far.top_tokens.is_empty() {
            self.so_far.top_tokens = top_tokens::read(json, self.protocol.top_token_pointers());
        }
        if let Some(content) = self.envelope.open(json) {
            return self.add_text("", content);
        }
        // Checking first is faster than the lossy conversion alone.
        let json = match std::str::from_utf8(json) {
            Ok(json) => json.into(),
            Err(_) => String::from_utf8_lossy(json),
        };
        // Skipping what cannot be read could drop words from a reply that is then scored.
        let Ok(chunk) = self.protocol.read_chunk(&json) else {
            let message = format!("the server sent something that is no part of a chat reply: {json}");
            return Err(StreamError::Broken(message));
        };
        let bytes_before = self.text_bytes;
        if chunk.error.is_none() {
            self.add_text(&chunk.reasoning, &chunk.content)?;
        }
        if let Some(usage) = &chunk.usage {
            self.usage = **usage;
            self.usage_at = if self.text_bytes == bytes_before { Some(bytes_before) } else { None };
        }
        if let Some(error) = chunk.error {
            // The same seed would meet the repeat limit again, so that is no fault.
            if error.to_string().contains("token repeat limit") {
                self.cut_off();
            } else {
                self.fail(StreamError::Reported(*error));
            }
            return Ok(());
        }
        if chunk.is_only_content() {
            self.envelope.learn(&json, &chunk.content);
        }
        if self.so_far.model.is_none() && !chunk.model.is_empty() {
            self.so_far.model = Some(chunk.model.to_string());
        }
        if chunk.is_last {
            self.end_stream();
        }
        if !chunk.finish_reason.is_empty() {
            self.add_finish_reason(&chunk.finish_reason);
        }
        Ok(())
    }

    /// Takes the server's report of a failure, in JSON or in plain text.
    pub(super) fn add_error(&mut self, body: &[u8]) {
        let text = String::from_utf8_lossy(body.trim_ascii());
        self.fail(StreamError::Reported(serde_json::from_str(&text).unwrap_or_else(|_| text.into())));
    }

    pub(super) fn end_stream(&mut self) {
        self.is_finished = true;
        self.is_stream_over = true;
    }

    /// Takes the reply out, once the stream has no more bytes. The usage stays.
    pub(super) fn finish(&mut self) -> Result<FinishedReply, StreamError> {
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        if !self.is_finished {
            match self.protocol.repeat_limit() {
                Some(limit) if self.repeats >= limit => self.cut_off(),
                _ if self.text_bytes == 0 => return Err(StreamError::Empty),
                _ => return Err(StreamError::Broken("the stream ended before the reply did".into())),
            }
        }
        let mut reply = std::mem::take(&mut self.so_far);
        reply.text.end(reply.finish);
        Ok(reply)
    }

    fn add_text(&mut self, reasoning: &str, content: &str) -> Result<(), StreamError> {
        self.text_bytes += reasoning.len() + content.len();
        if self.protocol.repeat_limit().is_some() {
            let token = if content.is_empty() { reasoning.trim() } else { content.trim() };
            self.repeats = if token == self.last_token { self.repeats + 1 } else { 1 };
            token.clone_into(&mut self.last_token);
        }
        let text = &mut self.so_far.text;
        text.push_reasoning(reasoning);
        text.push_content(content);
        if self.stops_loops && (repeats_itself(&text.reply) || repeats_itself(&text.reasoning)) {
            self.cut_off();
            self.end_stream();
            self.so_far.has_looped = true;
        }
        if self.text_bytes > self.size_limit {
            return Err(StreamError::Unusable(format!(
                "the reply passed the limit of {} MiB; check that the server obeys the token cap",
                self.size_limit >> 20
            )));
        }
        Ok(())
    }

    /// Ends the text for `reason`. An unknown reason is a normal end, as servers have many words for that.
    fn add_finish_reason(&mut self, reason: &str) {
        self.so_far.has_finish_reason = true;
        // Gemini adds a cause, as in `content_filter: RECITATION`.
        let name = reason.split(':').next().unwrap_or_default().trim().to_lowercase();
        match name.as_str() {
            "error" | "abort" | "aborted" | "insufficient_system_resource" => {
                self.fail(StreamError::Reported(
                    format!("the reply ended with the reason `{reason}`").into(),
                ));
            }
            _ if name.starts_with("content_filter") => self.fail(StreamError::Unusable(format!(
                "the server's content filter stopped the reply ({reason}); try another model or server"
            ))),
            "length" | "max_tokens" | "model_length" => self.cut_off(),
            "repetition" => {
                self.cut_off();
                self.so_far.has_looped = true;
            }
            _ => self.is_finished = true,
        }
    }

    fn cut_off(&mut self) {
        self.is_finished = true;
        self.so_far.finish = Finish::CutOff;
    }

    fn fail(&mut self, failure: StreamError) {
        self.is_finished = true;
        self.failure.get_or_insert(failure);
    }
}
