//! Markdown and LaTeX as rows of terminal text, with a map back to the bytes they came from.
//!
//! `parse` cuts a source into pieces, `latex` turns formulas into Unicode, `layout` fits pieces to a width,
//! and a [`Document`] drives them as text streams in. `prose` works on the source alone.
//! Every range is in bytes and on character boundaries.

mod document;
mod folded;
mod glyph;
mod latex;
mod layout;
mod matching;
mod parse;
mod prose;
pub mod ranges;
mod syntax;
mod terminal_text;
#[cfg(test)]
mod tests;

pub use document::Document;
pub use glyph::{Ink, Look};
pub use latex::{is_command as is_latex_command, symbol_text as latex_symbol};
pub use layout::{Flow, Row, flow};
pub use matching::{fuzzy_matches, word_matches};
pub use parse::{LineKind, Mode, inline};
pub use prose::{WordDiff, find_quote, paragraphs, sentences, without, word_diff};
pub use ranges::{overlap, shifted_back};
pub use syntax::{Inks, Language, inks};
pub use terminal_text::{clip, one_line, plain, width};
