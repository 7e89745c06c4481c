//! Reads a server's list of models, in any of the shapes that servers give it.

use serde_json::Value;

use super::fault::contains_any;
use crate::model::Price;

/// What a server's list says of one model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelInfo {
    pub id: String,
    pub owner: Option<String>,
    pub window: Option<u32>,
    pub price: Option<Price>,
    /// The request fields that the model takes, where the server says.
    pub parameters: Option<Vec<String>>,
    /// False for a model of embeddings, speech or pictures.
    pub chats: bool,
}

/// Where servers put the context window. The window in force comes before the largest possible.
const WINDOWS: &[&str] = &[
    "/max_model_len",
    "/meta/n_ctx",
    "/loaded_instances/0/config/context_length",
    "/top_provider/context_length",
    "/context_length",
    "/context_window",
    "/max_input_tokens",
    "/max_context_length",
];
const NOT_CHAT: &[&str] = &[
    "embed",
    "rerank",
    "whisper",
    "tts",
    "transcribe",
    "audio",
    "realtime",
    "dall-e",
    "image",
    "video",
    "moderation",
];

/// Returns `None` if `list` is not a list of models.
pub fn read(list: &Value) -> Option<Vec<ModelInfo>> {
    let items = list.get("data").or(list.get("models")).unwrap_or(list);
    // Ollama's `/v1` says `"data": null` when it has no models.
    if items.is_null() && list.is_object() {
        return Some(Vec::new());
    }
    Some(items.as_array()?.iter().filter_map(read_model).collect())
}

fn read_model(item: &Value) -> Option<ModelInfo> {
    let id = item["id"].as_str().or(item["key"].as_str()).or(item["name"].as_str())?;
    if id.is_empty() || id.contains(char::is_control) {
        return None;
    }
    let id_and_type = format!("{id} {}", item["type"].as_str().unwrap_or_default()).to_lowercase();
    let parameters = match item["supported_parameters"].as_array() {
        Some(names) if !names.is_empty() => {
            Some(names.iter().filter_map(Value::as_str).map(String::from).collect())
        }
        _ => None,
    };
    // A router chooses among providers, so the smallest window and the highest price are the safe ones.
    let providers = item["providers"].as_array().map(Vec::as_slice).unwrap_or_default();
    Some(ModelInfo {
        id: id.into(),
        owner: item["owned_by"].as_str().map(String::from),
        window: read_window(item).or(providers.iter().filter_map(read_window).min()),
        price: read_price(item).or(providers.iter().filter_map(read_price).reduce(higher_price)),
        parameters,
        chats: !contains_any(&id_and_type, NOT_CHAT),
    })
}

fn higher_price(a: Price, b: Price) -> Price {
    Price { request: a.request.max(b.request), ..Price::new(a.input.max(b.input), a.output.max(b.output)) }
}

fn read_window(item: &Value) -> Option<u32> {
    let mut windows = WINDOWS.iter().filter_map(|pointer| item.pointer(pointer)?.as_u64()?.try_into().ok());
    windows.find(|&tokens| tokens > 0)
}

fn read_price(item: &Value) -> Option<Price> {
    let pricing = item.get("pricing")?;
    let number = |name: &str| match &pricing[name] {
        Value::String(digits) => digits.parse::<f64>().ok(),
        other => other.as_f64(),
    };
    let request = number("request").unwrap_or(0.0);
    let price = if let (Some(input), Some(output)) = (number("prompt"), number("completion")) {
        // OpenRouter's prices are per token, with -1 for unknown.
        let cached_input =
            number("input_cache_read").filter(|&cached| cached >= 0.0).map(|cached| cached * 1e6);
        Price { input: input * 1e6, output: output * 1e6, cached_input, request }
    } else {
        let cached_input = number("cached_input").filter(|&cached| cached > 0.0);
        Price { input: number("input")?, output: number("output")?, cached_input, request }
    };
    if price.is_valid() { Some(price) } else { None }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_servers_shape_gives_its_window_and_price() {
        let price = |input, output| Some(Price::new(input, output));
        let router = |prompt| json!({"prompt": prompt, "completion": "0.000002", "overrides": [{}]});
        let provider =
            |window, input| json!({"context_length": window, "pricing": {"input": input, "output": 1}});
        let loaded = json!([{"config": {"context_length": 4}}]);
        for (list, window, price) in [
            (json!({"data": [{"id": "m"}]}), None, None),
            (json!({"models": [{"name": "m"}]}), None, None),
            (json!({"data": [{"id": "m", "max_model_len": 8192}]}), Some(8192), None),
            (
                json!({"models": [{"name": "m"}], "data": [{"id": "m", "meta": {"n_ctx": 512}}]}),
                Some(512),
                None,
            ),
            (
                json!([{"id": "m", "context_length": 9, "pricing": {"input": 0.5, "output": 2}}]),
                Some(9),
                price(0.5, 2.0),
            ),
            (json!({"data": [{"id": "m", "name": "M", "pricing": router("0")}]}), None, price(0.0, 2.0)),
            (json!({"data": [{"id": "m", "pricing": router("-1")}]}), None, None),
            (
                json!({"data": [{"id": "m", "providers": [provider(8, 2), {}, provider(4, 3)]}]}),
                Some(4),
                price(3.0, 1.0),
            ),
            (
                json!({"models": [{"key": "m", "max_context_length": 9, "loaded_instances": loaded}]}),
                Some(4),
                None,
            ),
        ] {
            let expected = ModelInfo { id: "m".into(), window, price, chats: true, ..ModelInfo::default() };
            assert_eq!(read(&list), Some(vec![expected]), "{list}");
        }
    }

    #[test]
    fn other_json_is_no_list() {
        assert_eq!(read(&json!({"status": "ok"})), None);
        assert_eq!(read(&json!({"object": "list", "data": null})), Some(Vec::new()));
    }
}
