//! New keys for the calls with a secret that belong to no stored trial: a judge's, an analyst's, a trace's or a race's.
//!
//! A row does not say all that its key holds, but the key proves a guess. A call that no guess fits keeps its key,
//! and `store/format_2_keys.rs` finds it for as long as the secret stays the same.

use std::collections::BTreeSet;

use rusqlite::Result;
use serde_json::Value;

use super::thinking_fields::users_fields;
use super::{Renames, upgraded_call};
use crate::workspace::store::columns::json;
use crate::workspace::store::migrations::old_call::{CallRow, OldCall, key_with_body};
use crate::workspace::store::migrations::old_variant::OldVariant;
use crate::workspace::store::migrations::today::secrets;
use crate::workspace::store::migrations::{Db, Digest, Fields, Model, Settings};

/// The samples and draws that are tried. A trace has five draws.
const NUMBERS: std::ops::Range<u32> = 0..5;
/// A first try, two retries, and a race's two rolls.
const ROLLS: [u32; 5] = [0, 1, 2, 1 << 21, (1 << 21) + 1];

/// `variants` are as format 2 had them.
pub fn rename(db: &Db, settings: Settings<'_>, variants: &[OldVariant], renames: &mut Renames) -> Result<()> {
    for key in keys_with_secrets(db)? {
        if renames.has(key) {
            continue;
        }
        let Some(row) = CallRow::load(db, key)? else { continue };
        let Some(old) = guess_call(&row, settings, variants) else { continue };
        let new = upgraded_call(&old, &row.reply, settings);
        renames.add_call(db, key, new.key())?;
        // An opinion also names its call without the cap and the roll.
        if old.schema.is_some() {
            let asked = |call| OldCall { max_tokens: 0, roll: 0, ..call }.key();
            renames.add(asked(old), asked(new));
        }
    }
    Ok(())
}

/// The newest first.
fn keys_with_secrets(db: &Db) -> Result<Vec<Digest>> {
    let sql = "SELECT key, model, iif(json_valid(completion), completion -> 'sent', NULL), rowid FROM calls
               ORDER BY rowid DESC";
    let mut keys = Vec::new();
    db.intact_rows("calls", sql, [], |row| {
        let (model, sent): (Model, Value) = (json(row, 1)?, json(row, 2)?);
        let sent_a_secret = sent.as_object().is_some_and(|sent| secrets::without(sent) != *sent);
        if sent_a_secret || model.without_secrets() != model {
            keys.push(row.get(0)?);
        }
        Ok(())
    })?;
    Ok(keys)
}

/// Searches for the body, thinking and numbers with which the row's call has the row's key.
fn guess_call(row: &CallRow, settings: Settings<'_>, variants: &[OldVariant]) -> Option<OldCall> {
    let mut bodies: Vec<Fields> = Vec::new();
    let todays = settings.server_of(&row.model).map(|server| server.body.clone());
    let sent = row.reply.sent.as_object().map(users_fields);
    for body in variants.iter().map(|variant| variant.body_of(&row.model)).chain(todays).chain(sent) {
        if !bodies.contains(&body) {
            bodies.push(body);
        }
    }
    let mut call = call_as_sent(row);
    let mut seeds_and_levels = BTreeSet::from([(0, None)]);
    for variant in variants {
        // Only a judge's and an analyst's calls have a schema, and they take nothing from a variant.
        if call.schema.is_none() && variant.models().any(|model| *model == call.model) {
            seeds_and_levels.insert((variant.seed, variant.thinking.clone()));
        }
    }
    for sample in NUMBERS {
        for draw in NUMBERS {
            for roll in ROLLS {
                for (seed, thinking) in seeds_and_levels.clone() {
                    call = OldCall { sample, draw, roll, seed, thinking, ..call };
                    let key = call.key();
                    if let Some(body) = bodies.iter().find(|body| key_with_body(key, body) == row.key) {
                        return Some(OldCall { body: body.clone(), ..call });
                    }
                }
            }
        }
    }
    None
}

/// The row's call as far as its request shows it, with no body.
fn call_as_sent(row: &CallRow) -> OldCall {
    let sent = &row.reply.sent;
    let number = |name: &str| sent[name].as_f64().or(sent["options"][name].as_f64());
    let schema = sent.pointer("/response_format/json_schema/schema").or(sent.get("format")).cloned();
    let cap = ["max_tokens", "max_completion_tokens", "num_predict"].into_iter().find_map(number);
    OldCall {
        model: row.model.clone(),
        messages: row.messages.clone(),
        temperature: number("temperature").unwrap_or(if schema.is_some() { 0.0 } else { 1.0 }),
        top_p: number("top_p").unwrap_or(1.0),
        max_tokens: cap.unwrap_or_default() as u32,
        schema,
        probabilities: cap == Some(1.0),
        ..OldCall::default()
    }
}
