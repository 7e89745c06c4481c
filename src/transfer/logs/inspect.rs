//! Inspect's logs: one JSON file, or a zip with a header and a file for each sample.

use std::collections::HashMap;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Archive, Log, Reply, Tool, values, words};
use crate::model::{Completion, Finish, Message, Role, Usage};

/// The second is all that a log has whose run has not ended.
const HEADERS: [&str; 2] = ["header.json", "_journal/start.json"];

/// The names of a sample's subject in its metadata.
const SUBJECT_KEYS: [&str; 4] = ["subject", "high_level_domain", "category", "domain"];

#[derive(Deserialize)]
struct Header {
    eval: Value,
    samples: Option<Vec<Sample>>,
}

/// Without its events, which are most of a log.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Sample {
    id: Value,
    epoch: u32,
    input: Value,
    choices: Value,
    target: Value,
    metadata: Value,
    messages: Vec<Value>,
    output: Value,
    scores: Value,
    error: Value,
    attachments: HashMap<String, String>,
}

fn one<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    values(bytes)?.pop().context("it is damaged or unfinished")
}

pub fn read_json(bytes: &[u8]) -> Result<Log> {
    let Header { eval, samples } = one(bytes)?;
    Ok(log(&eval, samples.unwrap_or_default()))
}

/// `None` for a zip of something else.
pub fn read_archive(archive: &mut Archive) -> Result<Option<Log>> {
    let names = archive.names();
    let Some(header) = HEADERS.into_iter().find(|header| names.iter().any(|name| name == header)) else {
        return Ok(None);
    };
    let Header { eval, .. } = one(&archive.read(header)?)?;
    let samples = names.iter().filter(|name| name.starts_with("samples/") && name.ends_with(".json"));
    Ok(Some(log(&eval, samples.map(|name| one(&archive.read(name)?)).collect::<Result<_>>()?)))
}

fn log(eval: &Value, mut samples: Vec<Sample>) -> Log {
    // Samples are written as they end.
    let ids = eval["dataset"]["sample_ids"].as_array().into_iter().flatten();
    let order: HashMap<String, usize> = ids.map(Value::to_string).zip(0..).collect();
    samples.sort_by_cached_key(|one| {
        (order.get(&one.id.to_string()).copied(), one.id.as_u64(), one.id.to_string(), one.epoch)
    });
    let task = eval["task"].as_str().and_then(|task| task.rsplit('/').next()).filter(|task| !task.is_empty());
    Log {
        tool: Tool::Inspect,
        model: eval["model"].as_str().filter(|model| !model.trim().is_empty()).unwrap_or("unnamed").into(),
        set: task.unwrap_or(Tool::Inspect.name()).into(),
        replies: samples.iter().map(Sample::reply).collect(),
        warnings: Vec::new(),
    }
}

impl Sample {
    fn resolved(&self, text: &str) -> String {
        let attached = text.strip_prefix("attachment://").and_then(|name| self.attachments.get(name));
        attached.map_or(text, String::as_str).into()
    }

    /// The parts of one `kind` in a message's content, which is a text or a list of parts.
    fn text(&self, content: &Value, kind: &str) -> String {
        let parts = content.as_array().into_iter().flatten().filter_map(|part| part[kind].as_str());
        let whole = content.as_str().filter(|_| kind == "text");
        Vec::from_iter(whole.into_iter().chain(parts).map(|text| self.resolved(text))).join("\n")
    }

    fn question(&self) -> Value {
        let last_of_user =
            self.input.as_array().and_then(|messages| messages.iter().rfind(|one| one["role"] == "user"));
        let text = self.text(last_of_user.map_or(&self.input, |message| &message["content"]), "text");
        let subject = SUBJECT_KEYS.iter().find_map(|key| self.metadata[key].as_str());
        // Without choices, a list holds several spellings of one answer.
        let target = self.target.get(0).filter(|_| self.choices.is_null()).unwrap_or(&self.target);
        json!({"id": self.id, "question": text, "options": self.choices, "answer": target, "subject": subject})
    }

    fn completion(&self) -> Result<Completion, String> {
        if let Some(why) = self.error["message"].as_str() {
            return Err(why.into());
        }
        let (choice, usage) = (&self.output["choices"][0], &self.output["usage"]);
        let count = |key: &str| usage[key].as_u64().and_then(|count| count.try_into().ok()).unwrap_or(0);
        let is_cut_off = ["max_tokens", "model_length"].iter().any(|reason| choice["stop_reason"] == *reason);
        Ok(Completion {
            reply: self
                .text(choice.pointer("/message/content").unwrap_or(&self.output["completion"]), "text"),
            reasoning: self.text(&choice["message"]["content"], "reasoning"),
            finish: if is_cut_off { Finish::CutOff } else { Finish::Complete },
            usage: Usage {
                prompt_tokens: count("input_tokens"),
                completion_tokens: count("output_tokens"),
                estimated: usage.is_null(),
            },
            reported_model: self.output["model"].as_str().map(Into::into),
            ..Completion::default()
        })
    }

    fn reply(&self) -> Reply {
        let message = |message: &Value| {
            let role: Role = serde_json::from_value(message["role"].clone()).ok()?;
            Some(Message { role, content: self.text(&message["content"], "text") })
        };
        let mut messages: Vec<Message> = self.messages.iter().filter_map(message).collect();
        messages.truncate(
            messages.iter().rposition(|message| message.role == Role::User).map_or(0, |last| last + 1),
        );
        let first = self.scores.as_object().and_then(|scores| scores.values().next()).unwrap_or(&Value::Null);
        let score = match &first["value"] {
            Value::String(grade) => [("C", 1.0), ("P", 0.5), ("I", 0.0), ("N", 0.0)]
                .iter()
                .find(|(name, _)| name == grade)
                .map(|(_, score)| *score),
            value => value.as_f64().or(value.as_bool().map(f64::from)),
        };
        let completion = self.completion();
        // Some scorers give the whole reply as their answer.
        let is_read = |words: &String| {
            !words.is_empty()
                && completion
                    .as_ref()
                    .is_ok_and(|one| words.len() < 20 || !one.reply.trim().eq_ignore_ascii_case(words.trim()))
        };
        let words = words(&first["answer"]).map(|words| self.resolved(&words)).filter(is_read);
        Reply { question: self.question(), target: None, messages, completion, words, score }
    }
}
