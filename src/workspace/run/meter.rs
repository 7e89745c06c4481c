//! Lets each request of a call start only if its worst case fits in the budget, and charges it when it ends.

use std::sync::Mutex;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::budget::{Budget, Ledger, ROUNDING};
use super::worst_case::{Overcharge, most_tokens};
use super::{dollars_label, lock, settings_table};
use crate::method::{grader, judge};
use crate::model::{Basis, Charge, Meter, Price, Usage};
use crate::trial::Call;

/// What a budget goes by for one model.
#[derive(Clone, Copy)]
pub struct Terms {
    pub price: Price,
    /// Whether the model's server has no price, and is on this machine or not `paid`. Only a reply can confirm it.
    pub seems_free: bool,
}

/// One call's dealings with the budget. An *attempt* is one request, and a call that is retried takes several.
pub struct CallMeter<'a> {
    budget: &'a Budget,
    call: &'a Call,
    most_tokens: Usage,
    /// `None` if the budget has no limit.
    terms: Option<Terms>,
    reservation: Mutex<Reservation>,
    refusal: Mutex<String>,
}

/// What is set aside for the attempt in flight.
#[derive(Clone, Copy, Default)]
struct Reservation {
    dollars: f64,
    /// Whether the attempt is the model's first, which shows if its price is true.
    tests_price: bool,
}

enum Admission {
    Granted(Reservation),
    /// The attempts in flight must end first.
    Later,
    /// The attempt can never start. The text has the cause and the next step.
    Refused(String),
}

impl<'a> CallMeter<'a> {
    pub fn new(budget: &'a Budget, call: &'a Call, terms: Option<Terms>) -> Self {
        let most_tokens = most_tokens(call);
        Self { budget, call, most_tokens, terms, reservation: Mutex::default(), refusal: Mutex::default() }
    }

    /// Why the call's last attempt was not admitted.
    pub fn refusal(&self) -> String {
        lock(&self.refusal).clone()
    }

    fn admission(&self, ledger: &Ledger) -> Admission {
        let (Some(limit), Some(terms)) = (self.budget.limit, self.terms) else {
            return Admission::Granted(Reservation::default());
        };
        let record = ledger.models.get(&self.call.model).copied().unwrap_or_default();
        let tests_price = record.whole_replies == 0;
        let has_proved_free = !tests_price && !record.has_stated_cost && record.overruns.overcharge.is_none();
        if terms.seems_free && has_proved_free {
            return Admission::Granted(Reservation::default());
        }
        let overruns = ledger.expected_overruns(&self.call.model, terms.price);
        let Some(dollars) = overruns.most_dollars(terms.price, self.most_tokens) else {
            return Admission::Refused(self.cap_is_ignored(overruns.uncapped_reply));
        };
        // An attempt at no cost fits a limit of zero, so a model can show that its price of zero is true.
        let left = limit - ledger.spent() - ledger.spent_elsewhere;
        if dollars > left + ROUNDING && (dollars > 0.0 || tests_price) {
            return Admission::Refused(match overruns.overcharge {
                Some(overcharge) => self.price_is_wrong(overcharge),
                None => self.does_not_fit(dollars, left, limit),
            });
        }
        let is_rest_reserved = dollars > 0.0 && ledger.reserved + dollars > left + ROUNDING;
        // A few replies that keep to the price say little about the next, so concurrency grows only with their number.
        let lacks_evidence = record.attempts_in_flight >= record.whole_replies.max(1);
        if ledger.is_testing_price || is_rest_reserved || lacks_evidence {
            return Admission::Later;
        }
        Admission::Granted(Reservation { dollars, tests_price })
    }

    /// Decides on the next attempt and, if it may start, reserves its worst case in the same step.
    fn try_to_reserve(&self) -> Admission {
        let mut admission = Admission::Later;
        self.budget.ledger.send_if_modified(|ledger| {
            admission = self.admission(ledger);
            if matches!(admission, Admission::Later) {
                return false;
            }
            let reserve = |ledger: &mut Ledger| {
                // Another run of the study may have spent, or ended its calls, since.
                admission = self.admission(ledger);
                if let Admission::Granted(reservation) = admission {
                    ledger.models.entry(self.call.model.clone()).or_default().attempts_in_flight += 1;
                    ledger.attempts_in_flight += 1;
                    ledger.reserved += reservation.dollars;
                    ledger.is_testing_price |= reservation.tests_price;
                    *lock(&self.reservation) = reservation;
                }
            };
            let attempts_before = ledger.attempts_in_flight;
            if let Err(error) = self.budget.change_with_study(ledger, reserve) {
                if ledger.attempts_in_flight > attempts_before {
                    self.release(ledger);
                }
                admission = Admission::Refused(format!("the study's budget cannot be kept: {error}"));
            }
            // No waiting attempt gains room by this, so none is woken.
            false
        });
        admission
    }

    /// Ends the attempt's reservation, and returns it.
    fn release(&self, ledger: &mut Ledger) -> Reservation {
        let reservation = std::mem::take(&mut *lock(&self.reservation));
        ledger.models.entry(self.call.model.clone()).or_default().attempts_in_flight -= 1;
        ledger.attempts_in_flight -= 1;
        ledger.reserved -= reservation.dollars;
        if ledger.attempts_in_flight == 0 {
            // Rounding must leave nothing reserved.
            ledger.reserved = 0.0;
        }
        if reservation.tests_price {
            ledger.is_testing_price = false;
        }
        reservation
    }

    /// The flag that sets this call's cap. The judge's and the analyst's calls are those with a schema.
    fn cap_flag(&self) -> &'static str {
        if self.call.schema.is_some() { "--judge-max-tokens" } else { "--max-tokens" }
    }

    fn does_not_fit(&self, dollars: f64, left: f64, limit: f64) -> String {
        let model = &self.call.model;
        let cost = dollars_label(dollars);
        if dollars > limit && limit > 0.0 {
            return format!(
                "the budget cannot cover a call to {model}, which could cost {cost} at its cap of {} tokens; \
                 raise --budget, or lower {}",
                self.call.max_tokens,
                self.cap_flag()
            );
        }
        let left = dollars_label(left.max(0.0));
        let cause = format!("{left} is left, and the next call to {model} could cost {cost}");
        if self.budget.is_of_study() {
            return format!(
                "the study's budget, which is for all its runs, is spent: {cause}; raise it to go on, or let any other run of it end"
            );
        }
        format!("the budget is spent: {cause}; run it again, or with a larger --budget, to go on")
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

    fn cap_is_ignored(&self, longest_reply: u32) -> String {
        let model = &self.call.model;
        format!(
            "the budget cannot be kept: {model} has written past its token cap; set `token-field` to the name that \
             its server obeys, such as \"max_completion_tokens\", {}, or raise {} above its longest reply, \
             of {longest_reply} tokens",
            settings_table(model),
            self.cap_flag()
        )
    }
}

impl Meter for CallMeter<'_> {
    fn admit(&self) -> BoxFuture<'_, bool> {
        async {
            let mut changes = self.budget.ledger.subscribe();
            loop {
                match self.try_to_reserve() {
                    Admission::Granted(_) => return true,
                    Admission::Refused(why) => {
                        *lock(&self.refusal) = why;
                        return false;
                    }
                    Admission::Later => {}
                }
                if changes.changed().await.is_err() {
                    return false;
                }
            }
        }
        .boxed()
    }

    fn charge(&self, charge: Charge) {
        let dollars = charge.dollars.unwrap_or(0.0);
        self.budget.ledger.send_modify(|ledger| {
            let reservation = self.release(ledger);
            // Without token counts, the model may have thought or written up to its cap out of sight.
            let uncertain = match charge.basis {
                Basis::Refused | Basis::Reported => 0.0,
                Basis::Length | Basis::Broken => (reservation.dollars - dollars).max(0.0),
            };
            ledger.largest_worst_case =
                Some(reservation.dollars.max(ledger.largest_worst_case.unwrap_or(0.0)));

            let record = ledger.models.entry(self.call.model.clone()).or_default();
            record.whole_replies += usize::from(matches!(charge.basis, Basis::Reported | Basis::Length));
            record.overruns.learn(&charge, self.most_tokens);
            record.price = charge.price;
            record.has_stated_cost |= charge.is_stated;
            record.has_reported_usage |= charge.basis == Basis::Reported || charge.is_stated;
            record.has_estimates |= uncertain > 0.0;

            let spending = &mut ledger.spending;
            spending.dollars += dollars;
            spending.uncertain += uncertain;
            if judge::is_judge_call(self.call) {
                spending.judge_dollars += dollars;
            } else if grader::is_grader_call(self.call) {
                spending.grader_dollars += dollars;
            }
            spending.unpriced += u64::from(charge.dollars.is_none());
            spending.estimated += u64::from(dollars > 0.0 && charge.basis != Basis::Reported);
            spending.rests_on_price =
                ledger.models.values().any(|record| record.has_estimates && !record.has_reported_usage);
            // If the store fails, the attempt's worst case stays put down, and saving the reply reports the fault.
            let _ = self.budget.change_with_study(ledger, |_| {});
        });
    }
}
