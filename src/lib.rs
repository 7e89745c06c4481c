//! A terminal explorer and evaluation harness for Story of Thought prompting.
//!
//! The command line is the stable interface; this library offers only its entry point.

mod analysis;
mod answer;
mod cli;
mod config;
mod file;
mod method;
mod model;
mod prompt;
mod question;
mod signals;
mod spelling;
mod text;
mod trial;
mod tui;
mod workspace;

#[cfg(test)]
#[path = "../tests/support/manual.rs"]
mod manual;
#[cfg(test)]
#[path = "../tests/support/server.rs"]
mod test_server;

/// Runs `sot` on the process's arguments.
pub fn main() -> std::process::ExitCode {
    cli::main()
}
