//! Limits how many calls are in flight, in all and to each server, and decides which waiting call goes next.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use tokio::sync::oneshot;

use super::lock;
use crate::model::{ModelSpec, Models};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    /// Asked for on screen: ahead of the queue, and not held by a pause.
    Foreground,
    Background,
}

struct Waiter {
    model: ModelSpec,
    is_urgent: Arc<AtomicBool>,
    admit: oneshot::Sender<Permit>,
}

#[derive(Default)]
struct State {
    waiting: Vec<Waiter>,
    /// The number of calls in flight, by server.
    in_flight: HashMap<String, usize>,
    paused: bool,
}

pub struct Gate {
    models: Arc<dyn Models>,
    /// The most calls in flight to all servers together.
    pub limit: usize,
    state: Mutex<State>,
}

/// A place in flight, given back when dropped.
pub struct Permit {
    gate: Arc<Gate>,
    server: String,
}

impl Drop for Permit {
    fn drop(&mut self) {
        if let Some(count) = lock(&self.gate.state).in_flight.get_mut(&self.server) {
            *count -= 1;
        }
        self.gate.admit();
    }
}

impl Gate {
    pub fn new(models: Arc<dyn Models>, limit: usize) -> Arc<Self> {
        Arc::new(Self { models, limit: limit.max(1), state: Mutex::default() })
    }

    /// How many calls to `model` can be in flight at once.
    pub fn capacity(&self, model: &ModelSpec) -> usize {
        self.limit.min(self.models.concurrency(model)).max(1)
    }

    /// Waits for a place for a call to `model`. Whoever sets `is_urgent` meanwhile must then call [`Self::admit`].
    pub async fn enter(self: &Arc<Self>, model: &ModelSpec, is_urgent: Arc<AtomicBool>) -> Option<Permit> {
        let (admit, admitted) = oneshot::channel();
        lock(&self.state).waiting.push(Waiter { model: model.clone(), is_urgent, admit });
        self.admit();
        admitted.await.ok()
    }

    pub fn pause(self: &Arc<Self>, paused: bool) {
        lock(&self.state).paused = paused;
        self.admit();
    }

    /// Gives the free places to waiting calls.
    pub fn admit(self: &Arc<Self>) {
        while let Some(waiter) = self.take_next_waiter() {
            // Sent outside the lock: a waiter that has just left drops its permit here.
            drop(waiter.admit.send(Permit { gate: self.clone(), server: waiter.model.server().into() }));
        }
    }

    fn take_next_waiter(&self) -> Option<Waiter> {
        let mut state = lock(&self.state);
        if state.in_flight.values().sum::<usize>() >= self.limit {
            return None;
        }
        state.waiting.retain(|waiter| !waiter.admit.is_closed());
        let has_room = |waiter: &Waiter| {
            let in_flight = state.in_flight.get(waiter.model.server()).copied().unwrap_or(0);
            in_flight < self.capacity(&waiter.model)
        };
        let is_urgent = |waiter: &Waiter| waiter.is_urgent.load(Ordering::Relaxed);
        let index = match state.waiting.iter().position(|waiter| is_urgent(waiter) && has_room(waiter)) {
            Some(index) => index,
            None if state.paused => return None,
            None => state.waiting.iter().position(has_room)?,
        };
        let waiter = state.waiting.remove(index);
        *state.in_flight.entry(waiter.model.server().into()).or_default() += 1;
        Some(waiter)
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn the_screen_goes_first_and_a_pause_holds_only_the_rest() {
        let gate = Gate::new(crate::workspace::run::scripted::Scripted::saying(|_| String::new()), 1);
        let model: ModelSpec = "m@http://127.0.0.1:1/v1".parse().unwrap();
        let enter = |urgent: bool| Box::pin(gate.enter(&model, Arc::new(urgent.into())));
        let first = enter(false).now_or_never().unwrap();
        let (mut background, mut foreground) = (enter(false), enter(true));
        assert!((&mut background).now_or_never().is_none() && (&mut foreground).now_or_never().is_none());
        gate.pause(true);
        drop(first);
        drop(foreground.now_or_never().expect("it goes ahead"));
        assert!((&mut background).now_or_never().is_none());
        gate.pause(false);
        assert!(background.now_or_never().is_some());
    }
}
