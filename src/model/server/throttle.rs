//! How many requests a server gets at once: fewer at once after a rate limit, more again with each success.

use std::sync::Mutex;

use tokio::sync::Notify;

use super::lock;

pub struct Throttle {
    ceiling: usize,
    state: Mutex<State>,
    freed: Notify,
}

struct State {
    active: usize,
    /// Infinite until the server objects.
    allowed: f64,
    /// Counts the cuts, so that requests sent together and refused together cause one.
    cuts: u64,
}

/// The right to have one request in flight.
pub struct Slot<'a> {
    throttle: &'a Throttle,
    cuts: u64,
}

impl Throttle {
    pub fn new(ceiling: Option<usize>) -> Self {
        let state = Mutex::new(State { active: 0, allowed: f64::INFINITY, cuts: 0 });
        Self { ceiling: ceiling.unwrap_or(usize::MAX), state, freed: Notify::new() }
    }

    pub fn limit(&self) -> usize {
        self.ceiling.min(lock(&self.state).allowed as usize)
    }

    pub async fn slot(&self) -> Slot<'_> {
        loop {
            // Made before looking, so that a slot freed in between is not missed.
            let freed = self.freed.notified();
            if let Some(slot) = self.try_slot() {
                return slot;
            }
            freed.await;
        }
    }

    fn try_slot(&self) -> Option<Slot<'_>> {
        let mut state = lock(&self.state);
        (state.active < self.ceiling.min(state.allowed as usize)).then(|| {
            state.active += 1;
            Slot { throttle: self, cuts: state.cuts }
        })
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
            state.allowed = (state.allowed.min(state.active as f64) * 0.7).max(1.0);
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
        let slots: Vec<_> = std::iter::from_fn(|| throttle.try_slot()).collect();
        assert_eq!(slots.len(), 10);
        slots.iter().for_each(Slot::crowded);
        drop(slots);
        assert_eq!(throttle.limit(), 7);
        throttle.try_slot().unwrap().crowded();
        throttle.try_slot().unwrap().crowded();
        assert_eq!(throttle.limit(), 1);
        (0..100).for_each(|_| throttle.try_slot().unwrap().succeeded());
        assert_eq!(throttle.limit(), 10);
    }
}
