//! Who judges, in which wording, and the name that its judgements are stored under.

use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use super::{StageSpec, Techniques, identity};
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

/// The serialised form is part of the store's format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Judge {
    pub model: ModelSpec,
    /// The request fields that the user's server table adds.
    pub body: serde_json::Map<String, serde_json::Value>,
    pub prompt: Arc<str>,
    /// What it looks for.
    pub techniques: Techniques,
    /// No judge is configured, so this is the narrator.
    #[serde(skip)]
    pub stand_in: bool,
    /// `None` takes the default for the model and the narrative.
    pub max_tokens: Option<u32>,
    /// A judgement in the first wording does not stand in for one in this wording.
    #[serde(skip)]
    pub again: bool,
}

impl Judge {
    pub fn name(&self) -> JudgeName {
        JudgeName(identity::judge(self))
    }

    /// The same in the first release's wording, if its own is the one built in today.
    pub fn in_first_wording(&self) -> Option<Self> {
        let first = include_str!("../../prompts/first-release/judge.md").trim_end();
        (StageSpec::judge().built_in == Some(&self.prompt))
            .then(|| Self { prompt: first.into(), ..self.clone() })
    }

    /// Those whose stored judgement counts as this one's, the best first.
    pub fn accepted(&self) -> impl Iterator<Item = Self> {
        [self.clone()].into_iter().chain(self.in_first_wording().filter(|_| !self.again))
    }

    pub fn accepted_names(judge: Option<&Self>) -> Vec<JudgeName> {
        judge.into_iter().flat_map(Self::accepted).map(|judge| judge.name()).collect()
    }
}

/// The model, then its wording and any further techniques, as in `ollama:phi3 (judge~1a2b3c)`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JudgeName(pub String);

impl JudgeName {
    /// The name that the built-in wordings of one model share.
    pub fn family(&self) -> String {
        static TODAYS: LazyLock<String> =
            LazyLock::new(|| identity::judge_wording(StageSpec::judge().built_in.unwrap_or_default()));
        self.0.replacen(&*TODAYS, "", 1)
    }

    pub fn is_first_wording(&self) -> bool {
        !self.0.contains(" (judge~")
    }

    /// Tells every judge and wording apart.
    pub fn label(&self) -> String {
        if self.is_first_wording() { format!("{} (first wording)", self.0) } else { self.family() }
    }

    /// The label without its server.
    pub fn short(&self) -> String {
        let short = self.spec().map_or(self.model().into(), |model| model.short());
        self.label().replacen(self.model(), &short, 1)
    }

    pub fn model(&self) -> &str {
        self.0.split_once(" (").map_or(&self.0, |(model, _)| model)
    }

    pub fn spec(&self) -> Option<ModelSpec> {
        self.model().parse().ok()
    }

    /// Whether `word` is its family, its label or its stored name, with or without the further techniques.
    pub fn is_called(&self, word: &str) -> bool {
        let names = [self.family(), self.label(), self.0.clone()];
        names.iter().any(|name| name == word || name.split(" (+").next() == Some(word))
    }
}
