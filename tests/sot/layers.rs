//! The architecture's invariants that can be read off the source.

use std::path::{Path, PathBuf};

/// Each line uses only those below it.
const LAYERS: [&[&str]; 8] = [
    &["cli"],
    &["tui"],
    &["run", "analysis"],
    &["method", "store"],
    &["config"],
    &["trial"],
    &["answer"],
    &["question", "prompt", "model", "text"],
];

/// The product's code under `folder`, without its tests.
fn sources(folder: &str) -> Vec<(PathBuf, String)> {
    let (mut folders, mut files) =
        (vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(folder)], Vec::new());
    while let Some(folder) = folders.pop() {
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.file_stem().is_some_and(|stem| stem == "tests") {
                continue;
            } else if path.is_dir() {
                folders.push(path);
            } else {
                let code = std::fs::read_to_string(&path).unwrap();
                files.push((path, code.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned()));
            }
        }
    }
    files
}

fn forbid(folder: &str, words: &[String]) {
    for (path, code) in sources(folder) {
        let found = words.iter().find(|word| code.contains(*word));
        assert!(found.is_none(), "{} uses {found:?}", path.display());
    }
}

#[test]
fn each_layer_uses_only_those_below_it() {
    for (depth, layer) in LAYERS.iter().enumerate() {
        let above = LAYERS[..depth]
            .concat()
            .into_iter()
            .flat_map(|name| [format!("crate::{name}::"), format!("crate::{name};")]);
        let above: Vec<String> = above.collect();
        layer.iter().for_each(|folder| forbid(folder, &above));
    }
}

#[test]
fn only_the_screen_knows_the_terminal_and_only_the_command_line_clap() {
    for folder in LAYERS.concat() {
        let crates = [("tui", "ratatui::"), ("tui", "crossterm::"), ("cli", "clap::")];
        forbid(
            folder,
            &crates
                .iter()
                .filter(|(owner, _)| *owner != folder)
                .map(|(_, name)| name.to_string())
                .collect::<Vec<_>>(),
        );
    }
}

#[test]
fn the_explorer_and_the_command_line_drive_one_engine() {
    for folder in ["cli", "tui"] {
        forbid(folder, &["method::run", ".complete(", ".save_trial("].map(String::from));
        assert!(sources(folder).iter().any(|(_, code)| code.contains("batch.run(")));
    }
}

#[test]
fn update_and_draw_do_no_io() {
    let io =
        ["std::fs", "std::io", "std::env", "std::process", "tokio", "Store", "Engine", "file::", "println"];
    ["tui/state", "tui/update", "tui/view"]
        .into_iter()
        .for_each(|folder| forbid(folder, &io.map(String::from)));
}
