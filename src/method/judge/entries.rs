//! The entries of a judge's reply, which may be wrapped in prose, cut off, or not quite JSON.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use super::WHOLE_STORY;
use crate::method::json_reply::{regex, repaired};

/// What the judge says of one place in the narrative.
pub struct Entry {
    /// The labels of techniques, as the judge wrote them.
    pub techniques: Vec<String>,
    /// The numbers of the sentences that the judge named, counted from 1.
    pub numbers: Option<RangeInclusive<usize>>,
    /// The sentence as the judge copied it.
    pub copied: Option<String>,
    pub quote: String,
    pub reason: String,
}

#[derive(Default)]
pub struct Entries {
    /// The entries of every list in the reply.
    pub read: Vec<Entry>,
    /// The number of entries that could not be read.
    pub broken: u32,
    /// Some list is whole, though it may be empty.
    pub has_whole_list: bool,
    /// The text ends inside an entry or a list of them.
    pub ends_early: bool,
    /// Whether the judge finds the technique of the whole story, if the reply says.
    pub throughout: Option<bool>,
}

pub fn entries(reply: &str, narrative: &str) -> Entries {
    static ENTRY: LazyLock<Regex> = LazyLock::new(|| regex(r#"(?i)technique\\?["']\s*:\s*\\?["'\[]"#));
    static VERDICT: LazyLock<Regex> = LazyLock::new(|| {
        regex(&format!(r#"(?i)"{}"\s*:\s*"?(?:(true|yes)|false|no)"#, WHOLE_STORY.replace('-', ".")))
    });
    let text = repaired(reply, narrative);
    // One "true" outweighs any "false".
    let throughout = VERDICT.captures_iter(&text).map(|verdict| verdict.get(1).is_some()).max();
    let mut found = Entries { throughout, ..Entries::default() };
    let (mut search_from, mut read_to) = (0, 0);
    let mut unfinished_at = None;
    while let Some(offset) = text[search_from..].find(['{', '[']) {
        let start = search_from + offset;
        search_from = start + 1;
        let mut stream = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Value>();
        match stream.next() {
            Some(Ok(value)) => {
                let opens_reply = text[..start].trim_end().trim_end_matches("```json").trim().is_empty();
                found.add(&value, opens_reply && value.as_array().is_some_and(Vec::is_empty));
                found.broken += ENTRY.find_iter(&text[read_to..start]).count() as u32;
                read_to = start + stream.byte_offset();
                search_from = read_to;
            }
            Some(Err(error)) if error.is_eof() && ENTRY.is_match(&text[start..]) => {
                unfinished_at = Some(start)
            }
            _ => {}
        }
    }
    // The entry in which the text ends is not counted as broken too.
    let end = unfinished_at.unwrap_or(text.len()).max(read_to);
    found.broken += ENTRY.find_iter(&text[read_to..end]).count() as u32;
    Entries { ends_early: unfinished_at.is_some(), ..found }
}

impl Entries {
    /// Adds the entries in `value`, at any depth. With `is_list_of_uses`, a list counts even if it has no entry.
    fn add(&mut self, value: &Value, is_list_of_uses: bool) {
        match value {
            _ if let Some(entry) = Entry::read(value) => self.read.push(entry),
            Value::Object(fields) => {
                for (name, value) in fields {
                    self.add(value, name.eq_ignore_ascii_case("uses"));
                }
            }
            Value::Array(items)
                if is_list_of_uses || items.iter().any(|item| Entry::read(item).is_some()) =>
            {
                self.has_whole_list = true;
                for item in items {
                    match Entry::read(item) {
                        Some(entry) => self.read.push(entry),
                        None => self.broken += 1,
                    }
                }
            }
            Value::Array(items) => items.iter().for_each(|item| self.add(item, false)),
            _ => {}
        }
    }
}

impl Entry {
    /// `None` unless `value` is an object with a technique.
    fn read(value: &Value) -> Option<Self> {
        let fields = value.as_object()?;
        let techniques = match field(fields, &["technique"])? {
            Value::Array(labels) => labels.iter().filter_map(Value::as_str).map(Into::into).collect(),
            Value::String(labels) => labels.split([',', '/']).map(|label| label.trim().into()).collect(),
            Value::Null => vec![super::form::NO_USE.into()],
            _ => return None,
        };
        let mut numbers = None;
        if let Some(first) = number(fields, &["first", "first_sentence", "start", "sentence"]) {
            let last = number(fields, &["last", "last_sentence", "end"]).unwrap_or(first);
            numbers = Some(first.min(last)..=first.max(last));
        }
        let text = |name| field(fields, &[name]).and_then(Value::as_str).unwrap_or("").to_owned();
        let sentence = text("sentence");
        let copied = if sentence.contains(char::is_alphabetic) { Some(sentence) } else { None };
        Some(Self { techniques, numbers, copied, quote: text("quote"), reason: text("reason") })
    }
}

/// The first field that has one of `names`, in upper or lower case.
fn field<'a>(fields: &'a Map<String, Value>, names: &[&str]) -> Option<&'a Value> {
    let (_, value) = fields.iter().find(|(name, _)| names.contains(&name.to_lowercase().as_str()))?;
    Some(value)
}

/// Reads a sentence's number, which may be a short text such as `"[3]"`.
fn number(fields: &Map<String, Value>, names: &[&str]) -> Option<usize> {
    match field(fields, names)? {
        Value::String(text) if text.split_whitespace().count() > 2 => None,
        Value::String(text) => text.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok(),
        value => Some(value.as_f64()? as usize),
    }
}
