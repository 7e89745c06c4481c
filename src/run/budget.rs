//! What has been spent, and whether another attempt may start.

use std::collections::HashMap;
use std::sync::Mutex;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::watch;

use super::lock;
use crate::model::{Basis, Charge, Meter, ModelSpec};

/// No token is shorter than a byte, and estimates take four.
pub const MOST_TOKENS_PER_ESTIMATED: u32 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spending {
    /// For every attempt, with those that failed or were cancelled.
    pub dollars: f64,
    /// The part of it that the judge took.
    pub judge_dollars: f64,
    /// Those that gave a reply.
    pub calls: u64,
    /// Attempts whose price is unknown.
    pub unpriced: u64,
    /// Attempts that cost money and for which the server gave no counts.
    pub estimated: u64,
    /// The most that those can have cost beyond their estimates. A budget counts it as spent.
    pub uncertain: f64,
    /// Some model has reported no usage at all, so nothing confirms its price.
    pub rests_on_price: bool,
}

pub fn dollars_label(dollars: f64) -> String {
    let digits = if dollars > 0.0 && dollars < 0.1 { 4 } else { 2 };
    format!("${dollars:.digits$}")
}

impl Spending {
    /// Such as `$0.04`. A cost that is unknown is never shown as zero.
    pub fn label(&self) -> String {
        let dollars = dollars_label(self.dollars);
        match (self.unpriced, self.estimated) {
            (0, 0) => dollars,
            (0, _) => format!("about {dollars}"),
            _ if self.dollars == 0.0 => "cost unknown".into(),
            _ => format!("over {dollars}"),
        }
    }

    /// Why a budget can be spent though the total shown is below it.
    pub fn uncertainty(&self) -> Option<String> {
        let most = dollars_label(self.dollars + self.uncertain);
        let proviso = match self.rests_on_price {
            true => "; that rests on the configured price, as a model has reported no usage at all",
            false => "",
        };
        (self.uncertain > 0.0).then(|| {
            format!("some attempts came without usage, so the cost may be as much as {most}{proviso}")
        })
    }
}

#[derive(Default)]
struct Ledger {
    spending: Spending,
    in_flight: usize,
    /// The most that the attempts in flight can cost.
    reserved: f64,
    models: HashMap<ModelSpec, ModelRecord>,
    /// A model's first attempt is in flight, and may cost anything.
    is_testing: bool,
}

/// What a model's attempts have shown so far.
#[derive(Clone, Copy, Default)]
struct ModelRecord {
    in_flight: usize,
    whole_replies: usize,
    /// The highest cost of an attempt. A server can charge for more than it was sent.
    dearest: f64,
    has_exceeded_bound: bool,
    has_reported: bool,
    has_estimates: bool,
}

pub struct Budget {
    limit: Option<f64>,
    ledger: watch::Sender<Ledger>,
}

impl Budget {
    pub fn new(limit: Option<f64>) -> Self {
        Self { limit, ledger: watch::Sender::default() }
    }

    pub fn is_limited(&self) -> bool {
        self.limit.is_some()
    }

    pub fn spending(&self) -> Spending {
        self.ledger.borrow().spending
    }

    /// Waits until the spending differs from `last`.
    pub async fn spending_after(&self, last: Spending) -> Spending {
        let mut changes = self.ledger.subscribe();
        changes.wait_for(|ledger| ledger.spending != last).await.map_or(last, |ledger| ledger.spending)
    }

    /// Waits until every attempt, cancelled ones too, has been charged.
    pub async fn settled(&self) -> Spending {
        let _ = self.ledger.subscribe().wait_for(|ledger| ledger.in_flight == 0).await;
        self.spending()
    }

    pub fn count_call(&self) {
        self.ledger.send_modify(|ledger| ledger.spending.calls += 1);
    }
}

/// One call's share of the budget.
pub struct CallMeter<'a> {
    budget: &'a Budget,
    model: &'a ModelSpec,
    /// The most that an attempt should cost. `None` if its server is known to be free, or if there is no limit.
    bound: Option<f64>,
    is_judge: bool,
    reservation: Mutex<Reservation>,
}

#[derive(Default)]
struct Reservation {
    dollars: f64,
    is_test: bool,
}

impl<'a> CallMeter<'a> {
    pub fn new(budget: &'a Budget, model: &'a ModelSpec, bound: Option<f64>, is_judge: bool) -> Self {
        Self { budget, model, bound, is_judge, reservation: Mutex::default() }
    }

    /// The most that an attempt can cost, as far as is known. Zero if there is no limit.
    fn most(&self, record: ModelRecord) -> f64 {
        if self.budget.is_limited() { record.dearest.max(self.bound.unwrap_or(0.0)) } else { 0.0 }
    }

    /// `None` while the attempts in flight could use up the rest, so that at most one goes past the limit.
    fn try_to_admit(&self, ledger: &mut Ledger) -> Option<bool> {
        let record = ledger.models.get(self.model).copied().unwrap_or_default();
        let dollars = self.most(record) * if record.has_exceeded_bound { 2.0 } else { 1.0 };
        let may_cost = self.bound.is_some() || dollars > 0.0;
        let is_test = may_cost && record.whole_replies == 0;
        let left = self.budget.limit.unwrap_or(0.0) - ledger.spending.dollars - ledger.spending.uncertain;
        // A limit of zero still lets a model show that its price of zero is true.
        if (dollars > 0.0 && left <= 0.0) || (is_test && left < 0.0) {
            return Some(false);
        }
        let is_rest_reserved = (dollars > 0.0 || is_test) && ledger.reserved > 0.0 && ledger.reserved >= left;
        // A few cheap replies say little about the next, so concurrency grows only with their number.
        let lacks_evidence = record.in_flight >= record.whole_replies.max(1);
        if may_cost && (ledger.is_testing || is_rest_reserved || lacks_evidence) {
            return None;
        }
        ledger.models.entry(self.model.clone()).or_default().in_flight += 1;
        ledger.in_flight += 1;
        ledger.reserved += dollars;
        ledger.is_testing |= is_test;
        *lock(&self.reservation) = Reservation { dollars, is_test };
        Some(true)
    }
}

impl Meter for CallMeter<'_> {
    fn admit(&self) -> BoxFuture<'_, bool> {
        async {
            let mut changes = self.budget.ledger.subscribe();
            loop {
                let mut verdict = None;
                self.budget.ledger.send_if_modified(|ledger| {
                    verdict = self.try_to_admit(ledger);
                    false
                });
                match verdict {
                    Some(admitted) => return admitted,
                    None if changes.changed().await.is_err() => return false,
                    None => {}
                }
            }
        }
        .boxed()
    }

    fn charge(&self, charge: Charge) {
        let (reservation, dollars) =
            (std::mem::take(&mut *lock(&self.reservation)), charge.dollars.unwrap_or(0.0));
        self.budget.ledger.send_modify(|ledger| {
            ledger.in_flight -= 1;
            // Rounding must leave nothing reserved once nothing is in flight.
            ledger.reserved = if ledger.in_flight == 0 { 0.0 } else { ledger.reserved - reservation.dollars };
            ledger.is_testing &= !reservation.is_test;
            let record = ledger.models.entry(self.model.clone()).or_default();
            record.in_flight -= 1;
            record.whole_replies += usize::from(matches!(charge.basis, Basis::Reported | Basis::Length));
            record.dearest = record.dearest.max(dollars);
            record.has_exceeded_bound |= dollars > self.bound.unwrap_or(0.0);
            record.has_reported |= charge.basis == Basis::Reported || charge.is_stated;
            let by_length = record.dearest.max(dollars * f64::from(MOST_TOKENS_PER_ESTIMATED));
            let most = match charge.basis {
                Basis::Refused | Basis::Reported => dollars,
                Basis::Length => self.most(*record).min(by_length),
                Basis::Broken => self.most(*record),
            };
            record.has_estimates |= most > dollars;
            let spending = &mut ledger.spending;
            spending.dollars += dollars;
            spending.judge_dollars += if self.is_judge { dollars } else { 0.0 };
            spending.unpriced += u64::from(charge.dollars.is_none());
            spending.estimated += u64::from(dollars > 0.0 && charge.basis != Basis::Reported);
            spending.rests_on_price =
                ledger.models.values().any(|record| record.has_estimates && !record.has_reported);
            spending.uncertain += (most - dollars).max(0.0);
        });
    }
}
