//! Takes secrets out of the texts that format 2 stored: what was sent, the names of models, and errors.
//! Prompts, replies and notes stay as they are.

use std::cell::RefCell;

use rusqlite::Result;
use serde_json::Value;

use super::renames::rewrite;
use crate::model::{Bodies, secrets};
use crate::trial::Variant;
use crate::workspace::store::Db;

/// `variants` are as format 2 had them.
pub fn scrub(connection: &Db, bodies: &Bodies, variants: &[Variant]) -> Result<()> {
    let mut known = bodies.secrets();
    for variant in variants {
        for model in variant.models() {
            known.extend(secrets::among(&variant.bodies.of(model)));
            known.extend(secrets::in_urls(model.server()));
        }
    }
    known.sort();
    known.dedup();
    let known = RefCell::new(known);
    rewrite_json(connection, "calls", "completion", |completion| {
        if let Some(Value::Object(sent)) = completion.get_mut("sent") {
            let mut known = known.borrow_mut();
            for secret in secrets::among(sent) {
                if !known.contains(&secret) {
                    known.push(secret);
                }
            }
            *sent = secrets::without(sent);
        }
        change_fields(completion, &["adaptations"], &secrets::without_in_urls);
        change_fields(completion, &["reported_model"], &|name| secrets::mask(name, &known.borrow()));
    })?;

    // An error names its server's URL, and may quote a server that repeats the request.
    let known = known.into_inner();
    let scrub_error = |error: &str| {
        let secrets = [secrets::in_urls(error), known.clone()].concat();
        secrets::mask(&secrets::without_in_urls(error), &secrets)
    };
    for [table, column] in [["trials", "verdict"], ["trials", "stages"], ["judgements", "judgement"]] {
        let errors: &[&str] = if table == "trials" { &["error", "reason"] } else { &["Err"] };
        rewrite_json(connection, table, column, |json| {
            change_fields(json, errors, &scrub_error);
            change_fields(json, &["adaptations"], &secrets::without_in_urls);
        })?;
    }

    rewrite(connection, "judgements", "judge", secrets::without_in_urls)?;
    for [table, column] in [["calls", "model"], ["judgements", "adaptations"]] {
        rewrite_json(connection, table, column, |json| change_texts(json, &secrets::without_in_urls))?;
    }
    for [table, column] in [["findings", "finding"], ["state", "value"]] {
        let models = ["analyst", "proposer", "narrator", "solver"];
        rewrite_json(connection, table, column, |json| {
            change_fields(json, &models, &secrets::without_in_urls)
        })?;
    }
    let sql = "SELECT value FROM state WHERE key = 'favoured-judge' AND typeof(value) = 'text'";
    if let Some(judge) = connection.one(sql, [], |row| row.get::<_, String>(0))? {
        connection.run(
            "UPDATE state SET value = ? WHERE key = 'favoured-judge'",
            [secrets::without_in_urls(&judge)],
        )?;
    }
    Ok(())
}

/// A text that is not JSON is left as it is.
fn rewrite_json(connection: &Db, table: &str, column: &str, change: impl Fn(&mut Value)) -> Result<()> {
    rewrite(connection, table, column, |text| {
        let Ok(old) = serde_json::from_str::<Value>(text) else { return text.into() };
        let mut new = old.clone();
        change(&mut new);
        if new == old { text.into() } else { new.to_string() }
    })
}

/// Changes the texts in the fields with these names, at any depth.
fn change_fields(json: &mut Value, names: &[&str], change: &dyn Fn(&str) -> String) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(|item| change_fields(item, names, change)),
        Value::Object(fields) => {
            for (name, value) in fields {
                if names.contains(&name.as_str()) {
                    change_texts(value, change);
                } else {
                    change_fields(value, names, change);
                }
            }
        }
        _ => {}
    }
}

fn change_texts(json: &mut Value, change: &dyn Fn(&str) -> String) {
    match json {
        Value::String(text) => *text = change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| change_texts(item, change)),
        _ => {}
    }
}
