//! All the options of a question out of one cell.

use serde_json::{Map, Value};

use super::field::{Field, key};
use super::literal;
use super::table::{is_blank, scalar};
use crate::question::gold::Choices;
use crate::question::inline::{self, Inline, label_at};
use crate::question::quote::quote;

const TEXT_KEYS: &[&str] = &["text", "content", "value", "option", "choice", "choices", "answer"];
const MARK_KEYS: &[&str] = &["correct", "iscorrect", "labels", "label", "score"];
const LABEL_KEYS: &[&str] = &["label", "key", "letter", "id"];

pub fn from_cell(value: &Value) -> Result<Choices, String> {
    let choices = match value {
        Value::Array(items) => from_list(items),
        Value::Object(map) => from_map(map),
        Value::String(_) => return from_text(scalar(value).unwrap_or_default().trim()),
        _ => None,
    };
    choices.ok_or_else(|| format!("the options {} are not a list of texts", quote(&value.to_string())))
}

/// Options that are each marked as right or wrong.
pub struct Marked {
    pub texts: Vec<String>,
    pub right: Vec<usize>,
}

/// Reads `{"tin": 1, "neon": 0}`, parallel lists of texts and marks, or a list of objects with both.
pub fn marked(cell: &Value) -> Option<Marked> {
    let parsed = cell.as_str().and_then(|text| literal::json_or_python(text.trim()));
    let pair = |text: &Value, mark: &Value| match scalar(mark)?.as_str() {
        "1" | "1.0" | "True" => Some((scalar(text)?, true)),
        "0" | "0.0" | "False" => Some((scalar(text)?, false)),
        _ => None,
    };
    let pairs: Option<Vec<_>> = match parsed.as_ref().unwrap_or(cell) {
        Value::Array(items) => {
            let item = |map| pair(member(map, TEXT_KEYS)?, member(map, MARK_KEYS)?);
            items.iter().map(|value| item(value.as_object()?)).collect()
        }
        Value::Object(map) => match [TEXT_KEYS, MARK_KEYS].map(|keys| member(map, keys)?.as_array()) {
            [Some(texts), Some(marks)] if texts.len() == marks.len() => {
                texts.iter().zip(marks).map(|(text, mark)| pair(text, mark)).collect()
            }
            _ => {
                let entries = map.iter().filter(|(_, mark)| !is_blank(mark));
                entries.map(|(text, mark)| pair(&text.as_str().into(), mark)).collect()
            }
        },
        _ => None,
    };
    let (texts, marks): (_, Vec<bool>) = pairs?.into_iter().unzip();
    Some(Marked {
        texts,
        right: (0..).zip(marks).filter(|(_, is_right)| *is_right).map(|(at, _)| at).collect(),
    })
}

fn from_list(items: &[Value]) -> Option<Choices> {
    if !items.iter().any(Value::is_object) {
        return items.iter().map(scalar).collect::<Option<_>>().map(Choices::unlabelled);
    }
    let each =
        |keys| items.iter().map(|item| scalar(member(item.as_object()?, keys)?)).collect::<Option<_>>();
    labelled(each(TEXT_KEYS)?, each(LABEL_KEYS).unwrap_or_default())
}

fn from_map(map: &Map<String, Value>) -> Option<Choices> {
    let list = |keys| member(map, keys)?.as_array()?.iter().map(scalar).collect::<Option<Vec<_>>>();
    if let Some(texts) = list(TEXT_KEYS) {
        return labelled(texts, list(LABEL_KEYS).unwrap_or_default());
    }
    // In {"A": 0, "B": 1}, the keys are labels.
    let is_label = |name: &String| name.chars().count() == 1 || Field::Options.answers_to(&key(name));
    if !map.keys().all(is_label)
        && let Some(marked) = marked(&map.clone().into())
    {
        return Some(Choices::unlabelled(marked.texts));
    }
    // The order of an object's keys means nothing. Parquet fills the keys that a row lacks with null.
    let mut entries: Vec<_> = map.iter().filter(|(_, text)| !is_blank(text)).collect();
    entries.sort_by_key(|(label, _)| (label.len(), label.to_lowercase()));
    let texts = entries.iter().map(|(_, text)| scalar(text)).collect::<Option<_>>()?;
    labelled(texts, entries.into_iter().map(|(label, _)| label.clone()).collect())
}

fn member<'a>(map: &'a Map<String, Value>, keys: &[&str]) -> Option<&'a Value> {
    let exact = keys.iter().find_map(|wanted| map.get(*wanted));
    exact.or_else(|| map.iter().find(|(name, _)| keys.contains(&key(name).as_str())).map(|(_, value)| value))
}

fn labelled(texts: Vec<String>, labels: Vec<String>) -> Option<Choices> {
    let labels: Vec<String> = labels.iter().map(|label| label.trim().to_owned()).collect();
    (labels.is_empty() || labels.len() == texts.len()).then_some(Choices { texts, labels })
}

fn from_text(text: &str) -> Result<Choices, String> {
    if let Some(value) = literal::json_or_python(text) {
        return from_cell(&value);
    }
    let is_whole = |found: &Inline| found.stem.is_empty();
    let lettered = inline::find(text).filter(is_whole);
    let finish = if lettered.is_some() { Choices::unlabelled } else { Choices::numbered };
    if let Some(found) = lettered.or_else(|| inline::find_numbered(text).filter(is_whole)) {
        found.check_labels()?;
        // In "A) tin; B) lead" the semicolon belongs to the list.
        let all_but_last = found.options.split_last().map_or(&[][..], |(_, others)| others);
        let ends_all = |mark: &char| all_but_last.iter().all(|option| option.ends_with(*mark));
        let marks: Vec<char> = [',', ';', '|'].into_iter().filter(ends_all).collect();
        let last = all_but_last.len();
        let bare = |(at, option): (usize, &String)| match option.strip_suffix(marks.as_slice()) {
            Some(bare) if at < last => bare.to_owned(),
            _ => option.clone(),
        };
        return Ok(finish(found.options.iter().enumerate().map(bare).collect()));
    }
    if let Some(("", items)) = inline::find_bulleted(text) {
        return Ok(Choices::unlabelled(items));
    }
    let texts: Vec<&str> = match (text.contains('\n'), text.contains('|'), text.contains(';')) {
        (true, ..) => text.lines().filter(|line| !line.trim().is_empty()).collect(),
        (_, true, false) => text.split('|').collect(),
        (_, false, true) => text.split(';').collect(),
        _ => {
            return Err(format!(
                "the options {} cannot be told apart; label them A) and B), or put each on a line",
                quote(text)
            ));
        }
    };
    Ok(Choices::unlabelled(texts.into_iter().map(String::from).collect()))
}

/// The texts without their labels, if they read "A) ...", "B) ..." and so on.
pub fn without_labels(texts: &[String]) -> Option<Vec<String>> {
    let bare = |(index, text): (usize, &String)| {
        let text = text.trim_start();
        let label = label_at(text).filter(|label| label.index == index && !text.starts_with('$'))?;
        text.get(label.len..).filter(|bare| !bare.trim().is_empty()).map(String::from)
    };
    texts.iter().enumerate().map(bare).collect()
}
