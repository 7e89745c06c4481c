//! A terminal explorer and evaluation harness for Story of Thought prompting.
//!
//! The command line is the stable interface; this library offers only its entry point.

pub mod analysis;
pub mod answer;
mod cli;
mod config;
mod file;
mod method;
pub mod model;
pub mod prompt;
pub mod question;
pub mod run;
mod spelling;
pub mod store;
pub mod text;
pub mod trial;

#[cfg(test)]
#[path = "../tests/support/server.rs"]
mod test_server;

/// Runs `sot` on the process's arguments.
pub fn main() -> std::process::ExitCode {
    cli::main()
}
