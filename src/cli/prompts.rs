//! `sot prompts export`: prompts as plain files.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::output;
use crate::config::Home;
use crate::prompt::{PromptFolder, PromptName, Prompts};
use crate::store::Store;
use crate::trial::Digest;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write the prompts in force to DIR, ready for --prompts
    Export {
        dir: PathBuf,
        /// Write the built-in wordings, not your own
        #[arg(long)]
        built_in: bool,
        /// Also write every saved wording, to DIR/versions
        #[arg(long)]
        versions: bool,
        /// Overwrite files that hold another wording
        #[arg(long)]
        force: bool,
    },
}

pub fn run(command: Command, home: &Home) -> Result<ExitCode> {
    let Command::Export { dir, built_in, versions, force } = command;
    let prompts = if built_in { Prompts::default() } else { home.prompts().read()? };
    let folder = PromptFolder(dir);
    let there = folder.read()?;
    for name in PromptName::ALL {
        let path = folder.path(name);
        ensure!(
            force || !path.exists() || there.text(name) == prompts.text(name),
            "{} holds another wording, and nothing was written; choose another folder, or pass --force",
            path.display()
        );
    }
    PromptName::ALL.into_iter().try_for_each(|name| folder.write(name, prompts.text(name)))?;
    if versions {
        let store = Store::open(&home.store())?;
        for name in PromptName::ALL {
            for version in store.versions(name)? {
                folder.write_version(
                    name,
                    &Digest::of(&version.text).short(),
                    version.name.as_deref(),
                    &version.text,
                )?;
            }
        }
    }
    output::print(&format!("wrote {} prompts to {}", PromptName::ALL.len(), folder.0.display()))?;
    Ok(ExitCode::SUCCESS)
}
