//! Runs the guide's commands as a reader would, and holds the page to what they print.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use crate::home::{Home, text};
use crate::pty::Terminal;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const BLOCK: &str = "```console\n";
const PROMPT: &str = "$ ";

/// A home that has the guide's bundle where the checkout has it. No model can be downloaded there.
fn checkout() -> Home {
    let home = Home::empty();
    std::fs::create_dir(home.path("docs")).unwrap();
    std::fs::copy(Path::new(ROOT).join("docs/guide.sot"), home.path("docs/guide.sot")).unwrap();
    home
}

/// The commands of a block. A command goes on over the lines of a here-document.
fn commands(block: &str) -> Vec<String> {
    let mut commands = Vec::new();
    let mut lines = block.lines();
    while let Some(line) = lines.next() {
        let Some(command) = line.strip_prefix(PROMPT) else { continue };
        let mut command = command.to_owned();
        if command.ends_with("<<'END'") {
            let document = Vec::from_iter(lines.by_ref().take_while(|&line| line != "END"));
            command += &format!("\n{}\nEND", document.join("\n"));
        }
        commands.push(command);
    }
    commands
}

/// What a shell prints for `command`, after the `exports` of earlier commands. Progress lines depend on the clock,
/// and are left out.
fn output(home: &Home, exports: &str, command: &str) -> String {
    let binary = Path::new(env!("CARGO_BIN_EXE_sot")).parent().unwrap().display();
    let output = Command::new("sh")
        .args(["-c", &format!("exec 2>&1; PATH='{binary}':$PATH\n{exports}{command}")])
        .env_clear()
        .envs(home.variables())
        .current_dir(home.path(""))
        .output()
        .unwrap();
    let printed = text(&output.stdout);
    assert!(output.status.success(), "{command}\n{printed}");
    printed.split_inclusive('\n').filter(|line| !line.contains(" calls/min")).collect()
}

#[test]
fn the_guides_reference_output_is_what_its_commands_print() {
    let path = Path::new(ROOT).join("docs/guide.md");
    let guide = std::fs::read_to_string(&path).unwrap();
    let (home, mut exports) = (checkout(), String::new());
    let mut parts = guide.split(BLOCK);
    let mut printed = parts.next().unwrap().to_owned();
    for part in parts {
        let (block, prose) = part.split_once("```\n").unwrap();
        printed += BLOCK;
        for command in commands(block) {
            printed += &format!("{PROMPT}{command}\n{}", output(&home, &exports, &command));
            if command.starts_with("export ") {
                exports += &format!("{command}\n");
            }
        }
        printed += &format!("```\n{prose}");
    }
    assert!(printed.contains("$ sot why"));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, printed).unwrap();
    } else {
        let difference = similar::TextDiff::from_lines(&guide, &printed).unified_diff().to_string();
        assert!(guide == printed, "{difference}\nUPDATE_DOCS=1 cargo test reference rewrites the page");
    }
}

#[test]
fn the_explorer_opens_on_the_guides_trials_which_are_in_the_built_in_set() {
    let home = checkout();
    home.ok("import docs/guide.sot");
    home.ok("run samples --id lac-diploid --model builtin:HuggingFaceTB/SmolLM3-3B");
    assert_eq!(home.lines("results --jsonl")[0]["sets"], serde_json::json!(["samples"]));
    Terminal::start(&home, "", &[]).sees("stored trials of").press("w").sees("The model is usually wrong");
}

#[test]
fn the_reference_names_every_json_field() {
    let reference = std::fs::read_to_string(Path::new(ROOT).join("docs/reference/json.md")).unwrap();
    let home = checkout();
    home.write("settings.toml", "model = 'builtin:HuggingFaceTB/SmolLM3-3B'");
    let mut missing = BTreeSet::new();
    for command in [
        "import docs/guide.sot",
        "run samples --id lac-diploid",
        "run samples --dry-run",
        "why samples --id lac-diploid",
        "trace samples --id lac-diploid --no-solves",
        "explain --variant story-of-thought/smollm3-3b",
        "improve samples --edit solve --dry-run",
        "plan samples --detect 10",
        "trials",
        "results",
        "note --id lac-diploid --star",
        "export again.sot",
        "questions samples",
    ] {
        let lines = home.lines(&format!("{command} --jsonl"));
        assert!(!lines.is_empty(), "{command}");
        for field in lines.iter().flat_map(|line| line.as_object().unwrap().keys()) {
            if !reference.contains(&format!("`{field}`")) {
                missing.insert(format!("{command}: {field}"));
            }
        }
    }
    assert!(missing.is_empty(), "{missing:#?}");
}
