//! Reads an answer out of a reply, and grades it. `docs/reference/answers.md` has the rules.
//!
//! Every function takes the question as the model saw it, with its options in that order.

mod chemical_formula;
mod choice;
mod equivalence;
mod format;
mod grade;
mod kind;
mod last_part;
mod leak;
mod list_order;
mod majority;
mod maths;
mod number;
mod pattern;
mod plain_text;
mod quantity;
mod reader;
mod reply;
mod revision;
mod run_on;
mod sentence;
mod statement;
#[cfg(test)]
mod tests;
mod types;
mod written;

pub use format::{ANY_ANSWER, asking_at_once, at_once_line, format_line, parse};
pub use grade::{Grade, are_same, grade, is_right, may_need_grader};
pub use kind::Kind;
pub use last_part::read_last_part;
pub use leak::{Leak, leak};
pub use majority::majority;
pub use quantity::{NotATolerance, Quantity, Tolerance, Unit};
pub use reply::{ReplyEnd, read, read_cut_off};
pub use types::{Answer, FoundAnswer};
pub use written::LONGEST as LONGEST_WRITTEN;

/// The version of the rules for reading. Stored trials are scored again when it changes, so raise it with any rule
/// that reads a reply, the judge's too, or ends a trial differently.
pub const READER_VERSION: u32 = 8;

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
