//! `sot results`: what is stored, by variant.

use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::output;
use crate::config::Home;
use crate::spelling;
use crate::workspace::{Access, Listing};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// List the variants as lines of JSON
    #[arg(long, global = true)]
    jsonl: bool,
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
    /// Finds every named variant, so that a wrong name is refused before anything changes.
    fn among<'a>(&self, stored: &'a [Listing]) -> Result<Vec<&'a Listing>> {
        self.variants.iter().map(|name| find(stored, name)).collect()
    }
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let command = args.command.unwrap_or(Command::List);
    let access = if matches!(command, Command::List) { Access::List } else { Access::Edit };
    let workspace = super::open(home, access)?;
    let stored = workspace.variants()?;
    output::warn(workspace.damage_warning().as_slice());
    ensure!(!args.jsonl || matches!(command, Command::List), "--jsonl is for the list; leave it out");
    match &command {
        Command::List if args.jsonl => {
            for Listing { name, label, hidden, trials, interventions, sets, .. } in &stored {
                output::print_json(&json!({
                    "variant": name,
                    "label": label,
                    "hidden": hidden,
                    "trials": trials,
                    "interventions": interventions,
                    "sets": sets,
                }))?;
            }
        }
        Command::List if stored.is_empty() => {
            output::print("Nothing is stored yet. Start with `sot` or `sot run`.")?
        }
        Command::List => output::print(&table(&stored))?,
        Command::Name { variant, name } => {
            let listing = find(&stored, variant)?;
            workspace.name_variant(listing.id, name.as_deref())?;
            let new_label = find(&workspace.variants()?, &listing.name)?.label.clone();
            output::print(&format!("{} is now called {new_label}", listing.label))?;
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
                let Listing { id, label, trials, .. } = listing;
                let calls = workspace.delete_variant(*id)?;
                output::print(&format!("deleted {label}: {trials} trials, {calls} calls"))?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn find<'a>(stored: &'a [Listing], name: &str) -> Result<&'a Listing> {
    ensure!(!stored.is_empty(), "nothing is stored yet; start with `sot run`");
    match stored.iter().find(|listing| listing.label == name || listing.name == name) {
        Some(listing) => Ok(listing),
        None => {
            bail!(spelling::unknown("variant", name, stored.iter().map(|listing| listing.label.as_str())))
        }
    }
}

fn table(stored: &[Listing]) -> String {
    let mut rows =
        vec![["variant", "trials", "interventions", "sets", "full name"].map(String::from).to_vec()];
    for listing in stored {
        rows.push(vec![
            format!("{}{}", listing.label, if listing.hidden { " (hidden)" } else { "" }),
            listing.trials.to_string(),
            listing.interventions.to_string(),
            listing.sets.join(", "),
            listing.name.clone(),
        ]);
    }
    if stored.iter().all(|listing| listing.label == listing.name) {
        for row in &mut rows {
            row.pop();
        }
    }
    output::columns(&rows)
}
