//! Reads which options a reply chooses.

mod by_text;
mod conclusion;
mod list;
mod mention;
mod option_texts;
mod prominence;
mod ruling;
mod statement;

pub use option_texts::OptionTexts;

use super::plain_text::PlainText;
use crate::question::Kind;

/// A reply, beside the options that it chooses from. Each file of this folder adds one way to read the choice.
#[derive(Clone, Copy)]
pub struct ChoiceReader<'a> {
    pub plain: &'a PlainText,
    pub options: &'a OptionTexts<'a>,
}

impl ChoiceReader<'_> {
    fn is_single(&self) -> bool {
        self.options.question.kind == Kind::Single
    }
}

/// Whether `c` is Chinese, Japanese or Korean, which put no space between a letter and the words around it.
fn is_unspaced(c: char) -> bool {
    c >= '\u{2e80}'
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() && !is_unspaced(c)
}
