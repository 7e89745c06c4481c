//! The paths of the files in a prompt folder, and the form of their text.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::file;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PromptFolder(pub PathBuf);

/// Evens out line breaks and trims the end, so that the same wording is the same prompt whichever editor saved it.
pub fn tidy(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n").trim_end().to_owned()
}

impl PromptFolder {
    pub fn prompt(&self, name: &str) -> PathBuf {
        self.0.join(format!("{name}.md"))
    }

    pub fn methods(&self) -> PathBuf {
        self.0.join("methods")
    }

    pub fn method(&self, name: &str) -> PathBuf {
        self.methods().join(format!("{name}.toml"))
    }

    pub fn techniques(&self) -> PathBuf {
        self.0.join("techniques.toml")
    }

    /// The folder under `versions` for one saved wording.
    pub fn for_version(&self, name: &str, id: &str, label: Option<&str>) -> Self {
        let safe = |part: &str, longest: usize| -> String {
            part.chars().take(longest).map(|c| if c.is_alphanumeric() { c } else { '-' }).collect()
        };
        let mut parts = vec![safe(name, 64), safe(id, 64)];
        parts.extend(label.map(|label| safe(label, 40)));
        Self(self.0.join("versions").join(parts.join("-")))
    }

    /// Writes a tidy text as editors save it, with a last line break.
    pub fn write(path: &Path, text: &str) -> Result<()> {
        file::replace(path, &if text.is_empty() { String::new() } else { format!("{text}\n") })
    }
}
