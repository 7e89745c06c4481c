//! MMLU-Pro's result files: a list of its questions, each with a reply and the letter that was read from it.

use std::path::Path;

use serde_json::Value;

use super::json::text_of;
use super::reply::{LoggedReply, Marking};
use super::{Log, Tool, UNNAMED};
use crate::analysis::counted;
use crate::spelling;

pub const REPLY_KEYS: [&str; 3] = ["model_outputs", "generated_text", "response"];

/// Reads a file's entries. The file's `stem` names the model, unless it is the subject of the entries.
pub fn read(path: &Path, stem: &str, entries: Vec<Value>) -> Log {
    let mut log = Log::new(Tool::MmluPro, model_name(stem), Tool::MmluPro.name());
    let count = entries.len();
    log.replies = entries.into_iter().filter_map(reply).collect();
    if log.replies.len() < count {
        let others = counted(count - log.replies.len(), "item");
        log.warnings.push(format!("{stem}: left out, as holding no reply: {others}"));
    }
    let subject = spelling::normal(stem.trim_end_matches("_result"));
    let is_of_subject = |reply: &LoggedReply| {
        reply.question["category"].as_str().is_some_and(|own| spelling::normal(own) == subject)
    };
    if log.replies.iter().all(is_of_subject) {
        let folders = path.parent().into_iter().flatten().map(|name| name.to_string_lossy().into_owned());
        log.model = UNNAMED.into();
        log.subject_folders = Some(folders.filter(|name| spelling::normal(name) != subject).collect());
    }
    log
}

fn reply(mut entry: Value) -> Option<LoggedReply> {
    let fields = entry.as_object_mut()?;
    let texts = REPLY_KEYS.map(|key| fields.shift_remove(key));
    let text = texts.iter().flatten().find_map(Value::as_str)?;
    // A `pred` of null is a reading too: it found no answer.
    let marking = fields.shift_remove("pred").map(|pred| Marking { words: text_of(&pred), score: None });
    Some(LoggedReply { marking, ..LoggedReply::from_text(entry, Vec::new(), text) })
}

fn model_name(stem: &str) -> String {
    stem.trim_start_matches("model_outputs_").trim_start_matches("mmlu-pro-").into()
}

/// Names the model of each log whose file is named for its subject: after the file's folders where those differ
/// between the files, and else after the archive.
pub fn name_models_of_subject_files(logs: &mut [Log], archive: &Path) {
    let all_folders: Vec<Vec<String>> = logs.iter().filter_map(|log| log.subject_folders.clone()).collect();
    let stem = archive.file_stem().unwrap_or_default().to_string_lossy();
    for log in logs {
        let Some(mut folders) = log.subject_folders.take() else { continue };
        folders.retain(|name| !all_folders.iter().all(|others| others.contains(name)));
        log.model =
            if folders.is_empty() { model_name(stem.trim_end_matches(".json")) } else { folders.join("-") };
    }
}
