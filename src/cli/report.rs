//! `sot report`: tables of the stored results.

use std::process::ExitCode;

use anyhow::{Context, Result};

use super::choices::Limits;
use super::output;
use crate::config::{Home, Settings};

#[derive(clap::Args)]
pub struct Args {
    /// [default: the set that was run last]
    #[arg(long, value_name = "NAME")]
    set: Option<String>,
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let engine = super::engine(home, &Settings::load(home)?, &Limits::default())?;
    let set =
        args.set.or(engine.store.last_run()?).context("nothing has been run yet; start with `sot run`")?;
    let results = engine.store.results(&set)?;
    output::print(&format!("{set}: {} trials of {} variants", results.trials.len(), results.variants.len()))?;
    Ok(ExitCode::SUCCESS)
}
