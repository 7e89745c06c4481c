//! The entries of a judge's reply, which may be wrapped in prose, cut off, or not quite JSON.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use super::WHOLE_STORY;
use crate::method::json_reply::{regex, repaired};

/// What the judge says of one place.
pub struct Entry {
    /// Its labels, as written.
    pub techniques: Vec<String>,
    /// The numbers of its first and last sentence, from 1.
    pub numbers: Option<(usize, usize)>,
    /// The sentence as the judge copied it.
    pub copied: Option<String>,
    pub quote: String,
    pub reason: String,
}

#[derive(Default)]
pub struct Entries {
    /// Those of every list in the reply.
    pub read: Vec<Entry>,
    pub broken: u32,
    /// Some list is whole, though it may be empty.
    pub has_whole_list: bool,
    /// The text ends inside an entry or a list of them.
    pub ends_early: bool,
    /// What the judge has said of the technique of the whole story.
    pub throughout: Option<bool>,
}

pub fn entries(reply: &str, narrative: &str) -> Entries {
    static ENTRY: LazyLock<Regex> = LazyLock::new(|| regex(r#"(?i)technique\\?["']\s*:\s*\\?["'\[]"#));
    static VERDICT: LazyLock<Regex> = LazyLock::new(|| {
        regex(&format!(r#"(?i)"{}"\s*:\s*"?(?:(true|yes)|false|no)"#, WHOLE_STORY.replace('-', ".")))
    });
    let text = repaired(reply, narrative);
    let mut found = Entries {
        throughout: VERDICT.captures_iter(&text).map(|found| found.get(1).is_some()).max(),
        ..Entries::default()
    };
    let (mut from, mut read_to, mut unfinished) = (0, 0, None);
    while let Some(start) = text[from..].find(['{', '[']).map(|offset| from + offset) {
        let mut stream = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Value>();
        from = start + 1;
        match stream.next() {
            Some(Ok(value)) => {
                let is_alone = text[..start].trim_end().trim_end_matches("```json").trim().is_empty();
                found.take(&value, is_alone && value.as_array().is_some_and(Vec::is_empty));
                found.broken += ENTRY.find_iter(&text[read_to..start]).count() as u32;
                from = start + stream.byte_offset();
                read_to = from;
            }
            Some(Err(error)) if error.is_eof() && ENTRY.is_match(&text[start..]) => unfinished = Some(start),
            _ => {}
        }
    }
    // The entry that the end fell in is not broken as well.
    let end = unfinished.map_or(text.len(), |start| start.max(read_to));
    found.broken += ENTRY.find_iter(&text[read_to..end]).count() as u32;
    Entries { ends_early: unfinished.is_some(), ..found }
}

impl Entries {
    /// `is_list` says that it is meant as the list of uses, whatever it holds.
    fn take(&mut self, value: &Value, is_list: bool) {
        let entry = |value: &Value| Entry::of(value.as_object()?);
        match value {
            _ if let Some(entry) = entry(value) => self.read.push(entry),
            Value::Object(fields) => {
                fields.iter().for_each(|(name, value)| self.take(value, name.eq_ignore_ascii_case("uses")))
            }
            Value::Array(items) if is_list || items.iter().any(|item| entry(item).is_some()) => {
                self.has_whole_list = true;
                for item in items {
                    match entry(item) {
                        Some(entry) => self.read.push(entry),
                        None => self.broken += 1,
                    }
                }
            }
            Value::Array(items) => items.iter().for_each(|item| self.take(item, false)),
            _ => {}
        }
    }
}

impl Entry {
    fn of(fields: &Map<String, Value>) -> Option<Self> {
        let field = |names: &[&str]| {
            fields
                .iter()
                .find(|(key, _)| names.contains(&key.to_lowercase().as_str()))
                .map(|(_, value)| value)
        };
        let words = |name| field(&[name]).and_then(Value::as_str).unwrap_or("").to_owned();
        let number = |names| match field(names)? {
            Value::String(text) if text.split_whitespace().count() > 2 => None,
            Value::String(digits) => digits.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok(),
            value => value.as_f64().map(|number| number as usize),
        };
        let techniques = match field(&["technique"])? {
            Value::Array(labels) => labels.iter().filter_map(Value::as_str).map(Into::into).collect(),
            Value::String(labels) => labels.split([',', '/']).map(|label| label.trim().into()).collect(),
            Value::Null => vec![super::form::NO_USE.into()],
            _ => return None,
        };
        let first = number(&["first", "first_sentence", "start", "sentence"]);
        Some(Self {
            techniques,
            numbers: first.map(|first| (first, number(&["last", "last_sentence", "end"]).unwrap_or(first))),
            copied: Some(words("sentence")).filter(|text| text.contains(char::is_alphabetic)),
            quote: words("quote"),
            reason: words("reason"),
        })
    }
}
