//! A user's yes-or-no question about a trial. The analyst sees no gold answer, explanation or outcome.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Analyst, Prompt, string, transcript};
use crate::method::stages;
use crate::model::Completion;
use crate::trial::{Call, Claim, Opinion, Trial, cause_name};

const FORMAT: &str = "Reply with JSON only, with three fields. \"quote\" is a few words of the model's that bear on \
    this, copied exactly, or empty if there are none. \"reason\" is one short sentence. \"answer\" is yes or no.";

#[derive(Deserialize)]
struct Answered {
    answer: Value,
    quote: Option<String>,
    reason: Option<String>,
}

impl Analyst {
    pub fn hunch_call(&self, trial: &Trial, ask: &str) -> Call {
        let values = [
            ("question", trial.question.text.as_str()),
            ("options", &stages::options(&trial.question)),
            ("stages", &transcript::write(trial, &transcript::stages(trial), transcript::ROOM)),
            ("ask", ask),
            ("format", FORMAT),
        ];
        let answer = json!({"type": "string", "enum": ["yes", "no"]});
        self.call(
            Prompt::Ask,
            &values,
            json!({"quote": string(200), "reason": string(300), "answer": answer}),
        )
    }

    pub fn read_hunch(
        &self,
        trial: &Trial,
        ask: &str,
        call: &Call,
        reply: &Completion,
    ) -> Result<Opinion, String> {
        let Answered { answer, quote, reason } = self.read(call, reply)?.remove(0);
        let holds = match cause_name(&answer.to_string()).as_str() {
            "yes" | "true" => true,
            "no" | "false" => false,
            _ => return Err(self.unreadable()),
        };
        let quote = quote.and_then(|words| transcript::find(trial, None, &words));
        Ok(self.opinion(call, Claim::Hunch { ask: ask.into(), holds }, reason.unwrap_or_default(), quote))
    }
}
