//! What has been spent, and whether another attempt may start: only if its worst case fits in what is left.

use std::collections::HashMap;
use std::sync::Mutex;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::watch;

use super::lock;
use super::worst_case::{Overcharge, Overruns, most_tokens};
use crate::method::judge;
use crate::model::{Basis, Charge, Meter, ModelSpec, Price, Usage};
use crate::trial::Call;

/// Sums of dollars that differ by less are equal.
const ROUNDING: f64 = 1e-9;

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
    /// The largest worst case of an attempt that has ended.
    largest_worst_case: Option<f64>,
    models: HashMap<ModelSpec, ModelRecord>,
    /// A model's first attempt is in flight, and its price has yet to prove true.
    is_testing: bool,
}

impl Ledger {
    /// Until a model has replied, what another on its server has been overcharged holds for it too.
    fn overruns(&self, model: &ModelSpec, price: Price) -> Overruns {
        let record = self.models.get(model).copied().unwrap_or_default();
        let mut overruns = record.overruns;
        if record.whole_replies == 0 && overruns.overcharge.is_none() {
            let neighbours = self.models.iter().filter(|(other, _)| other.server() == model.server());
            let seen = neighbours.filter_map(|(_, record)| record.overruns.overcharge);
            overruns.overcharge =
                seen.filter(|one| one.exceeds(price)).max_by(|a, b| a.dollars.total_cmp(&b.dollars));
        }
        overruns
    }
}

/// What a model's attempts have shown so far.
#[derive(Clone, Copy, Default)]
struct ModelRecord {
    in_flight: usize,
    whole_replies: usize,
    overruns: Overruns,
    price: Option<Price>,
    has_stated_cost: bool,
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

    /// Whether what is left is likely to pay for this many more calls. They are taken at the mean of those so far
    /// if those `are_typical`, and else at the worst case.
    pub(super) fn is_likely_to_cover(&self, calls: usize, are_typical: bool) -> bool {
        let Some(limit) = self.limit else { return true };
        let ledger = self.ledger.borrow();
        let Some(worst_case) = ledger.largest_worst_case else { return false };
        let spent = ledger.spending.dollars + ledger.spending.uncertain;
        let mean = spent / ledger.spending.calls.max(1) as f64;
        let each = if are_typical { mean } else { mean.max(worst_case) };
        // The last of them starts only if its worst case fits.
        calls as f64 * each + worst_case <= limit - spent + ROUNDING
    }

    /// Takes in what earlier processes have seen.
    pub(super) fn expect_overruns(&self, model: &ModelSpec, earlier: Overruns) {
        self.ledger.send_if_modified(|ledger| {
            let record = ledger.models.entry(model.clone()).or_default();
            record.overruns.overcharge = record.overruns.overcharge.or(earlier.overcharge);
            record.overruns = record.overruns.with_earlier(earlier, record.price);
            false
        });
    }

    /// The model's overruns together with `earlier` ones. `None` while its attempts have shown nothing.
    pub(super) fn overruns_with(&self, model: &ModelSpec, earlier: Overruns) -> Option<Overruns> {
        let record = *self.ledger.borrow().models.get(model)?;
        let has_shown = record.whole_replies > 0 || record.overruns != Overruns::default();
        has_shown.then(|| record.overruns.with_earlier(earlier, record.price))
    }
}

/// What a budget goes by for one model.
#[derive(Clone, Copy)]
pub struct Terms {
    pub price: Price,
    /// Its server has no price, and is on this machine or not `paid`. Only a reply can confirm that.
    pub seems_free: bool,
}

/// One call's share of the budget.
pub struct CallMeter<'a> {
    budget: &'a Budget,
    call: &'a Call,
    most_tokens: Usage,
    /// `None` if there is no limit.
    terms: Option<Terms>,
    reservation: Mutex<Reservation>,
    refusal: Mutex<String>,
}

#[derive(Default)]
struct Reservation {
    dollars: f64,
    is_test: bool,
}

enum Admission {
    Granted(Reservation),
    /// The attempts in flight must end first.
    Later,
    /// With the cause and the next step.
    Refused(String),
}

impl<'a> CallMeter<'a> {
    pub fn new(budget: &'a Budget, call: &'a Call, terms: Option<Terms>) -> Self {
        let most_tokens = most_tokens(call);
        Self { budget, call, most_tokens, terms, reservation: Mutex::default(), refusal: Mutex::default() }
    }

    /// Why its last attempt was not admitted.
    pub fn refusal(&self) -> String {
        lock(&self.refusal).clone()
    }

    fn admission(&self, ledger: &Ledger) -> Admission {
        let (Some(limit), Some(terms)) = (self.budget.limit, self.terms) else {
            return Admission::Granted(Reservation::default());
        };
        let model = &self.call.model;
        let record = ledger.models.get(model).copied().unwrap_or_default();
        let is_test = record.whole_replies == 0;
        let has_proved_free = !is_test && !record.has_stated_cost && record.overruns.overcharge.is_none();
        if terms.seems_free && has_proved_free {
            return Admission::Granted(Reservation::default());
        }
        let overruns = ledger.overruns(model, terms.price);
        let Some(dollars) = overruns.most_dollars(terms.price, self.most_tokens) else {
            return Admission::Refused(self.cap_is_ignored(overruns.uncapped_reply));
        };
        // An attempt at no cost fits a limit of zero, so a model can show that its price of zero is true.
        let left = limit - ledger.spending.dollars - ledger.spending.uncertain;
        if dollars > left + ROUNDING && (dollars > 0.0 || is_test) {
            return Admission::Refused(match overruns.overcharge {
                Some(overcharge) => self.price_is_wrong(overcharge),
                None => self.does_not_fit(dollars, left, limit),
            });
        }
        let is_rest_reserved = dollars > 0.0 && ledger.reserved + dollars > left + ROUNDING;
        // A few replies that keep to the price say little about the next, so concurrency grows only with their number.
        let lacks_evidence = record.in_flight >= record.whole_replies.max(1);
        if ledger.is_testing || is_rest_reserved || lacks_evidence {
            return Admission::Later;
        }
        Admission::Granted(Reservation { dollars, is_test })
    }

    /// The judge's and the analyst's calls are those with a schema.
    fn cap_flag(&self) -> &'static str {
        if self.call.schema.is_some() { "--judge-max-tokens" } else { "--max-tokens" }
    }

    fn does_not_fit(&self, dollars: f64, left: f64, limit: f64) -> String {
        let (model, cost) = (&self.call.model, dollars_label(dollars));
        if dollars > limit && limit > 0.0 {
            let (cap, flag) = (self.call.max_tokens, self.cap_flag());
            return format!(
                "the budget cannot cover a call to {model}, which could cost {cost} at its cap of {cap} tokens; \
                 raise --budget, or lower {flag}"
            );
        }
        format!(
            "the budget is spent: {} is left, and the next call to {model} could cost {cost}; run it again, or \
             with a larger --budget, to go on",
            dollars_label(left.max(0.0))
        )
    }

    fn price_is_wrong(&self, overcharge: Overcharge) -> String {
        let model = &self.call.model;
        format!(
            "the budget cannot be kept: {model} has charged {} for a call, which no known price accounts for; set \
             `price = {{ input = …, output = … }}`, in dollars a million tokens and with `request` for a fee, {}",
            dollars_label(overcharge.dollars),
            settings_table(model)
        )
    }

    fn cap_is_ignored(&self, longest: u32) -> String {
        let model = &self.call.model;
        format!(
            "the budget cannot be kept: {model} has written past its token cap; set `token-field` to the name that \
             its server obeys, such as \"max_completion_tokens\", {}, or raise {} above its longest reply, \
             of {longest} tokens",
            settings_table(model),
            self.cap_flag()
        )
    }
}

/// Where the settings of a model's server go.
pub(super) fn settings_table(model: &ModelSpec) -> String {
    match model {
        ModelSpec::Url { url, .. } => {
            format!("in the settings, under a [servers.NAME] with `url = \"{url}\"`")
        }
        _ => format!("in the settings, under [servers.{}]", model.server()),
    }
}

impl Meter for CallMeter<'_> {
    fn admit(&self) -> BoxFuture<'_, bool> {
        async {
            let mut changes = self.budget.ledger.subscribe();
            loop {
                let mut admission = Admission::Later;
                self.budget.ledger.send_if_modified(|ledger| {
                    admission = self.admission(ledger);
                    if let Admission::Granted(reservation) = &admission {
                        ledger.models.entry(self.call.model.clone()).or_default().in_flight += 1;
                        ledger.in_flight += 1;
                        ledger.reserved += reservation.dollars;
                        ledger.is_testing |= reservation.is_test;
                    }
                    false
                });
                match admission {
                    Admission::Granted(reservation) => {
                        *lock(&self.reservation) = reservation;
                        return true;
                    }
                    Admission::Refused(why) => {
                        *lock(&self.refusal) = why;
                        return false;
                    }
                    Admission::Later if changes.changed().await.is_err() => return false,
                    Admission::Later => {}
                }
            }
        }
        .boxed()
    }

    fn charge(&self, charge: Charge) {
        let reservation = std::mem::take(&mut *lock(&self.reservation));
        let dollars = charge.dollars.unwrap_or(0.0);
        // Without counts, the model may have thought or written up to its cap out of sight.
        let uncertain = match charge.basis {
            Basis::Refused | Basis::Reported => 0.0,
            Basis::Length | Basis::Broken => (reservation.dollars - dollars).max(0.0),
        };
        self.budget.ledger.send_modify(|ledger| {
            ledger.in_flight -= 1;
            // Rounding must leave nothing reserved once nothing is in flight.
            ledger.reserved = if ledger.in_flight == 0 { 0.0 } else { ledger.reserved - reservation.dollars };
            ledger.is_testing &= !reservation.is_test;
            ledger.largest_worst_case =
                Some(reservation.dollars.max(ledger.largest_worst_case.unwrap_or(0.0)));
            let record = ledger.models.entry(self.call.model.clone()).or_default();
            record.in_flight -= 1;
            record.whole_replies += usize::from(matches!(charge.basis, Basis::Reported | Basis::Length));
            record.overruns.learn(&charge, self.most_tokens);
            record.price = charge.price;
            record.has_stated_cost |= charge.is_stated;
            record.has_reported |= charge.basis == Basis::Reported || charge.is_stated;
            record.has_estimates |= uncertain > 0.0;
            let spending = &mut ledger.spending;
            spending.dollars += dollars;
            spending.judge_dollars += if judge::is_its(self.call) { dollars } else { 0.0 };
            spending.unpriced += u64::from(charge.dollars.is_none());
            spending.estimated += u64::from(dollars > 0.0 && charge.basis != Basis::Reported);
            spending.rests_on_price =
                ledger.models.values().any(|record| record.has_estimates && !record.has_reported);
            spending.uncertain += uncertain;
        });
    }
}
