//! What tokens cost.

use serde::Deserialize;

use super::Usage;

/// Dollars per million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Price {
    pub input: f64,
    pub output: f64,
    /// For the part of a prompt that the server had cached, where that costs less.
    pub cached_input: Option<f64>,
    /// Dollars for each request, whatever its tokens.
    #[serde(default)]
    pub request: f64,
}

impl Price {
    pub const FREE: Self = Self::new(0.0, 0.0);

    pub const fn new(input: f64, output: f64) -> Self {
        Self { input, output, cached_input: None, request: 0.0 }
    }

    /// The dollars that one request costs. The `cached` tokens are among the prompt's.
    pub fn of(&self, usage: Usage, cached: u32) -> f64 {
        let prompt = match self.cached_input {
            Some(cached_input) => {
                let cached = cached.min(usage.prompt_tokens);
                self.input * f64::from(usage.prompt_tokens - cached) + cached_input * f64::from(cached)
            }
            None => self.input * f64::from(usage.prompt_tokens),
        };
        (prompt + self.output * f64::from(usage.completion_tokens)) / 1e6 + self.request
    }

    pub(super) fn is_valid(&self) -> bool {
        let amounts = [self.input, self.output, self.request, self.cached_input.unwrap_or(0.0)];
        amounts.iter().all(|dollars| dollars.is_finite() && *dollars >= 0.0)
    }
}
