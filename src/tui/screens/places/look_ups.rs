//! What the open menu offers.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::workspace::{SetSource, Workspace};

const KINDS: [&str; 10] = ["csv", "tsv", "txt", "json", "jsonl", "ndjson", "xlsx", "ods", "parquet", "sot"];

fn with_home(path: &Path) -> PathBuf {
    let inside = path.strip_prefix("~").ok().zip(std::env::home_dir());
    inside.map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}

pub fn expand(source: SetSource) -> SetSource {
    SetSource { place: with_home(&source.place), ..source }
}

/// The files in `folder` and, ending in `/`, its folders. Without one, named and earlier sets come first.
pub fn list(workspace: &Workspace, folder: &str) -> Result<Vec<String>> {
    let mut places = if folder.is_empty() { workspace.known_places()? } else { Vec::new() };
    let entries =
        std::fs::read_dir(Path::new(".").join(with_home(Path::new(folder)))).into_iter().flatten().flatten();
    let mut found: Vec<(bool, String)> = entries
        .filter_map(|entry| {
            let (path, name) = (entry.path(), entry.file_name().into_string().ok()?);
            let readable = path
                .extension()
                .is_some_and(|kind| KINDS.iter().any(|known| kind.eq_ignore_ascii_case(known)));
            (!name.starts_with('.') && (readable || path.is_dir())).then(|| (path.is_dir(), name))
        })
        .collect();
    found.sort();
    places.extend(
        found
            .into_iter()
            .map(|(is_folder, name)| format!("{folder}{name}{}", if is_folder { "/" } else { "" })),
    );
    Ok(places)
}
