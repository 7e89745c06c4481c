//! Writing the user's prompts, methods and techniques to their files, and keeping every version of their text.

use super::store::Version;
use super::{Error, Workspace};
use crate::method::{Library, Text};
use crate::prompt::PromptFolder;

/// Returns the name under which the versions and the draft of a file are kept.
pub fn version_name(file: &Text) -> String {
    match file {
        Text::Prompt(name) => name.clone(),
        other => other.to_string(),
    }
}

impl Workspace {
    /// Lists the saved versions of the prompt or file called `name`, the newest first.
    pub fn versions(&self, name: &str) -> Result<Vec<Version>, Error> {
        Ok(self.store().versions(name)?)
    }

    /// Gives `label` to the version of `name` that has this text. An empty label removes the present label.
    pub fn label_version(&self, name: &str, text: &str, label: &str) -> Result<(), Error> {
        Ok(self.store().save_version(name, text, Some(label))?)
    }

    /// Saves a version of each of the user's files.
    pub fn save_versions(&self, library: &Library) -> Result<(), Error> {
        for (file, _) in library.own() {
            self.save_version(library, file)?;
        }
        Ok(())
    }

    /// Saves a version of one file and, if the file is a method's, of each prompt inside it.
    fn save_version(&self, library: &Library, file: &Text) -> Result<(), Error> {
        let Some(text) = library.text(file) else { return Ok(()) };
        self.store().save_version(&version_name(file), text, None)?;
        if let Text::Method(name) = file
            && let Some(entry) = library.method(name)
            && let Ok(method) = &entry.spec
        {
            for stage in &method.stages {
                if let Some(wording) = &stage.own_wording {
                    self.store().save_version(&method.prompt_name(stage), wording, None)?;
                }
            }
        }
        Ok(())
    }

    /// Writes one file as `library` has it. The old text and the new are both saved as versions first.
    pub fn write_file(&self, library: &Library, file: &Text) -> Result<(), Error> {
        self.save_version(&library.read_again()?, file)?;
        self.save_version(library, file)?;
        PromptFolder::write(&library.path(file), library.text(file).unwrap_or("")).map_err(Error::Write)
    }
}
