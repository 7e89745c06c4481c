//! The parts that screens are made of. A widget knows no screen, and nothing of the session.

mod canvas;
mod colours;
mod diff;
mod gutter;
pub mod highlights;
mod matching;
pub mod outcome;
mod passage;
mod reader;
pub mod table;

pub use canvas::{
    Canvas, Frame, Hit, fitted, gauge, halves, id_column, padded, split_top, window, words, wrapped,
};
pub use colours::Colours;
pub use diff::KeptDiff;
pub use gutter::Gutter;
pub use matching::{QuestionOpenings, fuzzy_matches, word_matches};
pub use passage::Passage;
pub use reader::{Goal, Laid, Reader};
