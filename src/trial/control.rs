//! What the solver gets in place of the story.

use super::{Technique, Techniques};
use crate::spelling;

const CUT: &str = "cut-";
const RANDOM_CUT: &str = "random-cut-";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Control {
    /// The real story.
    #[default]
    None,
    Empty,
    Swapped,
    Shuffled,
    Filler,
    Literal,
    Cut(Technique),
    /// The twin of a cut: as many sentences go, whatever they say.
    RandomCut(Technique),
}

impl Control {
    /// The controls that need no judge.
    pub const PLAIN: [Self; 6] =
        [Self::None, Self::Empty, Self::Swapped, Self::Shuffled, Self::Filler, Self::Literal];

    pub fn name(&self) -> String {
        match self {
            Self::None => "none".into(),
            Self::Empty => "empty".into(),
            Self::Swapped => "swapped".into(),
            Self::Shuffled => "shuffled".into(),
            Self::Filler => "filler".into(),
            Self::Literal => "literal".into(),
            Self::Cut(technique) => format!("{CUT}{}", technique.name()),
            Self::RandomCut(technique) => format!("{RANDOM_CUT}{}", technique.name()),
        }
    }

    /// Says in a phrase what the solver gets.
    pub fn meaning(&self) -> String {
        match self {
            Self::None => "the real story".into(),
            Self::Empty => "no story".into(),
            Self::Swapped => "another question's story".into(),
            Self::Shuffled => "its sentences in another order".into(),
            Self::Filler => "neutral text of its length".into(),
            Self::Literal => "retold without figures of speech".into(),
            Self::Cut(technique) => format!("without its {}", technique.words()),
            Self::RandomCut(_) => "without as many sentences, at random".into(),
        }
    }

    /// Reads a control's name. The technique of a cut may be given by its name or its tag.
    pub fn parse(word: &str, known: &Techniques) -> Result<Self, spelling::UnknownName> {
        let name = spelling::normal(word);
        if let Some(technique) = name.strip_prefix(CUT) {
            return known.find(technique).cloned().map(Self::Cut);
        }
        if let Some(technique) = name.strip_prefix(RANDOM_CUT) {
            return known.find(technique).cloned().map(Self::RandomCut);
        }
        let names = Self::PLAIN.map(|control| control.name());
        match names.iter().position(|known| *known == name) {
            Some(index) => Ok(Self::PLAIN[index].clone()),
            None => Err(spelling::unknown(
                "control",
                word,
                names.iter().map(String::as_str).chain(["cut-TECHNIQUE"]),
            )),
        }
    }

    /// This control, followed by its random twin if it is a cut.
    pub fn with_twin(self) -> Vec<Self> {
        match &self {
            Self::Cut(technique) => vec![self.clone(), Self::RandomCut(technique.clone())],
            _ => vec![self],
        }
    }

    /// The technique whose sentences a cut removes, or its twin counts.
    pub fn technique(&self) -> Option<&Technique> {
        match self {
            Self::Cut(technique) | Self::RandomCut(technique) => Some(technique),
            _ => None,
        }
    }

    /// Whether the control makes a text of its own from the narrative.
    pub fn rewrites(&self) -> bool {
        !matches!(self, Self::None | Self::Swapped)
    }

    /// Orders a table, with the real story first and each twin after its cut.
    pub fn rank(&self) -> impl Ord + use<> {
        let plain = Self::PLAIN.iter().position(|control| control == self).unwrap_or(Self::PLAIN.len());
        let technique = self.technique().map(|technique| (technique.rank().0, technique.name().to_owned()));
        (plain, technique, matches!(self, Self::RandomCut(_)))
    }
}
