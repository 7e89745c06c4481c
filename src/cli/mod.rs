//! The command line: its arguments, and one file per command.

mod check;
mod choices;
mod dimension_flags;
mod doctor;
mod experiment;
mod explain;
mod explain_check;
mod explore;
mod export;
mod get;
mod import;
mod improve;
mod improve_output;
mod in_order;
mod json_fields;
mod judge;
mod judge_check;
mod manual;
mod note;
mod output;
mod overview;
mod plan;
mod probe;
mod progress;
mod prompts;
mod questions;
#[cfg(test)]
mod reference;
mod report;
mod rerun;
mod results;
mod run;
mod run_filter;
mod run_flags;
mod scope_flags;
mod selection;
mod slice_flags;
mod summary;
#[cfg(test)]
mod tests;
mod trace;
mod trace_output;
mod trials;
mod variant_names;
mod why;

use std::error::Error as _;
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use clap::error::ContextKind;
use clap::{CommandFactory, Parser, Subcommand};

use crate::config::Home;
use crate::spelling;
use crate::workspace::{Access, SetSource, Workspace};

const EXAMPLES: &str = "\
Examples:
  sot                                        explore the sample questions
  sot gpqa-diamond --model ollama:llama3:70b explore GPQA, after `sot get gpqa-diamond`
  sot run quiz.csv --model smol@http://127.0.0.1:8091/v1 --method all
  sot run jeebench --ablate single --limit 50 --dry-run
  sot report compare --format markdown

SOT_HOME=DIR keeps settings, prompts and results in DIR.
Exit status: 0 done, 1 some trial ended in error, 2 bad usage or input,
3 the budget ended the work before it was done, 4 `sot check` did not pass, 130 interrupted.";

/// Explore and evaluate Story of Thought prompting.
///
/// Without a command, opens the explorer on FILE, or on the set that was open last.
#[derive(Parser)]
#[command(name = "sot", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    explore: explore::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Run methods over a set of questions, without a screen
    Run(Box<run::Args>),
    /// Find why each failure failed: by luck, this story, stories or the model, and where
    Why(Box<why::Args>),
    /// Find the sentence at which each answer took over, and run what is missing
    Trace(Box<trace::Args>),
    /// Have a model name the cause of each failure, or say yes or no of every trial
    Explain(explain::Args),
    /// Race edits of a prompt, a model's or your own, against the current version
    Improve(Box<improve::Args>),
    /// Pass or fail: is this variant no worse than another?
    Check(Box<check::Args>),
    /// Work out how many questions and samples it takes to show a gain, and what they cost
    Plan(Box<plan::Args>),
    /// Run a variant afresh on questions that its own trials picked, so that an edit can be compared there
    Rerun(rerun::Args),
    /// Print tables of the stored results
    Report(report::Args),
    /// Print a row for each stored trial, for pandas or R
    Trials(trials::Args),
    /// List or change your stars, tags and notes on trials
    Note(note::Args),
    /// Write results as a bundle for another sot, or as a log for Inspect
    Export(export::Args),
    /// Take in a bundle, or the results of Inspect, lm-evaluation-harness or MMLU-Pro
    Import(import::Args),
    /// Show what is read from a file of questions
    Questions(questions::Args),
    /// Work with prompts as files
    #[command(subcommand)]
    Prompts(prompts::Command),
    /// Download a data set from the Hugging Face hub
    Get(get::Args),
    /// Judge stories that are already stored, or measure a judge
    Judge(judge::Args),
    /// List stored results by variant; name, hide or delete them
    Results(results::Args),
    /// Check servers, keys, models, paths and the terminal
    Doctor {
        /// Print a line of JSON for each finding
        #[arg(long)]
        jsonl: bool,
    },
    /// Print a script that completes sot's arguments in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

pub fn main() -> ExitCode {
    let result = dispatch();
    crate::file::remove_temporary_folders();
    let status = match result {
        Ok(status) => status,
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            output::eprint(&format!("error: {error:#}"));
            ExitCode::from(2)
        }
    };
    // Ctrl-C cuts short a wait for the store's lock, which the command may then take for a failure.
    if crate::signals::was_interrupted() { ExitCode::from(130) } else { status }
}

fn dispatch() -> Result<ExitCode> {
    let args: Vec<OsString> = std::env::args_os().collect();
    match args.get(1).and_then(|first| first.to_str()) {
        Some("-h") => return output::write(overview::text(&Cli::command())).map(|()| ExitCode::SUCCESS),
        Some(word) => refuse_misspelt_command(word)?,
        None => {}
    }
    let cli = parse(experiment::expand(args)?)?;
    let home = Home::from_env()?;
    match cli.command {
        None => explore::run(cli.explore, home),
        Some(Command::Run(args)) => run::run(*args, &home),
        Some(Command::Why(args)) => why::run(*args, &home),
        Some(Command::Trace(args)) => trace::run(*args, &home),
        Some(Command::Explain(args)) => explain::run(args, &home),
        Some(Command::Improve(args)) => improve::run(*args, &home),
        Some(Command::Check(args)) => check::run(*args, &home),
        Some(Command::Plan(args)) => plan::run(*args, &home),
        Some(Command::Note(args)) => note::run(args, &home),
        Some(Command::Rerun(args)) => rerun::run(args, &home),
        Some(Command::Report(args)) => report::run(args, &home),
        Some(Command::Trials(args)) => trials::run(args, &home),
        Some(Command::Export(args)) => export::run(args, &home),
        Some(Command::Import(args)) => import::run(args, &home),
        Some(Command::Questions(args)) => questions::run(args, &home),
        Some(Command::Prompts(command)) => prompts::run(command, &home),
        Some(Command::Get(args)) => get::run(args),
        Some(Command::Judge(args)) => judge::run(args, &home),
        Some(Command::Results(args)) => results::run(args, &home),
        Some(Command::Doctor { jsonl }) => doctor::run(&home, jsonl),
        Some(Command::Completions { shell }) => manual::completions(shell),
        Some(Command::Man) => manual::page(),
    }
}

/// Refuses a first word that is nearly a command, and is no file or set for the explorer to open.
fn refuse_misspelt_command(word: &str) -> Result<()> {
    if word.contains(['.', '/']) || word.starts_with('-') || word == "help" {
        return Ok(());
    }
    let cli = Cli::command();
    if cli.find_subcommand(word).is_some() {
        return Ok(());
    }
    let Some(command) = spelling::nearest(word, cli.get_subcommands().map(clap::Command::get_name)) else {
        return Ok(());
    };
    let is_set = || -> Result<bool> {
        let home = Home::from_env()?;
        Ok(home.store().exists()
            && open(&home, Access::List)?.find_sets(&[word.into()]).is_ok_and(|sets| sets == [word]))
    };
    let can_be_opened = Path::new(word).exists() || SetSource::names().any(|name| name == word) || is_set()?;
    ensure!(can_be_opened, "there is no command, file or set \"{word}\"; did you mean `sot {command}`?");
    Ok(())
}

/// clap would repeat a refused value, which may be a URL with a password or hold an escape sequence.
fn parse(args: Vec<OsString>) -> Result<Cli> {
    Cli::try_parse_from(args).map_err(|error| match (error.get(ContextKind::InvalidArg), error.source()) {
        (Some(flag), Some(cause)) => anyhow!("{flag}: {cause}"),
        _ => error.exit(),
    })
}

fn open(home: &Home, access: Access) -> Result<Workspace> {
    Ok(Workspace::open(home.clone(), access, output::note)?)
}

fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().context("cannot start")?;
    let result = runtime.block_on(work);
    // A stalled name look-up or a model in mid-token must not hold up the exit.
    runtime.shutdown_background();
    result
}
