//! How many requests a server gets at once: fewer after a rate limit, more again with each success.

use std::sync::Mutex;

use tokio::sync::Notify;

use super::lock;

pub struct Throttle {
    /// The server's `concurrency` setting.
    ceiling: usize,
    load: Mutex<Load>,
    freed: Notify,
}

struct Load {
    /// Calls under way, including those that are waiting to retry.
    calls: usize,
    /// Requests in flight.
    requests: usize,
    /// How many requests may be in flight. Infinite until the server objects.
    allowed: f64,
    /// How often `allowed` has been cut. Requests sent together and refused together cause one cut.
    cuts: u64,
}

/// Counts a call as under way, from its first request to its last.
pub struct ActiveCall<'a>(&'a Throttle);

/// The right to have one request in flight.
pub struct Permit<'a> {
    throttle: &'a Throttle,
    /// [`Load::cuts`] when the permit was given.
    cuts: u64,
}

impl Throttle {
    pub fn new(ceiling: Option<usize>) -> Self {
        let load = Mutex::new(Load { calls: 0, requests: 0, allowed: f64::INFINITY, cuts: 0 });
        Self { ceiling: ceiling.unwrap_or(usize::MAX), load, freed: Notify::new() }
    }

    pub fn limit(&self) -> usize {
        self.ceiling.min(lock(&self.load).allowed as usize)
    }

    pub fn join(&self) -> ActiveCall<'_> {
        lock(&self.load).calls += 1;
        ActiveCall(self)
    }
}

impl ActiveCall<'_> {
    pub async fn permit(&self) -> Permit<'_> {
        loop {
            // Made before looking, so that a permit freed in between is not missed.
            let freed = self.0.freed.notified();
            if let Some(permit) = self.try_permit() {
                return permit;
            }
            freed.await;
        }
    }

    fn try_permit(&self) -> Option<Permit<'_>> {
        let mut load = lock(&self.0.load);
        if load.requests >= self.0.ceiling.min(load.allowed as usize) {
            return None;
        }
        load.requests += 1;
        Some(Permit { throttle: self.0, cuts: load.cuts })
    }
}

impl Drop for ActiveCall<'_> {
    fn drop(&mut self) {
        lock(&self.0.load).calls -= 1;
    }
}

impl Permit<'_> {
    pub fn succeeded(&self) {
        let mut load = lock(&self.throttle.load);
        load.allowed += load.allowed.recip().max(0.1);
    }

    pub fn overloaded(&self) {
        let mut load = lock(&self.throttle.load);
        if load.cuts == self.cuts {
            load.cuts += 1;
            let in_use = load.calls.min(self.throttle.ceiling) as f64;
            load.allowed = (load.allowed.min(in_use) * 0.7).max(1.0);
        }
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        lock(&self.throttle.load).requests -= 1;
        self.throttle.freed.notify_waiters();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_of_refusals_cuts_once_and_successes_restore_the_ceiling() {
        let throttle = Throttle::new(Some(10));
        let calls: Vec<_> = (0..12).map(|_| throttle.join()).collect();
        let permits: Vec<_> = calls.iter().filter_map(ActiveCall::try_permit).collect();
        assert_eq!(permits.len(), 10);
        permits.iter().for_each(Permit::overloaded);
        drop(permits);
        assert_eq!(throttle.limit(), 7);
        (0..20).for_each(|_| calls[0].try_permit().unwrap().overloaded());
        assert_eq!(throttle.limit(), 1);
        (0..100).for_each(|_| calls[0].try_permit().unwrap().succeeded());
        assert_eq!(throttle.limit(), 10);
    }
}
