//! `sot prompts export`: prompts as plain files.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::output;
use crate::config::Home;
use crate::method::{Library, Text, built_in_prompts};
use crate::prompt::PromptFolder;
use crate::trial::identity;
use crate::workspace::{Access, version_name};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write the prompts in force to DIR, with your methods and techniques, ready for --prompts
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
    let library = if built_in { Library::default() } else { Library::read(home.prompts())? };
    let there = Library::read(PromptFolder(dir))?;
    let built_in = built_in_prompts().iter().map(|(name, _)| Text::Prompt((*name).into()));
    let files: BTreeSet<Text> = built_in.chain(library.own().map(|(which, _)| which.clone())).collect();
    for which in &files {
        let path = there.path(which);
        ensure!(
            force || !path.exists() || there.text(which) == library.text(which),
            "{} holds another wording, and nothing was written; choose another folder, or pass --force",
            path.display()
        );
    }
    for which in &files {
        PromptFolder::write(&there.path(which), library.text(which).unwrap_or(""))?;
    }
    if versions {
        let workspace = super::open(home, Access::List)?;
        for which in &files {
            let name = version_name(which);
            for version in workspace.versions(&name)? {
                let folder = there.folder.for_version(
                    &name,
                    &identity::text(&version.text).short(),
                    version.name.as_deref(),
                );
                PromptFolder::write(&folder.0.join(which.to_string()), &version.text)?;
            }
        }
    }
    let prompts = files.iter().filter(|which| matches!(which, Text::Prompt(_))).count();
    let others: String = files.iter().skip(prompts).map(|which| format!(", {which}")).collect();
    output::print(&format!("wrote {prompts} prompts{others} to {}", there.folder.0.display()))?;
    Ok(ExitCode::SUCCESS)
}
