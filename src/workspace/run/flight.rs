//! A call in flight, shared by every trial that needs it and cancelled when the last one leaves.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, WeakShared};

use super::budget::CallMeter;
use super::engine::{Engine, Sink};
use super::{Priority, lock, same_model, store_failed};
use crate::method::{Halt, Result};
use crate::model::{ErrorKind, ModelError, Progress, Status};
use crate::trial::{Call, CallKey, Change, Event, StageId, TrialId};
use crate::workspace::store::{Claim, Lookup, StoredCall};

/// How often to look whether another process has ended a call.
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);

type PendingCall = BoxFuture<'static, Result<StoredCall>>;

type Flight = (WeakShared<PendingCall>, Arc<Broadcast>);

#[derive(Default)]
pub struct Flights(Mutex<HashMap<CallKey, Flight>>);

/// A stage that shows a call's progress.
pub struct Listener {
    pub trial: TrialId,
    pub stage: StageId,
    pub sink: Sink,
}

impl Listener {
    fn tell(&self, progress: &Progress<'_>) {
        let change = match progress {
            Progress::Reply(text) => Change::Reply(self.stage, (*text).into()),
            Progress::Reasoning(text) => Change::Reasoning(self.stage, (*text).into()),
            Progress::Restart => Change::Restart(self.stage),
            Progress::Status(status) => Change::Status(self.stage, status.clone()),
        };
        (self.sink)(Event { trial: self.trial, change });
    }
}

/// Passes a call's progress on to every stage that waits for it.
#[derive(Default)]
struct Broadcast {
    urgent: Arc<AtomicBool>,
    so_far: Mutex<SoFar>,
}

#[derive(Default)]
struct SoFar {
    reply: String,
    reasoning: String,
    status: Option<Status>,
    first_text: Option<Instant>,
    /// A listener lives as long as its stage waits.
    listeners: Vec<std::sync::Weak<Listener>>,
}

impl Broadcast {
    fn pass_on(&self, progress: &Progress<'_>) {
        let so_far = &mut *lock(&self.so_far);
        so_far.status = None;
        match progress {
            Progress::Reply(text) => so_far.reply.push_str(text),
            Progress::Reasoning(text) => so_far.reasoning.push_str(text),
            Progress::Restart => (so_far.reply, so_far.reasoning, so_far.first_text) = Default::default(),
            Progress::Status(status) => so_far.status = Some(status.clone()),
        }
        if matches!(progress, Progress::Reply(_) | Progress::Reasoning(_)) {
            so_far.first_text.get_or_insert_with(Instant::now);
        }
        so_far
            .listeners
            .iter()
            .filter_map(|listener| listener.upgrade())
            .for_each(|listener| listener.tell(progress));
    }

    /// A late joiner gets the text so far.
    fn add(&self, listener: &Arc<Listener>) {
        let mut so_far = lock(&self.so_far);
        let missed = [
            (!so_far.reasoning.is_empty()).then(|| Progress::Reasoning(&so_far.reasoning)),
            (!so_far.reply.is_empty()).then(|| Progress::Reply(&so_far.reply)),
            so_far.status.clone().map(Progress::Status),
        ];
        missed.into_iter().flatten().for_each(|progress| listener.tell(&progress));
        so_far.listeners.push(Arc::downgrade(listener));
    }
}

/// Removes a call from those in flight when it ends or is dropped.
struct Registration {
    engine: Arc<Engine>,
    key: CallKey,
    broadcast: Arc<Broadcast>,
}

impl Drop for Registration {
    fn drop(&mut self) {
        let mut flights = lock(&self.engine.flights.0);
        if flights.get(&self.key).is_some_and(|(_, broadcast)| Arc::ptr_eq(broadcast, &self.broadcast)) {
            flights.remove(&self.key);
        }
    }
}

pub async fn join(
    engine: &Arc<Engine>,
    key: CallKey,
    call: Call,
    priority: Priority,
    listener: Option<Listener>,
) -> Result<StoredCall> {
    engine.check_named(&call).map_err(Halt::Unnamed)?;
    let (pending, broadcast) = find_or_start(engine, key, call);
    let listener = listener.map(Arc::new);
    if let Some(listener) = &listener {
        broadcast.add(listener);
    }
    if priority == Priority::Foreground {
        broadcast.urgent.store(true, Ordering::Relaxed);
        engine.gate.admit();
    }
    pending.await
}

fn find_or_start(engine: &Arc<Engine>, key: CallKey, call: Call) -> (Shared<PendingCall>, Arc<Broadcast>) {
    let mut flights = lock(&engine.flights.0);
    if let Some(flight) =
        flights.get(&key).and_then(|(pending, broadcast)| Some((pending.upgrade()?, broadcast.clone())))
    {
        return flight;
    }
    let broadcast = Arc::<Broadcast>::default();
    let pending = make_call(Registration { engine: engine.clone(), key, broadcast: broadcast.clone() }, call)
        .boxed()
        .shared();
    flights.extend(pending.downgrade().map(|weak| (key, (weak, broadcast.clone()))));
    (pending, broadcast)
}

/// Makes the call, or waits for another process that is making it.
async fn make_call(registration: Registration, call: Call) -> Result<StoredCall> {
    let Registration { engine, key, broadcast } = &registration;
    loop {
        // The place comes before the claim, or a paused run would hold up other processes.
        let place = engine.gate.enter(&call.model, broadcast.urgent.clone()).await;
        let claim = engine.claims.claim(*key);
        // While this waited, another process may have made the call.
        if let Lookup::Hit(stored) = engine.store.call(*key).map_err(store_failed)? {
            return Ok(stored);
        }
        if !matches!(claim, Claim::Busy) {
            return send(&registration, &call).await;
        }
        drop(place);
        let status = Status::Loading("waiting for another sot, which is making the same call".into());
        broadcast.pass_on(&Progress::Status(status));
        while matches!(engine.claims.claim(*key), Claim::Busy) {
            tokio::time::sleep(BETWEEN_LOOKS).await;
        }
        // A stored reply needs no place. There is none if the other process failed, cancelled or was killed.
        if let Lookup::Hit(stored) = engine.store.call(*key).map_err(store_failed)? {
            return Ok(stored);
        }
    }
}

/// Sends the call within the budget, and stores its reply.
async fn send(registration: &Registration, call: &Call) -> Result<StoredCall> {
    let Registration { engine, key, broadcast } = registration;
    same_model::check_url(engine, call)?;
    broadcast.pass_on(&Progress::Status(Status::Waiting));
    let request = call.request(*key);
    let terms = engine.budget_terms(&call.model).await.map_err(|why| Halt::Model(ModelError::fatal(why)))?;
    let meter = CallMeter::new(&engine.budget, call, terms);
    let mut on_progress = |progress: Progress<'_>| broadcast.pass_on(&progress);
    let stored = match engine.models.complete(&call.model, &request, &meter, &mut on_progress).await {
        Ok(completion) => {
            engine.budget.count_call();
            let first_text = lock(&broadcast.so_far).first_text;
            let seconds = first_text.map_or(0.0, |since| since.elapsed().as_secs_f64());
            let made = StoredCall { key: *key, completion: completion.into(), seconds };
            same_model::save(engine, call, made)
        }
        Err(error) if error.kind == ErrorKind::Budget => Err(Halt::Budget(meter.refusal())),
        Err(error) => Err(Halt::Model(error)),
    };
    engine.save_overruns(&call.model).map_err(store_failed)?;
    stored
}
