//! Prompt files, and the templates that turn them into messages.

mod folder;
mod template;

pub use folder::{PromptFolder, tidy};
pub use template::{PromptRules, Template, TemplateError};
