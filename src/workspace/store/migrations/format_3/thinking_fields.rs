//! Tells, from the request that format 2 stored with a reply, which fields came from the user's `thinking` table.

use serde_json::{Value, json};

use crate::workspace::store::migrations::old_call::is_set_by_each_call;
use crate::workspace::store::migrations::today::secrets;
use crate::workspace::store::migrations::{Fields, Model, Reply, Settings};

/// The fields of a user's `thinking` table that `reply` was asked for with. `None` if no such table was used.
/// `level` is not the default, and `body` is the call's, without secrets.
pub fn thinking_fields_sent(
    model: &Model,
    level: &str,
    body: &Fields,
    reply: &Reply,
    settings: Settings<'_>,
) -> Option<Fields> {
    if model.server() == "builtin" {
        return None;
    }
    let todays = settings.thinking_fields(model, level);
    // Such a reply was sent to another server, which the user has said is the same.
    if reply.adaptations.iter().any(|words| words.starts_with("the reply was imported from ")) {
        return todays;
    }
    let sent = secrets::without(reply.sent.as_object()?);
    let mut rest = users_fields(&sent);
    subtract(&mut rest, body);
    if let Some(server) = settings.server_of(model) {
        for fields in server.occasional {
            subtract(&mut rest, &secrets::without(fields));
        }
    }
    let explains_rest = |fields: &Fields| is_part_of(fields, &sent) && is_part_of(&rest, fields);
    if todays.as_ref().is_some_and(explains_rest) {
        return todays;
    }
    if presets_fields(level).iter().filter_map(Value::as_object).any(explains_rest) {
        return None;
    }
    Some(rest)
}

/// Returns `sent` without what the call itself and the presets of format 2 add, sorted as the settings are read.
pub fn users_fields(sent: &Fields) -> Fields {
    const USUAL: &str =
        "stream_options num_ctx logprobs top_logprobs continue_final_message add_generation_prompt";
    let is_users = |name: &str| !is_set_by_each_call(name) && !USUAL.split(' ').any(|usual| usual == name);
    let mut rest = sent.clone();
    rest.retain(|name, _| is_users(name));
    if let Some(Value::Object(options)) = rest.get_mut("options") {
        options.retain(|name, _| is_users(name));
    }
    let unpenalised =
        json!({"top_k": 0, "min_p": 0, "repeat_penalty": 1, "presence_penalty": 0, "frequency_penalty": 0});
    let presets = [
        json!({"truncate": false, "shift": false, "options": unpenalised}),
        json!({"top_k": -1, "repetition_penalty": 1}),
        json!({"plugins": [{"id": "context-compression", "enabled": false}], "provider": {"require_parameters": true}}),
        unpenalised,
    ];
    for preset in presets.iter().filter_map(Value::as_object) {
        subtract(&mut rest, preset);
    }
    rest.values_mut().for_each(Value::sort_all_objects);
    rest.sort_keys();
    rest
}

/// Every way in which format 2 asked for `level` where the user gave no table.
fn presets_fields(level: &str) -> Vec<Value> {
    let is_on = level != "off";
    let effort = match level {
        "off" => "none",
        "on" => "medium",
        _ => level,
    };
    let template = json!({"enable_thinking": is_on});
    let mut ways = vec![json!({"reasoning_effort": effort}), json!({"reasoning": {"effort": effort}})];
    if level == "on" {
        ways.push(json!({"chat_template_kwargs": template}));
        ways.push(json!({"reasoning_effort": "default"}));
        ways.push(json!({"thinking": {"type": "enabled", "budget_tokens": 4096}}));
    } else {
        ways.push(json!({"reasoning_effort": effort, "chat_template_kwargs": template}));
    }
    if matches!(level, "off" | "on") {
        ways.extend([json!({"think": is_on}), json!({"reasoning": {"enabled": is_on}})]);
    } else {
        ways.push(json!({"think": level}));
    }
    ways
}

/// Whether `whole` has every value of `part` in the same place.
fn is_part_of(part: &Fields, whole: &Fields) -> bool {
    let mut rest = part.clone();
    subtract(&mut rest, whole);
    rest.is_empty()
}

/// Removes each value that `other` has in the same place, and each table that this leaves empty.
fn subtract(fields: &mut Fields, other: &Fields) {
    fields.retain(|name, value| match (value, other.get(name)) {
        (Value::Object(inner), Some(Value::Object(other))) => {
            subtract(inner, other);
            !inner.is_empty()
        }
        (value, other) => other != Some(&*value),
    });
}
