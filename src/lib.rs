//! A terminal explorer and evaluation harness for Story of Thought prompting.

pub mod answer;
mod file;
pub mod model;
pub mod prompt;
pub mod question;
mod spelling;
pub mod store;
pub mod text;
pub mod trial;

#[cfg(test)]
#[path = "../tests/support/server.rs"]
mod test_server;
