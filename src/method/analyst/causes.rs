//! The list of causes, the cause of one failure, and new causes for those that fit none.

use serde::Deserialize;
use serde_json::json;

use super::{Analyst, Prompt, prompts, string, transcript};
use crate::answer::Answer;
use crate::file::FileError;
use crate::method::{json_reply, stages};
use crate::model::Completion;
use crate::text;
use crate::trial::{Call, Claim, OTHER_CAUSE, Opinion, Trial, cause_name};

/// What the analyst calls the place before any stage.
const QUESTION: &str = "question";
const MOST_NEW_CAUSES: usize = 5;

#[derive(Clone, Debug, PartialEq)]
pub struct ListedCause {
    pub name: String,
    pub meaning: String,
}

/// Reads lines of the form `- name: meaning`. Empty lines and headings are passed over.
pub fn listed_causes(list: &str) -> Result<Vec<ListedCause>, FileError> {
    let mut causes: Vec<ListedCause> = Vec::new();
    let lines = (1..).zip(list.lines().map(str::trim));
    for (line, text) in lines.filter(|(_, text)| !text.is_empty() && !text.starts_with('#')) {
        let refuse = |cause: String| {
            let path = format!("{}.md", prompts()[Prompt::Causes as usize].name).into();
            FileError { path, line, cause }
        };
        let parts = text.split_once(':').map(|(name, meaning)| (cause_name(name), meaning.trim()));
        let Some((name, meaning)) = parts.filter(|(name, _)| !name.is_empty()) else {
            return Err(refuse("this is no cause; write it as \"- name: what it means\"".into()));
        };
        if causes.iter().any(|earlier| earlier.name == name) {
            return Err(refuse(format!("the cause {name} is listed twice; keep one")));
        }
        causes.extend((name != OTHER_CAUSE).then(|| ListedCause { name, meaning: meaning.into() }));
    }
    Ok(causes)
}

#[derive(Deserialize)]
struct Explained {
    cause: String,
    stage: Option<String>,
    quote: Option<String>,
    reason: Option<String>,
}

#[derive(Deserialize)]
struct NewCause {
    name: String,
    meaning: String,
    /// Numbered from 1.
    failures: Vec<usize>,
}

impl Analyst {
    fn cause_lines(&self) -> String {
        self.causes.iter().map(|cause| format!("- {}: {}\n", cause.name, cause.meaning)).collect()
    }

    fn lists(&self, name: &str) -> bool {
        self.causes.iter().any(|cause| cause.name == name)
    }

    /// `answer` is the trial's, after any correction.
    pub fn cause_call(&self, trial: &Trial, answer: Option<&Answer>) -> Call {
        let (question, shown) = (&trial.question, transcript::stages(trial));
        let mut places: Vec<String> = shown.iter().map(|stage| transcript::label(trial, stage)).collect();
        let format = format!(
            "Reply with JSON only, with four fields. \"reason\" says in one sentence what the mistake is. \"stage\" \
             is where it was first made: {}, or {QUESTION} if the question or its key is at fault. \"quote\" is a \
             few words that show it, copied exactly from that stage. \"cause\" is a name from the list.",
            places.join(", ")
        );
        places.push(QUESTION.into());
        let names: Vec<&str> = self.causes.iter().map(|cause| &*cause.name).chain([OTHER_CAUSE]).collect();
        let explanation = question.explanation.as_deref().map(|text| transcript::shortened(text, 3000));
        let values = [
            ("question", question.text.as_str()),
            ("options", &stages::options(question)),
            ("gold", &transcript::gold(question)),
            ("explanation", &explanation.unwrap_or_default()),
            ("stages", &transcript::write(trial, &shown, transcript::ROOM)),
            ("answer", &transcript::answer(question, answer)),
            ("causes", &format!("{}- {OTHER_CAUSE}: none of these fits", self.cause_lines())),
            ("format", &format),
        ];
        let fields = json!({
            "reason": string(400),
            "stage": {"type": "string", "enum": places},
            "quote": string(200),
            "cause": {"type": "string", "enum": names},
        });
        self.call(Prompt::Explain, &values, fields)
    }

    pub fn read_cause(&self, trial: &Trial, call: &Call, reply: &Completion) -> Result<Opinion, String> {
        let Explained { cause, stage, quote, reason } = self.read(call, reply)?.remove(0);
        let named = cause_name(&stage.unwrap_or_default());
        let mut shown = transcript::stages(trial).into_iter();
        let stage =
            shown.find(|stage| cause_name(&transcript::label(trial, stage)) == named).map(|stage| stage.id);
        let quote = quote.and_then(|words| transcript::find(trial, stage, &words));
        let quoted = quote.as_ref().and_then(|quote| quote.stage).filter(|_| named != QUESTION);
        let claim = Claim::Cause {
            name: Some(cause_name(&cause)).filter(|name| self.lists(name)).unwrap_or(OTHER_CAUSE.into()),
            proposed: None,
            stage: stage.or(quoted).map(|id| id.name),
            gold: trial.question.gold.as_ref().map(ToString::to_string).unwrap_or_default(),
        };
        Ok(self.opinion(call, claim, reason.unwrap_or_default(), quote))
    }

    /// `reasons` say what went wrong in failures that fit no cause.
    pub fn new_causes_call(&self, reasons: &[&str]) -> Call {
        let failures: Vec<String> = (1..)
            .zip(reasons)
            .map(|(number, reason)| format!("[{number}] {}", text::one_line(reason)))
            .collect();
        let format = "Reply with JSON only. \"causes\" is a list, and each entry has a \"meaning\" of one sentence, a \
                      \"name\" of two or three words, and the numbers of its \"failures\".";
        let number = json!({"type": "integer", "minimum": 1, "maximum": reasons.len()});
        let entry = json_reply::object(json!({
            "meaning": string(200),
            "name": string(40),
            "failures": {"type": "array", "items": number, "maxItems": reasons.len()},
        }));
        self.call(
            Prompt::NewCauses,
            &[
                ("causes", self.cause_lines().trim_end()),
                ("failures", &failures.join("\n")),
                ("format", format),
            ],
            json!({"causes": {"type": "array", "items": entry, "maxItems": MOST_NEW_CAUSES}}),
        )
    }

    /// For each of `count` failures, the first new cause that has it.
    pub fn read_new_causes(&self, call: &Call, reply: &Completion, count: usize) -> Vec<Option<ListedCause>> {
        let mut proposed: Vec<NewCause> = self.read(call, reply).unwrap_or_default();
        proposed.iter_mut().for_each(|new| new.name = cause_name(&new.name));
        proposed.retain(|new| !new.name.is_empty() && new.name != OTHER_CAUSE && !self.lists(&new.name));
        let of = |number| proposed.iter().find(|new| new.failures.contains(&number));
        let listed = |new: &NewCause| ListedCause { name: new.name.clone(), meaning: new.meaning.clone() };
        (1..=count).map(|number| of(number).map(listed)).collect()
    }
}
