//! The account of what has been spent, and of what the requests in flight can still cost.

use std::collections::HashMap;
use std::sync::OnceLock;

use tokio::sync::watch;

use super::Spending;
use super::worst_case::Overruns;
use crate::model::{ModelSpec, Price};
use crate::trial::Digest;
use crate::workspace::store::{Store, StoreError};

/// Sums of dollars that differ by less than this are equal.
pub(super) const ROUNDING: f64 = 1e-9;

pub struct Budget {
    /// The most dollars that may be spent, if there is a limit.
    pub(super) limit: Option<f64>,
    /// A `watch` channel, so that a request can wait for the ledger to change.
    pub(super) ledger: watch::Sender<Ledger>,
    study: OnceLock<StudyAccount>,
}

/// Where the processes that run one study put down what they spend.
struct StudyAccount {
    store: Store,
    study: Digest,
    process: u64,
}

/// An *attempt* is one request to a server. A call that is retried takes several.
#[derive(Default)]
pub(super) struct Ledger {
    pub spending: Spending,
    /// The most that other processes have spent of a study's budget.
    pub spent_elsewhere: f64,
    pub attempts_in_flight: usize,
    /// The most that the attempts in flight can cost.
    pub reserved: f64,
    /// The largest worst case of an attempt that has ended.
    pub largest_worst_case: Option<f64>,
    pub models: HashMap<ModelSpec, ModelRecord>,
    /// Whether a model's first attempt is in flight. No other starts until that has shown the price to be true.
    pub is_testing_price: bool,
}

/// What a model's attempts have shown so far.
#[derive(Clone, Copy, Default)]
pub(super) struct ModelRecord {
    pub attempts_in_flight: usize,
    pub whole_replies: usize,
    pub overruns: Overruns,
    pub price: Option<Price>,
    /// Whether the server has stated the cost of an attempt in dollars.
    pub has_stated_cost: bool,
    /// Whether the server has reported the tokens or the cost of an attempt.
    pub has_reported_usage: bool,
    /// Whether the cost of some attempt had to be estimated.
    pub has_estimates: bool,
}

impl Ledger {
    /// The most that this process's attempts that have ended can have cost.
    pub fn spent(&self) -> f64 {
        self.spending.dollars + self.spending.uncertain
    }

    /// The overruns to expect of a model. Until it has replied, its server's overcharges for other models count too.
    pub fn expected_overruns(&self, model: &ModelSpec, price: Price) -> Overruns {
        let record = self.models.get(model).copied().unwrap_or_default();
        let mut overruns = record.overruns;
        if record.whole_replies > 0 || overruns.overcharge.is_some() {
            return overruns;
        }
        for (other, record) in &self.models {
            if other.server() == model.server()
                && let Some(seen) = record.overruns.overcharge
                && seen.exceeds(price)
                && overruns.overcharge.is_none_or(|largest| seen.dollars > largest.dollars)
            {
                overruns.overcharge = Some(seen);
            }
        }
        overruns
    }
}

impl Budget {
    pub fn new(limit: Option<f64>) -> Self {
        Self { limit, ledger: watch::Sender::default(), study: OnceLock::new() }
    }

    /// Shares the limit with every other run of `study`, and returns the most that those have spent.
    pub fn charge_to_study(&self, store: Store, study: Digest) -> Result<f64, StoreError> {
        self.study.get_or_init(|| StudyAccount { store, study, process: fastrand::u64(..) });
        let mut result = Ok(());
        self.ledger.send_modify(|ledger| result = self.change_with_study(ledger, |_| {}));
        result.map(|()| self.ledger.borrow().spent_elsewhere)
    }

    pub(super) fn is_of_study(&self) -> bool {
        self.study.get().is_some()
    }

    /// Makes a `change` to the ledger, in the light of what a study's other runs have spent by now, and tells those
    /// of it. What is reserved is put down too, since a process that is killed cannot say what its last calls cost.
    pub(super) fn change_with_study(
        &self,
        ledger: &mut Ledger,
        change: impl FnOnce(&mut Ledger),
    ) -> Result<(), StoreError> {
        let Some(StudyAccount { store, study, process }) = self.study.get() else {
            change(ledger);
            return Ok(());
        };
        store.update_study_spending(*study, *process, |elsewhere| {
            ledger.spent_elsewhere = elsewhere;
            change(ledger);
            ledger.spent() + ledger.reserved
        })
    }

    pub fn is_limited(&self) -> bool {
        self.limit.is_some()
    }

    pub fn spending(&self) -> Spending {
        self.ledger.borrow().spending
    }

    /// Waits until the spending differs from `last`.
    pub async fn spending_after(&self, last: Spending) -> Spending {
        let _ = self.ledger.subscribe().wait_for(|ledger| ledger.spending != last).await;
        self.spending()
    }

    /// Waits until every attempt, cancelled ones too, has been charged.
    pub async fn settled(&self) -> Spending {
        let _ = self.ledger.subscribe().wait_for(|ledger| ledger.attempts_in_flight == 0).await;
        self.spending()
    }

    pub fn count_call(&self) {
        self.ledger.send_modify(|ledger| ledger.spending.calls += 1);
    }

    /// Whether what is left is likely to pay for so many more calls. Each is taken at the mean cost so far if
    /// `mean_is_typical`, and otherwise at the worst case.
    pub(super) fn is_likely_to_cover(&self, calls: usize, mean_is_typical: bool) -> bool {
        let Some(limit) = self.limit else { return true };
        let ledger = self.ledger.borrow();
        let Some(worst_case) = ledger.largest_worst_case else { return false };
        let mean = ledger.spent() / ledger.spending.calls.max(1) as f64;
        let each = if mean_is_typical { mean } else { mean.max(worst_case) };
        // The last of the calls starts only if its worst case fits.
        calls as f64 * each + worst_case <= limit - ledger.spent() - ledger.spent_elsewhere + ROUNDING
    }

    /// Takes in the overruns that earlier processes have seen of a model.
    pub(super) fn expect_overruns(&self, model: &ModelSpec, earlier: Overruns) {
        self.ledger.send_if_modified(|ledger| {
            let record = ledger.models.entry(model.clone()).or_default();
            record.overruns.overcharge = record.overruns.overcharge.or(earlier.overcharge);
            record.overruns = record.overruns.with_earlier(earlier, record.price);
            // No waiting attempt gains room by this, so none is woken.
            false
        });
    }

    /// A model's overruns in this process together with `earlier` ones. `None` while its attempts have shown nothing.
    pub(super) fn overruns_with(&self, model: &ModelSpec, earlier: Overruns) -> Option<Overruns> {
        let record = *self.ledger.borrow().models.get(model)?;
        if record.whole_replies == 0 && record.overruns == Overruns::default() {
            return None;
        }
        Some(record.overruns.with_earlier(earlier, record.price))
    }
}
