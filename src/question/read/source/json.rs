//! JSON and JSON Lines.

use std::cell::LazyCell;
use std::collections::HashMap;

use serde_json::{Map, Value};

use super::size::Size;
use crate::question::quote::{quote, quote_all};
use crate::question::read::field::{ColumnMap, Field, key};
use crate::question::read::table::{Place, Row, Table};

pub type Record = (Place, Result<Value, String>);

/// Whether the text is JSON, below any remarks.
pub fn is_json(text: &str) -> bool {
    let lines = text.lines().filter(|line| !is_remark(line));
    let mut marks = lines.flat_map(str::chars).filter(|c| !c.is_whitespace());
    // A question without a header may start with "[Fe(CN)6]" or "{1, 2}".
    matches!(
        (marks.next(), marks.next()),
        (Some('['), None | Some('{' | ']' | '"' | '[')) | (Some('{'), None | Some('"' | '}' | '\''))
    )
}

/// A comment, or the fence that a chat model puts around a file. No line of JSON starts like these.
fn is_remark(line: &str) -> bool {
    ["//", "#", "```"].iter().any(|mark| line.trim_start().starts_with(mark))
}

pub fn table(text: &str, maps: &[ColumnMap]) -> Result<Table<'static>, String> {
    let items = |values: Vec<Value>| (1..).map(Place::Item).zip(values.into_iter().map(Ok)).collect();
    // Emptied, not removed, so that line numbers hold.
    let kept = LazyCell::new(|| {
        text.lines().map(|line| if is_remark(line) { "" } else { line }).collect::<Vec<_>>().join("\n")
    });
    let records: Vec<Record> = match serde_json::from_str(text).or_else(|_| serde_json::from_str(&kept)) {
        Ok(Value::Array(values)) => items(values),
        Ok(Value::Object(map)) if is_by_column(&map) => items(transpose(map)),
        Ok(Value::Object(map)) => items(questions_in(map, maps)?),
        Ok(_) => Vec::new(),
        Err(error) => lines(&kept)
            .or_else(|| in_sequence(&kept).map(items))
            .ok_or_else(|| format!("it is not valid JSON: {error}; mend it there"))?,
    };
    from_records(records)
}

/// Objects one after another, each over several lines, as jq prints them.
fn in_sequence(text: &str) -> Option<Vec<Value>> {
    serde_json::Deserializer::from_str(text)
        .into_iter()
        .map(|value| value.ok().filter(Value::is_object))
        .collect()
}

/// A record for each line, if the text is JSON Lines. A broken line is a bad row.
fn lines(text: &str) -> Option<Vec<Record>> {
    let ends = if text.contains('\n') { '\n' } else { '\r' };
    let lines =
        (1..).zip(text.split(ends)).map(|(at, line)| (at, line.trim().trim_start_matches('\u{feff}')));
    let lines = lines.filter(|(_, line)| !line.is_empty());
    let (_, first) = lines.clone().next()?;
    let whole_objects =
        lines.clone().take(10).filter(|(_, line)| line.starts_with('{') && line.contains('}')).count();
    if !first.starts_with('{')
        || whole_objects * 2 < lines.clone().take(10).count()
        || first.ends_with(['[', '{'])
    {
        return None;
    }
    let parse = |line: &str| {
        serde_json::from_str(line.trim_end_matches(',')).map_err(|error| {
            let message = error.to_string();
            let cause = message.split(" at line ").next().unwrap_or_default();
            format!("it is not valid JSON: {cause} at column {}", error.column())
        })
    };
    Some(lines.map(|(at, line)| (Place::Line(at), parse(line))).collect())
}

/// What pandas writes by default, `{"question": {"0": ...}}`, or `{"question": [...]}`.
fn is_by_column(map: &Map<String, Value>) -> bool {
    let length = |value: &Value| value.as_array().map(Vec::len).or(value.as_object().map(Map::len));
    let questions = map.iter().find(|(name, _)| Field::Question.answers_to(&key(name)));
    questions.is_some_and(|(_, questions)| {
        let first = questions.get(0).or_else(|| questions.as_object()?.values().next());
        first.is_some_and(Value::is_string) && map.values().all(|column| length(column) == length(questions))
    })
}

fn transpose(columns: Map<String, Value>) -> Vec<Value> {
    let mut records = Map::new();
    for (name, column) in columns {
        let cells: Vec<(String, Value)> = match column {
            Value::Array(cells) => (0..).map(|row: usize| row.to_string()).zip(cells).collect(),
            Value::Object(cells) => cells.into_iter().collect(),
            _ => Vec::new(),
        };
        for (row, cell) in cells {
            if let Value::Object(record) = records.entry(row).or_insert_with(|| Map::new().into()) {
                record.insert(name.clone(), cell);
            }
        }
    }
    records.into_values().collect()
}

/// The questions in an object: itself, its one list of objects, or its values under their ids.
fn questions_in(map: Map<String, Value>, maps: &[ColumnMap]) -> Result<Vec<Value>, String> {
    let is_question = |name: &str| {
        let mapped = |map: &ColumnMap| map.field == Field::Question && key(&map.header) == key(name);
        Field::Question.answers_to(&key(name)) || maps.iter().any(mapped)
    };
    let has_question =
        |value: &Value| value.as_object().is_some_and(|map| map.keys().any(|name| is_question(name)));
    let lists = |wanted: &dyn Fn(&Value) -> bool| -> Vec<&String> {
        let holds = |value: &Value| value.as_array().and_then(|items| items.first()).is_some_and(wanted);
        map.iter().filter(|(_, value)| holds(value)).map(|(name, _)| name).collect()
    };
    // Options are a list of objects too, and have a "text".
    let is_text = |value: &Value| !value.is_array() || value[0]["role"].is_string();
    let is_one = map.iter().any(|(name, value)| is_text(value) && is_question(name));
    let lists = Some(lists(&has_question))
        .filter(|found| !found.is_empty())
        .unwrap_or_else(|| lists(&Value::is_object));
    match lists.as_slice() {
        _ if is_one => Ok(vec![Value::Object(map)]),
        [name] => {
            let name = name.to_string();
            let mut map = map;
            let list = map.get_mut(&name).and_then(Value::as_array_mut).map(std::mem::take);
            with_passages(list.unwrap_or_default(), map)
        }
        [] if map.values().all(has_question) => Ok(map.into_iter().map(with_id).collect()),
        [] => Ok(vec![Value::Object(map)]),
        _ => Err(format!("it holds several lists ({}); save each in a file of its own", quote_all(lists))),
    }
}

/// A passage beside the list belongs to each record, and so becomes a column.
fn with_passages(mut records: Vec<Value>, beside: Map<String, Value>) -> Result<Vec<Value>, String> {
    let mut size = Size::default();
    for (name, value) in beside.iter().filter(|(name, _)| Field::Passage.answers_to(&key(name))) {
        size.add(0, value.to_string().len() as u64 * records.len() as u64)?;
        for record in records.iter_mut().filter_map(Value::as_object_mut) {
            record.entry(name).or_insert_with(|| value.clone());
        }
    }
    Ok(records)
}

fn with_id((id, mut value): (String, Value)) -> Value {
    if let Some(map) = value.as_object_mut() {
        map.entry("id").or_insert(id.into());
    }
    value
}

/// The columns are the keys that any record has.
pub fn from_records(records: Vec<Record>) -> Result<Table<'static>, String> {
    if records.is_empty() {
        return Err("it holds no questions".into());
    }
    let mut headers = Headers::default();
    let row = |(place, record): Record| match record {
        Ok(Value::Object(map)) => {
            let cells = flatten(map).into_iter().map(|(name, value)| (headers.column(name), Ok(value)));
            Row::new(place, cells)
        }
        Ok(other) => {
            Row::faulty(place, format!("{} is not an object with a question", quote(&other.to_string())))
        }
        Err(fault) => Row::faulty(place, fault),
    };
    let rows: Vec<Row> = records.into_iter().map(row).collect();
    if let (true, Some(Row { place, fault: Some(fault), .. })) = (headers.names.is_empty(), rows.first()) {
        return Err(format!("in {place}, {fault}"));
    }
    Ok(Table { headers: headers.names, headerless: false, rows: Box::new(rows.into_iter()) })
}

/// Lifts ARC's `question.stem` and `question.choices`, and the `row` or `data` that a record is wrapped in.
fn flatten(map: Map<String, Value>) -> Vec<(String, Value)> {
    let mut members = Vec::with_capacity(map.len());
    let is_wrapped =
        map.contains_key("data") && !map.keys().any(|name| Field::Question.answers_to(&key(name)));
    for (name, value) in map {
        match value {
            Value::Object(inner) if name == "row" || (name == "data" && is_wrapped) => {
                members.extend(flatten(inner))
            }
            Value::Object(inner) if name.trim().eq_ignore_ascii_case("question") => {
                members.extend(inner.into_iter().map(|(part, value)| (format!("{name}.{part}"), value)));
            }
            value => members.push((name, value)),
        }
    }
    members
}

#[derive(Default)]
struct Headers {
    names: Vec<String>,
    by_name: HashMap<String, usize>,
    /// Records may differ in the case of a key.
    by_key: HashMap<String, usize>,
}

impl Headers {
    fn column(&mut self, name: String) -> usize {
        *self.by_name.entry(name).or_insert_with_key(|name| {
            *self.by_key.entry(name.trim().to_lowercase()).or_insert_with(|| {
                self.names.push(name.clone());
                self.names.len() - 1
            })
        })
    }
}
