//! The boxes and lines that ask the user something, over whatever view is open.

pub mod actions;
pub mod help;
mod line_input;
mod menu;
mod methods;
pub mod models;
pub mod open;
pub mod run_many;
pub mod setup;
pub mod test_edit;
pub mod themes;
pub mod variants;

pub use line_input::{LineInput, as_typed};
pub use menu::{Item, Menu, MenuEvent};
