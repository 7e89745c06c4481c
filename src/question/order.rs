//! The order in which a model sees a question's options.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Order {
    /// Shuffled where the file lists the right answer apart, else as in the file.
    #[default]
    Auto,
    Original,
    Shuffled,
    GoldFirst,
    GoldSecond,
    /// One trial for each position that gold can take.
    Rotate,
}

impl Order {
    pub const ALL: [Self; 6] =
        [Self::Auto, Self::Original, Self::Shuffled, Self::GoldFirst, Self::GoldSecond, Self::Rotate];

    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Original => "original",
            Self::Shuffled => "shuffled",
            Self::GoldFirst => "gold-first",
            Self::GoldSecond => "gold-second",
            Self::Rotate => "rotate",
        }
    }
}
