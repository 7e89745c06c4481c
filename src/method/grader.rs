//! Asks a model whether an answer means what the right one does. It sees the question and the two answers, and never
//! the reasoning, which could talk it into a wrong answer.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::json;

use super::{Setup, json_reply};
use crate::answer::Answer;
use crate::model::{Completion, Finish, Message, ModelSpec, Role, Thinking};
use crate::question::{Gold, Question};
use crate::trial::{Call, Grader, GraderChoice, JudgeChoice, ModelGrade, Variant, default_max_tokens};

/// Room for a model that thinks first. The reply itself is a sentence.
const MAX_TOKENS: u32 = 3000;
const LONGEST_REASON: usize = 200;

/// Stored grades are found by these words, and scores rest on them, so no prompt folder replaces them.
const INSTRUCTIONS: &str = "\
A student has answered a science question. Compare the student's answer with the reference answer, which is right. Do not \
solve the question yourself.

The student's answer is correct if it means the same as the reference answer. Other words, a synonym, a formula for a \
name, other symbols, other units and ordinary rounding make no difference.

It is incorrect if it names another thing, even one with a similar name; if it has another value, sign or direction; if it \
leaves out a part or is too vague; or if it offers more than one answer.";
const FORMAT: &str = "Reply with JSON only, with two fields. \"reason\" is one short sentence on what the two answers share, or \
how they differ. \"verdict\" is correct or incorrect.";

impl Setup {
    /// The grader of the trials of `variant`. If the user has named no judge, the model that would narrate stands in.
    pub fn grader_of(&self, variant: &Variant) -> Option<Grader> {
        let model = match (&self.grader, &self.judge) {
            (GraderChoice::Model(model), _) | (GraderChoice::Judge, JudgeChoice::Model(model)) => model,
            _ if self.narrator_grades() && variant.origin.is_none() => {
                variant.narrator.as_ref().unwrap_or(&variant.solver)
            }
            _ => return None,
        };
        Some(self.grader_with(model))
    }

    /// Whether the user has named neither a grader nor a judge.
    pub fn narrator_grades(&self) -> bool {
        self.grader == GraderChoice::Judge && self.judge == JudgeChoice::Narrator
    }

    pub fn grader_with(&self, model: &ModelSpec) -> Grader {
        Grader {
            model: model.clone(),
            body: self.bodies.of(model),
            max_tokens: self
                .judge_max_tokens
                .unwrap_or(default_max_tokens(model, Thinking::Default).min(MAX_TOKENS)),
            grades_again: false,
        }
    }
}

/// The call that asks about `answer`. Nothing else of a trial goes in, so one answer is graded only once.
pub fn call(grader: &Grader, question: &Question, gold: &Gold, answer: &Answer) -> Call {
    // As JSON texts, the answers cannot pass for a part of the instructions.
    let [gold, answer] = [gold, answer].map(|one| json!(one.to_string()).to_string().replace(r"\\", r"\"));
    let content = format!(
        "{INSTRUCTIONS}\n\nQuestion:\n{}\n\nReference answer: {gold}\nStudent's answer: {answer}\n\n{FORMAT}",
        question.text
    );
    let fields = json!({
        "reason": {"type": "string", "maxLength": LONGEST_REASON},
        "verdict": {"type": "string", "enum": ["correct", "incorrect"]},
    });
    Call {
        model: grader.model.clone(),
        messages: vec![Message { role: Role::User, content }],
        temperature: 0.0,
        sampling: Default::default(),
        max_tokens: grader.max_tokens,
        schema: Some(json_reply::object(fields)),
        probabilities: false,
        stops_loops: true,
        thinking: Thinking::Default,
        thinking_fields: None,
        body: grader.body.clone(),
        seed: 0,
        sample: 0,
        draw: 0,
        roll: 0,
    }
}

pub fn is_grader_call(call: &Call) -> bool {
    call.schema.as_ref().is_some_and(|schema| schema["properties"].get("verdict").is_some())
}

/// Why the grader's reply gives no grade.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoGrade {
    #[error("the grader ran out of tokens; raise --judge-max-tokens")]
    CutOff,
    #[error("the grader gave no verdict; try another with --grader")]
    NoVerdict,
}

#[derive(Deserialize)]
struct GraderReply {
    verdict: String,
    #[serde(default)]
    reason: String,
}

/// Reads the reply of `grader`, who was shown `gold`.
pub fn read(reply: &Completion, grader: &Grader, gold: &Gold) -> Result<ModelGrade, NoGrade> {
    // A server that ignores the schema may give the verdict alone, or on its last line.
    static LAST_LINE: LazyLock<Regex> =
        LazyLock::new(|| json_reply::regex(r"(?i)(?:\A|\n|verdict\W*)[\s*]*(correct|incorrect|yes|no)\W*\z"));
    let mut replies: Vec<GraderReply> = json_reply::objects(&reply.reply, "");
    if let (true, Some(found)) = (replies.is_empty(), LAST_LINE.captures(&reply.reply)) {
        replies.push(GraderReply { verdict: found[1].into(), reason: String::new() });
    }
    let is_right = |reply: &GraderReply| match reply.verdict.trim().to_lowercase().as_str() {
        "correct" | "yes" => Some(true),
        "incorrect" | "no" => Some(false),
        _ => None,
    };
    match replies.last() {
        // Two verdicts that differ are none: one may be the student's, quoted.
        Some(last) if replies.iter().all(|other| is_right(other) == is_right(last)) => Ok(ModelGrade {
            grader: grader.model.to_string(),
            is_right: is_right(last).ok_or(NoGrade::NoVerdict)?,
            reason: last.reason.trim().chars().take(LONGEST_REASON).collect(),
            gold: gold.clone(),
        }),
        _ if reply.finish == Finish::CutOff => Err(NoGrade::CutOff),
        _ => Err(NoGrade::NoVerdict),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_clear_verdict_is_a_grade() {
        let setup = Setup::new("ollama:any".parse().unwrap());
        let grader = setup.grader_of(&setup.variant()).unwrap();
        for (reply, expected) in [
            (r#"{"reason": "One compound.", "verdict": "correct"}"#, Some(true)),
            ("```json\n{\"verdict\": \"Incorrect\"}\n```", Some(false)),
            ("They differ.\n**Verdict:** incorrect.", Some(false)),
            ("Correct", Some(true)),
            ("It is not correct", None),
            (r#"{"verdict": "partly correct"}"#, None),
            (r#"The student wrote {"verdict": "correct"}. {"verdict": "incorrect"}"#, None),
            ("", None),
        ] {
            let reply = Completion { reply: reply.into(), ..Completion::default() };
            let grade = read(&reply, &grader, &Gold::Written("tin".into()));
            assert_eq!(grade.ok().map(|grade| grade.is_right), expected, "{}", reply.reply);
        }
    }
}
