//! A text that the user can edit and that has versions: a prompt, a method's file or the techniques'.

use super::prompt_files::version_name;
use crate::method::{Library, Setup, Text, analyst};
use crate::prompt::Template;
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

    /// Tries `text` in a copy of `setup`. The error is the mistake that would keep the text from being saved.
    pub fn tried_in(&self, mut setup: Setup, text: &str) -> Result<Setup, String> {
        let which = match self {
            Self::Prompt { stage, .. } if analyst::owns(stage.name) => Text::Prompt(stage.name.to_string()),
            Self::Prompt { stage, .. } => {
                return Template::parse(&stage.rules, text).map(|_| setup).map_err(|error| error.to_string());
            }
            Self::File(which) => which.clone(),
        };
        setup.edit(which.clone(), text);
        let path = setup.library.path(&which);
        let mistake = match &which {
            Text::Prompt(_) => {
                setup.analyst().err().filter(|error| error.path.file_name() == path.file_name())
            }
            Text::Techniques => setup.library.mistake_in(&which).cloned(),
            _ => setup.library.mistake_in(&which).cloned().or_else(|| setup.check_method().err()),
        };
        match mistake {
            Some(error) if error.path == path => Err(format!("line {}: {}", error.line, error.cause)),
            Some(error) => Err(error.to_string()),
            None => Ok(setup),
        }
    }

    /// The file of `library` that holds it, and that file's text with `text` in its place.
    pub fn file_with(&self, setup: &Setup, library: &Library, text: &str) -> Result<(Text, String), String> {
        match self {
            Self::Prompt { stage, .. } => setup.file_with(library, stage, text),
            Self::File(which) => Ok((which.clone(), text.into())),
        }
    }
}
