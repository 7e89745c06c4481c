//! One request, and the stream that answers it.

use std::pin::pin;
use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, timeout, timeout_at};

use super::bill::{Bill, State};
use super::fault::Fault;
use super::profile::Profile;
use super::{Server, lock};
use crate::model::Progress;
use crate::model::stream::{Decoder, StreamError, Streamed};

/// How long usage may lag behind the finish reason.
const USAGE_WAIT: Duration = Duration::from_secs(3);
/// How long to wait for the end of the body, without which the connection is not used again.
const CLOSE_WAIT: Duration = Duration::from_millis(100);

impl Server {
    pub(super) async fn attempt(
        &self,
        profile: &Profile,
        model: &str,
        body: &Value,
        bill: &mut Bill<'_>,
        progress: &mut (dyn FnMut(Progress<'_>) + Send),
    ) -> Result<Streamed, Fault> {
        bill.state = State::Sent;
        let ended = self.exchange(profile, model, body, &mut bill.decoder, progress).await;
        if let Err(Fault { counts: Some(counts), .. }) = &ended {
            bill.decoder.set_counts(**counts);
        }
        bill.state = match &ended {
            Ok(_) => State::Finished,
            Err(fault)
                if fault.is_free
                    && bill.decoder.written() == 0
                    && !bill.decoder.counts().says_something() =>
            {
                State::Free
            }
            Err(_) => State::Failed,
        };
        ended
    }

    async fn exchange(
        &self,
        profile: &Profile,
        model: &str,
        body: &Value,
        decoder: &mut Decoder,
        progress: &mut (dyn FnMut(Progress<'_>) + Send),
    ) -> Result<Streamed, Fault> {
        let settings = &profile.settings;
        let mut last_text = Instant::now();
        let sending = self.transport.send(settings.protocol().chat_url(&profile.base, model), Some(body));
        let mut response = self.in_turn(profile, last_text, sending).await??;
        let mut finished_at = None;
        loop {
            let written = decoder.written();
            let next = if let Some(at) = finished_at {
                let wait =
                    if decoder.is_done() { CLOSE_WAIT } else { USAGE_WAIT.min(settings.stall_timeout()) };
                // The text is whole, so nothing that happens to the connection now can spoil it.
                let deadline = at + wait;
                let next = timeout_at(deadline, response.chunk()).await.ok().and_then(Result::ok).flatten();
                next.filter(|_| !decoder.is_done() || Instant::now() < deadline)
            } else if written == 0 {
                self.in_turn(profile, last_text, response.chunk()).await?.map_err(Fault::network)?
            } else if last_text.elapsed() > settings.timeout() {
                // Keep-alives hold off a stall, but not for ever.
                return Err(Fault::silent(settings.timeout()));
            } else {
                let stall = settings.stall_timeout();
                timeout(stall, response.chunk())
                    .await
                    .map_err(|_| Fault::silent(stall))?
                    .map_err(Fault::network)?
            };
            let Some(bytes) = next else { break };
            match decoder.feed(&bytes) {
                // The server's own report of the failure says more.
                Err(StreamError::Broken(_)) if decoder.has_failed() => break,
                fed => fed?,
            }
            decoder.report(progress);
            if decoder.written() != written {
                last_text = Instant::now();
                *lock(&self.last_text) = last_text;
            }
            if decoder.is_finished() && (finished_at.is_none() || decoder.written() != written) {
                finished_at = Some(Instant::now());
            }
        }
        let mut streamed = decoder.end()?;
        streamed.text.report(progress);
        Ok(streamed)
    }

    /// Waits for `step` of a request that was sent at `sent` and has had no text. On a server with
    /// a queue, text for any other call shows that the queue is moving.
    async fn in_turn<T>(
        &self,
        profile: &Profile,
        sent: Instant,
        step: impl Future<Output = T>,
    ) -> Result<T, Fault> {
        let (patience, queues) = (profile.settings.timeout(), profile.settings.queues == Some(true));
        let deadline = || if queues { sent.max(*lock(&self.last_text)) + patience } else { sent + patience };
        let mut step = pin!(step);
        loop {
            match timeout_at(deadline(), &mut step).await {
                Ok(result) => return Ok(result),
                Err(_) if deadline() > Instant::now() => {}
                Err(_) => return Err(Fault::silent(patience)),
            }
        }
    }
}
