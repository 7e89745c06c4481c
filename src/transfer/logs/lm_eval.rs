//! The samples that lm-evaluation-harness writes with `--log_samples`: a line for each document and filter.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Log, Reply, Tool, words};
use crate::model::{Message, Role};

/// The file is `OWNER__MODEL/samples_TASK_DATE.jsonl`, and its lines do not name the model.
pub fn read(path: &Path, stem: &str, lines: impl Iterator<Item = Value>) -> Result<Log> {
    let (mut replies, mut documents) = (Vec::new(), HashSet::new());
    // The first filter is the task's main one.
    for line in lines.filter(|line| documents.insert(line["doc_id"].to_string())) {
        let texts = line["resps"][0]
            .as_array()
            .and_then(|texts| texts.iter().map(Value::as_str).collect::<Option<Vec<_>>>());
        let texts = texts.context(
            "its samples are likelihoods of options, with no reply to read; run a task that generates text",
        )?;
        let prompt = line["arguments"]["gen_args_0"]["arg_0"].as_str().or(line["arguments"][0][0].as_str());
        let messages =
            Vec::from_iter(prompt.map(|prompt| Message { role: Role::User, content: prompt.into() }));
        let metric = line["metrics"][0].as_str().unwrap_or("exact_match");
        for (sample, text) in texts.into_iter().enumerate() {
            // It reads and scores a document once, however many replies that has.
            let read = words(&line["filtered_resps"][0])
                .filter(|read| sample == 0 && read != text && read != "[invalid]");
            let score =
                line[metric].as_f64().or(line[metric].as_bool().map(f64::from)).filter(|_| sample == 0);
            let plain = Reply::plain(line["doc"].clone(), messages.clone(), text);
            replies.push(Reply { words: read, score, target: line.get("target").cloned(), ..plain });
        }
    }
    let folder = path.parent().and_then(Path::file_name).map(|name| name.to_string_lossy());
    let model =
        folder.filter(|name| name.contains("__")).map_or("unnamed".into(), |name| name.replace("__", "/"));
    let task = stem
        .strip_prefix("samples_")
        .and_then(|rest| rest.rsplit_once('_'))
        .map_or(stem, |(task, _date)| task);
    Ok(Log { tool: Tool::LmEval, model, set: task.into(), replies, warnings: Vec::new() })
}
