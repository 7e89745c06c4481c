//! Reads a server's list of models, in any of the shapes that servers give it.

use serde_json::Value;

use crate::model::Price;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    pub id: String,
    pub owner: Option<String>,
    pub window: Option<u32>,
    pub price: Option<Price>,
    /// The request fields that the model takes, where the server says.
    pub parameters: Option<Vec<String>>,
    /// Not for embeddings, speech or pictures.
    pub chats: bool,
}

/// The window that is in force comes before the one that the model could have.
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

/// `None` if `list` is not a list of models.
pub fn read(list: &Value) -> Option<Vec<Entry>> {
    let items = list.get("data").or(list.get("models")).unwrap_or(list);
    // Ollama's `/v1` says `"data": null` when it has no models.
    if items.is_null() && list.is_object() {
        return Some(Vec::new());
    }
    Some(items.as_array()?.iter().filter_map(entry).collect())
}

fn entry(item: &Value) -> Option<Entry> {
    let text = |name| item.get(name).and_then(Value::as_str);
    let id = text("id")
        .or(text("key"))
        .or(text("name"))
        .filter(|id| !id.is_empty() && !id.contains(char::is_control))?;
    let described = format!("{id} {}", text("type").unwrap_or_default()).to_lowercase();
    // The router chooses among providers, so the smallest window and the highest price are the safe ones.
    let providers = || item.get("providers").and_then(Value::as_array).into_iter().flatten();
    let dearest = |a: Price, b: Price| Price {
        request: a.request.max(b.request),
        ..Price::new(a.input.max(b.input), a.output.max(b.output))
    };
    let names = |all: &Vec<Value>| all.iter().filter_map(Value::as_str).map(Into::into).collect();
    Some(Entry {
        id: id.into(),
        owner: text("owned_by").map(Into::into),
        window: window(item).or_else(|| providers().filter_map(window).min()),
        price: price(item).or_else(|| providers().filter_map(price).reduce(dearest)),
        parameters: item
            .get("supported_parameters")
            .and_then(Value::as_array)
            .filter(|all| !all.is_empty())
            .map(names),
        chats: !NOT_CHAT.iter().any(|word| described.contains(word)),
    })
}

fn window(item: &Value) -> Option<u32> {
    WINDOWS
        .iter()
        .find_map(|pointer| item.pointer(pointer)?.as_u64()?.try_into().ok().filter(|tokens| *tokens > 0))
}

fn price(item: &Value) -> Option<Price> {
    let pricing = item.get("pricing")?;
    let number =
        |name| pricing.get(name).and_then(|value| value.as_f64().or_else(|| value.as_str()?.parse().ok()));
    let request = number("request").unwrap_or(0.0);
    // OpenRouter's are per token, with -1 for unknown.
    let price = match number("prompt").zip(number("completion")) {
        Some((input, output)) => Price {
            input: input * 1e6,
            output: output * 1e6,
            cached_input: number("input_cache_read")
                .filter(|cached| *cached >= 0.0)
                .map(|cached| cached * 1e6),
            request,
        },
        None => Price {
            input: number("input")?,
            output: number("output")?,
            cached_input: number("cached_input").filter(|cached| *cached > 0.0),
            request,
        },
    };
    price.is_valid().then_some(price)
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
            let expected = Entry { id: "m".into(), window, price, chats: true, ..Entry::default() };
            assert_eq!(read(&list), Some(vec![expected]), "{list}");
        }
    }

    #[test]
    fn other_json_is_no_list() {
        assert_eq!(read(&json!({"status": "ok"})), None);
        assert_eq!(read(&json!({"object": "list", "data": null})), Some(Vec::new()));
    }
}
