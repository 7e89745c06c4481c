//! One request to a server, and the reading of the stream that answers it, with its time-outs.

use std::pin::pin;
use std::time::Duration;

use bytes::Bytes;
use reqwest::Response;
use serde_json::Value;
use tokio::time::{Instant, timeout, timeout_at};

use super::fault::Fault;
use super::profile::Profile;
use super::{Server, ServerSettings, lock};
use crate::model::OnProgress;
use crate::model::stream::{Decoder, FinishedReply, StreamError};

/// How long usage may lag behind the finish reason.
const USAGE_WAIT: Duration = Duration::from_secs(3);
/// How long to wait for the end of the body, without which the connection is not used again.
const CLOSE_WAIT: Duration = Duration::from_millis(100);

impl Server {
    /// Sends `body`, and feeds the answer to `decoder`, which afterwards knows what was received even on a fault.
    pub(super) async fn attempt(
        &self,
        profile: &Profile,
        model: &str,
        body: &Value,
        decoder: &mut Decoder,
        progress: OnProgress<'_>,
    ) -> Result<FinishedReply, Fault> {
        let settings = &profile.settings;
        let mut last_text = Instant::now();
        let sending = self.transport.send(settings.protocol().chat_url(&profile.base, model), Some(body));
        let mut response = self.wait_in_queue(settings, last_text, sending).await??;
        let mut finished_at = None;
        loop {
            let bytes_before = decoder.reply.text_bytes;
            let next = match finished_at {
                Some(at) => read_after_finish(&mut response, at, decoder, settings).await,
                None if bytes_before == 0 => {
                    self.wait_in_queue(settings, last_text, response.chunk()).await??
                }
                None => read_mid_reply(&mut response, last_text, settings).await?,
            };
            let Some(bytes) = next else { break };
            match decoder.feed(&bytes) {
                // The server's own report of the failure says more.
                Err(StreamError::Broken(_)) if decoder.reply.failure.is_some() => break,
                fed => fed?,
            }
            decoder.reply.report(progress);
            let has_grown = decoder.reply.text_bytes != bytes_before;
            if has_grown {
                last_text = Instant::now();
                *lock(&self.last_text) = last_text;
            }
            if decoder.reply.is_finished && (finished_at.is_none() || has_grown) {
                finished_at = Some(Instant::now());
            }
        }
        let mut reply = decoder.end()?;
        reply.text.report(progress);
        Ok(reply)
    }

    /// Waits for `step` of a request that has had no text since it was `sent`. On a server with a queue, text
    /// for any other call shows that the queue is moving, and starts the time-out again.
    async fn wait_in_queue<T>(
        &self,
        settings: &ServerSettings,
        sent: Instant,
        step: impl Future<Output = T>,
    ) -> Result<T, Fault> {
        let mut step = pin!(step);
        let mut deadline = sent + settings.timeout();
        loop {
            if let Ok(result) = timeout_at(deadline, &mut step).await {
                return Ok(result);
            }
            if settings.queues == Some(true) {
                deadline = deadline.max(*lock(&self.last_text) + settings.timeout());
            }
            if deadline <= Instant::now() {
                return Err(Fault::timed_out(settings.timeout()));
            }
        }
    }
}

/// Reads the next bytes of a reply whose text has begun.
async fn read_mid_reply(
    response: &mut Response,
    last_text: Instant,
    settings: &ServerSettings,
) -> Result<Option<Bytes>, Fault> {
    // Keep-alives hold off a stall, but not for ever.
    if last_text.elapsed() > settings.timeout() {
        return Err(Fault::timed_out(settings.timeout()));
    }
    match timeout(settings.stall_timeout(), response.chunk()).await {
        Ok(bytes) => Ok(bytes?),
        Err(_) => Err(Fault::timed_out(settings.stall_timeout())),
    }
}

/// Reads what follows a reply's whole text. Nothing that happens to the connection now is a fault.
async fn read_after_finish(
    response: &mut Response,
    finished_at: Instant,
    decoder: &Decoder,
    settings: &ServerSettings,
) -> Option<Bytes> {
    let is_over = decoder.reply.is_stream_over;
    let deadline = finished_at + if is_over { CLOSE_WAIT } else { USAGE_WAIT.min(settings.stall_timeout()) };
    let Ok(Ok(bytes)) = timeout_at(deadline, response.chunk()).await else { return None };
    // The time-out never fires on a server that keeps sending.
    if is_over && Instant::now() >= deadline { None } else { bytes }
}
