//! Secrets among request fields and in URLs. A secret goes to its server, and is no part of anything else.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::Fields;

/// The only query parameters that are stored and shown. Any other may be a secret.
const PUBLIC_PARAMETERS: [&str; 4] = ["api-version", "api_version", "apiversion", "version"];

/// Masking a placeholder such as `x` would only garble messages.
const SHORTEST_SECRET: usize = 4;
/// A value this long may well be a token, whatever its name.
const SHORTEST_TOKEN: usize = 12;

/// A field whose name has one of these words holds a secret.
const SECRET_WORDS: &str = "auth authentication authorisation bearer cookie cookies creds dsn jwt keys pass pat pw pwd sig signature";
/// A field whose name has a word with one of these endings, as in `apikey`, holds a secret.
const SECRET_ENDINGS: &str =
    "authorization credential credentials key passcode passphrase passwd password secret secrets";
/// `tokens` and `code` are secrets only alone or beside one of these.
const ACCESS_WORDS: &str = "access api client function refresh security session";
/// Beside one of these, `token` is a piece of text, as in `stop_token`.
const TEXT_TOKEN_WORDS: &str = "bad begin bias bos budget cls count end eom eos eot ids image limit mask max middle \
    min pad per prefix reasoning sep special start stop suffix think thinking unk";

/// Returns `fields` without their secrets, and without a table that held nothing else.
pub fn without(fields: &Fields) -> Fields {
    split_fields(fields, &mut Vec::new())
}

/// The texts of the secrets among `fields`.
pub fn among(fields: &Fields) -> Vec<String> {
    let mut found = Vec::new();
    split_fields(fields, &mut found);
    found
}

/// Adds to `fields` the secrets that `written` has, each in its place.
pub fn restore(fields: &mut Fields, written: &Fields) {
    if without(written) == *fields {
        fields.clone_from(written);
        return;
    }
    for (name, value) in written {
        if is_secret(written, name, value) {
            fields.insert(name.clone(), value.clone());
            continue;
        }
        match (fields.get_mut(name), value) {
            (Some(Value::Object(inner)), Value::Object(written)) => restore(inner, written),
            (None, Value::Object(written)) => {
                let mut inner = Fields::new();
                restore(&mut inner, written);
                if !inner.is_empty() {
                    fields.insert(name.clone(), inner.into());
                }
            }
            (Some(public), _) if *public == split_value(value, &mut Vec::new()) => *public = value.clone(),
            _ => {}
        }
    }
}

/// Returns `text` without the credentials and the secret parameters of its URLs.
pub fn without_in_urls(text: &str) -> String {
    split_text(text, &mut Vec::new())
}

/// The texts of the secrets in the URLs of `text`.
pub fn in_urls(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    split_text(text, &mut found);
    found
}

/// Returns `text` with `[key]` in place of each of `secrets`.
pub fn mask(text: &str, secrets: &[String]) -> String {
    let mut longest_first = Vec::from_iter(secrets.iter().filter(|secret| secret.len() >= SHORTEST_SECRET));
    // One secret may be part of another.
    longest_first.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    let mut masked = text.to_owned();
    for secret in longest_first {
        masked = masked.replace(secret, "[key]");
    }
    masked
}

/// The words of a header or the like that are long enough to be tokens.
pub fn long_words(text: &str) -> impl Iterator<Item = String> {
    text.split_whitespace().filter(|word| word.len() >= SHORTEST_TOKEN).map(String::from)
}

/// Whether one `name=value` of a query may be stored and shown.
pub fn is_public_parameter(parameter: &str) -> bool {
    let name = parameter.split('=').next().unwrap_or_default();
    parameter.is_empty() || PUBLIC_PARAMETERS.contains(&name.to_lowercase().as_str())
}

/// Returns what is public in `fields`, and adds the secrets to `found`, as do the other `split_` functions.
fn split_fields(fields: &Fields, found: &mut Vec<String>) -> Fields {
    let mut public = Fields::new();
    for (name, value) in fields {
        if is_secret(fields, name, value) {
            add_texts(value, found);
            continue;
        }
        let kept = split_value(value, found);
        let is_emptied = kept != *value && kept.as_object().is_some_and(Fields::is_empty);
        if !is_emptied {
            public.insert(name.clone(), kept);
        }
    }
    public
}

fn split_value(value: &Value, found: &mut Vec<String>) -> Value {
    match value {
        Value::Object(fields) => split_fields(fields, found).into(),
        Value::Array(items) => items.iter().map(|item| split_value(item, found)).collect(),
        Value::String(text) => split_text(text, found).into(),
        other => other.clone(),
    }
}

fn split_text(text: &str, found: &mut Vec<String>) -> String {
    // In a message, a colon follows the URL.
    static URL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"://(?:(?<user>[^\s/?"]+)@)?(?<place>[^\s?"]*)(?:\?(?<query>[^\s"]*[^\s":]))?"#)
            .expect("a valid pattern")
    });
    URL.replace_all(text, |url: &Captures<'_>| split_url(url, found)).into()
}

fn split_url(url: &Captures<'_>, found: &mut Vec<String>) -> String {
    if let Some(credentials) = url.name("user") {
        let password = credentials.as_str().rsplit(':').next().unwrap_or_default();
        found.push(password.into());
    }
    let place = &url["place"];
    let Some(query) = url.name("query") else { return format!("://{place}") };
    let mut public = Vec::new();
    for parameter in query.as_str().split('&') {
        if is_public_parameter(parameter) {
            public.push(parameter);
        } else {
            add_parameter(parameter, found);
        }
    }
    if public.is_empty() {
        return format!("://{}", place.trim_end_matches('/'));
    }
    format!("://{place}?{}", public.join("&"))
}

/// Adds each form in which a server may repeat a secret parameter: whole, or its value alone, encoded or not.
fn add_parameter(parameter: &str, found: &mut Vec<String>) {
    found.push(parameter.into());
    let Some((name, value)) = parameter.split_once('=') else { return };
    // A short value under another name, such as a deployment's, is also part of ordinary words.
    if !is_secret_name(name) && value.len() < SHORTEST_TOKEN {
        return;
    }
    found.push(value.into());
    if let Ok(url) = reqwest::Url::parse(&format!("http://localhost/?{parameter}")) {
        found.extend(url.query_pairs().map(|(_, decoded)| decoded.into_owned()));
    }
}

/// Adds each text and number inside a secret value.
fn add_texts(value: &Value, found: &mut Vec<String>) {
    match value {
        Value::Object(fields) => fields.values().for_each(|value| add_texts(value, found)),
        Value::Array(items) => items.iter().for_each(|item| add_texts(item, found)),
        Value::String(text) => {
            found.push(text.clone());
            // As it reads where a server repeats the request's JSON.
            found.push(value.to_string().trim_matches('"').into());
            found.extend(long_words(text));
        }
        Value::Number(number) => found.push(number.to_string()),
        Value::Bool(_) | Value::Null => {}
    }
}

/// Whether the field `name` of `table`, which has `value`, holds a secret.
fn is_secret(table: &Fields, name: &str, value: &Value) -> bool {
    if value.is_boolean() || value.is_null() {
        return false;
    }
    // As in `{ name = "x-api-key", value = "…" }`.
    let label = ["name", "key", "header"].iter().find_map(|label| table.get(*label)?.as_str());
    if name == "value" && label.is_some_and(is_secret_name) {
        return true;
    }
    // A small number, as in `pass = 2`, is a setting.
    let is_count = value.is_number() && value.to_string().len() < 6;
    (is_secret_name(name) && !is_count) || looks_like_a_key(value)
}

fn is_secret_name(name: &str) -> bool {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("[A-Z]*[a-z]+|[A-Z]+").expect("a valid pattern"));
    let words: Vec<String> = WORD.find_iter(name).map(|word| word.as_str().to_lowercase()).collect();
    let has_one_of = |list: &str| list.split(' ').any(|listed| words.iter().any(|word| word == listed));
    let has_ending = |list: &str| list.split(' ').any(|end| words.iter().any(|word| word.ends_with(end)));
    if has_one_of(SECRET_WORDS) || has_ending(SECRET_ENDINGS) || words.concat() == "connectionstring" {
        return true;
    }
    if has_ending("token") {
        return !has_one_of(TEXT_TOKEN_WORDS);
    }
    has_one_of("tokens code") && (words.len() == 1 || has_one_of(ACCESS_WORDS))
}

/// Whether `value` has a well-known form of key or of header, or is a list that holds such a form.
fn looks_like_a_key(value: &Value) -> bool {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        let header =
            r"(?i:(?:authorization: *)?bearer|authorization: *\w+|[\w-]*(?:api-?key|-token):) *\S{8,}";
        Regex::new(&format!(r"^(?:{header}|(?:sk-|gsk_|hf_)[\w-]{{20,}})$")).expect("a valid pattern")
    });
    match value {
        Value::String(text) => KEY.is_match(text),
        Value::Array(items) => items.iter().any(|item| looks_like_a_key(item) || is_secret_pair(item)),
        _ => false,
    }
}

/// Whether `item` is a secret's name and value, as in `["x-api-key", "…"]`.
fn is_secret_pair(item: &Value) -> bool {
    let Value::Array(pair) = item else { return false };
    matches!(pair.as_slice(), [Value::String(name), Value::String(_)] if is_secret_name(name))
}
