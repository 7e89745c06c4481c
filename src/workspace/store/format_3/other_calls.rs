//! New keys for the calls with a secret that belong to no stored trial: a judge's, an analyst's, a trace's or a race's.
//!
//! A row does not say all that its key holds, but the key proves a guess. A call that no guess fits keeps its key,
//! and `former_keys.rs` finds it for as long as the secret stays the same.

use std::collections::BTreeSet;

use rusqlite::Result;
use serde_json::Value;

use super::renames::Renames;
use crate::model::{Bodies, Completion, Fields, Message, ModelSpec, Thinking, secrets};
use crate::trial::{Call, CallKey, Variant};
use crate::workspace::store::Db;
use crate::workspace::store::columns::json;
use crate::workspace::store::former_keys::{thinking_fields_sent, users_fields};

/// The samples and draws that are tried. A trace has five draws.
const NUMBERS: std::ops::Range<u32> = 0..5;
/// A first try, two retries, and a race's two rolls.
const ROLLS: [u32; 5] = [0, 1, 2, 1 << 21, (1 << 21) + 1];

pub fn without_secrets(call: &Call) -> Call {
    Call { model: call.model.without_secrets(), body: secrets::without(&call.body), ..call.clone() }
}

/// `variants` are as format 2 had them.
pub fn rename(connection: &Db, bodies: &Bodies, variants: &[Variant], renames: &mut Renames) -> Result<()> {
    let sql = "SELECT key, model, iif(json_valid(completion), completion -> 'sent', NULL), rowid FROM calls
               ORDER BY rowid DESC";
    let with_secrets = connection.all_of("calls", sql, [], |row| {
        let (model, sent): (ModelSpec, Value) = (json(row, 1)?, json(row, 2)?);
        let in_sent = sent.as_object().is_some_and(|sent| secrets::without(sent) != *sent);
        Ok(if in_sent || model.without_secrets() != model { Some(CallKey(row.get(0)?)) } else { None })
    })?;
    for key in with_secrets.into_iter().flatten() {
        if renames.has(key.0) {
            continue;
        }
        let sql = "SELECT model, messages, completion, rowid FROM calls WHERE key = ?";
        let row = connection
            .one_of("calls", sql, [key.0], |row| Ok((json(row, 0)?, json(row, 1)?, json(row, 2)?)))?;
        let Some((model, messages, reply)): Option<(_, _, Completion)> = row else { continue };
        let likely_bodies = likely_bodies(&model, &reply, bodies, variants);
        let Some(old) = find(key, as_sent(model, messages, &reply.sent), &likely_bodies, variants) else {
            continue;
        };
        let public = without_secrets(&old);
        let new = Call { thinking_fields: thinking_fields_sent(&public, &reply, bodies), ..public };
        renames.add_call(connection, key, new.key())?;
        // An opinion also names its call without the cap and the roll.
        if old.schema.is_some() {
            let [old, new] = [old, new].map(|call| Call { max_tokens: 0, roll: 0, ..call }.key());
            renames.add(old.0, new.0);
        }
    }
    Ok(())
}

/// The call as far as `sent` shows it, with no body.
fn as_sent(model: ModelSpec, messages: Vec<Message>, sent: &Value) -> Call {
    let number = |name: &str| sent[name].as_f64().or(sent["options"][name].as_f64());
    let schema = sent.pointer("/response_format/json_schema/schema").or(sent.get("format")).cloned();
    let cap = ["max_tokens", "max_completion_tokens", "num_predict"].into_iter().find_map(number);
    Call {
        model,
        messages,
        temperature: number("temperature").unwrap_or(if schema.is_some() { 0.0 } else { 1.0 }),
        top_p: number("top_p").unwrap_or(1.0),
        max_tokens: cap.unwrap_or_default() as u32,
        schema,
        probabilities: cap == Some(1.0),
        stops_loops: false,
        thinking: Thinking::Default,
        thinking_fields: None,
        body: Fields::new(),
        seed: 0,
        sample: 0,
        draw: 0,
        roll: 0,
    }
}

fn likely_bodies(
    model: &ModelSpec,
    reply: &Completion,
    bodies: &Bodies,
    variants: &[Variant],
) -> Vec<Fields> {
    let todays = bodies.as_written(model).map(|own| own.body.clone());
    let sent = reply.sent.as_object().map(users_fields);
    let mut likely = Vec::new();
    for body in variants.iter().map(|variant| variant.bodies.of(model)).chain(todays).chain(sent) {
        if !likely.contains(&body) {
            likely.push(body);
        }
    }
    likely
}

/// `call` with the body, thinking and numbers that give `key`.
fn find(key: CallKey, mut call: Call, bodies: &[Fields], variants: &[Variant]) -> Option<Call> {
    let mut settings = BTreeSet::from([(0, Thinking::Default)]);
    // Only a judge's and an analyst's calls have a schema, and they take nothing from a variant.
    if call.schema.is_none() {
        let its_own = variants.iter().filter(|variant| variant.models().any(|model| *model == call.model));
        settings.extend(its_own.map(|variant| (variant.seed, variant.thinking)));
    }
    for sample in NUMBERS {
        for draw in NUMBERS {
            for roll in ROLLS {
                for &(seed, thinking) in &settings {
                    call = Call { sample, draw, roll, seed, thinking, ..call };
                    let plain = call.key();
                    if let Some(body) = bodies.iter().find(|body| plain.with_body(body) == key) {
                        return Some(Call { body: body.clone(), ..call });
                    }
                }
            }
        }
    }
    None
}
