//! Whether a model is to think before it replies, and how hard.

use serde::{Deserialize, Serialize};

use super::Completion;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Thinking {
    /// Nothing is sent.
    #[default]
    Default,
    Off,
    On,
    Low,
    Medium,
    High,
}

impl Thinking {
    pub const ALL: [Self; 6] = [Self::Default, Self::Off, Self::On, Self::Low, Self::Medium, Self::High];

    pub fn name(self) -> &'static str {
        ["default", "off", "on", "low", "medium", "high"][self as usize]
    }

    pub fn is_default(&self) -> bool {
        *self == Self::Default
    }

    /// Marks a reply that goes against this, since servers take the switch even for a model that lacks it.
    /// Some count thinking that they do not show, in `hidden_tokens`.
    pub(super) fn verify(self, mut completion: Completion, hidden_tokens: u32) -> Completion {
        let thought = !completion.reasoning.trim().is_empty() || hidden_tokens > 0;
        let finding = match (self, thought) {
            (Self::Off, true) => "thinking is off, but the model thought all the same".to_owned(),
            (Self::Default | Self::Off, _) | (_, true) => return completion,
            (_, false) => format!("thinking is {}, but the reply shows none", self.name()),
        };
        completion.adaptations.push(finding);
        completion
    }
}
