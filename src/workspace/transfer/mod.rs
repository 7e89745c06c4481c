//! Results on their way in and out: bundles, other tools' logs, and Inspect's format.

mod archive;
pub mod bundle;
mod completeness;
mod copy;
mod flat;
pub mod inspect_export;
mod logs;
mod paths;
mod reuse;
mod runs;
mod sets;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use copy::Copied;
pub use flat::{Column, FlatFormat, FlatWriter};
pub use logs::import_logs;
pub use reuse::reuse_calls;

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
        .take(logs::HEAD)
        .read_to_end(&mut head)
        .ok()?;
    match archive::first_name(&head) {
        Some(name) if name == bundle::MANIFEST.as_bytes() => Some(Kind::Bundle),
        Some(_) => match archive::Archive::open(path, u64::MAX).ok()?.names() {
            names if names.iter().any(|name| name == bundle::MANIFEST) => Some(Kind::Bundle),
            names => names.iter().any(|name| logs::is_json(name)).then_some(Kind::Log),
        },
        None => logs::Tool::of(&head).map(|_| Kind::Log),
    }
}

/// What an import has added.
#[derive(Default)]
pub struct Imported {
    pub set: String,
    pub variants: Vec<Copied>,
    pub is_gpqa: bool,
    pub warnings: Vec<String>,
    /// How the file was read, where there was a choice.
    pub notes: Vec<String>,
}
