//! What a run would cost, found by looking its calls up.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::runner::STAND_IN;
use super::{Engine, lock};
use crate::method::Setup;
use crate::model::ModelSpec;
use crate::store::StoreError;
use crate::trial::Job;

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

impl Engine {
    pub async fn estimate(
        self: &Arc<Self>,
        jobs: impl Iterator<Item = Job>,
        setup: &Setup,
    ) -> Result<Estimate, StoreError> {
        let mut estimate = Estimate { dollars: Some(0.0), ..Estimate::default() };
        let mut needs: BTreeMap<ModelSpec, Need> = BTreeMap::new();
        let mut seen = HashSet::new();
        for job in jobs {
            estimate.trials += 1;
            let judge = setup.judge_of(&job.variant);
            let looked_up = std::mem::take(&mut *lock(&self.replay(job, judge.as_ref())?.looked_up));
            for call in looked_up.into_iter().filter(|call| seen.insert(call.key)) {
                let Some(call) = call.missing else {
                    estimate.calls_stored += 1;
                    continue;
                };
                estimate.calls_to_make += 1;
                if !needs.contains_key(&call.model) {
                    let reply_tokens =
                        self.store.typical_reply_tokens(&call.model)?.unwrap_or(ASSUMED_REPLY_TOKENS);
                    needs.insert(call.model.clone(), Need { reply_tokens, ..Need::default() });
                }
                needs.entry(call.model.clone()).and_modify(|need| {
                    let reply = need.reply_tokens.min(call.max_tokens.into());
                    let unwritten: usize =
                        call.messages.iter().map(|message| message.content.matches(STAND_IN).count()).sum();
                    need.prompt += f64::from(call.estimated_prompt_tokens()) + unwritten as f64 * reply;
                    need.completion += reply;
                    need.calls += 1.0;
                });
            }
            tokio::task::consume_budget().await;
        }
        for (model, need) in needs {
            let dollars = self.models.price(&model).await.map(|price| {
                (need.prompt * price.input + need.completion * price.output) / 1e6
                    + need.calls * price.request
            });
            estimate.dollars = estimate.dollars.zip(dollars).map(|(sum, more)| sum + more);
            estimate.prompt_tokens += need.prompt as u64;
            estimate.completion_tokens += need.completion as u64;
            estimate.paid |= self.models.is_paid(&model);
        }
        Ok(estimate)
    }
}

impl Estimate {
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
