//! The body of a request, and how it gives way to what a server refuses.

use serde_json::{Map, Value, json};

use super::fault::{Fault, Kind};
use super::memory::{Learned, PROBABILITIES};
use super::overflow::Overflow;
use super::prefill;
use super::profile::Profile;
use super::protocol::{Parameters, SCHEMA};
use super::settings::merge;
use crate::model::exchange::{FEW_TOKENS, NO_PREFILL};
use crate::model::{BRIEF, Message, Request, Usage};

/// Fields that a call can do without, each with the words by which errors name it. When an error
/// names several, the first here goes.
const OPTIONAL: &[(&str, &[&str])] = &[
    ("stream_options", &["stream_options", "include_usage"]),
    (PROBABILITIES, &["logprobs", "log probabilities"]),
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
/// The words by which a server says that a token cap is too low.
const CAP_TOO_LOW: [&str; 6] = ["minimum", "at least", ">=", "greater than", "higher", "too small"];
/// The fields that can say how many of the likeliest tokens to give.
const TOP_TOKEN_FIELDS: [&str; 2] = ["top_logprobs", "logprobs"];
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
    pub seed: u32,
    swapped_field: bool,
    overflows: u32,
    /// What the cap was last lowered to fit.
    limit: &'static str,
    /// The model's template has been seen to end the turn after the start of the reply.
    pub starts_new_turn: bool,
}

pub struct Body {
    pub json: Value,
    /// The body without its messages.
    pub parameters: Value,
    /// Each way in which it differs from the request.
    pub adaptations: Vec<String>,
}

impl<'a> Draft<'a> {
    pub fn new(model: &'a str, request: &'a Request, learned: Learned) -> Self {
        let mut cap = request.max_tokens.min(learned.limits.max_tokens.unwrap_or(u32::MAX));
        if request.probabilities {
            cap = cap.max(learned.limits.min_tokens.unwrap_or(0));
        }
        let cap = Cap::Tokens(cap);
        Self {
            model,
            request,
            learned,
            cap,
            seed: request.seed,
            swapped_field: false,
            overflows: 0,
            limit: "the window",
            starts_new_turn: false,
        }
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
        let thinking = match &request.thinking_fields {
            Some(fields) => fields.clone(),
            None => {
                settings.thinking_fields(request.thinking).map_err(|why| Fault::new(Kind::Thinking, why))?
            }
        };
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
        let sampling = [
            ("temperature", json!(temperature)),
            ("top_p", json!(request.top_p)),
            ("seed", json!(self.seed)),
        ];
        for (name, value) in sampling.into_iter().chain(schema.map(|schema| (SCHEMA, schema))) {
            fields.insert(name.into(), value);
        }
        if let Cap::Tokens(cap) = self.cap {
            fields.insert(self.token_field(profile).into(), cap.into());
        }
        let parameters = Parameters { model: self.model, fields, extra: &added, window: settings.window };
        let mut json = settings.protocol().body(parameters, &mut |fields| {
            fields.retain(|name, _| {
                let taken = self.is_taken(name, profile);
                // Servers whose preset leaves this out report usage unasked.
                if !taken && (name != "stream_options" || self.learned.refused.contains(name)) {
                    adaptations.push(format!("`{name}` was left out, as the model does not take it"));
                }
                taken
            })
        });
        if self.asks_for_probabilities(profile) {
            json.extend(settings.probability_fields());
            for field in TOP_TOKEN_FIELDS {
                if let Some(most) = self.learned.limits.top_logprobs
                    && json.get(field).and_then(Value::as_u64) > Some(most.into())
                {
                    json.insert(field.into(), most.into());
                    adaptations
                        .push(format!("`{field}` was lowered to {most}, the most that the model takes"));
                }
            }
        }
        let mut messages = request.messages.clone();
        match settings.prefill.as_ref().filter(|_| self.prefills(profile)) {
            _ if Message::prefill(&messages).is_none() => {}
            Some(fields) => {
                merge(&mut json, fields);
                if let (Some(mark), Some(start)) = (self.learned.closing_mark, messages.last_mut()) {
                    start.content = format!("\n{mark}\n\n{}", start.content);
                }
            }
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
        let parameters = json.clone().into();
        settings.protocol().add_messages(&mut json, &messages);
        Ok(Body { json: json.into(), parameters, adaptations })
    }

    /// Changes what `fault` complains of in `sent`. False if nothing can be changed.
    pub fn adapt(&mut self, fault: &Fault, sent: &Value, profile: &Profile) -> bool {
        let was_sent = |name: &str| {
            sent.get(if name == SCHEMA { profile.settings.protocol().schema_field() } else { name }).is_some()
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
            Kind::BadRequest if self.adapt_to_lowest_cap(fault) || self.adapt_top_tokens(fault, sent) => {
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

    pub fn asks_for_probabilities(&self, profile: &Profile) -> bool {
        self.request.probabilities && self.is_taken(PROBABILITIES, profile)
    }

    /// Whether the start of a reply goes as such, and not as a whole turn with a request to go on.
    pub fn prefills(&self, profile: &Profile) -> bool {
        Message::prefill(&self.request.messages).is_some()
            && profile.settings.prefill.is_some()
            && self.is_taken(prefill::NAME, profile)
            && !self.starts_new_turn
    }

    /// Closes the template's thinking before the start of the reply. False if that is done already.
    pub fn close_thinking(&mut self, mark: &'static str) -> bool {
        self.learned.closing_mark.replace(mark).is_none()
    }

    /// Raises the cap of a call for probabilities, of which only the first token is read. False if it is as high.
    pub fn raise_cap(&mut self, to: u32) -> bool {
        let is_lower = self.request.probabilities && matches!(self.cap, Cap::Tokens(cap) if cap < to);
        if is_lower {
            self.cap = Cap::Tokens(to);
            self.learned.limits.min_tokens = Some(to);
        }
        is_lower
    }

    /// Whether the cap is above one token, and a reply of `tokens` has used it up.
    pub fn is_spent_by(&self, tokens: u32) -> bool {
        tokens > 1 && self.cap == Cap::Tokens(tokens)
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
            PROBABILITIES => Some("top_logprobs"),
            _ => None,
        };
        let listed = profile.entry(self.model).and_then(|entry| entry.parameters.as_ref()).zip(listed_as);
        !self.learned.refused.contains(name)
            && !profile.settings.omit.iter().flatten().any(|omitted| omitted == name)
            && listed.is_none_or(|(all, name)| all.iter().any(|listed| listed == name))
    }

    fn token_field<'s>(&'s self, profile: &'s Profile) -> &'s str {
        if let Some(field) = profile.settings.protocol().fixed_cap_field() {
            return field;
        }
        self.learned
            .limits
            .token_field
            .as_deref()
            .or(profile.settings.token_field.as_deref())
            .unwrap_or(TOKEN_FIELDS[0])
    }

    fn cap_adaptations(&self, profile: &Profile) -> Vec<String> {
        let asked = self.request.max_tokens;
        let lowered = match self.cap {
            Cap::Tokens(cap) if cap == asked => None,
            Cap::Tokens(cap) if cap > asked => {
                Some(format!("the token cap was raised from {asked} to {cap}, to get the first token"))
            }
            Cap::Tokens(cap) if Some(cap) == self.learned.limits.max_tokens => Some(format!(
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
            self.learned.limits.token_field.as_ref().map(|_| format!("the token cap was sent as `{field}`"));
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
        let most = numbers(said).filter(|n| (256..cap).contains(n)).max();
        if let Some(most) = most {
            self.cap = Cap::Tokens(most);
            self.learned.limits.max_tokens = Some(most);
        }
        most.is_some()
    }

    /// A gateway passes on its provider's complaint, so the cap may go by any of its names.
    fn adapt_to_lowest_cap(&mut self, fault: &Fault) -> bool {
        let said = format!("{} {}", fault.words, fault.parameter.as_deref().unwrap_or("")).to_lowercase();
        let names_cap =
            said.contains("max_output_tokens") || TOKEN_FIELDS.iter().any(|name| said.contains(name));
        if !names_cap || !CAP_TOO_LOW.iter().any(|words| said.contains(words)) {
            return false;
        }
        // A budget allows for no more than `BRIEF`.
        let named = numbers(&fault.words).filter(|n| (2..=BRIEF).contains(n)).max();
        self.raise_cap(named.unwrap_or(FEW_TOKENS))
    }

    /// The server objects to how many tokens' probabilities are asked for if it names a smaller number.
    fn adapt_top_tokens(&mut self, fault: &Fault, sent: &Value) -> bool {
        let Some(asked) = TOP_TOKEN_FIELDS.iter().find_map(|field| sent[field].as_u64()) else {
            return false;
        };
        let blamed = format!("{} {}", fault.words, fault.parameter.as_deref().unwrap_or(""));
        if !self.request.probabilities || !blamed.to_lowercase().contains("logprobs") {
            return false;
        }
        // One token alone gives no belief in the other options.
        let Some(most) = numbers(&fault.words).filter(|n| (2..asked).contains(&u64::from(*n))).max() else {
            return false;
        };
        self.learned.limits.top_logprobs.replace(most) != Some(most)
    }

    fn rename_cap(&mut self, profile: &Profile) -> bool {
        if self.cap == Cap::RestOfWindow {
            return false;
        }
        let other = TOKEN_FIELDS.into_iter().find(|field| *field != self.token_field(profile));
        self.learned.limits.token_field = other.map(Into::into);
        profile.settings.protocol().fixed_cap_field().is_none()
            && !std::mem::replace(&mut self.swapped_field, true)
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

/// The whole numbers in a fault's words, without its status and the digits in a model's name.
fn numbers(words: &str) -> impl Iterator<Item = u32> {
    let after_status = words.split_whitespace().skip(2);
    after_status
        .filter_map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()).replace(',', "").parse().ok())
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
