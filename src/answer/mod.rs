//! Reads an answer out of a reply, and scores it. `docs/answers.md` has the rules.
//!
//! Every function takes the question as the model saw it, with its options in that order.

mod choice;
mod form;
mod gold_number;
mod last_part;
mod leak;
mod majority;
mod number;
mod pattern;
mod plain;
mod reader;
mod reply;
mod revision;
mod run_on;
mod score;
mod sentence;
mod statement;
#[cfg(test)]
mod tests;
mod types;

pub use form::{at_once_line, format_line, parse};
pub use gold_number::read_number;
pub use last_part::read_last_part;
pub use leak::{Leak, leak};
pub use majority::majority;
pub use reply::{read, read_cut_off};
pub use score::score;
pub use types::{Answer, Reading};

/// Stored trials are scored again when this changes. Raise it with any rule that reads a reply, the
/// judge's too, or ends a trial differently.
pub const READER_VERSION: u32 = 6;

/// Compiles the patterns that most texts meet, which takes some milliseconds.
pub fn warm_up() {
    for typed in ["Which?\nA) one\nB) two", "How many?\nAnswer: 1"] {
        if let Ok(question) = crate::question::typed(typed) {
            leak("Answer: 2", &question);
        }
    }
}

/// The item of an iterator that has exactly one.
fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
