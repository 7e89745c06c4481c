//! Results on their way in and out: bundles, other tools' logs, and Inspect's format.

mod archive;
pub mod bundle;
mod completeness;
mod copy;
pub mod inspect_export;
mod logs;
mod paths;
mod reuse;
mod runs;
mod sets;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

pub use logs::import_logs;
pub use reuse::{SameModel, own_models, reuse_calls};

use crate::trial::Variant;

/// What a file of results is, by its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bundle,
    /// Another tool's.
    Log,
}

/// `None` for any other file, and one that cannot be read. It reads only the start.
pub fn kind_of(path: &Path) -> Option<Kind> {
    let mut head = Vec::new();
    // A pipe can be read only once.
    File::open(Some(path).filter(|path| path.is_file())?)
        .ok()?
        .take(logs::HEAD_BYTES as u64)
        .read_to_end(&mut head)
        .ok()?;
    match archive::first_name(&head) {
        Some(name) if name == bundle::MANIFEST.as_bytes() => Some(Kind::Bundle),
        Some(_) => match archive::Archive::open(path, u64::MAX).ok()?.names() {
            names if names.iter().any(|name| name == bundle::MANIFEST) => Some(Kind::Bundle),
            names => names.iter().any(|name| logs::is_json_name(name)).then_some(Kind::Log),
        },
        None => logs::Tool::of(&head).map(|_| Kind::Log),
    }
}

pub fn is_bundle(path: &Path) -> bool {
    kind_of(path) == Some(Kind::Bundle)
}

/// What an export has written.
pub struct Exported {
    pub trials: usize,
    pub variants: usize,
    /// Notes on what the export of a slice does not hold, and why.
    pub left_out: Vec<String>,
}

/// What an import has added.
#[derive(Default)]
pub struct Imported {
    pub set: String,
    pub variants: Vec<ImportedVariant>,
    /// How many of a bundle's calls were also stored for a model of the user's own.
    pub reused_calls: usize,
    pub is_gpqa: bool,
    pub warnings: Vec<String>,
    /// How the file was read, where there was a choice.
    pub notes: Vec<String>,
}

/// What an import has added of one variant.
pub struct ImportedVariant {
    /// The variant as the receiving store has it.
    pub variant: Arc<Variant>,
    /// What reports call the variant.
    pub label: String,
    pub trials: usize,
    /// How many of the trials were not in the store before.
    pub new_trials: usize,
    /// How many trials have an answer that the tool which ran them read otherwise.
    pub disputed_trials: usize,
    /// The store had other replies to the same calls, so the trials went into a variant of their own.
    pub is_set_apart: bool,
    /// On how many narratives the user has other labels, which stay in force.
    pub other_labels: usize,
}

impl ImportedVariant {
    fn empty(variant: Arc<Variant>) -> Self {
        Self {
            variant,
            label: String::new(),
            trials: 0,
            new_trials: 0,
            disputed_trials: 0,
            is_set_apart: false,
            other_labels: 0,
        }
    }
}
