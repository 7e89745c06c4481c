//! Whether to try a failed request again, and when.

use std::time::Duration;

use super::ServerSettings;
use super::fault::{Fault, FaultKind};

/// A longer wait is a daily limit, and the user should hear of it.
pub const LONGEST_WAIT: Duration = Duration::from_secs(15 * 60);
/// Enough that a run of thousands of calls ends whole though a third of its requests fail.
const RETRIES: u32 = 12;
/// A server that has never worked is more likely set up wrongly than unlucky.
const UNPROVEN_RETRIES: u32 = 5;
/// Such a server gets fewer retries still after time-outs, as each takes so long.
const UNPROVEN_TIME_OUTS: u32 = 1;

/// One call's failures so far.
#[derive(Default)]
pub struct Retries {
    pub failures: u32,
    time_outs: u32,
}

impl Retries {
    /// Counts `fault`, and returns the wait before the next try. Returns `None` if there is to be no other.
    pub fn after(&mut self, fault: &Fault, settings: &ServerSettings, has_worked: bool) -> Option<Duration> {
        self.failures += 1;
        self.time_outs += u32::from(fault.kind == FaultKind::TimedOut);
        let is_spent = match settings.retries {
            Some(retries) => self.failures > retries,
            None if has_worked || fault.kind == FaultKind::Overloaded => self.failures > RETRIES,
            None => self.failures > UNPROVEN_RETRIES || self.time_outs > UNPROVEN_TIME_OUTS,
        };
        if is_spent || fault.wait > Some(LONGEST_WAIT) {
            return None;
        }
        // Jitter keeps calls that failed together from coming back together.
        let jitter = fastrand::f64();
        if let Some(wait) = fault.wait {
            return Some(wait + settings.backoff().mul_f64(jitter / 2.0));
        }
        let doublings = (self.failures - 1).min(4);
        Some((settings.backoff() * 2u32.pow(doublings)).mul_f64(1.0 - jitter / 4.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waits(fault: &Fault, proven: bool) -> Vec<f64> {
        let mut retries = Retries::default();
        std::iter::from_fn(|| retries.after(fault, &ServerSettings::default(), proven))
            .map(|wait| wait.as_secs_f64())
            .collect()
    }

    #[test]
    fn waits_double_to_a_ceiling_with_jitter() {
        let waits = waits(&Fault::new(FaultKind::Transient, ""), true);
        assert_eq!(waits.len(), 12);
        for (wait, full) in waits.iter().zip([0.5, 1.0, 2.0, 4.0, 8.0, 8.0, 8.0]) {
            assert!((full * 0.75..=full).contains(wait), "{waits:?}");
        }
        assert_ne!(waits[10], waits[11]);
    }

    #[test]
    fn a_server_that_never_worked_gets_less_patience() {
        assert_eq!(waits(&Fault::new(FaultKind::Transient, ""), false).len(), 5);
        assert_eq!(waits(&Fault::new(FaultKind::TimedOut, ""), false).len(), 1);
    }

    #[test]
    fn the_servers_own_wait_is_a_minimum_unless_it_is_too_long() {
        let asking = |seconds| Fault {
            wait: Some(Duration::from_secs(seconds)),
            ..Fault::new(FaultKind::Overloaded, "")
        };
        assert!(waits(&asking(30), true).iter().all(|wait| (30.0..30.3).contains(wait)));
        assert_eq!(waits(&asking(180), false).len(), 12);
        assert!(waits(&asking(3600), true).is_empty());
    }
}
