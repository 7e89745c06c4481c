//! The sets and files that the explorer offers to open.

use std::path::{Path, PathBuf};

use super::{Error, SetSource, Workspace};

const EXTENSIONS: [&str; 10] =
    ["csv", "tsv", "txt", "json", "jsonl", "ndjson", "xlsx", "ods", "parquet", "sot"];

fn with_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

impl SetSource {
    /// A place that was typed where no shell expands `~`.
    pub fn typed(place: &str) -> Self {
        Self::named(with_home(Path::new(place)))
    }
}

impl Workspace {
    /// Lists the question files in `folder`, and its folders with a `/`. Without a folder, the known sets come first.
    pub fn places_in(&self, folder: &str) -> Result<Vec<String>, Error> {
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        for entry in std::fs::read_dir(Path::new(".").join(with_home(Path::new(folder))))
            .into_iter()
            .flatten()
            .flatten()
        {
            let Some(name) = entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))
            else {
                continue;
            };
            let path = entry.path();
            if path.is_dir() {
                folders.push(format!("{folder}{name}/"));
            } else if path
                .extension()
                .is_some_and(|own| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)))
            {
                files.push(format!("{folder}{name}"));
            }
        }
        files.sort();
        folders.sort();
        let known = if folder.is_empty() { self.known_places()? } else { Vec::new() };
        Ok([known, files, folders].concat())
    }
}
