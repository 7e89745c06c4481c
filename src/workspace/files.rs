//! Writing prompts, methods and techniques, and keeping every version of them.

use super::{Error, Workspace};
use crate::method::{Library, Text};
use crate::prompt::PromptFolder;

/// The name under which the versions and the draft of a file are kept.
pub fn version_name(which: &Text) -> String {
    match which {
        Text::Prompt(name) => name.clone(),
        file => file.to_string(),
    }
}

impl Workspace {
    /// Keeps the text of each of the user's files, and of each prompt inside a method's.
    pub fn save_versions(&self, library: &Library) -> Result<(), Error> {
        library.own().try_for_each(|(which, _)| self.save_version(library, which))
    }

    fn save_version(&self, library: &Library, which: &Text) -> Result<(), Error> {
        let Some(text) = library.text(which) else { return Ok(()) };
        self.store().save_version(&version_name(which), text, None)?;
        if let Text::Method(name) = which
            && let Some(Ok(method)) = library.method(name).map(|entry| &entry.spec)
        {
            for stage in &method.stages {
                if let Some(wording) = &stage.own_wording {
                    self.store().save_version(&method.prompt_name(stage), wording, None)?;
                }
            }
        }
        Ok(())
    }

    /// Writes one file as `library` has it. The old text and the new are both kept before the file changes.
    pub fn write_file(&self, library: &Library, which: &Text) -> Result<(), Error> {
        self.save_version(&library.read_again()?, which)?;
        self.save_version(library, which)?;
        PromptFolder::write(&library.path(which), library.text(which).unwrap_or("")).map_err(Error::Write)
    }
}
