//! What a judge found in a narrative. The serialised forms are part of the store's format.

use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Technique, Techniques, identity};
use crate::model::ModelSpec;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum JudgeChoice {
    /// The narrator stands in.
    #[default]
    Narrator,
    Off,
    Model(ModelSpec),
}

impl FromStr for JudgeChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "none" => Ok(Self::Off),
            "narrator" => Ok(Self::Narrator),
            _ => text.parse().map(Self::Model),
        }
    }
}

impl TryFrom<String> for JudgeChoice {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<JudgeChoice> for String {
    fn from(choice: JudgeChoice) -> Self {
        match choice {
            JudgeChoice::Narrator => "narrator".into(),
            JudgeChoice::Off => "none".into(),
            JudgeChoice::Model(model) => model.to_string(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Judge {
    pub model: ModelSpec,
    /// The request fields that the user's server table adds.
    pub body: serde_json::Map<String, serde_json::Value>,
    pub prompt: Arc<str>,
    /// What it looks for.
    pub techniques: Techniques,
    /// No judge is configured, so this is the narrator.
    pub stand_in: bool,
}

impl Judge {
    pub fn name(&self) -> String {
        identity::judge(self)
    }
}

/// Ranges are bytes of the narrative.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub technique: Technique,
    /// From the start of its first sentence to the end of its last.
    pub sentences: Range<usize>,
    /// Where the judge's quote was found inside them.
    pub quote: Option<Range<usize>>,
    pub reason: String,
}

impl Span {
    pub fn highlight(&self) -> Range<usize> {
        self.quote.as_ref().unwrap_or(&self.sentences).clone()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Judgement {
    /// In the order of the narrative.
    pub spans: Vec<Span>,
    /// Uses left out because they named no known technique or no sentence.
    pub unreadable: u32,
    /// The judge's reply was cut off, so later uses may be missing.
    pub partial: bool,
    /// What the judge looked for.
    #[serde(default = "Techniques::papers", skip_serializing_if = "Techniques::is_papers")]
    pub techniques: Techniques,
}

impl Judgement {
    pub fn counts(&self) -> Counts {
        let uses =
            |technique: &Technique| self.spans.iter().filter(|span| span.technique == *technique).count();
        let uses = self.techniques.iter().map(|technique| uses(technique) as u32).collect();
        Counts { techniques: self.techniques.clone(), uses }
    }
}

/// The uses of each technique that a judge looked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counts {
    pub techniques: Techniques,
    /// In the order of `techniques`.
    pub uses: Arc<[u32]>,
}

impl Counts {
    pub fn iter(&self) -> impl Iterator<Item = (&Technique, u32)> {
        self.techniques.iter().zip(self.uses.iter().copied())
    }

    /// `None` for a technique that was not looked for.
    pub fn of(&self, technique: &Technique) -> Option<u32> {
        self.iter().find(|(counted, _)| *counted == technique).map(|(_, uses)| uses)
    }
}
