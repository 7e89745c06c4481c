//! Reads which options a reply chooses.

mod concluded;
mod list;
mod mention;
mod named;
mod options;
mod quoted;
mod stated;
mod verdict;

pub use options::Options;

use super::plain::Plain;
use crate::question::Kind;

/// A reply, beside the options that it chooses from.
#[derive(Clone, Copy)]
pub struct Choices<'a> {
    pub plain: &'a Plain,
    pub options: &'a Options<'a>,
}

impl Choices<'_> {
    fn is_single(&self) -> bool {
        self.options.question.kind == Kind::Single
    }
}

/// Chinese, Japanese and Korean put no space between a letter and the words around it.
fn is_unspaced(c: char) -> bool {
    c >= '\u{2e80}'
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() && !is_unspaced(c)
}
