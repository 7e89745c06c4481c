//! The body of a request, and how it gives way to what a server refuses.

use serde_json::{Map, Value, json};

use super::fault::{Fault, Kind};
use super::memory::Learned;
use super::overflow::Overflow;
use super::prefill;
use super::profile::Profile;
use super::settings::merge;
use crate::model::exchange::NO_PREFILL;
use crate::model::stream::Api;
use crate::model::{Message, Request, Usage};

/// Fields that a call can do without, each with the words by which errors name it. When an error
/// names several, the first here goes.
const OPTIONAL: &[(&str, &[&str])] = &[
    ("stream_options", &["stream_options", "include_usage"]),
    ("logprobs", &["logprobs", "log probabilities"]),
    (
        "response_format",
        &["response_format", "response format", "schema", "structured output", "grammar", "invalid format"],
    ),
    ("top_k", &["top_k"]),
    ("min_p", &["min_p"]),
    ("repeat_penalty", &["repeat_penalty"]),
    ("repetition_penalty", &["repetition_penalty"]),
    ("presence_penalty", &["presence_penalty"]),
    ("frequency_penalty", &["frequency_penalty"]),
    ("seed", &["seed"]),
    ("top_p", &["top_p"]),
    ("temperature", &["temperature"]),
];
/// Some servers enforce a schema only without these keywords. Together they are left out under this name.
const BOUNDS: (&str, [&str; 4]) = ("schema-bounds", ["minimum", "maximum", "maxLength", "maxItems"]);
const TOKEN_FIELDS: [&str; 2] = ["max_tokens", "max_completion_tokens"];
/// With less room than this, the prompt does not fit.
const LEAST_ROOM: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Cap {
    Tokens(u32),
    /// No cap is sent, which to vLLM means exactly the room that is left.
    RestOfWindow,
}

/// A request as it will next be sent.
pub struct Draft<'a> {
    model: &'a str,
    request: &'a Request,
    learned: Learned,
    cap: Cap,
    swapped_field: bool,
    overflows: u32,
    /// What the cap was last lowered to fit.
    limit: &'static str,
}

pub struct Body {
    pub json: Value,
    /// Each way in which it differs from the request.
    pub adaptations: Vec<String>,
}

impl<'a> Draft<'a> {
    pub fn new(model: &'a str, request: &'a Request, learned: Learned) -> Self {
        let cap = Cap::Tokens(request.max_tokens.min(learned.max_tokens.unwrap_or(u32::MAX)));
        Self { model, request, learned, cap, swapped_field: false, overflows: 0, limit: "the window" }
    }

    pub fn prompt_bytes(&self) -> usize {
        self.request.messages.iter().map(|message| message.content.len()).sum()
    }

    /// More tokens than the prompt is likely to have, even in LaTeX.
    pub fn prompt_bound(&self) -> u32 {
        u32::try_from(self.prompt_bytes() * 2 / 5 + 48).unwrap_or(u32::MAX)
    }

    /// Lowers the cap to the room that the prompt surely leaves. False if it surely leaves none.
    pub fn fit(&mut self, window: u32) -> bool {
        let room = window.saturating_sub(self.prompt_bound());
        if let Cap::Tokens(cap) = &mut self.cap
            && room >= LEAST_ROOM
        {
            *cap = room.min(*cap);
        }
        room >= LEAST_ROOM
    }

    pub fn body(&self, profile: &Profile) -> Result<Body, Fault> {
        let (request, settings) = (self.request, &profile.settings);
        let thinking =
            settings.thinking_fields(request.thinking).map_err(|why| Fault::new(Kind::Thinking, why))?;
        let mut added = settings.body.clone();
        merge(&mut added, &request.body);
        let mut fields = Map::new();
        let mut adaptations = self.cap_adaptations(profile);
        let mut schema = request.schema.clone();
        if let Some(schema) = schema.as_mut().filter(|_| !self.is_taken(BOUNDS.0, profile)) {
            remove_bounds(schema);
            adaptations.push("the schema's bounds were left out, as the model does not take them".into());
        }
        let temperature = request.temperature.min(settings.max_temperature.unwrap_or(f64::MAX));
        if temperature < request.temperature {
            adaptations.push(format!(
                "`temperature` was lowered from {} to {temperature}, the most that the server takes",
                request.temperature
            ));
        }
        let schema = schema.map(|schema| match settings.api() {
            Api::OpenAi => {
                let named = json!({"name": "reply", "schema": schema, "strict": true});
                json!({"type": "json_schema", "json_schema": named})
            }
            Api::Ollama => schema,
        });
        let sampling = [
            ("temperature", json!(temperature)),
            ("top_p", json!(request.top_p)),
            ("seed", json!(request.seed)),
        ];
        for (name, value) in sampling.into_iter().chain(schema.map(|schema| ("response_format", schema))) {
            fields.insert(name.into(), value);
        }
        if let Cap::Tokens(cap) = self.cap {
            fields.insert(self.token_field(profile).into(), cap.into());
        }
        if settings.api() == Api::OpenAi {
            fields.insert("stream_options".into(), json!({"include_usage": true}));
            merge(&mut fields, &added);
        }
        fields.retain(|name, _| {
            let taken = self.is_taken(name, profile);
            // Servers whose preset leaves this out report usage unasked.
            if !taken && (name != "stream_options" || self.learned.refused.contains(name)) {
                adaptations.push(format!("`{name}` was left out, as the model does not take it"));
            }
            taken
        });
        let mut json = Map::from_iter([("model".into(), self.model.into()), ("stream".into(), true.into())]);
        if settings.api() == Api::Ollama {
            json.extend(fields.shift_remove("response_format").map(|schema| ("format".into(), schema)));
            fields.extend(settings.window.map(|window| ("num_ctx".into(), window.into())));
            json.insert("options".into(), fields.into());
            merge(&mut json, &added);
        } else {
            json.extend(fields);
        }
        if request.probabilities && self.is_taken("logprobs", profile) {
            json.extend(settings.probability_fields());
        }
        let mut messages = request.messages.clone();
        match settings.prefill.as_ref().filter(|_| self.is_taken(prefill::NAME, profile)) {
            _ if Message::prefill(&messages).is_none() => {}
            Some(fields) => merge(&mut json, fields),
            None => {
                messages.push(prefill::request_to_go_on());
                adaptations.push(NO_PREFILL.into());
            }
        }
        // Last, so that nothing overrides it or leaves it out.
        merge(&mut json, &thinking);
        let clashes = thinking
            .iter()
            .filter(|(name, value)| !value.is_object() && added.get(*name).is_some_and(|old| old != *value));
        adaptations.extend(
            clashes.map(|(name, _)| format!("`{name}` of the server's `body` gave way to --thinking")),
        );
        json.insert("messages".into(), json!(messages));
        Ok(Body { json: json.into(), adaptations })
    }

    /// Changes what `fault` complains of in `sent`. False if nothing can be changed.
    pub fn adapt(&mut self, fault: &Fault, sent: &Value, profile: &Profile) -> bool {
        let was_sent = |name: &str| {
            sent.get(name).is_some() || (name == "response_format" && sent.get("format").is_some())
        };
        let candidates = || OPTIONAL.iter().filter(|(name, _)| was_sent(name));
        let said = fault.words.to_lowercase();
        let refused = match fault.kind {
            Kind::Overflow(overflow) => return self.make_room(overflow, profile),
            Kind::TooLarge(Some(excess)) => return self.lower_cap_by(excess),
            Kind::BadRequest
                if was_sent("response_format")
                    && BOUNDS.1.iter().any(|bound| fault.words.contains(bound))
                    && self.learned.refused.insert(BOUNDS.0.into()) =>
            {
                return true;
            }
            Kind::BadRequest
                if Message::prefill(&self.request.messages).is_some()
                    && prefill::REFUSALS.iter().any(|words| said.contains(words))
                    && self.learned.refused.insert(prefill::NAME.into()) =>
            {
                return true;
            }
            Kind::Unsupported => candidates().find(|(name, _)| *name != "stream_options"),
            Kind::BadRequest => candidates()
                .find(|(name, _)| fault.parameter.as_deref() == Some(name))
                .or_else(|| candidates().find(|(_, words)| words.iter().any(|word| said.contains(word)))),
            _ => return false,
        };
        match refused {
            // No server takes this, so it is a slip to report and not a model's quirk.
            Some(("temperature", _)) if self.request.temperature > 2.0 => false,
            Some((name, _)) => self.learned.refused.insert((*name).into()),
            None => {
                let field = self.token_field(profile);
                let blamed = said.contains(field) || fault.parameter.as_deref() == Some(field);
                // A complaint about the cap's size may call it by its other name.
                let is_about_cap = blamed || TOKEN_FIELDS.iter().any(|name| said.contains(name));
                is_about_cap && self.adapt_cap_size(&said) || blamed && self.rename_cap(profile)
            }
        }
    }

    /// Some servers lower the cap to the room in their window without a word.
    pub fn silent_lowering(&self, profile: &Profile, usage: Usage) -> Option<String> {
        let room = profile.entry(self.model)?.window?.checked_sub(usage.prompt_tokens)?;
        let is_lower = matches!(self.cap, Cap::Tokens(cap) if room < cap) && usage.completion_tokens <= room;
        (is_lower && !usage.estimated).then(|| {
            format!("the token cap was lowered from {} to {room} to fit the window", self.request.max_tokens)
        })
    }

    /// What holds for later calls, now that the server has taken this one.
    pub fn into_lesson(mut self) -> Learned {
        // A model that refuses a high temperature may well take a lower one.
        if self.request.temperature > 1.0 {
            self.learned.refused.remove("temperature");
        }
        self.learned
    }

    fn is_taken(&self, name: &str, profile: &Profile) -> bool {
        let listed_as = match name {
            "response_format" => Some("structured_outputs"),
            "temperature" | "top_p" | "seed" => Some(name),
            "logprobs" => Some("top_logprobs"),
            _ => None,
        };
        let listed = profile.entry(self.model).and_then(|entry| entry.parameters.as_ref()).zip(listed_as);
        !self.learned.refused.contains(name)
            && !profile.settings.omit.iter().flatten().any(|omitted| omitted == name)
            && listed.is_none_or(|(all, name)| all.iter().any(|listed| listed == name))
    }

    fn token_field<'s>(&'s self, profile: &'s Profile) -> &'s str {
        if profile.settings.api() == Api::Ollama {
            return "num_predict";
        }
        self.learned
            .token_field
            .as_deref()
            .or(profile.settings.token_field.as_deref())
            .unwrap_or(TOKEN_FIELDS[0])
    }

    fn cap_adaptations(&self, profile: &Profile) -> Vec<String> {
        let asked = self.request.max_tokens;
        let lowered = match self.cap {
            Cap::Tokens(cap) if cap == asked => None,
            Cap::Tokens(cap) if Some(cap) == self.learned.max_tokens => Some(format!(
                "the token cap was lowered from {asked} to {cap}, the most that the model takes"
            )),
            Cap::Tokens(cap) => {
                Some(format!("the token cap was lowered from {asked} to {cap} to fit {}", self.limit))
            }
            Cap::RestOfWindow => {
                Some(format!("the token cap was lowered from {asked} to the rest of the window"))
            }
        };
        let field = self.token_field(profile);
        let renamed =
            self.learned.token_field.as_ref().map(|_| format!("the token cap was sent as `{field}`"));
        lowered.into_iter().chain(renamed).collect()
    }

    fn lower_cap_by(&mut self, excess: u32) -> bool {
        let Cap::Tokens(cap) = self.cap else { return false };
        self.cap = Cap::Tokens(cap.saturating_sub(excess));
        self.limit = "the account's limit on tokens a minute";
        self.overflows += 1;
        excess > 0 && cap.saturating_sub(excess) >= LEAST_ROOM && self.overflows <= 3
    }

    /// The server objects to the cap's size if it names a smaller number.
    fn adapt_cap_size(&mut self, said: &str) -> bool {
        let Cap::Tokens(cap) = self.cap else { return false };
        // The first word with digits is the status, and others are part of a model's name.
        let words =
            said.split_whitespace().skip(2).map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
        let most = words
            .filter_map(|word| word.replace(',', "").parse().ok())
            .filter(|n| (256..cap).contains(n))
            .max();
        if let Some(most) = most {
            self.cap = Cap::Tokens(most);
            self.learned.max_tokens = Some(most);
        }
        most.is_some()
    }

    fn rename_cap(&mut self, profile: &Profile) -> bool {
        if self.cap == Cap::RestOfWindow {
            return false;
        }
        let other = TOKEN_FIELDS.into_iter().find(|field| *field != self.token_field(profile));
        self.learned.token_field = other.map(Into::into);
        profile.settings.api() == Api::OpenAi && !std::mem::replace(&mut self.swapped_field, true)
    }

    fn make_room(&mut self, overflow: Overflow, profile: &Profile) -> bool {
        let Cap::Tokens(cap) = self.cap else { return false };
        let window = overflow.window.or_else(|| profile.entry(self.model)?.window);
        let prompt = overflow.prompt.or_else(|| overflow.total?.checked_sub(cap));
        let room = window.zip(prompt).map(|(window, prompt)| window.saturating_sub(prompt));
        if overflow.prompt_alone || room == Some(0) {
            return false;
        }
        self.overflows += 1;
        // vLLM stops counting one token past the limit, and does not always say so.
        if overflow.at_least || (self.overflows > 1 && room == Some(cap.saturating_sub(1))) {
            self.cap = Cap::RestOfWindow;
            return true;
        }
        // A count that has failed twice is too rough to go by.
        let counted = room.filter(|_| self.overflows <= 2);
        let estimated =
            window.map(|window| window.saturating_sub(self.prompt_bound())).filter(|room| *room >= cap / 2);
        let lower = counted.or(estimated).filter(|room| *room < cap).unwrap_or(cap / 2);
        self.cap = Cap::Tokens(lower);
        lower >= LEAST_ROOM
    }
}

fn remove_bounds(schema: &mut Value) {
    match schema {
        Value::Object(fields) => {
            fields.retain(|name, _| !BOUNDS.1.contains(&name.as_str()));
            fields.values_mut().for_each(remove_bounds);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_bounds),
        _ => {}
    }
}
