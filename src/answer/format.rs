//! The form that an answer is asked to take, by a model or by a user.

use super::{Answer, read};
use crate::question::{Kind, Question, letter};

/// The sentence that tells a model how to end its reply. It has no example, which a small model would copy.
pub fn format_line(question: &Question) -> String {
    format!(
        "End your reply with a line that starts with \"Answer:\" followed by {}.",
        wanted_answer(question)
    )
}

/// The sentence that asks for the answer at once. Stored traces rest on its wording.
pub fn at_once_line(question: &Question) -> String {
    format!("Reply with {}, and nothing else.", wanted_answer(question))
}

fn wanted_answer(question: &Question) -> &'static str {
    match question.kind {
        Kind::Single | Kind::Multiple if question.options.is_empty() => "your answer in brief",
        Kind::Single => "only the letter of the option you choose",
        Kind::Multiple => "only the letter of each option you choose, with commas between them",
        Kind::Integer => "only the result, as an integer in digits",
        Kind::Numeric => "only the result, as a number in digits with at least two decimal places",
    }
}

/// Why a user's text is no answer. The message says what would be accepted.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum AnswerError {
    #[error("this question has no options, so it has no answer to correct")]
    NoOptions,
    #[error("{text:?} is not an answer to this question: type {wanted}")]
    Unreadable { text: String, wanted: String },
}

/// Reads what a user typed to correct an answer.
pub fn parse(text: &str, question: &Question) -> Result<Answer, AnswerError> {
    let last = question.options.len().checked_sub(1).map(letter);
    let wanted = match (question.kind, last) {
        (Kind::Integer | Kind::Numeric, _) => "a number, such as 12, -0.5 or 3/4".to_owned(),
        (_, None) => return Err(AnswerError::NoOptions),
        (Kind::Single, Some(last)) => format!("one letter from A to {last}"),
        (Kind::Multiple, Some(last)) => format!("one or more letters from A to {last}"),
    };
    let text = text.trim();
    // A user's "da" is letters, where a model's might be a word.
    let is_letters = question.kind == Kind::Multiple
        && text.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b' ');
    let mut reading = read(&format!("Answer: {text}"), question);
    if reading.is_none() && is_letters {
        reading = read(&format!("Answer: {}", text.to_ascii_uppercase()), question);
    }
    reading.map(|reading| reading.answer).ok_or(AnswerError::Unreadable { text: text.into(), wanted })
}
