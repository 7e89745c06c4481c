//! Whether a model is to think before it replies, and how hard.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Thinking {
    /// The request says nothing about thinking.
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
}
