//! The five narrative techniques, and sets of them.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::spelling;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Technique {
    ProgressiveDisclosure,
    Branching,
    Analogy,
    AnalogicalReasoning,
    Metaphor,
}

/// Uses of each technique, indexed by `technique as usize`.
pub type Counts = [u32; 5];

impl Technique {
    pub const ALL: [Self; 5] = [
        Self::ProgressiveDisclosure,
        Self::Branching,
        Self::Analogy,
        Self::AnalogicalReasoning,
        Self::Metaphor,
    ];

    pub fn name(self) -> &'static str {
        ["progressive-disclosure", "branching", "analogy", "analogical-reasoning", "metaphor"][self as usize]
    }

    pub fn tag(self) -> &'static str {
        ["PD", "BR", "AN", "AR", "ME"][self as usize]
    }

    /// The name as it stands in a sentence.
    pub fn words(self) -> String {
        self.name().replace('-', " ")
    }
}

impl FromStr for Technique {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        let by_tag =
            Self::ALL.into_iter().find(|technique| technique.tag().eq_ignore_ascii_case(word.trim()));
        by_tag.map_or_else(|| spelling::choose("technique", word, &Self::ALL, Self::name), Ok)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "Vec<Technique>", from = "Vec<Technique>")]
pub struct Techniques(u8);

impl Techniques {
    pub const ALL: Self = Self(31);
    pub const NONE: Self = Self(0);

    pub fn contains(self, technique: Technique) -> bool {
        self.0 & (1 << technique as u8) != 0
    }

    pub fn toggled(self, technique: Technique) -> Self {
        Self(self.0 ^ (1 << technique as u8))
    }

    pub fn iter(self) -> impl Iterator<Item = Technique> {
        Technique::ALL.into_iter().filter(move |&technique| self.contains(technique))
    }

    /// All 32, the smaller sets first.
    pub fn subsets() -> Vec<Self> {
        let mut subsets: Vec<Self> = (0..32).map(Self).collect();
        subsets.sort_by_key(|set| (set.0.count_ones(), std::cmp::Reverse(set.0.reverse_bits())));
        subsets
    }

    /// `all`, `plain`, `AN+ME` or `no-BR`.
    pub fn label(self) -> String {
        let tags = |set: Self| set.iter().map(Technique::tag).collect::<Vec<_>>().join("+");
        match self.0.count_ones() {
            0 => "plain".into(),
            5 => "all".into(),
            4 => format!("no-{}", tags(Self(!self.0))),
            _ => tags(self),
        }
    }
}

impl From<Vec<Technique>> for Techniques {
    fn from(list: Vec<Technique>) -> Self {
        Self(list.into_iter().fold(0, |bits, technique| bits | (1 << technique as u8)))
    }
}

impl From<Techniques> for Vec<Technique> {
    fn from(set: Techniques) -> Self {
        set.iter().collect()
    }
}

impl FromStr for Techniques {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        match list.trim().to_lowercase().as_str() {
            "all" => Ok(Self::ALL),
            "" | "none" | "plain" => Ok(Self::NONE),
            _ => list.split(',').map(str::parse).collect::<Result<Vec<Technique>, _>>().map(Self::from),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ablation {
    Single,
    LeaveOneOut,
    AllSubsets,
}

impl Ablation {
    pub const ALL: [Self; 3] = [Self::Single, Self::LeaveOneOut, Self::AllSubsets];

    pub fn name(self) -> &'static str {
        ["single", "leave-one-out", "all-subsets"][self as usize]
    }

    /// The sets that this ablation makes of the techniques in `whole`.
    pub fn sets(self, whole: Techniques) -> Vec<Techniques> {
        match self {
            Self::Single => whole.iter().map(|one| Techniques::NONE.toggled(one)).collect(),
            Self::LeaveOneOut => whole.iter().map(|one| whole.toggled(one)).collect(),
            Self::AllSubsets => {
                Techniques::subsets().into_iter().filter(|set| set.0 & !whole.0 == 0).collect()
            }
        }
    }
}
