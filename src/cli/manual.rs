//! `sot completions` and `sot man`, both made from the arguments' own definitions.

use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use clap_mangen::Man;

use super::{Cli, output};

pub fn completions(shell: clap_complete::Shell) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "sot", &mut script);
    output::write(script)?;
    Ok(ExitCode::SUCCESS)
}

/// Prints the manual as one page, with each command's options in a section of its own.
pub fn page() -> Result<ExitCode> {
    let cli = Cli::command();
    let mut page = Vec::new();
    Man::new(cli.clone()).render(&mut page)?;
    for command in cli.get_subcommands().filter(|command| command.get_arguments().next().is_some()) {
        let mut options = Vec::new();
        Man::new(command.clone()).render_options_section(&mut options)?;
        let options = String::from_utf8_lossy(&options).replace(".SH ", ".SS ");
        page.extend(format!(".SH \"SOT {}\"\n{options}", command.get_name().to_uppercase()).bytes());
    }
    output::write(page)?;
    Ok(ExitCode::SUCCESS)
}
