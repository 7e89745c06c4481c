//! Reads the logs of the evaluation tool Inspect AI: one JSON file, or an `.eval` zip with a file for each sample.

mod sample;
mod shuffle;

use std::collections::HashMap;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::{Archive, Log, LoggedReply, Tool, UNNAMED, json};
use sample::Sample;

/// The files that can hold a log's header. A log whose run has not ended has only the second.
const HEADERS: [&str; 2] = ["header.json", "_journal/start.json"];

/// A whole JSON log, or the header of a zip, which has no samples.
#[derive(Deserialize)]
struct LogFile {
    eval: Value,
    samples: Option<Vec<Sample>>,
}

/// The part of a sample that is imported. The rest is dropped early, since it takes most of a log's memory.
struct SampleReply {
    id: Value,
    /// Which repeat of its question the sample is.
    epoch: u32,
    reply: LoggedReply,
}

impl From<Sample> for SampleReply {
    fn from(sample: Sample) -> Self {
        Self { id: sample.id.clone(), epoch: sample.epoch, reply: sample.into_reply() }
    }
}

pub fn read_json(bytes: &[u8]) -> Result<Log> {
    let LogFile { eval, samples } = json::value(bytes)?;
    Ok(into_log(&eval, samples.into_iter().flatten().map(SampleReply::from).collect()))
}

/// Reads a log in the `.eval` form. Returns `None` for a zip of something else.
pub fn read_archive(archive: &mut Archive) -> Result<Option<Log>> {
    let names = archive.names();
    let Some(header) = HEADERS.into_iter().find(|header| names.iter().any(|name| name == header)) else {
        return Ok(None);
    };
    let has_a_folder_for_each_sample =
        names.iter().any(|name| name.starts_with("samples/") && name.ends_with("/sample.json"));
    ensure!(
        !has_a_folder_for_each_sample,
        "it is a chunked log, as `inspect log convert-chunked` writes; import the original log that it was made from"
    );
    let LogFile { eval, .. } = json::value(&archive.read(header)?)?;
    let mut samples = Vec::new();
    for name in names.iter().filter(|name| name.starts_with("samples/") && name.ends_with(".json")) {
        samples.push(json::value::<Sample>(&archive.read(name)?)?.into());
    }
    Ok(Some(into_log(&eval, samples)))
}

fn into_log(eval: &Value, mut samples: Vec<SampleReply>) -> Log {
    // Inspect writes samples as they end, so they are put back into the order of the data set. Where the log
    // does not give that, they go by their ids, as numbers or else as text.
    let ids = eval["dataset"]["sample_ids"].as_array().into_iter().flatten();
    let order: HashMap<String, usize> = ids.map(Value::to_string).zip(0..).collect();
    samples.sort_by_cached_key(|one| {
        (order.get(&one.id.to_string()).copied(), one.id.as_u64(), one.id.to_string(), one.epoch)
    });
    let task = eval["task"].as_str().and_then(|task| task.rsplit('/').next()).filter(|task| !task.is_empty());
    let model = eval["model"].as_str().filter(|model| !model.trim().is_empty()).unwrap_or(UNNAMED);
    let replies = samples.into_iter().map(|sample| sample.reply).collect();
    Log { replies, ..Log::new(Tool::Inspect, model.into(), task.unwrap_or(Tool::Inspect.name())) }
}
