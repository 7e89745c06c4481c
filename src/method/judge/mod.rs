//! Asks a model where a narrative uses each technique: in one call, or [by sentence](by_sentence).

mod analogies;
pub mod by_sentence;
mod entries;
mod form;
mod placing;
mod question;
mod reading;
#[cfg(test)]
mod tests;

pub use form::{copies_sentences, is_judge_call, placeholder_texts};
pub use reading::{read, so_far};

use super::{Calls, Halt, Result};
use crate::model::{Message, ModelError, Role, Thinking};
use crate::prompt::Template;
use crate::text;
use crate::trial::{Call, Judge, Judgement, StageName, StageSpec, Technique};
use form::Form;

/// The one technique that can be a property of the whole story.
const WHOLE_STORY: &str = "progressive-disclosure";
const BRANCHING: &str = "branching";
const ANALOGY: &str = "analogy";
const ANALOGICAL_REASONING: &str = "analogical-reasoning";
const METAPHOR: &str = "metaphor";

/// Whether a technique can be a property of the whole story, rather than of some sentences.
pub fn is_of_whole_story(technique: &Technique) -> bool {
    technique.name() == WHOLE_STORY
}

/// Whether a technique is one of the three that say what a thing is like. Readers often confuse these.
pub fn is_figurative(technique: &Technique) -> bool {
    [ANALOGY, ANALOGICAL_REASONING, METAPHOR].contains(&technique.name())
}

/// The call that asks `judge` about `narrative`. Nothing of a trial goes in, so a narrative is judged only once.
pub fn call(judge: &Judge, narrative: &str) -> Result<Call> {
    let template = Template::parse(&StageSpec::judge().rules, &judge.prompt)
        .map_err(|error| Halt::Model(ModelError::fatal(format!("judge.md, {error}"))))?;
    let form = Form::of(&template);
    let texts = placeholder_texts(&template, narrative, &judge.techniques);
    let content = template.render(&texts.each_ref().map(|(name, value)| (*name, value.as_str())));
    let max_tokens = judge.max_tokens.unwrap_or(form.max_tokens(&judge.model, narrative));
    let schema = Some(form.schema(judge, narrative));
    Ok(Call { schema, stops_loops: true, ..greedy_call(judge, content, max_tokens) })
}

fn greedy_call(judge: &Judge, content: String, max_tokens: u32) -> Call {
    Call {
        model: judge.model.clone(),
        messages: vec![Message { role: Role::User, content }],
        temperature: 0.0,
        sampling: Default::default(),
        max_tokens,
        schema: None,
        probabilities: false,
        stops_loops: false,
        thinking: Thinking::Default,
        thinking_fields: None,
        body: judge.body.clone(),
        seed: 0,
        sample: 0,
        draw: 0,
        roll: 0,
    }
}

/// What was read from a judge's reply: a judgement, or why the reply is of no use.
pub type JudgeResult = std::result::Result<Judgement, String>;

/// Asks `judge` about `narrative` and reads the reply. `None` if calls are only looked up, and this is not stored.
pub async fn judge(calls: &dyn Calls, judge: &Judge, narrative: &str) -> Result<Option<JudgeResult>> {
    if text::sentences(narrative).is_empty() {
        return Ok(Some(Err("the story is empty".into())));
    }
    let reply = calls.call(StageName::JUDGE.into(), call(judge, narrative)?).await?;
    if reply.missing {
        return Ok(None);
    }
    Ok(Some(read(&reply.completion, narrative, &judge.techniques, &judge.model)))
}
