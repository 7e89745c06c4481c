//! Asks a model where a narrative uses each technique.

mod entries;
mod form;
mod placing;
mod reading;
#[cfg(test)]
mod tests;

pub use form::{copies_sentences, given, is_its};
pub use reading::{read, so_far};

use super::{Calls, Halt, Result};
use crate::model::{Message, ModelError, Role, Thinking};
use crate::prompt::Template;
use crate::text;
use crate::trial::{Call, Judge, Judgement, StageName, StageSpec, Technique};
use form::Form;

const WHOLE_STORY: &str = "progressive-disclosure";

/// Whether it can be a property of the whole story, rather than of some sentences.
pub fn is_of_whole_story(technique: &Technique) -> bool {
    technique.name() == WHOLE_STORY
}

/// Whether it is one of the three that say what a thing is like, between which readers differ.
pub fn is_figurative(technique: &Technique) -> bool {
    ["analogy", "analogical-reasoning", "metaphor"].contains(&technique.name())
}

/// Nothing of a trial goes in, so one narrative is judged once.
pub fn call(judge: &Judge, narrative: &str) -> Result<Call> {
    let template = Template::parse(&StageSpec::judge().rules, &judge.prompt)
        .map_err(|error| Halt::Model(ModelError::fatal(format!("judge.md, {error}"))))?;
    let (form, given) = (Form::of(&template), given(&template, narrative, &judge.techniques));
    let content = template.render(&given.each_ref().map(|(name, value)| (*name, value.as_str())));
    Ok(Call {
        model: judge.model.clone(),
        messages: vec![Message { role: Role::User, content }],
        temperature: 0.0,
        top_p: 1.0,
        max_tokens: judge.max_tokens.unwrap_or(form.max_tokens(&judge.model, narrative)),
        schema: Some(form.schema(judge, narrative)),
        probabilities: false,
        stops_loops: true,
        thinking: Thinking::Default,
        thinking_fields: None,
        body: judge.body.clone(),
        seed: 0,
        sample: 0,
        draw: 0,
        roll: 0,
    })
}

/// The error says why the reply is of no use.
pub type Reading = std::result::Result<Judgement, String>;

/// `None` while the call is missing.
pub async fn judge(calls: &dyn Calls, judge: &Judge, narrative: &str) -> Result<Option<Reading>> {
    if text::sentences(narrative).is_empty() {
        return Ok(Some(Err("the narrative is empty".into())));
    }
    let reply = calls.call(StageName::JUDGE.into(), call(judge, narrative)?).await?;
    Ok((!reply.missing).then(|| read(&reply.completion, narrative, &judge.techniques, &judge.model)))
}
