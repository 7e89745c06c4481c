//! A terminal explorer and evaluation harness for Story of Thought prompting.

pub mod answer;
pub mod model;
pub mod question;
pub mod text;

#[cfg(test)]
#[path = "../tests/support/server.rs"]
mod test_server;
