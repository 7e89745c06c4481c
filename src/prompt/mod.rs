//! Prompts: their names, their texts and the templates that turn them into messages.

mod folder;
mod name;
mod set;
mod template;

pub use folder::{PromptFolder, tidy};
pub use name::PromptName;
pub use set::Prompts;
pub use template::Template;
