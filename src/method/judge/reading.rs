//! Spans out of a judge's reply, which may be wrapped in prose or cut off.

use std::ops::Range;

use serde_json::{Map, Value};

use crate::text;
use crate::trial::{Judgement, Span, Techniques};

type Use = Map<String, Value>;

pub fn read(
    reply: &str,
    narrative: &str,
    sentences: &[Range<usize>],
    techniques: &Techniques,
    most: usize,
) -> Result<Judgement, String> {
    let (uses, whole) = uses(reply).ok_or("the judge's reply holds no list of uses")?;
    let mut spans: Vec<Span> =
        uses.iter().filter_map(|entry| span(entry.as_object()?, narrative, sentences, techniques)).collect();
    if spans.is_empty() && !uses.is_empty() {
        return Err("none of the judge's uses names a known technique and a sentence".into());
    }
    let unreadable = (uses.len() - spans.len()) as u32;
    let place = |span: &Span| {
        (
            span.highlight().start,
            span.highlight().end,
            span.sentences.start,
            span.sentences.end,
            span.technique.position(),
        )
    };
    spans.sort_by_key(place);
    spans.dedup_by_key(|span| place(span));
    Ok(Judgement { spans, unreadable, partial: !whole || uses.len() == most, techniques: techniques.clone() })
}

/// The last whole list of uses, or else the entries that can be saved from a broken one.
fn uses(reply: &str) -> Option<(Vec<Value>, bool)> {
    let is_use =
        |value: &Value| value.as_object().is_some_and(|entry| field(entry, &["technique"]).is_some());
    let (mut list, mut loose, mut from) = (None, Vec::new(), 0);
    while let Some(start) = reply[from..].find(['{', '[']).map(|found| from + found) {
        let mut stream = serde_json::Deserializer::from_str(&reply[start..]).into_iter::<Value>();
        let Some(Ok(value)) = stream.next() else {
            from = start + 1;
            continue;
        };
        from = start + stream.byte_offset();
        let alone = reply[..start].trim_end().trim_end_matches("```json").trim().is_empty();
        match value {
            value if is_use(&value) => loose.push(value),
            Value::Array(entries) if entries.iter().any(is_use) || (entries.is_empty() && alone) => {
                list = Some(entries)
            }
            Value::Object(object) => {
                let named = field(&object, &["uses"]).and_then(Value::as_array);
                let other =
                    || object.values().filter_map(Value::as_array).find(|entries| entries.iter().any(is_use));
                list = named.or_else(other).cloned().or(list);
            }
            _ => {}
        }
    }
    list.map(|list| (list, true)).or((!loose.is_empty()).then_some((loose, false)))
}

fn field<'a>(entry: &'a Use, names: &[&str]) -> Option<&'a Value> {
    entry.iter().find(|(key, _)| names.contains(&key.to_lowercase().as_str())).map(|(_, value)| value)
}

fn span(entry: &Use, narrative: &str, sentences: &[Range<usize>], techniques: &Techniques) -> Option<Span> {
    let technique = techniques.find(field(entry, &["technique"])?.as_str()?).ok()?.clone();
    let words = |names| field(entry, names).and_then(Value::as_str).unwrap_or("");
    let number = |names| match field(entry, names)? {
        Value::String(digits) => digits.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok(),
        value => value.as_f64().map(|number| number as usize),
    };
    let quoted = |within| text::find_quote(narrative, within, words(&["quote"]));
    let numbered = number(&["first", "first_sentence", "start", "sentence"]).and_then(|first| {
        let last = number(&["last", "last_sentence", "end"]).unwrap_or(first);
        let from = sentences.get(first.min(last).checked_sub(1)?)?;
        Some(from.start..sentences[first.max(last).min(sentences.len()) - 1].end)
    });
    let around_quote = || {
        let quote = quoted(0..narrative.len())?;
        let mut touched =
            sentences.iter().filter(|sentence| sentence.start < quote.end && quote.start < sentence.end);
        let first = touched.next()?;
        Some(first.start..touched.next_back().unwrap_or(first).end)
    };
    let range = numbered.or_else(around_quote)?;
    Some(Span {
        technique,
        quote: quoted(range.clone()),
        sentences: range,
        reason: words(&["reason"]).into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const STORY: &str = "Start with one nucleus. It is like a **tossed** coin. Then count the tosses.";
    const ANALOGY: &str =
        r#"{"technique": "Analogy", "first": 2, "last": "2", "quote": "like a tossed coin"}"#;

    fn marked(reply: &str) -> Result<Vec<&'static str>, String> {
        let judgement = read(reply, STORY, &text::sentences(STORY), &Techniques::papers(), 30)?;
        Ok(judgement.spans.iter().map(|span| &STORY[span.highlight()]).collect())
    }

    #[test]
    fn json_is_found_in_fences_and_prose() {
        let reply =
            format!("Sentence [2] has one {{sort of}}:\n```json\n{{\"uses\": [{ANALOGY}, {ANALOGY}]}}\n```");
        assert_eq!(marked(&reply).unwrap(), ["like a **tossed** coin"]);
    }

    #[test]
    fn a_reworded_quote_marks_its_sentences() {
        let reply = r#"[{"technique": "branching", "first": 9, "last": 3, "quote": "something else"}]"#;
        assert_eq!(marked(reply).unwrap(), ["Then count the tosses."]);
    }

    #[test]
    fn a_cut_off_list_keeps_its_whole_entries_and_says_so() {
        let reply = format!("{{\"uses\": [{ANALOGY}, {{\"technique\": \"meta");
        let judgement = read(&reply, STORY, &text::sentences(STORY), &Techniques::papers(), 30).unwrap();
        assert!(judgement.partial && judgement.spans.len() == 1);
    }

    #[test]
    fn a_failure_is_never_zero_uses() {
        assert_eq!(marked(r#"{"uses": []}"#), Ok(vec![]));
        for reply in
            ["An analogy is used.", "See [] above", r#"{"uses": [{"technique": "irony", "first": 1}]}"#, "{}"]
        {
            assert!(marked(reply).is_err(), "{reply}");
        }
    }
}
