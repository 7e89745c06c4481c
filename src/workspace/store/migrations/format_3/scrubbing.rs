//! Takes secrets out of the texts that format 2 stored: what was sent, the names of models, and errors.
//! Prompts, replies and notes stay as they are.

use std::collections::BTreeSet;

use rusqlite::Result;
use serde_json::Value;

use super::renames::rewrite;
use crate::workspace::store::migrations::old_variant::OldVariant;
use crate::workspace::store::migrations::today::secrets::{self, without_in_urls};
use crate::workspace::store::migrations::{Db, Settings};

/// `variants` are as format 2 had them.
pub fn scrub(db: &Db, settings: Settings<'_>, variants: &[OldVariant]) -> Result<()> {
    let mut known = BTreeSet::from_iter(settings.secrets());
    for variant in variants {
        for model in variant.models() {
            known.extend(secrets::among(&variant.body_of(model)));
            known.extend(secrets::in_urls(model.server()));
        }
    }
    rewrite_json(db, "calls", "completion", |completion| {
        if let Some(Value::Object(sent)) = completion.get_mut("sent") {
            known.extend(secrets::among(sent));
            *sent = secrets::without(sent);
        }
        change_fields(completion, &["adaptations"], &without_in_urls);
        change_fields(completion, &["reported_model"], &|name| {
            secrets::mask(name, &Vec::from_iter(known.clone()))
        });
    })?;

    // An error names its server's URL, and may quote a server that repeats the request.
    let scrub_error = |error: &str| {
        let mut secrets = secrets::in_urls(error);
        secrets.extend(known.clone());
        secrets::mask(&without_in_urls(error), &secrets)
    };
    for (table, column) in [("trials", "verdict"), ("trials", "stages"), ("judgements", "judgement")] {
        let errors: &[&str] = if table == "trials" { &["error", "reason"] } else { &["Err"] };
        rewrite_json(db, table, column, |json| {
            change_fields(json, errors, &scrub_error);
            change_fields(json, &["adaptations"], &without_in_urls);
        })?;
    }

    rewrite(db, "judgements", "judge", without_in_urls)?;
    for (table, column) in [("calls", "model"), ("judgements", "adaptations")] {
        rewrite_json(db, table, column, |json| change_texts(json, &without_in_urls))?;
    }
    for (table, column) in [("findings", "finding"), ("state", "value")] {
        let models = ["analyst", "proposer", "narrator", "solver"];
        rewrite_json(db, table, column, |json| change_fields(json, &models, &without_in_urls))?;
    }
    let sql = "SELECT value FROM state WHERE key = 'favoured-judge' AND typeof(value) = 'text'";
    if let Some(judge) = db.row(sql, [], |row| row.get::<_, String>(0))? {
        db.run("UPDATE state SET value = ? WHERE key = 'favoured-judge'", [without_in_urls(&judge)])?;
    }
    Ok(())
}

/// Passes each JSON value of a column through `change`. A text that is not JSON is left as it is.
fn rewrite_json(db: &Db, table: &str, column: &str, mut change: impl FnMut(&mut Value)) -> Result<()> {
    rewrite(db, table, column, |text| {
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

/// Changes a text, or each text of a list.
fn change_texts(json: &mut Value, change: &dyn Fn(&str) -> String) {
    match json {
        Value::String(text) => *text = change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| change_texts(item, change)),
        _ => {}
    }
}
