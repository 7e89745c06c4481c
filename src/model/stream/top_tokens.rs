//! The likeliest tokens in a chunk, in each shape that servers give them.

use serde_json::Value;

/// Those in place of the chunk's first token, with their probabilities, the likeliest first.
pub fn read(json: &[u8], pointers: &[&str]) -> Vec<(String, f64)> {
    let chunk: Value = serde_json::from_slice(json).unwrap_or_default();
    let entry = |token: &str, logprob: &Value| Some((token.to_owned(), logprob.as_f64()?.min(0.0).exp()));
    // Ollama leaves out a field that is zero.
    let listed = |one: &Value| entry(one["token"].as_str()?, one.get("logprob").unwrap_or(&0.into()));
    let mut found: Vec<_> = match pointers.iter().find_map(|place| chunk.pointer(place)) {
        Some(Value::Array(list)) => list.iter().filter_map(listed).collect(),
        Some(Value::Object(map)) => map.iter().filter_map(|(token, logprob)| entry(token, logprob)).collect(),
        _ => Vec::new(),
    };
    found.sort_by(|a, b| b.1.total_cmp(&a.1));
    found
}
