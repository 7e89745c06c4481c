//! MMLU-Pro's result files: a list of its questions, each with a reply and the letter that was read from it.

use serde_json::Value;

use super::{Log, Reply, Tool, words};
use crate::analysis::counted;

pub const REPLY_KEYS: [&str; 3] = ["model_outputs", "generated_text", "response"];

/// The file's `stem` is all that names the model.
pub fn read(stem: &str, entries: impl Iterator<Item = Value>) -> Log {
    let reply = |mut entry: Value| {
        let fields = entry.as_object_mut()?;
        let texts = REPLY_KEYS.map(|key| fields.shift_remove(key));
        let words = fields.shift_remove("pred").as_ref().and_then(words);
        Some(Reply {
            words,
            ..Reply::plain(entry, Vec::new(), texts.iter().flatten().find_map(Value::as_str)?)
        })
    };
    let replies: Vec<Option<Reply>> = entries.map(reply).collect();
    let others = replies.iter().filter(|reply| reply.is_none()).count();
    let model = stem.trim_start_matches("model_outputs_").trim_start_matches("mmlu-pro-");
    Log {
        tool: Tool::MmluPro,
        model: model.into(),
        set: Tool::MmluPro.name().into(),
        replies: replies.into_iter().flatten().collect(),
        warnings: Vec::from_iter(
            (others > 0)
                .then(|| format!("{stem}: left out, as holding no reply: {}", counted(others, "item"))),
        ),
    }
}
