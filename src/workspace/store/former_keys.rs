//! Finds the calls that are still under their key of format 2.
//!
//! That key held a server's secrets, and nothing of its `thinking` table. The upgrade gives a call its new key
//! where it can rebuild the request. The others, such as a race's, are found when they are asked for.

use serde_json::{Value, json};

use super::{Lookup, Result, Store};
use crate::model::{Bodies, Completion, Fields, ModelSpec, Thinking, is_set_by_each_call, secrets};
use crate::trial::Call;

impl Store {
    /// The stored reply to `call`, or the key under which to make it.
    pub fn look_up(&self, call: &Call) -> Result<Lookup> {
        let key = call.key();
        let found = self.call(key)?;
        // A miss under another key means that a reply was passed over, to be asked for again.
        if !matches!(found, Lookup::Miss(free) if free == key) {
            return Ok(found);
        }
        let Some(former) = former_call(call, &self.bodies) else { return Ok(found) };
        let Lookup::Hit(stored) = self.call(former.key())? else { return Ok(found) };
        if thinking_fields_sent(call, &stored.completion, &self.bodies) != call.thinking_fields {
            return Ok(found);
        }
        // The old row stays for the findings that name it.
        let sql = "INSERT OR IGNORE INTO calls
                       (key, model, seconds, completion_tokens, created, completion, messages, reported_model, url)
                   SELECT ?, model, seconds, completion_tokens, created, completion, messages, reported_model, url
                   FROM calls WHERE key = ?";
        self.write(|connection| connection.run(sql, [key.0, stored.key.0]))?;
        self.call(key)
    }
}

/// `call` as format 2 had it with today's settings. `None` if that is no different.
fn former_call(call: &Call, bodies: &Bodies) -> Option<Call> {
    let own = bodies.as_written(&call.model)?;
    let mut former = Call { thinking_fields: None, ..call.clone() };
    secrets::restore(&mut former.body, &own.body);
    if let ModelSpec::Url { url, .. } = &mut former.model {
        url.clone_from(&own.url);
    }
    (former != *call).then_some(former)
}

/// The fields of a user's `thinking` table that `reply` was asked for with. `None` if no such table was used.
pub(super) fn thinking_fields_sent(call: &Call, reply: &Completion, bodies: &Bodies) -> Option<Fields> {
    if call.thinking.is_default() || matches!(call.model, ModelSpec::Builtin { .. }) {
        return None;
    }
    let todays = bodies.thinking_of(&call.model, call.thinking);
    // Such a reply was sent to another server, which the user has said is the same.
    if reply.adaptations.iter().any(|words| words.starts_with("the reply was imported from ")) {
        return todays;
    }
    let sent = secrets::without(reply.sent.as_object()?);
    let mut rest = users_fields(&sent);
    subtract(&mut rest, &call.body);
    for fields in bodies.as_written(&call.model).iter().flat_map(|own| &own.occasional) {
        subtract(&mut rest, &secrets::without(fields));
    }
    let explains_rest = |fields: &Fields| {
        let (mut unsent, mut unexplained) = (fields.clone(), rest.clone());
        subtract(&mut unsent, &sent);
        subtract(&mut unexplained, fields);
        unsent.is_empty() && unexplained.is_empty()
    };
    if todays.as_ref().is_some_and(explains_rest) {
        return todays;
    }
    if presets_thinking(call.thinking).iter().filter_map(Value::as_object).any(explains_rest) {
        return None;
    }
    Some(rest)
}

/// `sent` without what the call itself and the presets of format 2 add, in the order of a table that is read.
pub(super) fn users_fields(sent: &Fields) -> Fields {
    const USUAL: [&str; 6] = [
        "stream_options",
        "num_ctx",
        "logprobs",
        "top_logprobs",
        "continue_final_message",
        "add_generation_prompt",
    ];
    let is_users =
        |name: &String, _: &mut Value| !is_set_by_each_call(name) && !USUAL.contains(&name.as_str());
    let mut rest = sent.clone();
    rest.retain(is_users);
    if let Some(Value::Object(options)) = rest.get_mut("options") {
        options.retain(is_users);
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
fn presets_thinking(level: Thinking) -> Vec<Value> {
    let (is_on, name) = (level != Thinking::Off, level.name());
    let effort = match level {
        Thinking::Off => "none",
        Thinking::On => "medium",
        _ => name,
    };
    let template = json!({"enable_thinking": is_on});
    let mut ways = vec![json!({"reasoning_effort": effort}), json!({"reasoning": {"effort": effort}})];
    if level == Thinking::On {
        ways.push(json!({"chat_template_kwargs": template}));
        ways.push(json!({"reasoning_effort": "default"}));
        ways.push(json!({"thinking": {"type": "enabled", "budget_tokens": 4096}}));
    } else {
        ways.push(json!({"reasoning_effort": effort, "chat_template_kwargs": template}));
    }
    if matches!(level, Thinking::Off | Thinking::On) {
        ways.extend([json!({"think": is_on}), json!({"reasoning": {"enabled": is_on}})]);
    } else {
        ways.push(json!({"think": name}));
    }
    ways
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
