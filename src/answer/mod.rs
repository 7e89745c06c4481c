//! Reads an answer out of a reply, and scores it. `docs/answers.md` has the rules.
//!
//! Every function takes the question as the model saw it, with its options in that order.

mod choice;
mod format;
mod gold_number;
mod last_part;
mod leak;
mod majority;
mod number;
mod pattern;
mod plain_text;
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

pub use format::{at_once_line, format_line, parse};
pub use gold_number::read_number;
pub use last_part::read_last_part;
pub use leak::{Leak, leak};
pub use majority::majority;
pub use reply::{ReplyEnd, read, read_cut_off};
pub use score::score;
pub use types::{Answer, FoundAnswer};

/// The version of the rules for reading. Stored trials are scored again when it changes, so raise it with any rule
/// that reads a reply, the judge's too, or ends a trial differently.
pub const READER_VERSION: u32 = 6;

/// Compiles the patterns that most texts meet, which takes some milliseconds.
pub fn warm_up() {
    for typed in ["Which?\nA) one\nB) two", "How many?\nAnswer: 1"] {
        if let Ok(question) = crate::question::typed(typed) {
            leak("Answer: 2", &question);
        }
    }
}

/// The one item of `items`, or `None` if there are more or fewer.
fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    let first = items.next()?;
    items.next().is_none().then_some(first)
}
