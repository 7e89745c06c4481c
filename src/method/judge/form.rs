//! The two forms in which a judge's prompt can ask for a whole judgement in one reply.

use std::collections::HashSet;
use std::ops::Range;

use serde_json::{Value, json};

use super::{BRANCHING, WHOLE_STORY, is_of_whole_story};
use crate::method::json_reply::object;
use crate::model::ModelSpec;
use crate::prompt::Template;
use crate::text;
use crate::trial::{Call, Judge, Technique, Techniques};

const MAX_TOKENS: u32 = 3000;

/// The label of branching in the form `Copied`, since small judges seldom choose the word "branching".
const BRANCHING_LABEL: &str = "alternative";
/// The label of a sentence without a technique.
pub const NO_USE: &str = "none";

/// The technique that a judge means by `label`.
pub fn technique_labelled<'a>(techniques: &'a Techniques, label: &str) -> Option<&'a Technique> {
    match techniques.find(label) {
        Err(_) if label.eq_ignore_ascii_case(BRANCHING_LABEL) => techniques.find(BRANCHING).ok(),
        found => found.ok(),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// A list of uses, which point at numbered sentences. Stored calls depend on every byte of this form.
    Numbered,
    /// Every sentence is copied and then labelled.
    Copied,
}

/// Each placeholder of the judge's prompt, with its text.
pub fn placeholder_texts(
    template: &Template<'_>,
    narrative: &str,
    techniques: &Techniques,
) -> [(&'static str, String); 3] {
    let mut lines: Vec<String> =
        text::sentences(narrative).iter().map(|bytes| one_line(narrative, bytes)).collect();
    let numbered: Vec<String> =
        (1..).zip(&lines).map(|(number, line)| format!("[{number}] {line}")).collect();
    // A judge that copied a narrator's loop would be stopped for repeating itself.
    let mut seen = HashSet::new();
    lines.retain(|line| seen.insert(line.clone()));
    let format = Form::of(template).format(techniques, &lines.first().cloned().unwrap_or_default());
    [("narrative", numbered.join("\n")), ("sentences", lines.join("\n")), ("format", format)]
}

/// The sentence at `bytes`, as a judge is shown it.
pub(super) fn one_line(narrative: &str, bytes: &Range<usize>) -> String {
    narrative[bytes.clone()].split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether `call` is a judge's.
pub fn is_judge_call(call: &Call) -> bool {
    call.schema.as_ref().is_some_and(|schema| schema["properties"].get("uses").is_some())
}

/// Whether `call` is a judge's whose reply will be about as long as its prompt.
pub fn copies_sentences(call: &Call) -> bool {
    call.schema.as_ref().is_some_and(|schema| schema["properties"].get(WHOLE_STORY).is_some())
}

/// The most uses in a numbered list, and the most characters of a quote and a reason, so that a small model
/// cannot go on for ever.
pub struct Limits {
    pub uses: usize,
    quote: usize,
    reason: usize,
}

impl Limits {
    pub fn of(model: &ModelSpec, sentences: usize) -> Self {
        if model.is_tiny() {
            return Self { uses: 4, quote: 48, reason: 80 };
        }
        Self { uses: (2 * sentences).clamp(5, 30), quote: 160, reason: 200 }
    }
}

impl Form {
    pub fn of(template: &Template<'_>) -> Self {
        if template.mentions("sentences") { Self::Copied } else { Self::Numbered }
    }

    pub fn max_tokens(self, model: &ModelSpec, narrative: &str) -> u32 {
        match self {
            Self::Numbered if model.is_tiny() => 320,
            Self::Numbered => MAX_TOKENS,
            // A token a byte is about twice what the reply takes.
            Self::Copied => u32::try_from(narrative.len()).unwrap_or(u32::MAX).max(MAX_TOKENS),
        }
    }

    fn labels(self, techniques: &Techniques) -> Vec<String> {
        if self == Self::Numbered {
            return techniques.names();
        }
        let label = |name| if name == BRANCHING { BRANCHING_LABEL } else { name };
        let of_sentences = techniques.iter().filter(|technique| !is_of_whole_story(technique));
        of_sentences.map(|technique| label(technique.name()).into()).collect()
    }

    /// The text of `{{ format }}`. It defines the user's own techniques, as the prompt itself defines the paper's.
    fn format(self, techniques: &Techniques, first_sentence: &str) -> String {
        let mut own: String =
            techniques.own().map(|one| format!("- {}: {}\n", one.name(), one.definition())).collect();
        if !own.is_empty() {
            own = format!("Find where the narrative uses these techniques too:\n\n{own}\n");
        }
        let mut labels = self.labels(techniques);
        let last = labels.pop().unwrap_or_default();
        let labels = labels.join(", ");
        match self {
            Self::Numbered => format!(
                "{own}Reply with JSON only, in the form {{\"uses\": [{{\"technique\": ..., \"first\": ..., \"last\": ..., \
                 \"quote\": ..., \"reason\": ...}}]}}, with one entry for each use. \"technique\" is {labels} or {last}. \
                 \"first\" and \"last\" are the numbers of its first and last sentence. \
                 \"quote\" is a few words copied exactly from those sentences. \"reason\" is one short sentence."
            ),
            // Without the first sentence at the end, a small judge copies the prompt's example.
            Self::Copied => format!(
                "{own}Reply with JSON only: \"uses\" has one entry for every sentence, in order, and \"{WHOLE_STORY}\" is \
                 true or false. An entry has the \"sentence\", copied exactly, and its \"technique\": {labels}, {last} or \
                 {NO_USE}. Unless that is {NO_USE}, it also has a \"quote\" of a few words and a short \"reason\". \
                 The first entry is for: {first_sentence}"
            ),
        }
    }

    pub fn schema(self, judge: &Judge, narrative: &str) -> Value {
        let sentences = text::sentences(narrative).len();
        let limits = Limits::of(&judge.model, sentences);
        let one_of = |labels: Vec<String>| json!({"type": "string", "enum": labels});
        let technique = one_of(self.labels(&judge.techniques));
        let quote = json!({"type": "string", "maxLength": limits.quote});
        let reason = json!({"type": "string", "maxLength": limits.reason});
        match self {
            Self::Numbered => {
                let number = json!({"type": "integer", "minimum": 1, "maximum": sentences});
                let entry = object(
                    json!({"technique": technique, "first": number, "last": number, "quote": quote, "reason": reason}),
                );
                object(json!({"uses": {"type": "array", "items": entry, "maxItems": limits.uses}}))
            }
            Self::Copied => {
                let sentence = json!({"type": "string"});
                let entries = [
                    json!({"sentence": sentence, "technique": one_of(vec![NO_USE.into()])}),
                    json!({"sentence": sentence, "technique": technique, "quote": quote, "reason": reason}),
                ];
                // A small judge may start over at the end, or split a sentence in two.
                let most = sentences + 3;
                let uses =
                    json!({"type": "array", "items": {"anyOf": entries.map(object)}, "maxItems": most});
                object(json!({"uses": uses, WHOLE_STORY: {"type": "boolean"}}))
            }
        }
    }
}
