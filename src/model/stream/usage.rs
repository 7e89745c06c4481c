//! The tokens and the cost that a server reports for a request.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ReportedUsage {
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

impl ReportedUsage {
    pub fn of_tokens(prompt_tokens: Option<u32>, completion_tokens: Option<u32>) -> Self {
        Self { prompt_tokens, completion_tokens, ..Self::default() }
    }

    /// Whether the server has counted anything. Zeros are only a placeholder.
    pub fn has_counts(&self) -> bool {
        self.prompt_tokens > Some(0) || self.completion_tokens > Some(0) || self.cost > Some(0.0)
    }

    /// The completion's tokens, including the thinking that some servers count only in the total.
    pub fn written_tokens(&self) -> Option<u32> {
        match (self.total_tokens, self.prompt_tokens) {
            (Some(total), Some(prompt)) => self.completion_tokens.max(total.checked_sub(prompt)),
            _ => self.completion_tokens,
        }
    }

    pub fn reasoning_tokens(&self) -> u32 {
        let stated = self.completion_tokens_details.unwrap_or_default().reasoning_tokens.unwrap_or(0);
        match (self.written_tokens(), self.completion_tokens) {
            (Some(written), Some(shown)) => stated.max(written - shown),
            _ => stated,
        }
    }

    pub fn cached_tokens(&self) -> u32 {
        self.prompt_tokens_details.unwrap_or_default().cached_tokens.unwrap_or(0)
    }

    /// The cost that the server states. `by_price` stands in for a provider's share that the server leaves out.
    pub fn dollars(&self, by_price: Option<f64>) -> Option<f64> {
        if self.is_byok != Some(true) {
            return self.cost;
        }
        let upstream = self.cost_details.unwrap_or_default().upstream_inference_cost.or(by_price)?;
        Some(self.cost.unwrap_or(0.0) + upstream)
    }
}

/// Reads a number that is zero or more, and ignores the objects that other services put under the same name.
fn number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    Ok(Value::deserialize(deserializer)?.as_f64().filter(|&number| number >= 0.0))
}

/// Reads a count of tokens, which some proxies write as `100.0`.
fn count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    Ok(number(deserializer)?.map(|count| count.ceil() as u32))
}
