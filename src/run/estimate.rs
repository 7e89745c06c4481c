//! What a run would cost, found by looking its calls up.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::runner::{LookedUp, STAND_IN};
use super::{Engine, lock};
use crate::method::{Setup, judge};
use crate::model::{BRIEF, ModelSpec};
use crate::store::{Lookup, Store, StoreError};
use crate::trial::{Call, CallKey, Job};

/// Taken for a reply's length until the store has replies of that model.
const ASSUMED_REPLY_TOKENS: f64 = 500.0;

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Estimate {
    pub trials: u64,
    pub calls_stored: u64,
    /// Without follow-ups, which depend on the replies.
    pub calls_to_make: u64,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    /// `None` where a price is unknown.
    pub dollars: Option<f64>,
    /// Some call to make goes to a service that charges.
    pub paid: bool,
}

#[derive(Default)]
struct Need {
    reply_tokens: f64,
    calls: f64,
    prompt: f64,
    completion: f64,
}

/// The calls that have been looked up so far.
#[derive(Default)]
struct Count {
    estimate: Estimate,
    needs: BTreeMap<ModelSpec, Need>,
    seen: HashSet<CallKey>,
}

impl Count {
    fn add(&mut self, store: &Store, call: LookedUp) -> Result<(), StoreError> {
        if !self.seen.insert(call.key) {
            return Ok(());
        }
        let Some(call) = call.missing else {
            self.estimate.calls_stored += 1;
            return Ok(());
        };
        self.estimate.calls_to_make += 1;
        let need = match self.needs.entry(call.model.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let reply_tokens = store.typical_reply_tokens(&call.model)?.unwrap_or(ASSUMED_REPLY_TOKENS);
                new.insert(Need { reply_tokens, ..Need::default() })
            }
        };
        let cap = f64::from(call.max_tokens);
        let reply = need.reply_tokens.min(cap);
        let unwritten: usize =
            call.messages.iter().map(|message| message.content.matches(STAND_IN).count()).sum();
        let prompt = f64::from(call.estimated_prompt_tokens())
            + unwritten as f64 * if call.max_tokens <= BRIEF { need.reply_tokens } else { reply };
        need.prompt += prompt;
        need.completion += if judge::copies_sentences(&call) { prompt.min(cap) } else { reply };
        need.calls += 1.0;
        Ok(())
    }
}

impl Engine {
    pub async fn estimate(
        self: &Arc<Self>,
        jobs: impl Iterator<Item = Job>,
        setup: &Setup,
    ) -> Result<Estimate, StoreError> {
        let mut count = Count::default();
        for job in jobs {
            count.estimate.trials += 1;
            let judge = setup.judge_of_job(&job);
            let looked_up = std::mem::take(&mut *lock(&self.replay(job, judge.as_ref())?.looked_up));
            looked_up.into_iter().try_for_each(|call| count.add(&self.store, call))?;
            tokio::task::consume_budget().await;
        }
        Ok(self.price(count).await)
    }

    /// Likewise for calls that belong to no trial.
    pub async fn estimate_calls(&self, calls: impl Iterator<Item = Call>) -> Result<Estimate, StoreError> {
        let mut count = Count::default();
        for call in calls {
            let key = call.key();
            let missing = matches!(self.store.call(key)?, Lookup::Miss(_)).then_some(call);
            count.add(&self.store, LookedUp { key, missing })?;
        }
        Ok(self.price(count).await)
    }

    async fn price(&self, count: Count) -> Estimate {
        let mut estimate = Estimate { dollars: Some(0.0), ..count.estimate };
        for (model, need) in count.needs {
            let dollars = self.models.price(&model).await.map(|price| {
                (need.prompt * price.input + need.completion * price.output) / 1e6
                    + need.calls * price.request
            });
            estimate.dollars = estimate.dollars.zip(dollars).map(|(sum, more)| sum + more);
            estimate.prompt_tokens += need.prompt as u64;
            estimate.completion_tokens += need.completion as u64;
            estimate.paid |= self.models.is_paid(&model);
        }
        estimate
    }
}

impl Estimate {
    /// With the calls of `more`, which are none of its own.
    pub fn plus(self, more: &Self) -> Self {
        Self {
            trials: self.trials,
            calls_stored: self.calls_stored + more.calls_stored,
            calls_to_make: self.calls_to_make + more.calls_to_make,
            prompt_tokens: self.prompt_tokens + more.prompt_tokens,
            completion_tokens: self.completion_tokens + more.completion_tokens,
            dollars: self.dollars.zip(more.dollars).map(|(own, more)| own + more),
            paid: self.paid || more.paid,
        }
    }

    pub fn lines(&self) -> Vec<String> {
        let price = match self.dollars {
            None => "unknown".into(),
            Some(0.0) => "$0".into(),
            Some(..0.01) => "under $0.01".into(),
            Some(dollars) => format!("about ${dollars:.2}"),
        };
        vec![
            format!("trials         {}", self.trials),
            format!("calls stored   {}", self.calls_stored),
            format!("calls to make  {}", self.calls_to_make),
            format!("tokens         about {} in and {} out", self.prompt_tokens, self.completion_tokens),
            format!("price          {price}"),
        ]
    }
}
