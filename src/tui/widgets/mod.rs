//! The parts that screens are made of. They know no particular screen.

mod bar;
mod canvas;
mod colours;
mod diff;
mod gutter;
mod line_input;
mod menu;
pub mod outcome;
mod passage;
mod reader;
pub mod spans;
pub mod table;

pub use canvas::{
    Canvas, Frame, fitted, gauge, halves, id_column, padded, split_top, window, words, wrapped,
};
pub use colours::Colours;
pub use diff::KeptDiff;
pub use gutter::Gutter;
pub use line_input::{LineInput, as_typed};
pub use menu::{Happening, Item, Menu, rank};
pub use passage::Passage;
pub use reader::{Goal, Laid, Reader};
