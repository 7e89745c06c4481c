//! The likeliest tokens in a chunk, in each shape that servers give them.

use serde_json::Value;

/// Reads the candidates for a chunk's first token with their probabilities, the likeliest first. They are at
/// the first of the JSON `pointers` that exists.
pub fn read(json: &[u8], pointers: &[&str]) -> Vec<(String, f64)> {
    let chunk: Value = serde_json::from_slice(json).unwrap_or_default();
    let mut found = Vec::new();
    let mut add = |token: Option<&str>, logprob: &Value| {
        if let (Some(token), Some(logprob)) = (token, logprob.as_f64()) {
            found.push((token.to_owned(), logprob.min(0.0).exp()));
        }
    };
    match pointers.iter().find_map(|pointer| chunk.pointer(pointer)) {
        Some(Value::Array(list)) => {
            for item in list {
                // Ollama leaves out a field that is zero.
                add(item["token"].as_str(), item.get("logprob").unwrap_or(&0.into()));
            }
        }
        Some(Value::Object(map)) => map.iter().for_each(|(token, logprob)| add(Some(token), logprob)),
        _ => {}
    }
    found.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    found
}
