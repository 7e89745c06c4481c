//! The usage that a server reports.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Counts {
    #[serde(deserialize_with = "count")]
    pub prompt_tokens: Option<u32>,
    #[serde(deserialize_with = "count")]
    completion_tokens: Option<u32>,
    #[serde(deserialize_with = "count")]
    total_tokens: Option<u32>,
    prompt_tokens_details: Option<Details>,
    completion_tokens_details: Option<Details>,
    /// In dollars, from OpenRouter.
    #[serde(deserialize_with = "number")]
    cost: Option<f64>,
    /// The user's own key pays the provider, so `cost` is only OpenRouter's fee.
    is_byok: Option<bool>,
    cost_details: Option<Details>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Details {
    #[serde(deserialize_with = "count")]
    cached_tokens: Option<u32>,
    #[serde(deserialize_with = "count")]
    reasoning_tokens: Option<u32>,
    #[serde(deserialize_with = "number")]
    upstream_inference_cost: Option<f64>,
}

impl Counts {
    pub fn of_tokens(prompt_tokens: Option<u32>, completion_tokens: Option<u32>) -> Self {
        Self { prompt_tokens, completion_tokens, ..Self::default() }
    }

    /// Zeros are a placeholder, not a count.
    pub fn says_something(&self) -> bool {
        self.prompt_tokens > Some(0) || self.completion_tokens > Some(0) || self.cost > Some(0.0)
    }

    /// With the thinking that some servers count only in the total.
    pub fn written_tokens(&self) -> Option<u32> {
        self.completion_tokens.max(
            self.total_tokens.zip(self.prompt_tokens).and_then(|(total, prompt)| total.checked_sub(prompt)),
        )
    }

    pub fn reasoning_tokens(&self) -> u32 {
        let uncounted = self.written_tokens().zip(self.completion_tokens).map(|(all, shown)| all - shown);
        self.completion_tokens_details
            .and_then(|details| details.reasoning_tokens)
            .max(uncounted)
            .unwrap_or(0)
    }

    pub fn cached_tokens(&self) -> u32 {
        self.prompt_tokens_details.and_then(|details| details.cached_tokens).unwrap_or(0)
    }

    /// The cost that the server states. `by_price` stands in for a provider's share that it leaves out.
    pub fn dollars(&self, by_price: Option<f64>) -> Option<f64> {
        if self.is_byok != Some(true) {
            return self.cost;
        }
        let upstream = self.cost_details.and_then(|details| details.upstream_inference_cost).or(by_price)?;
        Some(self.cost.unwrap_or(0.0) + upstream)
    }
}

/// Other services put an object under the same name.
fn number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    Ok(Value::deserialize(deserializer)?.as_f64().filter(|dollars| *dollars >= 0.0))
}

/// Some proxies send `100.0`.
fn count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    Ok(number(deserializer)?.map(|count| count.ceil() as u32))
}
