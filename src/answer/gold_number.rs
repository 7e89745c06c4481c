//! Lends the reader of replies to the reader of questions, so that a gold means what the same reply would.

use super::{Answer, read};
use crate::question;

/// The value of `text`, if all of it is one number as a reply might write it. This is a [`question::NumberReader`].
pub fn read_number(text: &str) -> Option<f64> {
    let reply = format!("Answer: {text}");
    let reading = read(&reply, &question::typed("How much?\nAnswer: 0.5").ok()?)?;
    match reading.answer {
        Answer::Number(number) if reply.get(reading.source) == Some(text) => Some(number),
        _ => None,
    }
}
