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
        (self.uncertain > 0.0)
            .then(|| format!("some attempts came without usage, so the cost may be as much as {most}"))
    }
}

#[derive(Default)]
struct Ledger {
    spending: Spending,
    in_flight: usize,
    /// The most that the attempts in flight can cost.
    reserved: f64,
    /// The highest cost of a whole reply, by model. A server can charge for more than it was sent.
    dearest: HashMap<ModelSpec, f64>,
    /// A model's first attempt is in flight, and may cost anything.
    is_testing: bool,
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
    /// The most that an attempt should cost. Zero if it is free, or if there is no limit.
    bound: f64,
    is_judge: bool,
    reservation: Mutex<Reservation>,
}

#[derive(Default)]
struct Reservation {
    dollars: f64,
    is_test: bool,
}

impl<'a> CallMeter<'a> {
    pub fn new(budget: &'a Budget, model: &'a ModelSpec, bound: f64, is_judge: bool) -> Self {
        Self { budget, model, bound, is_judge, reservation: Mutex::default() }
    }

    /// `None` while the attempts in flight could use up the rest, so that at most one goes past the limit.
    fn try_to_admit(&self, ledger: &mut Ledger) -> Option<bool> {
        let dearest = ledger.dearest.get(self.model);
        let dollars =
            if self.budget.is_limited() { self.bound.max(dearest.copied().unwrap_or(0.0)) } else { 0.0 };
        let left = self.budget.limit.unwrap_or(0.0) - ledger.spending.dollars - ledger.spending.uncertain;
        if dollars > 0.0 && left <= 0.0 {
            return Some(false);
        }
        if dollars > 0.0 && (ledger.is_testing || ledger.reserved >= left) {
            return None;
        }
        let is_test = dollars > 0.0 && dearest.is_none();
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
        let most = match charge.basis {
            Basis::Refused | Basis::Reported => dollars,
            Basis::Length => reservation.dollars.min(dollars * f64::from(MOST_TOKENS_PER_ESTIMATED)),
            Basis::Broken => reservation.dollars,
        };
        self.budget.ledger.send_modify(|ledger| {
            ledger.in_flight -= 1;
            // Rounding must leave nothing reserved once nothing is in flight.
            ledger.reserved = if ledger.in_flight == 0 { 0.0 } else { ledger.reserved - reservation.dollars };
            ledger.is_testing &= !reservation.is_test;
            if matches!(charge.basis, Basis::Reported | Basis::Length) {
                let dearest = ledger.dearest.entry(self.model.clone()).or_default();
                *dearest = dearest.max(dollars);
            }
            let spending = &mut ledger.spending;
            spending.dollars += dollars;
            spending.judge_dollars += if self.is_judge { dollars } else { 0.0 };
            spending.unpriced += u64::from(charge.dollars.is_none());
            spending.estimated += u64::from(dollars > 0.0 && charge.basis != Basis::Reported);
            spending.uncertain += (most - dollars).max(0.0);
        });
    }
}
