//! The judge, a model that marks where a narrative uses each technique: the user's choice of one, all that it is
//! asked with, and the name that its judgements are stored under.

use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use super::{StageSpec, Techniques, identity};
use crate::model::{ModelSpec, SettingsError};

/// The built-in prompt that asks for a short list of quotes. The default prompt has every sentence copied.
const QUOTE_LIST_PROMPT: &str = include_str!("../../prompts/quote-list/judge.md");

/// The narrow questions that stand in for the default prompt where calls cost nothing.
pub const SENTENCE_QUESTIONS: &str = include_str!("../method/judge/questions.toml");

/// The value of `--judge`, or of the setting `judge`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum JudgeChoice {
    /// Each narrator judges its own narratives.
    #[default]
    Narrator,
    Off,
    Model(ModelSpec),
}

impl FromStr for JudgeChoice {
    type Err = SettingsError;

    fn from_str(text: &str) -> Result<Self, SettingsError> {
        match text {
            "none" => Ok(Self::Off),
            "narrator" => Ok(Self::Narrator),
            _ => text.parse().map(Self::Model),
        }
    }
}

impl TryFrom<String> for JudgeChoice {
    type Error = SettingsError;

    fn try_from(text: String) -> Result<Self, SettingsError> {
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

/// All that a judge's call depends on, beside the narrative. The serialised form is part of the store's format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Judge {
    pub model: ModelSpec,
    /// The request fields that the user's server table adds.
    pub body: serde_json::Map<String, serde_json::Value>,
    pub prompt: Arc<str>,
    /// The techniques that the judge looks for.
    pub techniques: Techniques,
    /// `None` takes the default for the model and the narrative.
    pub max_tokens: Option<u32>,
}

impl Judge {
    pub fn name(&self) -> JudgeName {
        JudgeName(identity::judge(self))
    }

    /// Returns this judge with the quote-list prompt in place of the default one. `None` if it has another prompt.
    pub fn with_quote_list_prompt(&self) -> Option<Self> {
        self.in_place_of_default_prompt(QUOTE_LIST_PROMPT.trim_end())
    }

    /// Returns this judge as one that goes sentence by sentence. `None` unless it has the default prompt.
    pub fn by_sentence(&self) -> Option<Self> {
        self.in_place_of_default_prompt(SENTENCE_QUESTIONS)
    }

    fn in_place_of_default_prompt(&self, prompt: &str) -> Option<Self> {
        if StageSpec::judge().built_in != Some(&self.prompt) {
            return None;
        }
        Some(Self { prompt: prompt.into(), ..self.clone() })
    }
}

/// How a judge was asked. Of one model's judgements of a story, the one that sorts first is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum JudgePrompt {
    SentenceQuestions,
    /// The default prompt, or the user's.
    JudgeFile,
    QuoteList,
}

/// What the default prompt and the sentence questions add to a judge's name.
static DEFAULT_MARK: LazyLock<String> =
    LazyLock::new(|| identity::judge_wording(StageSpec::judge().built_in.unwrap_or_default()));
static SENTENCE_MARK: LazyLock<String> = LazyLock::new(|| identity::judge_wording(SENTENCE_QUESTIONS));

/// The name that a judge's judgements are stored under: the model, then a digest of the prompt, then any techniques
/// beyond the paper's, as in `ollama:phi3 (judge~1a2b3c)`. The quote-list prompt adds no digest.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JudgeName(pub String);

impl JudgeName {
    /// Returns the name without a built-in prompt's digest. Reports count a model under any built-in prompt as one
    /// judge of this name.
    pub fn family(&self) -> String {
        self.0.replacen(&*DEFAULT_MARK, "", 1).replacen(&*SENTENCE_MARK, "", 1)
    }

    pub fn prompt(&self) -> JudgePrompt {
        if self.0.contains(&*SENTENCE_MARK) {
            JudgePrompt::SentenceQuestions
        } else if self.0.contains(" (judge~") {
            JudgePrompt::JudgeFile
        } else {
            JudgePrompt::QuoteList
        }
    }

    /// Whether a judgement by this judge spares asking `wanted`. For the default prompt, any built-in one does.
    pub fn stands_for(&self, wanted: &Self) -> bool {
        self == wanted || (wanted.0.contains(&*DEFAULT_MARK) && self.family() == wanted.family())
    }

    /// Returns the name for a user to read.
    pub fn label(&self) -> String {
        if self.prompt() == JudgePrompt::QuoteList {
            format!("{} (quote list)", self.0)
        } else {
            self.family()
        }
    }

    /// Returns a label that differs for every model and prompt.
    pub fn full_label(&self) -> String {
        let is_by_sentence = self.prompt() == JudgePrompt::SentenceQuestions;
        if is_by_sentence { format!("{} (by sentence)", self.family()) } else { self.label() }
    }

    /// Returns the label without the model's server.
    pub fn short(&self) -> String {
        match self.spec() {
            Some(spec) => self.label().replacen(self.model(), &spec.short(), 1),
            None => self.label(),
        }
    }

    /// Returns the part of the name that is the model, such as `ollama:phi3`.
    pub fn model(&self) -> &str {
        match self.0.split_once(" (") {
            Some((model, _)) => model,
            None => &self.0,
        }
    }

    pub fn spec(&self) -> Option<ModelSpec> {
        self.model().parse().ok()
    }

    /// Whether `word` is the family, the label or the stored name, with or without the further techniques.
    pub fn is_called(&self, word: &str) -> bool {
        let names = [self.family(), self.full_label(), self.0.clone()];
        names.iter().any(|name| name == word || name.split(" (+").next() == Some(word))
    }
}
