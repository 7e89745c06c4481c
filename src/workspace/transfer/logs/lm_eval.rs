//! The samples that lm-evaluation-harness writes with `--log_samples`: a line for each document and filter.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use super::json::text_of;
use super::reply::{LoggedReply, Marking};
use super::{Log, Tool, UNNAMED};
use crate::model::{Message, Role};

/// What a filter gives when it finds no answer.
const NOT_FOUND: &str = "[invalid]";

/// The columns of a GPQA document that make its question. The harness adds the shuffled `choice1` to `choice4` to
/// the published ones, and dozens of those say the same again.
const GPQA_COLUMNS: [&str; 10] = [
    "Record ID",
    "Question",
    "choice1",
    "choice2",
    "choice3",
    "choice4",
    "answer",
    "Explanation",
    "High-level domain",
    "Subdomain",
];

/// Reads a file's lines. Only its path, `OWNER__MODEL/samples_TASK_DATE.jsonl`, names the model and the task.
pub fn read(path: &Path, stem: &str, lines: Vec<Value>) -> Result<Log> {
    let folder = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    let model = if folder.contains("__") { folder.replace("__", "/") } else { UNNAMED.into() };
    let task = match stem.strip_prefix("samples_").and_then(|rest| rest.rsplit_once('_')) {
        Some((task, _date)) => task,
        None => stem,
    };
    let mut log = Log::new(Tool::LmEval, model, task);

    let filters = filters(&lines);
    let chosen = best_filter(&filters, &lines);
    if filters.len() > 1 {
        log.notes.push(format!(
            "{task}: the harness's answers are those of its filter {chosen} (it has {})",
            filters.join(", ")
        ));
    }
    for line in one_line_a_document(&lines, chosen) {
        log.is_gpqa |= line["doc"].get("Incorrect Answer 1").is_some();
        log.replies.extend(replies(line)?);
    }
    Ok(log)
}

fn filter_of(line: &Value) -> &str {
    line["filter"].as_str().unwrap_or("none")
}

/// Returns the names of the filters, in the task's order.
fn filters(lines: &[Value]) -> Vec<&str> {
    let mut names = Vec::new();
    for name in lines.iter().map(filter_of) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// Returns `flexible-extract`, or else the first of the filters that read most answers. A strict filter often comes
/// first, and wants words that the prompt never asked for.
fn best_filter<'a>(filters: &[&'a str], lines: &[Value]) -> &'a str {
    let merit = |name: &&str| {
        let answers = lines.iter().filter(|line| filter_of(line) == *name && answer_read(line).is_some());
        // A vote such as `maj@8` reads several replies together.
        (*name == "flexible-extract", !name.starts_with("maj@"), answers.count())
    };
    filters.iter().rev().copied().max_by_key(merit).unwrap_or_default()
}

/// Returns each document's line under `filter`, or its first line if it has no such line.
fn one_line_a_document<'a>(lines: &'a [Value], filter: &str) -> Vec<&'a Value> {
    let (mut chosen, mut positions) = (Vec::new(), HashMap::new());
    for line in lines {
        let position = *positions.entry(line["doc_id"].to_string()).or_insert(chosen.len());
        if position == chosen.len() {
            chosen.push(line);
        } else if filter_of(line) == filter && filter_of(chosen[position]) != filter {
            chosen[position] = line;
        }
    }
    chosen
}

/// Returns the answer that a line's filter read, or `None` if it found nothing or passed the whole reply on.
fn answer_read(line: &Value) -> Option<String> {
    text_of(&line["filtered_resps"][0]).filter(|read| read != NOT_FOUND && line["resps"][0][0] != *read)
}

/// Returns `None` if the harness neither read nor scored the reply, as under `--predict_only`.
fn marking(line: &Value) -> Option<Marking> {
    let metric = line["metrics"][0].as_str().unwrap_or("exact_match");
    let score = line[metric].as_f64().or(line[metric].as_bool().map(f64::from));
    let words = answer_read(line);
    if words.is_none() && score.is_none() && line["filtered_resps"][0] != NOT_FOUND {
        return None;
    }
    Some(Marking { words, score })
}

fn replies(line: &Value) -> Result<Vec<LoggedReply>> {
    let texts = Vec::<String>::deserialize(&line["resps"][0]).ok().context(
        "its samples are likelihoods of options, with no reply to read; run a task that generates text",
    )?;
    let mut messages = prompt(line);
    // A task's `gen_prefix` is the start of the reply.
    let start =
        messages.pop_if(|last| last.role == Role::Assistant).map(|last| last.content).unwrap_or_default();
    // The harness reads and scores a document once, however many replies that has.
    let mut marking = marking(line);
    let reply = |text: String| LoggedReply {
        marking: marking.take(),
        target: line.get("target").cloned(),
        ..LoggedReply::from_text(question(&line["doc"]), messages.clone(), &format!("{start}{text}"))
    };
    Ok(texts.into_iter().map(reply).collect())
}

/// Returns a document as a row of a question file.
fn question(document: &Value) -> Value {
    let mut record = document.clone();
    let is_gpqa = ["Incorrect Answer 1", "choice1", "answer"].iter().all(|key| document.get(key).is_some());
    if is_gpqa && let Some(columns) = record.as_object_mut() {
        columns.retain(|name, _| GPQA_COLUMNS.contains(&name.as_str()));
    }
    record
}

/// Returns a line's prompt. The request's first argument is a text, or a list of messages, or for a chat API a list
/// of one text that has the messages as JSON.
fn prompt(line: &Value) -> Vec<Message> {
    let arguments = &line["arguments"];
    let argument = arguments.pointer("/gen_args_0/arg_0").unwrap_or(&arguments[0][0]);
    let from_user = |text: &str| vec![Message { role: Role::User, content: text.into() }];
    if let Some(text) = argument.as_str() {
        return from_user(text);
    }
    let Some(text) = argument[0].as_str() else { return chat(argument).unwrap_or_default() };
    let parsed = serde_json::from_str(text).unwrap_or(Value::Null);
    chat(&parsed).unwrap_or_else(|| from_user(text))
}

/// Parses a list of messages, or returns `None` for any other value.
fn chat(list: &Value) -> Option<Vec<Message>> {
    let mut messages = Vec::new();
    for message in list.as_array()? {
        let role = if message["role"] == "developer" {
            Role::System
        } else {
            Role::deserialize(&message["role"]).ok()?
        };
        let content = match &message["content"] {
            Value::Array(parts) => {
                Vec::from_iter(parts.iter().filter_map(|part| part["text"].as_str())).join("\n")
            }
            whole => whole.as_str()?.into(),
        };
        messages.push(Message { role, content });
    }
    Some(messages)
}
