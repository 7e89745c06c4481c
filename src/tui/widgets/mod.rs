//! The parts that screens are made of. A widget knows no screen, and nothing of the session.

mod canvas;
mod colours;
mod diff;
mod gutter;
pub mod highlights;
pub mod outcome;
mod passage;
mod question_list;
mod reader;
pub mod table;

pub use canvas::{
    Canvas, Frame, Hit, add_to_legend, fitted, gauge, halves, id_column, padded, plain, split_top, window,
    words, wrapped,
};
pub use colours::Colours;
pub use diff::DiffPanes;
pub use gutter::Gutter;
pub use passage::{Passage, StyledBytes};
pub use question_list::{QuestionOpenings, id_width};
pub use reader::{Goal, Laid, Reader};
