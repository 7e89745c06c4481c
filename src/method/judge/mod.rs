//! Asks a model where a narrative uses each technique.

mod reading;

use std::ops::Range;

use serde_json::json;

use super::{Calls, Halt, Result};
use crate::model::{Message, ModelError, ModelSpec, Role, Thinking};
use crate::prompt::Template;
use crate::text;
use crate::trial::{Call, Judge, Judgement, StageName, StageSpec, Techniques};

/// The paper's techniques are defined in the prompt, so that a user can reword them; the others are defined here.
fn format(techniques: &Techniques) -> String {
    let own: String =
        techniques.own().map(|one| format!("- {}: {}\n", one.name(), one.definition())).collect();
    let own = if own.is_empty() {
        own
    } else {
        format!("Find where the narrative uses these techniques too:\n\n{own}\n")
    };
    let mut names = techniques.names();
    let last = names.pop().unwrap_or_default();
    format!(
        "{own}Reply with JSON only, in the form {{\"uses\": [{{\"technique\": ..., \"first\": ..., \"last\": ..., \
         \"quote\": ..., \"reason\": ...}}]}}, with one entry for each use. \"technique\" is {} or {last}. \
         \"first\" and \"last\" are the numbers of its first and last sentence. \
         \"quote\" is a few words copied exactly from those sentences. \"reason\" is one short sentence.",
        names.join(", ")
    )
}

/// Bounds on the reply, so that a small model cannot go on for ever.
struct Limits {
    uses: usize,
    quote: usize,
    reason: usize,
    tokens: u32,
}

impl Limits {
    fn of(model: &ModelSpec, sentences: usize) -> Self {
        match model {
            ModelSpec::Builtin { .. } => Self { uses: 4, quote: 48, reason: 80, tokens: 320 },
            _ => Self { uses: (2 * sentences).clamp(5, 30), quote: 160, reason: 200, tokens: 3000 },
        }
    }

    fn schema(&self, sentences: usize, techniques: &Techniques) -> serde_json::Value {
        let sentence = json!({"type": "integer", "minimum": 1, "maximum": sentences});
        let one_use = json!({
            "type": "object",
            "properties": {
                "technique": {"type": "string", "enum": techniques.names()},
                "first": sentence,
                "last": sentence,
                "quote": {"type": "string", "maxLength": self.quote},
                "reason": {"type": "string", "maxLength": self.reason},
            },
            "required": ["technique", "first", "last", "quote", "reason"],
            "additionalProperties": false,
        });
        json!({
            "type": "object",
            "properties": {"uses": {"type": "array", "items": one_use, "maxItems": self.uses}},
            "required": ["uses"],
            "additionalProperties": false,
        })
    }
}

/// What the judge's prompt can mention.
pub fn given(narrative: &str, techniques: &Techniques) -> [(&'static str, String); 2] {
    let line = |(number, sentence): (usize, Range<usize>)| {
        format!("[{number}] {}", narrative[sentence].split_whitespace().collect::<Vec<_>>().join(" "))
    };
    let numbered: Vec<String> = (1..).zip(text::sentences(narrative)).map(line).collect();
    [("narrative", numbered.join("\n")), ("format", format(techniques))]
}

/// The uses that are whole in a reply that is still streaming.
pub fn so_far(reply: &str, narrative: &str, techniques: &Techniques) -> Option<Judgement> {
    let judgement =
        reading::read(reply, narrative, &text::sentences(narrative), techniques, usize::MAX).ok()?;
    Some(Judgement { partial: true, ..judgement })
}

/// `None` while the call is missing. The inner error says why the reply is of no use.
pub async fn judge(
    calls: &dyn Calls,
    judge: &Judge,
    narrative: &str,
) -> Result<Option<std::result::Result<Judgement, String>>> {
    let sentences = text::sentences(narrative);
    if sentences.is_empty() {
        return Ok(Some(Err("the narrative is empty".into())));
    }
    let template = Template::parse(&StageSpec::judge().rules, &judge.prompt)
        .map_err(|error| Halt::Model(ModelError::fatal(format!("judge.md, {error}"))))?;
    let given = given(narrative, &judge.techniques);
    let content = template.render(&given.each_ref().map(|(name, value)| (*name, value.as_str())));
    let limits = Limits::of(&judge.model, sentences.len());
    // Nothing of the trial goes in, so one narrative is judged once.
    let call = Call {
        model: judge.model.clone(),
        messages: vec![Message { role: Role::User, content }],
        temperature: 0.0,
        top_p: 1.0,
        max_tokens: limits.tokens,
        schema: Some(limits.schema(sentences.len(), &judge.techniques)),
        thinking: Thinking::Default,
        body: judge.body.clone(),
        seed: 0,
        sample: 0,
        draw: 0,
        roll: 0,
    };
    let reply = calls.call(StageName::JUDGE.into(), call).await?;
    Ok((!reply.missing)
        .then(|| reading::read(reply.text(), narrative, &sentences, &judge.techniques, limits.uses)))
}
