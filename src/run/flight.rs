//! A call in flight, shared by every trial that needs it and cancelled when the last one leaves.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, WeakShared};

use super::engine::{Engine, Sink};
use super::{Priority, lock};
use crate::method::{Halt, Result};
use crate::model::{ModelError, Progress, Status, Usage};
use crate::store::StoredCall;
use crate::trial::{Call, CallKey, Change, Event, StageId, TrialId};

type Landing = BoxFuture<'static, Result<StoredCall>>;

type Flight = (WeakShared<Landing>, Arc<Tap>);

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
            Progress::Wasted(_) => return,
            Progress::Status(status) => Change::Status(self.stage, status.clone()),
        };
        (self.sink)(Event { trial: self.trial, change });
    }
}

#[derive(Default)]
struct Tap {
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

impl Tap {
    fn pass_on(&self, progress: &Progress<'_>) {
        let so_far = &mut *lock(&self.so_far);
        so_far.status = None;
        match progress {
            Progress::Reply(text) => so_far.reply.push_str(text),
            Progress::Reasoning(text) => so_far.reasoning.push_str(text),
            Progress::Restart => (so_far.reply, so_far.reasoning, so_far.first_text) = Default::default(),
            Progress::Status(status) => so_far.status = Some(status.clone()),
            Progress::Wasted(_) => {}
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

/// Takes a flight off the board when it ends or is dropped.
struct Entry {
    engine: Arc<Engine>,
    key: CallKey,
    tap: Arc<Tap>,
}

impl Drop for Entry {
    fn drop(&mut self) {
        let mut flights = lock(&self.engine.flights.0);
        if flights.get(&self.key).is_some_and(|(_, tap)| Arc::ptr_eq(tap, &self.tap)) {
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
    let (landing, tap) = board(engine, key, call);
    let listener = listener.map(Arc::new);
    listener.iter().for_each(|listener| tap.add(listener));
    if priority == Priority::Foreground {
        tap.urgent.store(true, Ordering::Relaxed);
        engine.gate.admit();
    }
    landing.await
}

fn board(engine: &Arc<Engine>, key: CallKey, call: Call) -> (Shared<Landing>, Arc<Tap>) {
    let mut flights = lock(&engine.flights.0);
    if let Some(flight) = flights.get(&key).and_then(|(landing, tap)| Some((landing.upgrade()?, tap.clone())))
    {
        return flight;
    }
    let tap = Arc::<Tap>::default();
    let landing = fly(Entry { engine: engine.clone(), key, tap: tap.clone() }, call).boxed().shared();
    flights.extend(landing.downgrade().map(|weak| (key, (weak, tap.clone()))));
    (landing, tap)
}

async fn fly(entry: Entry, call: Call) -> Result<StoredCall> {
    let Entry { engine, key, tap } = &entry;
    let store_failed = |error: anyhow::Error| Halt::Store(error.to_string());
    let _permit = engine.gate.enter(&call.model, tap.urgent.clone()).await;
    let _reservation = engine.budget.reserve(worst_cost(engine, &call).await?).await.ok_or(Halt::Budget)?;
    // While this waited, another process may have made the call.
    if let Ok(stored) = engine.store.call(*key).map_err(store_failed)? {
        return Ok(stored);
    }
    tap.pass_on(&Progress::Status(Status::Waiting));
    let request = call.request(*key);
    let mut hear = |progress: Progress<'_>| match progress {
        Progress::Wasted(dollars) => engine.budget.waste(dollars),
        _ => tap.pass_on(&progress),
    };
    let completion = engine.models.complete(&call.model, &request, &mut hear).await;
    let completion = completion.map_err(Halt::Model)?;
    engine.budget.spend(completion.cost);
    if completion.reply.trim().is_empty() && completion.reasoning.trim().is_empty() {
        return Err(Halt::Model(ModelError::call(format!("{} sent an empty reply; try again", call.model))));
    }
    let seconds = lock(&tap.so_far).first_text.map_or(0.0, |since| since.elapsed().as_secs_f64());
    let made = StoredCall { key: *key, completion: completion.into(), seconds };
    engine.store.save_call(&call, made).map_err(store_failed)
}

async fn worst_cost(engine: &Engine, call: &Call) -> Result<f64> {
    if !engine.budget.is_limited() {
        return Ok(0.0);
    }
    let price =
        engine.price_for_budget(&call.model).await.map_err(|why| Halt::Model(ModelError::fatal(why)))?;
    // No token is shorter than a byte, and the estimate takes four.
    let prompt_tokens = call.estimated_prompt_tokens().saturating_mul(4);
    Ok(price.of(Usage { prompt_tokens, completion_tokens: call.max_tokens, estimated: true }))
}
