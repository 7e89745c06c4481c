//! Makes a call once, however many trials need it at the same time. The last trial to leave cancels it.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, WeakShared};

use super::meter::CallMeter;
use super::{Engine, Priority, lock, same_model};
use crate::method::Halt;
use crate::model::{ErrorKind, ModelError, Progress, Status};
use crate::trial::{Call, CallKey};
use crate::workspace::store::{Claim, Lookup, StoredCall};

/// How often to look whether another process has ended a call.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

type PendingReply = BoxFuture<'static, Result<StoredCall, Halt>>;

/// Gets a call's text as it is written, and its status.
type Listener = dyn Fn(&Progress<'_>) + Send + Sync;

/// The calls that are being made.
#[derive(Default)]
pub struct SharedCalls(Mutex<HashMap<CallKey, SharedCall>>);

struct SharedCall {
    /// Weak, so that only the trials that wait for the reply keep the call alive.
    reply: WeakShared<PendingReply>,
    broadcast: Arc<Broadcast>,
}

/// Passes a call's progress on to all who wait for it.
#[derive(Default)]
struct Broadcast {
    /// Set once the screen waits for the call, which then goes ahead of the queue.
    is_urgent: Arc<AtomicBool>,
    so_far: Mutex<SoFar>,
}

/// What a listener that joins late has missed.
#[derive(Default)]
struct SoFar {
    reply: String,
    reasoning: String,
    status: Option<Status>,
    first_text_at: Option<Instant>,
    /// A listener lives as long as its trial waits.
    listeners: Vec<Weak<Listener>>,
}

impl Broadcast {
    fn send(&self, progress: &Progress<'_>) {
        let mut so_far = lock(&self.so_far);
        so_far.status = None;
        match progress {
            Progress::Reply(text) => so_far.reply.push_str(text),
            Progress::Reasoning(text) => so_far.reasoning.push_str(text),
            Progress::Restart => {
                so_far.reply.clear();
                so_far.reasoning.clear();
                so_far.first_text_at = None;
            }
            Progress::Status(status) => so_far.status = Some(status.clone()),
        }
        if matches!(progress, Progress::Reply(_) | Progress::Reasoning(_)) {
            so_far.first_text_at.get_or_insert_with(Instant::now);
        }
        for listener in so_far.listeners.iter().filter_map(Weak::upgrade) {
            listener(progress);
        }
    }

    /// Adds a listener, and gives it the text so far.
    fn add(&self, listener: &Arc<Listener>) {
        let mut so_far = lock(&self.so_far);
        if !so_far.reasoning.is_empty() {
            listener(&Progress::Reasoning(&so_far.reasoning));
        }
        if !so_far.reply.is_empty() {
            listener(&Progress::Reply(&so_far.reply));
        }
        if let Some(status) = &so_far.status {
            listener(&Progress::Status(status.clone()));
        }
        so_far.listeners.push(Arc::downgrade(listener));
    }
}

/// Waits for the reply to a call that is not stored, and starts the call unless it is being made already.
pub async fn join(
    engine: &Arc<Engine>,
    key: CallKey,
    call: Call,
    priority: Priority,
    listener: Arc<Listener>,
) -> Result<StoredCall, Halt> {
    engine.named.check(&call).map_err(|why| Halt::Unnamed(why.to_string()))?;
    let (reply, broadcast) = find_or_start(engine, key, call);
    broadcast.add(&listener);
    if priority == Priority::Foreground {
        broadcast.is_urgent.store(true, Ordering::Relaxed);
        engine.gate.admit();
    }
    reply.await
}

fn find_or_start(engine: &Arc<Engine>, key: CallKey, call: Call) -> (Shared<PendingReply>, Arc<Broadcast>) {
    let mut calls = lock(&engine.shared_calls.0);
    if let Some(running) = calls.get(&key)
        && let Some(reply) = running.reply.upgrade()
    {
        return (reply, running.broadcast.clone());
    }
    let broadcast = Arc::<Broadcast>::default();
    let reply = RunningCall { engine: engine.clone(), key, call, broadcast: broadcast.clone() }
        .reply()
        .boxed()
        .shared();
    if let Some(weak) = reply.downgrade() {
        calls.insert(key, SharedCall { reply: weak, broadcast: broadcast.clone() });
    }
    (reply, broadcast)
}

/// A call that is being made. It leaves the engine's [`SharedCalls`] when it ends or is dropped.
struct RunningCall {
    engine: Arc<Engine>,
    key: CallKey,
    call: Call,
    broadcast: Arc<Broadcast>,
}

impl Drop for RunningCall {
    fn drop(&mut self) {
        let mut calls = lock(&self.engine.shared_calls.0);
        // The entry may be that of a new start of the same call.
        if calls.get(&self.key).is_some_and(|entry| Arc::ptr_eq(&entry.broadcast, &self.broadcast)) {
            calls.remove(&self.key);
        }
    }
}

impl RunningCall {
    /// Sends the call, or waits for another process that is making it.
    async fn reply(self) -> Result<StoredCall, Halt> {
        let engine = &self.engine;
        loop {
            // The permit comes before the claim, or a paused run would hold up other processes.
            let permit = engine.gate.enter(&self.call.model, self.broadcast.is_urgent.clone()).await;
            let claim = engine.claims.claim(self.key);
            // Another process may have made the call while this one waited for the permit.
            if let Lookup::Hit(stored) = engine.store.call(self.key)? {
                return Ok(stored);
            }
            if !matches!(claim, Claim::Busy) {
                return self.send().await;
            }
            drop(permit);
            let status = Status::Loading("waiting for another sot, which is making the same call".into());
            self.broadcast.send(&Progress::Status(status));
            while matches!(engine.claims.claim(self.key), Claim::Busy) {
                tokio::time::sleep(POLL_INTERVAL).await;
            }
            // There is no reply if the other process failed, cancelled or was killed.
            if let Lookup::Hit(stored) = engine.store.call(self.key)? {
                return Ok(stored);
            }
        }
    }

    /// Sends the call within the budget, and stores its reply.
    async fn send(&self) -> Result<StoredCall, Halt> {
        let Self { engine, key, call, broadcast } = self;
        same_model::check_url(engine, call)?;
        broadcast.send(&Progress::Status(Status::Waiting));
        let terms = engine.budget_terms(&call.model).await;
        let terms = terms.map_err(|why| Halt::Model(ModelError::fatal(why.to_string())))?;
        let meter = CallMeter::new(&engine.budget, call, terms);
        let request = call.request(*key);
        let mut on_progress = |progress: Progress<'_>| broadcast.send(&progress);
        let stored = match engine.models.complete(&call.model, &request, &meter, &mut on_progress).await {
            Ok(completion) => {
                engine.budget.count_call();
                let first_text_at = lock(&broadcast.so_far).first_text_at;
                let seconds = first_text_at.map_or(0.0, |start| start.elapsed().as_secs_f64());
                same_model::save(
                    engine,
                    call,
                    StoredCall { key: *key, completion: completion.into(), seconds },
                )
            }
            Err(error) if error.kind == ErrorKind::Budget => Err(Halt::Budget(meter.refusal())),
            Err(error) => Err(Halt::Model(error)),
        };
        engine.save_overruns(&call.model)?;
        stored
    }
}
