//! `sot [FILE]`: opens the explorer.

use std::process::ExitCode;

use anyhow::Result;

use crate::config::Home;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _home: Home) -> Result<ExitCode> {
    anyhow::bail!("this build has no explorer; use `sot run`")
}
