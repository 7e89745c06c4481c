//! A user's yes-or-no question about a trial. The analyst sees no gold answer, explanation or outcome.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Analyst, NoOpinion, Prompt, string, transcript};
use crate::method::stages;
use crate::model::Completion;
use crate::trial::{Call, Claim, Opinion, Trial, cause_name};

const FORMAT: &str = "Reply with JSON only, with three fields. \"quote\" is a few words of the model's that bear on \
    this, copied exactly, or empty if there are none. \"reason\" is one short sentence. \"answer\" is yes or no.";

/// The analyst's reply to [`Analyst::hunch_call`].
#[derive(Deserialize)]
struct HunchReply {
    answer: Value,
    quote: Option<String>,
    reason: Option<String>,
}

impl Analyst {
    /// The call that puts the user's question `ask` about `trial`.
    pub fn hunch_call(&self, trial: &Trial, ask: &str) -> Call {
        let values = [
            ("question", trial.question.text.as_str()),
            ("options", &stages::options(&trial.question)),
            ("stages", &transcript::write(trial, &transcript::stages(trial), transcript::ROOM)),
            ("ask", ask),
            ("format", FORMAT),
        ];
        let answer = json!({"type": "string", "enum": ["yes", "no"]});
        let fields = json!({"quote": string(200), "reason": string(300), "answer": answer});
        self.call(Prompt::Ask, &values, fields)
    }

    pub fn read_hunch(
        &self,
        trial: &Trial,
        ask: &str,
        call: &Call,
        reply: &Completion,
    ) -> Result<Opinion, NoOpinion> {
        let HunchReply { answer, quote, reason } = self.read(call, reply)?.remove(0);
        let holds = match cause_name(&answer.to_string()).as_str() {
            "yes" | "true" => true,
            "no" | "false" => false,
            _ => return Err(NoOpinion::NotJson(self.model.clone())),
        };
        let quote = quote.and_then(|words| transcript::find_quote(trial, None, &words));
        Ok(self.opinion(call, Claim::Hunch { ask: ask.into(), holds }, reason.unwrap_or_default(), quote))
    }
}
