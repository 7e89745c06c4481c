//! Writes the manual's page of commands from the arguments' definitions, and checks the manual's examples against them.

use clap::{Arg, CommandFactory, Parser};

use super::Cli;
use crate::manual;

/// The headings under which several commands have the same options. The page lists those once.
const SHARED: [&str; 4] =
    ["Variants (lists multiply out)", "Limits", "Selecting questions", "Reading the file"];

fn row(arg: &Arg) -> String {
    let value = arg.get_value_names().map_or(arg.get_id().as_str().to_uppercase(), |names| names.join(" "));
    let name = match arg.get_long() {
        Some(long) if arg.get_action().takes_values() => format!("--{long} {value}"),
        Some(long) => format!("--{long}"),
        None => value,
    };
    let mut meaning = arg.get_help().map(ToString::to_string).unwrap_or_default();
    if arg.get_action().takes_values() {
        let choices =
            Vec::from_iter(arg.get_possible_values().iter().map(|one| format!("`{}`", one.get_name())));
        if !choices.is_empty() {
            meaning += &format!(" (one of {})", choices.join(", "));
        }
        for default in arg.get_default_values() {
            meaning += &format!(" [default: {}]", default.display());
        }
    }
    format!("| `{name}` | {} |\n", meaning.trim().replace('|', "\\|"))
}

/// The rows of a command's arguments under one heading of its help, or of all of them.
fn rows(command: &clap::Command, heading: Option<&str>) -> Vec<String> {
    let shown = command.get_arguments().filter(|arg| !arg.is_hide_set());
    shown.filter(|arg| heading.is_none() || arg.get_help_heading() == heading).map(row).collect()
}

fn table(rows: &[String]) -> String {
    if rows.is_empty() {
        String::new()
    } else {
        format!("\n| Argument | Meaning |\n|---|---|\n{}", rows.concat())
    }
}

/// The section of `command` and those of its subcommands. `run` is the command whose options the others share.
fn sections(name: &str, command: &clap::Command, run: &clap::Command) -> String {
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    let mut page = format!("\n## `{name}`\n\n{}.\n", about.trim_end_matches('.'));
    let mut own = rows(command, None);
    let mut links = Vec::new();
    for heading in SHARED {
        let shared = rows(run, Some(heading));
        if shared.iter().all(|row| own.contains(row)) {
            own.retain(|row| !shared.contains(row));
            links.push(format!("[{heading}](#{})", manual::anchor(heading)));
        }
    }
    page += &table(&own);
    if !links.is_empty() {
        page += &format!("\nIt also takes: {}.\n", links.join(", "));
    }
    for subcommand in command.get_subcommands() {
        page += &sections(&format!("{name} {}", subcommand.get_name()), subcommand, run);
    }
    page
}

#[test]
fn the_reference_of_commands_is_current() {
    let cli = Cli::command();
    let run = cli.find_subcommand("run").unwrap();
    let mut page = sections("sot", &cli, run);
    for heading in SHARED {
        let rows = rows(run, Some(heading));
        assert!(!rows.is_empty(), "`sot run` has no heading {heading}");
        page += &format!("\n## {heading}\n{}", table(&rows));
    }
    manual::check_generated("docs/reference/commands.md", &page);
}

#[test]
fn the_manuals_examples_are_valid_commands() {
    let mut examples = 0;
    for (path, text) in manual::all_pages() {
        for block in text.split("```sh\n").skip(1) {
            let (block, _) = block.split_once("```").unwrap();
            for line in block.replace("\\\n", "").lines().filter(|line| line.starts_with("sot ")) {
                let words = shlex::split(line).unwrap().into_iter();
                if let Err(error) = Cli::try_parse_from(words.take_while(|word| word != ">" && word != "|")) {
                    panic!("{}: {line}\n{error}", path.display());
                }
                examples += 1;
            }
        }
    }
    assert!(examples > 30, "only {examples} examples were found");
}
