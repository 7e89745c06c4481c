//! `sot trials`: a row for each stored trial. Its fields are a contract.

mod flat;
#[cfg(feature = "parquet")]
mod parquet_writer;

use std::io::{BufWriter, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::scoping::Scoping;
use super::{output, record};
use crate::analysis::GPQA_REMINDER;
use crate::config::Home;
use crate::trial::{Results, Summary, Techniques, Trial, is_held_out};
use crate::workspace::Access;
use flat::{Column, FlatFormat, FlatWriter};

const EXAMPLES: &str = "\
Examples:
  sot trials --format parquet > trials.parquet
  sot trials --variant story-of-thought --filter outcome:wrong | jq .question

It never calls a model.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// jsonl has everything; csv and parquet are flat
    #[arg(long, default_value = "jsonl", value_parser = ["jsonl", "csv", "parquet"])]
    format: String,
    #[command(flatten)]
    scoping: Scoping,
}

type Kind = fn(String) -> Column;

/// The flat columns that the JSON has too, by their path in it. A path's words are joined by `_`.
const FLAT: [(&str, Kind); 35] = [
    ("id", Column::Text),
    ("variant", Column::Text),
    ("label", Column::Text),
    ("method", Column::Text),
    ("techniques", Column::Text),
    ("thinking", Column::Text),
    ("control", Column::Text),
    ("sample", Column::Whole),
    ("rotation", Column::Whole),
    ("subject", Column::Text),
    ("type", Column::Text),
    ("held_out", Column::Flag),
    ("gold", Column::Text),
    ("answer", Column::Text),
    ("score", Column::Number),
    ("outcome", Column::Text),
    ("correction/answer", Column::Text),
    ("correction/score", Column::Number),
    ("imported_answer", Column::Text),
    ("followed_up", Column::Flag),
    ("leak", Column::Flag),
    ("error", Column::Text),
    ("usage/prompt_tokens", Column::Whole),
    ("usage/completion_tokens", Column::Whole),
    ("cost", Column::Number),
    ("judge", Column::Text),
    ("judge_cost", Column::Number),
    ("starred", Column::Flag),
    ("tags", Column::Text),
    ("note", Column::Text),
    ("cause", Column::Text),
    ("question", Column::Text),
    ("options", Column::Text),
    ("reason", Column::Text),
    ("not_judged", Column::Text),
];

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let format = [("csv", FlatFormat::Csv), ("parquet", FlatFormat::Parquet)]
        .into_iter()
        .find(|(name, _)| *name == args.format);
    let format = format.map(|(_, format)| format);
    ensure!(
        format != Some(FlatFormat::Parquet) || !std::io::stdout().is_terminal(),
        "Parquet is not text; send it to a file, as in `> trials.parquet`"
    );
    let workspace = super::open(home, Access::Report)?;
    let mut results = args.scoping.results(&workspace)?;
    let scope = args.scoping.scope(&workspace, &mut results, None)?;
    let (techniques, out) = (results.techniques(), || BufWriter::new(std::io::stdout()));
    let mut flat = format.map(|format| FlatWriter::new(format, &columns(&techniques), out())).transpose()?;
    let mut lines = out();
    let left_out = workspace.export_trials(&results, &scope, |summary, trial| {
        let Some(line) = line(&results, summary, trial) else { return Ok(()) };
        match &mut flat {
            Some(flat) => flat.add(row(line, summary, trial, &techniques)),
            None => Ok(lines.write_all(output::json_line(&line).as_bytes())?),
        }
    })?;
    flat.map_or(Ok(lines.flush()?), FlatWriter::finish)?;
    for note in &left_out {
        output::tell(note);
    }
    output::warn(workspace.damage_warning().as_slice());
    if results.is_gpqa {
        output::tell(GPQA_REMINDER);
    }
    Ok(ExitCode::SUCCESS)
}

fn line(results: &Results, summary: &Summary, trial: &Trial) -> Option<Value> {
    let (named, question) = (&results.variants[summary.variant], &trial.question);
    let note = summary.note.as_deref().cloned().unwrap_or_default();
    let mut line = record::trial(trial, trial.verdict.as_ref()?, &note, &named.name, &named.label);
    let more = [
        ("question", json!(question.text)),
        ("subject", json!(question.subject)),
        ("type", json!(question.kind)),
        ("held_out", json!(is_held_out(question, results.held_out))),
        ("leak", json!(summary.leaked)),
        ("counted", json!(summary.is_counted)),
        ("starred", json!(note.starred)),
        ("tags", json!(note.tags)),
        ("note", json!(note.text)),
        ("cause", json!(summary.cause())),
        ("imported_answer", json!(summary.their_reading.as_ref().and_then(|theirs| theirs.words.as_ref()))),
    ];
    more.into_iter().for_each(|(name, value)| line[name] = value);
    Some(line)
}

fn columns(techniques: &Techniques) -> Vec<Column> {
    let shared = FLAT.map(|(path, kind)| kind(path.replace("usage/", "").replace('/', "_")));
    let own = [
        Column::Number("counted_score".into()),
        Column::Text("narrative".into()),
        Column::Text("solution".into()),
    ];
    let uses = techniques
        .iter()
        .map(|technique| Column::Whole(format!("uses_{}", technique.name().replace('-', "_"))));
    shared.into_iter().chain(own).chain(uses).chain([Column::Flag("counted".into())]).collect()
}

/// In the order of [`columns`].
fn row(mut line: Value, summary: &Summary, trial: &Trial, techniques: &Techniques) -> Vec<Value> {
    line["label"] = line.get("label").unwrap_or(&line["variant"]).clone();
    let shared = FLAT.map(|(path, _)| match line.pointer(&format!("/{path}")).unwrap_or(&Value::Null) {
        // Options may hold any separator.
        list @ Value::Array(_) if path == "options" => list.to_string().into(),
        Value::Array(words) => Vec::from_iter(words.iter().filter_map(Value::as_str)).join(" ").into(),
        value => value.clone(),
    });
    let own = [json!(summary.score), json!(trial.narrative()), json!(trial.solution())];
    let uses =
        techniques.iter().map(|technique| json!(summary.counts().and_then(|counts| counts.of(technique))));
    shared.into_iter().chain(own).chain(uses).chain([json!(summary.is_counted)]).collect()
}
