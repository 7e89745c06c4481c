//! Asks a model about trials: why one failed, what the answer to a user's yes-or-no question is, and how a
//! prompt could do better. Only the analyst's prompts can show the gold answer, and no method reads what it writes.

mod causes;
mod edits;
mod hunch;
#[cfg(test)]
mod tests;
mod transcript;

use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

pub use causes::{ListedCause, listed_causes};
pub use edits::{Edit, Failure};

use super::{Library, Setup, json_reply};
use crate::file::FileError;
use crate::model::{Completion, Finish, Message, ModelSpec, Role, Thinking};
use crate::prompt::Template;
use crate::trial::{
    Call, CallKey, Claim, JudgeChoice, Opinion, Quote, StageName, StageSpec, default_max_tokens,
};

pub const MAX_TOKENS: u32 = 3000;

/// The analyst's files, in the order of [`prompts`].
#[derive(Clone, Copy)]
enum Prompt {
    Causes,
    Explain,
    Ask,
    NewCauses,
    Propose,
}

impl Prompt {
    fn spec(self) -> &'static StageSpec {
        &prompts()[self as usize]
    }
}

/// The analyst's files: the list of causes, then the prompts.
pub fn prompts() -> &'static [StageSpec; 5] {
    macro_rules! prompt {
        ($name:literal, $placeholders:literal) => {{
            let text = include_str!(concat!("../../../prompts/", $name, ".md"));
            StageSpec::new(StageName::fixed($name), text, &Vec::from_iter($placeholders.split_whitespace()))
        }};
    }
    static ALL: LazyLock<[StageSpec; 5]> = LazyLock::new(|| {
        [
            prompt!("analyst-causes", ""),
            prompt!("analyst-explain", "question options gold explanation stages answer causes format"),
            prompt!("analyst-ask", "question options stages ask format"),
            prompt!("analyst-new-causes", "causes failures format"),
            prompt!("analyst-propose", "stage prompt failures count format"),
        ]
    });
    &ALL
}

/// Whether `name` is that of one of the analyst's files.
pub fn owns(name: StageName) -> bool {
    prompts().iter().any(|prompt| prompt.name == name)
}

/// The analyst's model, with all that its calls depend on.
#[derive(Clone, Debug)]
pub struct Analyst {
    pub model: ModelSpec,
    body: Map<String, Value>,
    max_tokens: u32,
    library: Library,
    causes: Vec<ListedCause>,
}

impl Setup {
    /// The analyst that the user has named, or else their judge, or else the narrator.
    pub fn analyst_model(&self) -> &ModelSpec {
        match (&self.analyst, &self.judge) {
            (Some(model), _) | (None, JudgeChoice::Model(model)) => model,
            _ => &self.narrator,
        }
    }

    pub fn causes(&self) -> Result<Vec<ListedCause>, FileError> {
        listed_causes(self.wording(Prompt::Causes.spec()))
    }

    /// Returns the analyst of this set-up, or the first mistake in the analyst's files.
    pub fn analyst(&self) -> Result<Analyst, FileError> {
        for prompt in prompts() {
            Template::parse(&prompt.rules, self.wording(prompt)).map_err(|error| FileError {
                path: format!("{}.md", prompt.name).into(),
                line: error.line,
                cause: error.cause,
            })?;
        }
        let model = self.analyst_model();
        Ok(Analyst {
            model: model.clone(),
            body: self.bodies.of(model),
            max_tokens: self
                .judge_max_tokens
                .unwrap_or(default_max_tokens(model, Thinking::Default).min(MAX_TOKENS)),
            library: self.library.clone(),
            causes: self.causes()?,
        })
    }
}

/// The schema of a text, with a bound so that a small model cannot go on for ever.
fn string(most: usize) -> Value {
    json!({"type": "string", "maxLength": most})
}

/// The key of `call` without its cap and its roll, which names what was asked. See [`Opinion::asked`].
pub fn asked(call: &Call) -> CallKey {
    Call { max_tokens: 0, roll: 0, ..call.clone() }.key()
}

/// Why the analyst has given no opinion.
#[derive(Clone, Debug, thiserror::Error)]
pub enum NoOpinion {
    #[error(
        "the analyst {model} ran out of its {cap} tokens; raise --judge-max-tokens, which is its cap too"
    )]
    CutOff { model: ModelSpec, cap: u32 },
    #[error("the analyst {0} wrote no text, beside any thinking; try another analyst")]
    Blank(ModelSpec),
    #[error("the reply of the analyst {0} is not the JSON that was asked for; try another analyst")]
    NotJson(ModelSpec),
    #[error(transparent)]
    CallFailed(crate::model::ModelError),
    #[error("the stored trial cannot be read; run it again")]
    UnreadableTrial,
}

impl Analyst {
    /// The call that fills `prompt` with `values`. `fields` has the schema of each field of the reply.
    fn call(&self, prompt: Prompt, values: &[(&str, &str)], fields: Value) -> Call {
        let prompt = prompt.spec();
        let template = Template::parse(&prompt.rules, self.library.wording(prompt).unwrap_or(""));
        let content = template.expect("it was checked with the set-up").render(values);
        Call {
            model: self.model.clone(),
            messages: vec![Message { role: Role::User, content }],
            temperature: 0.0,
            sampling: Default::default(),
            max_tokens: self.max_tokens,
            schema: Some(json_reply::object(fields)),
            probabilities: false,
            stops_loops: true,
            thinking: Thinking::Default,
            thinking_fields: None,
            body: self.body.clone(),
            seed: 0,
            sample: 0,
            draw: 0,
            roll: 0,
        }
    }

    /// Reads each `T` in a reply, and returns at least one. The error says why the reply is of no use.
    fn read<T: DeserializeOwned>(&self, call: &Call, reply: &Completion) -> Result<Vec<T>, NoOpinion> {
        let found = json_reply::objects(&reply.reply, &call.messages[0].content);
        let (model, cap) = (&self.model, call.max_tokens);
        if !found.is_empty() {
            Ok(found)
        } else if reply.finish == Finish::CutOff && !reply.has_looped() {
            Err(NoOpinion::CutOff { model: model.clone(), cap })
        } else if reply.is_blank() {
            Err(NoOpinion::Blank(model.clone()))
        } else {
            Err(NoOpinion::NotJson(self.model.clone()))
        }
    }

    fn opinion(&self, call: &Call, claim: Claim, reason: String, quote: Option<Quote>) -> Opinion {
        let analyst = self.model.to_string();
        Opinion { claim, reason, quote, analyst, call: call.key(), asked: asked(call) }
    }
}
