//! `sot trials`: a row for each stored trial. Its fields are a contract.

mod columns;
#[cfg(feature = "parquet")]
mod parquet_writer;

use std::io::{BufWriter, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::json_fields::{self, TrialNames};
use super::output;
use super::scope_flags::ScopeFlags;
use crate::analysis::{GPQA_REMINDER, ScopedResults, spreadsheet_cell};
use crate::config::Home;
use crate::trial::{Results, Summary, Techniques, Trial};
use crate::workspace::{Access, Workspace};
use columns::FlatColumns;

const EXAMPLES: &str = "\
Examples:
  sot trials --format parquet > trials.parquet
  sot trials --variant story-of-thought --filter outcome:wrong | jq .question

It never calls a model.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// jsonl has everything; csv and parquet are flat
    #[arg(long, default_value = "jsonl")]
    format: TrialsFormat,
    /// The same as --format jsonl
    #[arg(long, conflicts_with = "format")]
    jsonl: bool,
    #[command(flatten)]
    scope_flags: ScopeFlags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum TrialsFormat {
    Jsonl,
    Csv,
    Parquet,
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    ensure!(
        args.format != TrialsFormat::Parquet || !std::io::stdout().is_terminal(),
        "Parquet is not text; send it to a file, as in `> trials.parquet`"
    );
    let workspace = super::open(home, Access::Report)?;
    let study = args.scope_flags.study(&workspace)?;
    let left_out = write_trials(&workspace, &study, args.format)?;
    for note in &left_out {
        output::eprint(note);
    }
    output::warn(workspace.damage_warning().as_slice());
    if study.iter().any(|set| set.results.is_gpqa) {
        output::eprint(GPQA_REMINDER);
    }
    Ok(ExitCode::SUCCESS)
}

/// Passes each trial of the study to `write`, with its JSON. Returns notes on what was left out.
fn for_each_trial(
    workspace: &Workspace,
    study: &[ScopedResults],
    mut write: impl FnMut(Value, &Summary, &Trial) -> Result<()>,
) -> Result<Vec<String>> {
    let mut left_out = Vec::new();
    for ScopedResults { results, scope } in study {
        left_out.extend(workspace.export_trials(results, scope, |summary, trial| {
            write(trial_json(results, summary, trial)?, summary, trial)
        })?);
    }
    Ok(left_out)
}

/// Writes the study's trials to standard output, one at a time. Returns notes on what was left out.
fn write_trials(workspace: &Workspace, study: &[ScopedResults], format: TrialsFormat) -> Result<Vec<String>> {
    let mut out = BufWriter::new(std::io::stdout());
    let of_sets = Vec::from_iter(study.iter().map(|set| set.results.techniques()));
    let columns = FlatColumns::new(Techniques::papers_and(&of_sets));
    let left_out;
    match format {
        TrialsFormat::Jsonl => {
            left_out = for_each_trial(workspace, study, |fields, _, _| {
                Ok(out.write_all(output::json_line(&fields).as_bytes())?)
            })?;
            out.flush()?;
        }
        TrialsFormat::Csv => {
            let mut writer = csv::Writer::from_writer(out);
            writer.write_record(columns.all.iter().map(|column| &column.name)).map_err(expose_io_error)?;
            left_out = for_each_trial(workspace, study, |fields, summary, trial| {
                let row = columns.row(fields, summary, trial);
                writer.write_record(row.iter().map(csv_cell)).map_err(expose_io_error)
            })?;
            writer.flush()?;
        }
        #[cfg(feature = "parquet")]
        TrialsFormat::Parquet => {
            let mut writer = parquet_writer::ParquetWriter::new(&columns.all, out)?;
            left_out = for_each_trial(workspace, study, |fields, summary, trial| {
                writer.add(columns.row(fields, summary, trial))
            })?;
            writer.finish()?;
        }
        #[cfg(not(feature = "parquet"))]
        TrialsFormat::Parquet => {
            anyhow::bail!("this build writes no Parquet; build with --features parquet, or choose csv")
        }
    }
    Ok(left_out)
}

/// Returns what `sot run --jsonl` prints of a trial, with the further fields of `sot trials`.
fn trial_json(results: &Results, summary: &Summary, trial: &Trial) -> Result<Value> {
    let (named, question) = (&results.variants[summary.variant], &trial.question);
    let note = summary.note.as_deref().cloned().unwrap_or_default();
    let verdict = trial.verdict.as_ref().context("a stored trial has no verdict")?;
    let names =
        TrialNames { set: results.set.clone(), variant: named.name.clone(), label: named.label.clone() };
    let mut line = json_fields::trial(trial, verdict, &note, &names);
    let more = [
        ("question", json!(question.text)),
        ("subject", json!(question.subject)),
        ("type", json!(question.kind)),
        ("held_out", json!(results.held_out.has(question))),
        ("leak", json!(summary.leaked)),
        ("counted", json!(summary.is_counted)),
        ("starred", json!(note.starred)),
        ("tags", json!(note.tags)),
        ("note", json!(note.text)),
        ("cause", json!(summary.cause())),
        ("why", json!(summary.failure_kind())),
        ("imported_answer", json!(summary.their_reading.as_ref().and_then(|theirs| theirs.words.as_ref()))),
    ];
    for (name, value) in more {
        line[name] = value;
    }
    Ok(line)
}

fn csv_cell(value: &Value) -> String {
    let is_digits = |text: &str| text.chars().all(|c| c.is_ascii_digit() || c == '.');
    match value {
        Value::Null => String::new(),
        // A negative answer is no formula.
        Value::String(text) if text.strip_prefix('-').is_some_and(is_digits) => text.clone(),
        _ => spreadsheet_cell(value),
    }
}

/// Takes an I/O error out of the CSV writer's error, so that a closed pipe is recognised.
fn expose_io_error(error: csv::Error) -> anyhow::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => std::io::Error::new(cause.kind(), cause.to_string()).into(),
        _ => error.into(),
    }
}
