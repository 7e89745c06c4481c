//! Temporary copies are private, and go with the process.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use crate::bundle_contents::RELEASED;
use crate::home::Home;
use crate::model::{Model, until};
use crate::pty::{self, Terminal};

fn listed(folder: &Path) -> Vec<PathBuf> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

fn is_private(path: &Path) -> bool {
    path.metadata().unwrap().permissions().mode() & 0o077 == 0
}

/// An import that has unpacked its bundle, and cannot end while the connection holds the store's lock.
fn held_import(home: &Home, shell_prefix: &str) -> (Child, rusqlite::Connection) {
    std::fs::write(home.path("study.sot"), RELEASED).unwrap();
    std::fs::create_dir(home.path("tmp")).unwrap();
    home.ok("results");
    let lock = home.store();
    lock.execute_batch("BEGIN IMMEDIATE").unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{shell_prefix} exec \"$0\" import study.sot"), env!("CARGO_BIN_EXE_sot")]);
    shell.env_clear().envs(home.variables()).env("TMPDIR", home.path("tmp")).current_dir(home.path(""));
    let child = shell.stdout(Stdio::null()).spawn().unwrap();
    assert!(until(|| listed(&home.path("tmp")).iter().any(|folder| folder.join("results.db").exists())));
    (child, lock)
}

#[test]
fn a_signal_ends_an_import_as_usual_and_leaves_no_copy() {
    for (name, number) in [("HUP", 1), ("INT", 2), ("TERM", 15)] {
        // A signal that the tests were started to ignore would be ignored by the import too.
        let probe = Command::new("sh").args(["-c", &format!("kill -{name} $$")]).status().unwrap();
        if probe.success() {
            continue;
        }
        let home = Home::empty();
        let (mut import, _lock) = held_import(&home, "");
        let folder = &listed(&home.path("tmp"))[0];
        assert!(is_private(folder) && is_private(&folder.join("results.db")));
        pty::signal(import.id(), name);
        assert_eq!(import.wait().unwrap().signal(), Some(number));
        assert_eq!(listed(&home.path("tmp")), Vec::<PathBuf>::new(), "{name}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_hangup_that_nohup_ignores_ends_nothing() {
    let home = Home::empty();
    let (mut import, lock) = held_import(&home, "trap '' HUP;");
    pty::signal(import.id(), "HUP");
    drop(lock);
    assert!(import.wait().unwrap().success() && listed(&home.path("tmp")).is_empty());
}

#[test]
fn an_outside_editors_file_is_private_and_goes_with_the_explorer() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    home.write("editor.sh", "echo \"$1\" > edited; echo ready-for-keys; read -r line");
    let arguments = format!("quiz.jsonl --model {}", model.spec());
    let screen = Terminal::start(&home, &arguments, &[("VISUAL", "sh editor.sh")]);
    screen.sees("Sample 1").press("e\x0f").sees("ready-for-keys");
    let file = PathBuf::from(home.read("edited").trim());
    assert!(is_private(&file) && is_private(file.parent().unwrap()));
    screen.signal("TERM");
    assert_eq!(screen.press("\r").exit_status(), 143);
    assert!(!file.parent().unwrap().exists());
}
