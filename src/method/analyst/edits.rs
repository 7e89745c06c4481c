//! Small edits of a prompt, proposed from its failures.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::json;

use super::{Analyst, NoOpinion, Prompt, string, transcript};
use crate::answer::Answer;
use crate::method::{json_reply, stages};
use crate::model::Completion;
use crate::prompt::tidy;
use crate::text;
use crate::trial::{Call, StageName, Trial};

const FORMAT: &str = "Reply with JSON only. \"edits\" is a list, and each entry has three fields. \"reason\" says in one \
    sentence which habit it breaks. \"old\" is one sentence copied exactly from the prompt, or empty to take \
    nothing out. \"new\" is the general instruction of one or two sentences that takes its place, or is added.";

/// A failed trial, as it is shown to the analyst.
pub struct Failure {
    pub trial: Trial,
    /// The trial's answer, after any correction.
    pub answer: Option<Answer>,
    /// Why the trial failed, if that has been said.
    pub cause: Option<String>,
}

impl Failure {
    /// The bytes of the failures' texts that are shown, over all of them.
    pub const ROOM: usize = 12_000;
}

/// A proposal to put `new` in place of the words `old`, or to add it where `old` is empty.
#[derive(Deserialize)]
pub struct Edit {
    #[serde(default)]
    pub reason: String,
    old: Option<String>,
    pub new: String,
}

impl Edit {
    /// Returns the whole wording with this edit in place, or why the edit does not fit.
    pub fn applied_to(&self, wording: &str) -> Result<String, String> {
        let (old, new) = (self.old.as_deref().unwrap_or("").trim(), self.new.trim());
        if old.is_empty() {
            return Ok(tidy(&with_paragraph(wording, new)));
        }
        let bytes = match wording.find(old) {
            Some(start) => start..start + old.len(),
            None => text::find_quote(wording, 0..wording.len(), old)
                .ok_or("it replaces words that are not in the prompt")?,
        };
        Ok(tidy(&format!("{}{new}{}", &wording[..bytes.start], &wording[bytes.end..])))
    }
}

/// Adds a paragraph at the end of a wording, but before a last `{{ format }}`.
fn with_paragraph(wording: &str, new: &str) -> String {
    match wording.rsplit_once("\n\n") {
        _ if new.is_empty() => wording.into(),
        Some((body, last)) if last.trim_matches(['{', '}', ' ']) == "format" => {
            format!("{body}\n\n{new}\n\n{last}")
        }
        _ => format!("{wording}\n\n{new}").trim_start().into(),
    }
}

/// Describes a failure in about `room` bytes, with what the stage `edited` wrote, and the solution.
fn described(failure: &Failure, edited: StageName, room: usize) -> String {
    let (trial, question) = (&failure.trial, &failure.trial.question);
    let edited = trial.stages.iter().find(|stage| stage.id.name == edited);
    let mut shown: Vec<_> = edited.into_iter().chain(trial.solution_stage()).collect();
    shown.dedup_by_key(|stage| stage.id);
    let mut parts = vec![
        transcript::shortened(&format!("{}\n{}", question.text, stages::options(question)), room / 3),
        transcript::write(trial, &shown, room - room / 3),
        format!("Its answer: {}", transcript::answer(question, failure.answer.as_ref())),
        format!("The right answer: {}", transcript::gold(question)),
    ];
    if let Some(cause) = &failure.cause {
        parts.push(format!("What went wrong: {cause}"));
    }
    format!("<failure>\n{}\n</failure>", parts.join("\n"))
}

impl Analyst {
    /// The call that asks for `count` edits of a stage's `wording`. Another draw of the call gives other edits.
    pub fn edits_call(&self, stage: StageName, wording: &str, failures: &[Failure], count: usize) -> Call {
        let room = Failure::ROOM / failures.len().max(1);
        let failures: Vec<String> = failures.iter().map(|failure| described(failure, stage, room)).collect();
        let values = [
            ("stage", stage.as_str()),
            ("prompt", wording),
            ("failures", &failures.join("\n\n")),
            ("count", &count.to_string()),
            ("format", FORMAT),
        ];
        // Left free, a small model replaces words of the failures. Some servers refuse escapes among a schema's choices.
        let sentences = text::sentences(wording).into_iter().map(|bytes| &wording[bytes]);
        let plain = sentences
            .filter(|sentence| !sentence.contains(['{', '"', '\\', '\n']) && !sentence.ends_with(':'));
        let old = json!({"type": "string", "enum": BTreeSet::from_iter(plain.chain([""]))});
        let entry = json_reply::object(json!({"reason": string(300), "old": old, "new": string(400)}));
        let fields = json!({"edits": {"type": "array", "items": entry, "maxItems": count}});
        Call { temperature: 0.7, ..self.call(Prompt::Propose, &values, fields) }
    }

    pub fn read_edits(&self, call: &Call, reply: &Completion) -> Result<Vec<Edit>, NoOpinion> {
        self.read(call, reply)
    }
}
