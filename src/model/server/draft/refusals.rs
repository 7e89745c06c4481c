//! How a request gives way to what a server refuses. Each method returns whether another attempt is worth making.

use std::ops::Range;

use serde_json::Value;

use super::{BOUND_KEYWORDS, CAP_FIELDS, LEAST_ROOM, PREFILL, RequestDraft, SCHEMA_BOUNDS, TOP_TOKEN_FIELDS};
use crate::model::server::fault::{Fault, FaultKind, contains_any};
use crate::model::server::overflow::Overflow;
use crate::model::server::profile::Profile;
use crate::model::server::protocol::SCHEMA;
use crate::model::server::quirks::PROBABILITIES;
use crate::model::{BRIEF, Message};

/// The fields that a call can do without. When an error names several, the first of them here goes.
const OPTIONAL_FIELDS: &[&str] = &[
    "stream_options",
    PROBABILITIES,
    SCHEMA,
    "top_k",
    "min_p",
    "repeat_penalty",
    "repetition_penalty",
    "presence_penalty",
    "frequency_penalty",
    "seed",
    "top_p",
    "temperature",
];
const PREFILL_REFUSED: &[&str] =
    &["prefill", "continue_final_message", "end with a user", "last message must"];
const CAP_TOO_LOW: &[&str] = &["minimum", "at least", ">=", "greater than", "higher", "too small"];

impl RequestDraft<'_> {
    /// Changes what `fault` complains of in the body that was `sent`.
    pub fn adapt(&mut self, fault: &Fault, sent: &Value, profile: &Profile) -> bool {
        let mut optional = OPTIONAL_FIELDS.to_vec();
        optional.retain(|&field| {
            let name = if field == SCHEMA { profile.settings.protocol().schema_field() } else { field };
            sent.get(name).is_some()
        });
        let blamed = match fault.kind {
            FaultKind::Overflow(overflow) => return self.make_room(overflow, profile),
            FaultKind::TooLarge(Some(excess)) => return self.lower_cap_by(excess),
            FaultKind::Unsupported => optional.into_iter().find(|&field| field != "stream_options"),
            FaultKind::BadRequest => {
                if (optional.contains(&SCHEMA) && self.leave_out_schema_bounds(fault))
                    || self.leave_out_prefill(fault)
                    || self.raise_cap_as_told(fault)
                    || self.lower_top_tokens_as_told(fault, sent)
                {
                    return true;
                }
                blamed_field(fault, &optional)
            }
            _ => return false,
        };
        match blamed {
            // No server takes such a temperature, so it is a slip to report and not a model's quirk.
            Some("temperature") if self.request.temperature > 2.0 => false,
            Some(field) => self.quirks.refused.insert(field.into()),
            None => self.adapt_cap(fault, profile),
        }
    }

    fn leave_out_schema_bounds(&mut self, fault: &Fault) -> bool {
        contains_any(&fault.message, BOUND_KEYWORDS) && self.quirks.refused.insert(SCHEMA_BOUNDS.into())
    }

    fn leave_out_prefill(&mut self, fault: &Fault) -> bool {
        let has_prefill = Message::prefill(&self.request.messages).is_some();
        let is_refused = contains_any(&fault.message.to_lowercase(), PREFILL_REFUSED);
        has_prefill && is_refused && self.quirks.refused.insert(PREFILL.into())
    }

    fn raise_cap_as_told(&mut self, fault: &Fault) -> bool {
        let said = fault.message_and_parameter().to_lowercase();
        // A gateway passes on its provider's complaint, so the cap may go by any of its names.
        let names_cap = said.contains("max_output_tokens") || contains_any(&said, CAP_FIELDS);
        if !names_cap || !contains_any(&said, CAP_TOO_LOW) {
            return false;
        }
        // A budget allows for no more than `BRIEF`.
        self.raise_cap(highest_number(fault, 2..BRIEF + 1))
    }

    fn lower_top_tokens_as_told(&mut self, fault: &Fault, sent: &Value) -> bool {
        if !self.request.probabilities || !fault.message_and_parameter().to_lowercase().contains("logprobs") {
            return false;
        }
        let Some(asked) = TOP_TOKEN_FIELDS.iter().find_map(|field| sent[field].as_u64()) else {
            return false;
        };
        // One token alone gives no belief in the other options.
        let Some(most) = highest_number(fault, 2..asked.try_into().unwrap_or(u32::MAX)) else { return false };
        self.quirks.limits.top_logprobs.replace(most) != Some(most)
    }

    /// Lowers the cap if the server names a smaller number, or else sends it under its other name.
    fn adapt_cap(&mut self, fault: &Fault, profile: &Profile) -> bool {
        let Some(cap) = self.cap else { return false };
        let (field, said) = (self.cap_field(profile), fault.message.to_lowercase());
        let names_field = said.contains(field) || fault.parameter.as_deref() == Some(field);
        let other_field = if field == CAP_FIELDS[0] { CAP_FIELDS[1] } else { CAP_FIELDS[0] };
        // A complaint about the cap's size may call the cap by its other name.
        if (names_field || contains_any(&said, CAP_FIELDS))
            && let Some(most) = highest_number(fault, 256..cap)
        {
            self.cap = Some(most);
            self.quirks.limits.max_tokens = Some(most);
            return true;
        }
        if !names_field || self.has_renamed_cap || profile.settings.protocol().fixed_cap_field().is_some() {
            return false;
        }
        self.quirks.limits.token_field = Some(other_field.into());
        self.has_renamed_cap = true;
        true
    }

    fn lower_cap_by(&mut self, excess: u32) -> bool {
        let Some(cap) = self.cap else { return false };
        let lower = cap.saturating_sub(excess);
        self.cap = Some(lower);
        self.cap_fitted_to = "the account's limit on tokens a minute";
        self.overflows += 1;
        excess > 0 && lower >= LEAST_ROOM && self.overflows <= 3
    }

    /// Lowers the cap so that it fits in the window beside the prompt.
    fn make_room(&mut self, overflow: Overflow, profile: &Profile) -> bool {
        let Some(cap) = self.cap else { return false };
        let window = overflow.window.or_else(|| profile.model(self.model)?.window);
        let prompt = overflow.prompt.or_else(|| overflow.total?.checked_sub(cap));
        let room = match (window, prompt) {
            (Some(window), Some(prompt)) => Some(window.saturating_sub(prompt)),
            _ => None,
        };
        if overflow.prompt_alone || room == Some(0) {
            return false;
        }
        self.overflows += 1;
        // vLLM stops counting one token past the limit, and does not always say so.
        if overflow.at_least || (self.overflows > 1 && room == Some(cap.saturating_sub(1))) {
            self.cap = None;
            return true;
        }
        let room = match (room, window) {
            // A count that has failed twice is too rough to go by.
            (Some(counted), _) if self.overflows <= 2 => counted,
            (_, Some(window)) => window.saturating_sub(self.most_prompt_tokens()).max(cap / 2),
            _ => cap,
        };
        let lower = if room < cap { room } else { cap / 2 };
        self.cap = Some(lower);
        lower >= LEAST_ROOM
    }
}

/// The field among `fields` that `fault` gives as its parameter, or else the first that its message names.
fn blamed_field(fault: &Fault, fields: &[&'static str]) -> Option<&'static str> {
    let said = fault.message.to_lowercase();
    let is_named = |field: &str| {
        let other_names: &[&str] = match field {
            "stream_options" => &["include_usage"],
            PROBABILITIES => &["log probabilities"],
            SCHEMA => &["response format", "schema", "structured output", "grammar", "invalid format"],
            _ => &[],
        };
        said.contains(field) || contains_any(&said, other_names)
    };
    let parameter = fields.iter().find(|&&field| fault.parameter.as_deref() == Some(field));
    parameter.or(fields.iter().find(|field| is_named(field))).copied()
}

/// The highest whole number within `range` in a fault's message. Its status, and digits in a word, do not count.
fn highest_number(fault: &Fault, range: Range<u32>) -> Option<u32> {
    let mut highest = None;
    for word in fault.message.split_whitespace().skip(2) {
        if let Ok(number) = word.trim_matches(|c: char| !c.is_alphanumeric()).replace(',', "").parse()
            && range.contains(&number)
        {
            highest = highest.max(Some(number));
        }
    }
    highest
}
