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
        /// Write the built-in versions, not your own
        #[arg(long)]
        built_in: bool,
        /// Also write every saved version, to DIR/versions
        #[arg(long)]
        versions: bool,
        /// Overwrite files that hold another version
        #[arg(long)]
        force: bool,
    },
}

pub fn run(command: Command, home: &Home) -> Result<ExitCode> {
    let Command::Export { dir, built_in, versions, force } = command;
    let library = if built_in { Library::default() } else { Library::read(home.prompts())? };
    let target = Library::read(PromptFolder(dir))?;
    let mut files = BTreeSet::from_iter(library.own().map(|(file, _)| file.clone()));
    files.extend(built_in_prompts().iter().map(|(name, _)| Text::Prompt((*name).into())));
    for file in &files {
        let path = target.path(file);
        ensure!(
            force || !path.exists() || target.text(file) == library.text(file),
            "{} holds another wording, and nothing was written; choose another folder, or pass --force",
            path.display()
        );
    }
    for file in &files {
        PromptFolder::write(&target.path(file), library.text(file).unwrap_or(""))?;
    }
    if versions {
        let workspace = super::open(home, Access::List)?;
        for file in &files {
            let name = version_name(file);
            for version in workspace.versions(&name)? {
                let id = identity::text(&version.text).short();
                let folder = target.folder.for_version(&name, &id, version.name.as_deref());
                PromptFolder::write(&folder.0.join(file.to_string()), &version.text)?;
            }
        }
    }
    let (prompts, others): (Vec<_>, Vec<_>) = files.iter().partition(|file| matches!(file, Text::Prompt(_)));
    let others: String = others.iter().map(|file| format!(", {file}")).collect();
    output::print(&format!("wrote {} prompts{others} to {}", prompts.len(), target.folder.0.display()))?;
    Ok(ExitCode::SUCCESS)
}
