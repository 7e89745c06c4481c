//! Prompts as files, `NAME.md`.

use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{PromptName, Prompts};
use crate::{file, spelling};

#[derive(Clone, Debug)]
pub struct PromptFolder(pub PathBuf);

/// The same wording is the same prompt, whichever editor saved it.
pub fn tidy(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n").trim_end().to_owned()
}

impl PromptFolder {
    pub fn path(&self, name: PromptName) -> PathBuf {
        self.0.join(format!("{name}.md"))
    }

    /// A folder that does not exist replaces nothing.
    pub fn read(&self) -> Result<Prompts> {
        let mut prompts = Prompts::default();
        for name in PromptName::ALL {
            let path = self.path(name);
            match file::read_text(&path) {
                Ok(text) => prompts.set(name, &tidy(&text)),
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => return Err(error).context(format!("cannot read {}", path.display())),
            }
        }
        Ok(prompts)
    }

    /// A warning for each file that looks meant as a prompt and is not read.
    pub fn strays(&self) -> Vec<String> {
        let entries = std::fs::read_dir(&self.0).into_iter().flatten().flatten();
        let stray = |path: PathBuf| {
            let stem = path.file_stem()?.to_str().filter(|stem| !stem.starts_with(['.', '#']))?;
            let meant = spelling::nearest(stem, PromptName::ALL.map(PromptName::name))?;
            let shadowed = self.0.join(format!("{meant}.md")).exists();
            (!shadowed).then(|| format!("{} is not read; did you mean {meant}.md?", path.display()))
        };
        entries.filter_map(|entry| stray(entry.path())).collect()
    }

    pub fn write(&self, name: PromptName, text: &str) -> Result<()> {
        file::replace(&self.path(name), &if text.is_empty() { String::new() } else { format!("{text}\n") })
    }

    /// Writes a saved wording into a folder of its own under `versions`, which it returns.
    pub fn write_version(
        &self,
        name: PromptName,
        id: &str,
        label: Option<&str>,
        text: &str,
    ) -> Result<PathBuf> {
        let safe =
            |label: &str| label.chars().take(40).map(|c| if c.is_alphanumeric() { c } else { '-' }).collect();
        let parts: Vec<String> = [name.to_string(), id.into()].into_iter().chain(label.map(safe)).collect();
        let folder = Self(self.0.join("versions").join(parts.join("-")));
        folder.write(name, text)?;
        Ok(folder.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_saved_on_windows_is_the_same_prompt() {
        let dir = tempfile::tempdir().unwrap();
        let folder = PromptFolder(dir.path().into());
        let saved = format!("\u{feff}{}\r\n\r\n", PromptName::Solve.built_in().replace('\n', "\r\n"));
        std::fs::write(folder.path(PromptName::Solve), &saved).unwrap();
        assert_eq!(folder.read().unwrap(), Prompts::default());
        let wide: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        std::fs::write(folder.path(PromptName::Solve), wide).unwrap();
        assert_eq!(folder.read().unwrap(), Prompts::default());
    }

    #[test]
    fn a_misnamed_file_is_pointed_out() {
        let dir = tempfile::tempdir().unwrap();
        for name in ["narate.md", "solve.txt", "README.md", "judge.md"] {
            std::fs::write(dir.path().join(name), "x").unwrap();
        }
        assert_eq!(PromptFolder(dir.path().into()).strays().len(), 2);
    }
}
