//! `sot results`: what is stored, by variant.

use std::process::ExitCode;

use anyhow::{Result, anyhow};

use super::output;
use crate::config::Home;
use crate::spelling;
use crate::workspace::Access;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the variants that have trials (the default)
    List,
    /// Delete variants, with their notes and the calls that no other variant uses
    Delete {
        /// Names as `sot results` lists them
        #[arg(required = true)]
        variants: Vec<String>,
    },
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let workspace = super::open(
        home,
        if matches!(args.command, Some(Command::Delete { .. })) { Access::Delete } else { Access::List },
    )?;
    let stored = workspace.store().variants()?;
    match args.command {
        Some(Command::Delete { variants }) => {
            anyhow::ensure!(!stored.is_empty(), "nothing is stored, so there is nothing to delete");
            let find = |name: &String| {
                let known = stored.iter().map(|listing| listing.name.as_str());
                stored
                    .iter()
                    .find(|listing| listing.name == *name)
                    .ok_or_else(|| anyhow!(spelling::unknown("variant", name, known)))
            };
            // Every name is checked before anything goes.
            for listing in variants.iter().map(find).collect::<Result<Vec<_>>>()? {
                let calls = workspace.delete_variant(listing.id)?;
                output::print(&format!(
                    "deleted {}: {} trials, {calls} calls",
                    listing.name, listing.trials
                ))?;
            }
        }
        _ if stored.is_empty() => output::print("Nothing is stored yet. Start with `sot` or `sot run`.")?,
        _ => {
            let header = ["variant", "trials", "interventions", "sets"].map(String::from).to_vec();
            let rows = stored.into_iter().map(|listing| {
                vec![
                    listing.name,
                    listing.trials.to_string(),
                    listing.interventions.to_string(),
                    listing.sets.join(", "),
                ]
            });
            output::print(&output::columns(&[header].into_iter().chain(rows).collect::<Vec<_>>()))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
