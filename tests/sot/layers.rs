//! The architecture's invariants that can be read off the source.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// Each line uses only those below it.
const LAYERS: [&[&str]; 13] = [
    &["cli"],
    &["tui"],
    &["workspace"],
    &["probe", "transfer"],
    &["run", "analysis"],
    &["store", "config"],
    &["method"],
    &["trial"],
    &["answer"],
    &["question", "prompt", "model"],
    &["file"],
    &["text"],
    &["spelling", "signals"],
];

/// What one file of the product says, without its comments and its tests.
#[derive(Default)]
struct Source {
    path: PathBuf,
    /// Such as `crate::run::Engine`, with lists taken apart and `super` resolved.
    paths: BTreeSet<String>,
    /// Every identifier and string.
    words: BTreeSet<String>,
}

impl Source {
    /// `module` is the file's path from the crate's root.
    fn parse(code: &str, module: &[&str]) -> Self {
        let mut source = Self::default();
        source.read(code.parse().unwrap(), &[], module);
        source
    }

    fn read(&mut self, tokens: TokenStream, prefix: &[String], module: &[&str]) {
        let (mut path, mut goes_on, mut in_test) = (prefix.to_vec(), true, false);
        for token in tokens {
            match token {
                TokenTree::Punct(mark) if in_test => in_test = mark.as_char() != ';',
                TokenTree::Group(group) if in_test => in_test = group.delimiter() != Delimiter::Brace,
                _ if in_test => {}
                TokenTree::Punct(mark) if mark.as_char() == ':' => goes_on = true,
                TokenTree::Ident(word) => {
                    if !std::mem::take(&mut goes_on) {
                        path.clear();
                    }
                    match word.to_string().as_str() {
                        "crate" => path = vec!["crate".into()],
                        "super" if path.first().is_some_and(|first| first == "crate") => _ = path.pop(),
                        "super" => {
                            path = [&["crate"], &module[..module.len() - 1]]
                                .concat()
                                .into_iter()
                                .map(Into::into)
                                .collect()
                        }
                        word => path.push(word.into()),
                    }
                    self.paths.insert(path.join("::"));
                    self.words.insert(word.to_string());
                }
                TokenTree::Group(group) => {
                    let text = group.stream().to_string();
                    in_test = text == "cfg (test)";
                    if !text.starts_with("doc =") {
                        let is_list = goes_on && group.delimiter() == Delimiter::Brace;
                        self.read(group.stream(), if is_list { &path } else { &[] }, module);
                    }
                    path.clear();
                }
                other => {
                    self.words.insert(other.to_string());
                    goes_on = other.to_string() == ",";
                    path = if goes_on { prefix.to_vec() } else { Vec::new() };
                }
            }
        }
    }

    fn forbid(&self, names: &[&str]) {
        let found = names.iter().find(|name| self.words.contains(**name) || self.paths.contains(**name));
        assert!(found.is_none(), "{} uses {found:?}", self.path.display());
    }

    /// The top-level modules that it uses.
    fn modules(&self) -> BTreeSet<&str> {
        self.paths.iter().filter_map(|path| path.strip_prefix("crate::")?.split("::").next()).collect()
    }
}

fn sources(folder: &str) -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut paths, mut sources) =
        (vec![root.join(folder), root.join(folder).with_extension("rs")], Vec::new());
    while let Some(path) = paths.pop() {
        if path
            .file_stem()
            .is_some_and(|stem| ["tests", "scripted", "made_up"].iter().any(|name| stem == *name))
        {
            continue;
        } else if path.is_dir() {
            paths.extend(std::fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.is_file() && path.extension().is_some_and(|extension| extension == "rs") {
            let inside = path.strip_prefix(&root).unwrap().with_extension("");
            let module: Vec<&str> =
                inside.iter().map(|part| part.to_str().unwrap()).filter(|part| *part != "mod").collect();
            sources.push(Source {
                path: path.clone(),
                ..Source::parse(&std::fs::read_to_string(&path).unwrap(), &module)
            });
        }
    }
    assert!(!sources.is_empty(), "there is no {folder}");
    sources
}

/// Each of `names` is an identifier, a quoted string or the start of a path.
#[track_caller]
fn forbid(folder: &str, names: &[&str]) {
    let all = sources(folder);
    assert!(!all.is_empty(), "there is no {folder}");
    all.iter().for_each(|source| source.forbid(names));
}

fn all_but(owner: &str) -> impl Iterator<Item = &'static str> {
    LAYERS.concat().into_iter().filter(move |folder| *folder != owner)
}

#[test]
fn imports_are_read_in_every_form() {
    let code = "use crate::{a, b::{c, d}, e as f};\nuse super::super::g;\nuse super::h;\n/// crate::doc\n\
                fn x() { m!(crate::i::j); let k: crate::l::M; }\n#[cfg(test)]\nmod tests { use crate::t; }\nuse crate::z;";
    let source = Source::parse(code, &["own", "file"]);
    assert_eq!(Vec::from_iter(source.modules()), ["a", "b", "e", "g", "i", "l", "own", "z"]);
    assert!(source.paths.contains("crate::b::d"));
}

#[test]
fn each_layer_uses_only_those_below_it() {
    for (depth, layer) in LAYERS.iter().enumerate() {
        let below = LAYERS[depth + 1..].concat();
        for (folder, source) in
            layer.iter().flat_map(|folder| sources(folder).into_iter().map(move |source| (folder, source)))
        {
            let above = source.modules().into_iter().find(|used| used != folder && !below.contains(used));
            assert!(above.is_none(), "{} uses {above:?}", source.path.display());
        }
    }
}

#[test]
fn only_the_screen_knows_the_terminal_and_only_the_command_line_clap() {
    all_but("tui").for_each(|folder| forbid(folder, &["ratatui", "crossterm"]));
    all_but("cli").for_each(|folder| forbid(folder, &["clap"]));
}

#[test]
fn temporary_files_and_ctrl_c_each_have_one_owner() {
    all_but("file").for_each(|folder| forbid(folder, &["tempfile", "temp_dir"]));
    all_but("signals").for_each(|folder| forbid(folder, &["tokio::signal"]));
}

#[test]
fn the_front_ends_run_trials_only_through_the_workspace() {
    for folder in ["cli", "tui"] {
        forbid(
            folder,
            &["Engine", "Batch", "Store::open", "method::run", "complete", "save_trial", "save_variant"],
        );
    }
}

#[test]
fn only_the_methods_name_a_stage_or_a_technique() {
    let names =
        ["clarify", "narrate", "solve", "narrate.md", "story-of-thought", "analogy", "metaphor", "AN"];
    let quoted = names.map(|name| format!("{name:?}"));
    all_but("method").for_each(|folder| forbid(folder, &quoted.each_ref().map(String::as_str)));
}

#[test]
fn screens_do_io_only_through_tasks() {
    let io = ["std::fs", "std::io", "std::env", "std::process", "tokio", "Store", "crate::file", "println"];
    let library_io = ["Workspace", "read_again", "find_method", "files", "strays"];
    let drawn = ["tui/app", "tui/chrome", "tui/screens", "tui/widgets"].into_iter().flat_map(sources);
    for source in drawn.filter(|source| !source.path.ends_with("look_ups.rs")) {
        source.forbid(&[&io[..], &library_io].concat());
    }
    forbid("tui/session", &io);
}

#[test]
fn drawing_changes_nothing_shared_and_widgets_know_no_screen() {
    forbid("tui", &["std::cell"]);
    forbid("tui/widgets", &["screens"]);
}
