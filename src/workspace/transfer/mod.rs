//! Imports and exports results: bundles, other tools' logs, and logs for Inspect.

mod archive;
pub mod bundle;
mod bundle_export;
mod completeness;
mod copy;
mod import;
mod inspect_export;
mod local_paths;
mod logs;
mod reuse;
mod runs;
mod sets;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

pub use reuse::SameModel;

use crate::trial::Variant;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultsFile {
    Bundle,
    /// Another tool's results.
    Log,
}

/// Recognises a file of results by its content. Returns `None` for any other file, or one that cannot be read.
pub fn kind_of(path: &Path) -> Option<ResultsFile> {
    // A pipe can be read only once.
    if !path.is_file() {
        return None;
    }
    let mut head = Vec::new();
    File::open(path).ok()?.take(logs::HEAD_BYTES as u64).read_to_end(&mut head).ok()?;
    let Some(first_name) = archive::first_name(&head) else {
        return logs::Tool::of(&head).and(Some(ResultsFile::Log));
    };
    // The first name also shows in a bundle that is cut short, whose list of names is lost.
    if first_name == bundle::MANIFEST.as_bytes() {
        return Some(ResultsFile::Bundle);
    }
    let names = archive::Archive::open(path, u64::MAX).ok()?.names();
    if names.iter().any(|name| name == bundle::MANIFEST) {
        return Some(ResultsFile::Bundle);
    }
    names.iter().any(|name| logs::is_json_name(name)).then_some(ResultsFile::Log)
}

pub fn is_bundle(path: &Path) -> bool {
    kind_of(path) == Some(ResultsFile::Bundle)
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
    pub sets: Vec<String>,
    pub variants: Vec<ImportedVariant>,
    /// How many of a bundle's calls were also stored for a model of the user's own.
    pub reused_calls: usize,
    pub is_gpqa: bool,
    pub warnings: Vec<String>,
    /// How the file was read, where there was a choice.
    pub notes: Vec<String>,
}

/// What an import has added of one variant on one set.
pub struct ImportedVariant {
    /// The variant as the receiving store has it.
    pub variant: Arc<Variant>,
    pub set: String,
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
    fn empty(variant: Arc<Variant>, set: &str) -> Self {
        Self {
            variant,
            set: set.into(),
            label: String::new(),
            trials: 0,
            new_trials: 0,
            disputed_trials: 0,
            is_set_apart: false,
            other_labels: 0,
        }
    }
}
