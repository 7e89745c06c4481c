//! Work on a source as written: its sentences, quotes from it, cuts, and differences.

mod cut;
mod diff;
mod quote;
mod sentences;

pub use cut::without;
pub use diff::{WordDiff, word_diff};
pub use quote::find_quote;
pub use sentences::{paragraphs, sentences};
