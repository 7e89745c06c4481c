//! Reads an answer out of a reply, and scores it. `docs/answers.md` has the rules.
//!
//! Every function takes the question as the model saw it, with its options in that order.

mod form;
mod leak;
mod majority;
mod reader;
mod score;
mod types;

pub use form::{format_line, parse};
pub use leak::{Leak, LeakKind, leak};
pub use majority::majority;
pub use reader::{read, read_cut_off, read_last_part};
pub use score::score;
pub use types::{Answer, Reading};

/// Stored trials are scored again when this changes. Raise it with any rule that reads a reply differently.
pub const READER_VERSION: u32 = 1;
