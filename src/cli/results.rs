//! `sot results`: what is stored, by variant.

use std::process::ExitCode;

use anyhow::{Result, anyhow, ensure};

use super::output;
use crate::config::Home;
use crate::spelling;
use crate::workspace::{Access, Listing};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the variants that have trials (the default)
    List,
    /// Give a variant a name of your own, or take that name away
    Name { variant: String, name: Option<String> },
    /// Leave variants out of reports, and keep their trials
    Hide(Variants),
    /// Bring hidden variants back
    Show(Variants),
    /// Delete variants, with their notes and the calls that no other variant uses
    Delete(Variants),
}

#[derive(clap::Args)]
struct Variants {
    /// Names as `sot results` lists them
    #[arg(required = true)]
    variants: Vec<String>,
}

impl Variants {
    /// Every name is checked before anything changes.
    fn among<'a>(&self, stored: &'a [Listing]) -> Result<Vec<&'a Listing>> {
        self.variants.iter().map(|name| find(stored, name)).collect()
    }
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let command = args.command.unwrap_or(Command::List);
    let workspace =
        super::open(home, if matches!(command, Command::List) { Access::List } else { Access::Delete })?;
    let stored = workspace.variants()?;
    output::warn(workspace.damage_warning().as_slice());
    match &command {
        Command::List if stored.is_empty() => {
            output::print("Nothing is stored yet. Start with `sot` or `sot run`.")?
        }
        Command::List => output::print(&table(&stored))?,
        Command::Name { variant, name } => {
            let listing = find(&stored, variant)?;
            workspace.name_variant(listing.id, name.as_deref())?;
            let renamed = workspace.variants()?;
            output::print(&format!(
                "{} is now called {}",
                listing.label,
                find(&renamed, &listing.name)?.label
            ))?;
        }
        Command::Hide(variants) | Command::Show(variants) => {
            let hidden = matches!(command, Command::Hide(_));
            for listing in variants.among(&stored)? {
                workspace.hide_variant(listing.id, hidden)?;
                output::print(&format!("{} is {}", listing.label, if hidden { "hidden" } else { "shown" }))?;
            }
        }
        Command::Delete(variants) => {
            ensure!(!stored.is_empty(), "nothing is stored, so there is nothing to delete");
            for listing in variants.among(&stored)? {
                let calls = workspace.delete_variant(listing.id)?;
                output::print(&format!(
                    "deleted {}: {} trials, {calls} calls",
                    listing.label, listing.trials
                ))?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn find<'a>(stored: &'a [Listing], name: &str) -> Result<&'a Listing> {
    ensure!(!stored.is_empty(), "nothing is stored yet; start with `sot run`");
    let found = stored.iter().find(|listing| listing.label == name || listing.name == name);
    found.ok_or_else(|| {
        anyhow!(spelling::unknown("variant", name, stored.iter().map(|one| one.label.as_str())))
    })
}

fn table(stored: &[Listing]) -> String {
    let has_labels = stored.iter().any(|listing| listing.label != listing.name);
    let header =
        ["variant", "trials", "interventions", "sets"].into_iter().chain(has_labels.then_some("full name"));
    let rows = stored.iter().map(|listing| {
        let mut row = vec![
            format!("{}{}", listing.label, if listing.hidden { " (hidden)" } else { "" }),
            listing.trials.to_string(),
            listing.interventions.to_string(),
            listing.sets.join(", "),
        ];
        row.extend(has_labels.then(|| listing.name.clone()));
        row
    });
    output::columns(&[header.map(String::from).collect()].into_iter().chain(rows).collect::<Vec<_>>())
}
