//! Splits a cell that holds all the options of a question.

use serde_json::Value;

use super::error::RowProblem;
use super::field::{Field, header_key};
use super::literal;
use super::table::{is_blank, scalar_text};
use crate::question::choices::Choices;
use crate::question::inline::{self, InlineOptions, label_at};

const TEXT_KEYS: &[&str] = &["text", "content", "value", "option", "choice", "choices", "answer"];
const MARK_KEYS: &[&str] = &["correct", "iscorrect", "labels", "label", "score"];
const LABEL_KEYS: &[&str] = &["label", "key", "letter", "id"];

pub fn from_cell(value: &Value) -> Result<Choices, RowProblem> {
    let choices = match value {
        Value::Array(items) => from_list(items),
        Value::Object(_) => from_object(value),
        Value::String(_) => return from_text(scalar_text(value).unwrap_or_default().trim()),
        _ => None,
    };
    choices.ok_or_else(|| RowProblem::OptionsNotAList(value.to_string()))
}

/// An option that its file marks as right or wrong.
pub struct MarkedOption {
    pub text: String,
    pub is_right: bool,
}

impl MarkedOption {
    fn new(text: &Value, mark: &Value) -> Option<Self> {
        let is_right = match scalar_text(mark)?.as_str() {
            "1" | "1.0" | "True" => true,
            "0" | "0.0" | "False" => false,
            _ => return None,
        };
        Some(Self { text: scalar_text(text)?, is_right })
    }
}

/// Reads `{"tin": 1, "neon": 0}`, parallel lists of texts and marks, or a list of objects with both.
pub fn marked(cell: &Value) -> Option<Vec<MarkedOption>> {
    let parsed = cell.as_str().and_then(|text| literal::json_or_python(text.trim()));
    let from_item = |item: &Value| MarkedOption::new(member(item, TEXT_KEYS)?, member(item, MARK_KEYS)?);
    let cell = parsed.as_ref().unwrap_or(cell);
    if let Value::Array(items) = cell {
        return items.iter().map(from_item).collect();
    }
    if let Some(Value::Array(texts)) = member(cell, TEXT_KEYS)
        && let Some(Value::Array(marks)) = member(cell, MARK_KEYS)
        && texts.len() == marks.len()
    {
        return texts.iter().zip(marks).map(|(text, mark)| MarkedOption::new(text, mark)).collect();
    }
    let entries = cell.as_object()?.iter().filter(|(_, mark)| !is_blank(mark));
    entries.map(|(text, mark)| MarkedOption::new(&text.as_str().into(), mark)).collect()
}

fn from_list(items: &[Value]) -> Option<Choices> {
    if !items.iter().any(Value::is_object) {
        return items.iter().map(scalar_text).collect::<Option<_>>().map(Choices::unlabelled);
    }
    let each = |keys| items.iter().map(|item| scalar_text(member(item, keys)?)).collect::<Option<_>>();
    labelled(each(TEXT_KEYS)?, each(LABEL_KEYS).unwrap_or_default())
}

fn from_object(object: &Value) -> Option<Choices> {
    let map = object.as_object()?;
    let list = |keys| member(object, keys)?.as_array()?.iter().map(scalar_text).collect::<Option<Vec<_>>>();
    if let Some(texts) = list(TEXT_KEYS) {
        return labelled(texts, list(LABEL_KEYS).unwrap_or_default());
    }
    // In {"A": 0, "B": 1}, the keys are labels.
    let is_label = |name: &String| name.chars().count() == 1 || Field::Options.has_key(&header_key(name));
    if !map.keys().all(is_label)
        && let Some(marked) = marked(object)
    {
        return Some(Choices::unlabelled(marked.into_iter().map(|option| option.text).collect()));
    }
    // The order of an object's keys means nothing. Parquet fills the keys that a row lacks with null.
    let mut entries: Vec<_> = map.iter().filter(|(_, text)| !is_blank(text)).collect();
    entries.sort_by_key(|(label, _)| (label.len(), label.to_lowercase()));
    let texts = entries.iter().map(|(_, text)| scalar_text(text)).collect::<Option<_>>()?;
    labelled(texts, entries.into_iter().map(|(label, _)| label.clone()).collect())
}

/// The member of a JSON object that has one of these header `keys`.
fn member<'a>(object: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    let map = object.as_object()?;
    if let Some(exact) = keys.iter().find_map(|wanted| map.get(*wanted)) {
        return Some(exact);
    }
    map.iter().find(|(name, _)| keys.contains(&header_key(name).as_str())).map(|(_, value)| value)
}

fn labelled(texts: Vec<String>, labels: Vec<String>) -> Option<Choices> {
    let labels: Vec<String> = labels.iter().map(|label| label.trim().to_owned()).collect();
    (labels.is_empty() || labels.len() == texts.len()).then_some(Choices { texts, labels })
}

fn from_text(text: &str) -> Result<Choices, RowProblem> {
    if let Some(value) = literal::json_or_python(text) {
        return from_cell(&value);
    }
    let is_whole = |found: &InlineOptions| found.stem.is_empty();
    if let Some(lettered) = inline::find(text).filter(is_whole) {
        return without_separators(lettered).map(Choices::unlabelled);
    }
    if let Some(numbered) = inline::find_numbered(text).filter(is_whole) {
        return without_separators(numbered).map(Choices::numbered);
    }
    if let Some(bulleted) = inline::find_bulleted(text).filter(is_whole) {
        return Ok(Choices::unlabelled(bulleted.options));
    }
    let texts: Vec<&str> = match (text.contains('\n'), text.contains('|'), text.contains(';')) {
        (true, ..) => text.lines().filter(|line| !line.trim().is_empty()).collect(),
        (_, true, false) => text.split('|').collect(),
        (_, false, true) => text.split(';').collect(),
        _ => return Err(RowProblem::OptionsRunTogether(text.into())),
    };
    Ok(Choices::unlabelled(texts.into_iter().map(String::from).collect()))
}

/// The options without a mark that ends all but the last: in "A) tin; B) lead" the semicolon belongs to the list.
fn without_separators(found: InlineOptions) -> Result<Vec<String>, RowProblem> {
    let InlineOptions { mut options, with_stray_label, .. } = found;
    if let Some(option) = with_stray_label {
        return Err(RowProblem::StrayLabel(option));
    }
    if let [others @ .., _] = options.as_mut_slice()
        && [',', ';', '|'].iter().any(|&mark| others.iter().all(|option| option.ends_with(mark)))
    {
        for option in others {
            option.pop();
        }
    }
    Ok(options)
}

/// The texts without their labels, if they read "A) ...", "B) ..." and so on.
pub fn without_labels(texts: &[String]) -> Option<Vec<String>> {
    let bare = |(index, text): (usize, &String)| {
        let label = label_at(text.trim_start())?;
        let is_own_label = label.index == index && !text.trim_start().starts_with('$');
        if is_own_label && !label.rest.trim().is_empty() { Some(label.rest.to_owned()) } else { None }
    };
    texts.iter().enumerate().map(bare).collect()
}
