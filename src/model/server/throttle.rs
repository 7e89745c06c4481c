//! How many requests a server gets at once: fewer after a rate limit, more again with each success.

use std::sync::Mutex;

use tokio::sync::Notify;

use super::lock;

pub struct Throttle {
    ceiling: usize,
    state: Mutex<State>,
    freed: Notify,
}

struct State {
    /// Calls under way, including those that are waiting to retry.
    calls: usize,
    /// Requests in flight.
    active: usize,
    /// Infinite until the server objects.
    allowed: f64,
    /// Counts the cuts, so that requests sent together and refused together cause one.
    cuts: u64,
}

/// A call's place with the server, held from its first request to its last.
pub struct Place<'a>(&'a Throttle);

/// The right to have one request in flight.
pub struct Slot<'a> {
    throttle: &'a Throttle,
    cuts: u64,
}

impl Throttle {
    pub fn new(ceiling: Option<usize>) -> Self {
        let state = Mutex::new(State { calls: 0, active: 0, allowed: f64::INFINITY, cuts: 0 });
        Self { ceiling: ceiling.unwrap_or(usize::MAX), state, freed: Notify::new() }
    }

    pub fn limit(&self) -> usize {
        self.ceiling.min(lock(&self.state).allowed as usize)
    }

    pub fn join(&self) -> Place<'_> {
        lock(&self.state).calls += 1;
        Place(self)
    }
}

impl Place<'_> {
    pub async fn slot(&self) -> Slot<'_> {
        loop {
            // Made before looking, so that a slot freed in between is not missed.
            let freed = self.0.freed.notified();
            if let Some(slot) = self.try_slot() {
                return slot;
            }
            freed.await;
        }
    }

    fn try_slot(&self) -> Option<Slot<'_>> {
        let mut state = lock(&self.0.state);
        (state.active < self.0.ceiling.min(state.allowed as usize)).then(|| {
            state.active += 1;
            Slot { throttle: self.0, cuts: state.cuts }
        })
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        lock(&self.0.state).calls -= 1;
    }
}

impl Slot<'_> {
    pub fn succeeded(&self) {
        let mut state = lock(&self.throttle.state);
        state.allowed += state.allowed.recip().max(0.1);
    }

    pub fn crowded(&self) {
        let mut state = lock(&self.throttle.state);
        if state.cuts == self.cuts {
            state.cuts += 1;
            let in_use = state.calls.min(self.throttle.ceiling) as f64;
            state.allowed = (state.allowed.min(in_use) * 0.7).max(1.0);
        }
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        lock(&self.throttle.state).active -= 1;
        self.throttle.freed.notify_waiters();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_of_refusals_cuts_once_and_successes_restore_the_ceiling() {
        let throttle = Throttle::new(Some(10));
        let places: Vec<_> = (0..12).map(|_| throttle.join()).collect();
        let slots: Vec<_> = places.iter().filter_map(Place::try_slot).collect();
        assert_eq!(slots.len(), 10);
        slots.iter().for_each(Slot::crowded);
        drop(slots);
        assert_eq!(throttle.limit(), 7);
        (0..20).for_each(|_| places[0].try_slot().unwrap().crowded());
        assert_eq!(throttle.limit(), 1);
        (0..100).for_each(|_| places[0].try_slot().unwrap().succeeded());
        assert_eq!(throttle.limit(), 10);
    }
}
