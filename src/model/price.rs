//! What tokens cost.

use serde::Deserialize;

use super::Usage;

/// Dollars per million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    pub output: f64,
}

impl Price {
    pub(super) const FREE: Self = Self { input: 0.0, output: 0.0 };

    /// In dollars.
    pub fn of(&self, usage: Usage) -> f64 {
        (self.input * f64::from(usage.prompt_tokens) + self.output * f64::from(usage.completion_tokens)) / 1e6
    }

    pub(super) fn is_valid(&self) -> bool {
        [self.input, self.output].iter().all(|dollars| dollars.is_finite() && *dollars >= 0.0)
    }
}
