//! A text that the user can edit and that has versions: a prompt, a method's file or the techniques'.

use super::prompt_files::version_name;
use crate::method::{Library, Setup, Text};
use crate::trial::{MethodSpec, StageSpec, Variant, identity};

#[derive(Clone, Debug, PartialEq)]
pub enum Editable {
    Prompt { name: String, stage: Box<StageSpec> },
    File(Text),
}

impl Editable {
    pub fn prompt(method: &MethodSpec, stage: &StageSpec) -> Self {
        Self::Prompt { name: method.prompt_name(stage), stage: Box::new(stage.clone()) }
    }

    /// The name that its versions and its unsaved edit are kept under.
    pub fn name(&self) -> String {
        match self {
            Self::Prompt { name, .. } => name.clone(),
            Self::File(which) => version_name(which),
        }
    }

    /// What a version is called until the user names it, as in the name of a variant that has it.
    pub fn name_of_version(&self, text: &str) -> String {
        format!("{}~{}", self.name(), identity::text(text).short())
    }

    pub fn built_in(&self) -> Option<&'static str> {
        match self {
            Self::Prompt { stage, .. } => stage.built_in.filter(|_| stage.own_wording.is_none()),
            Self::File(which) => Library::built_in(which),
        }
    }

    /// The text in use.
    pub fn text<'a>(&'a self, setup: &'a Setup) -> &'a str {
        match self {
            Self::Prompt { stage, .. } => setup.wording(setup.method.stage(stage.name).unwrap_or(stage)),
            Self::File(which) => setup.library.text(which).unwrap_or(""),
        }
    }

    /// The variant that `setup` would make with `text` in use.
    pub fn variant_with(&self, setup: &Setup, text: &str) -> Option<Variant> {
        let (which, file) = self.file_with(setup, &setup.library, text).ok()?;
        let mut setup = setup.clone();
        setup.edit(which, &file);
        Some(setup.variant())
    }

    /// The file of `library` that holds it, and that file's text with `text` in its place.
    pub fn file_with(&self, setup: &Setup, library: &Library, text: &str) -> Result<(Text, String), String> {
        match self {
            Self::Prompt { stage, .. } => setup.file_with(library, stage, text),
            Self::File(which) => Ok((which.clone(), text.into())),
        }
    }
}
