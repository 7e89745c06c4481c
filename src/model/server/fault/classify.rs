//! Tells a fault's kind from its status and from the words that servers use.

use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use serde_json::Value;

use super::FaultKind::{self, *};
use super::contains_any;
use crate::model::server::overflow;

const NO_CREDIT: &[&str] = &[
    "insufficient_quota",
    "credit_balance",
    "credit balance",
    "spend_limit",
    "insufficient credit",
    "exceeded your current quota",
    "billing_",
    "specified api usage limits",
    "specified workspace api usage limits",
];
const NO_MODEL: &[&str] = &[
    "model_not_found",
    "model_decommissioned",
    "model_not_supported",
    "model_not_available",
    "not a valid model",
    "invalid model",
    "unknown model",
    "model not found",
    "no endpoints found for",
];
const BLOCKED_PROMPT: &[&str] =
    &["moderation", "flagged", "request blocked", "guardrail", "prompt injection"];
/// Ollama's words when a model cannot be loaded at all.
const NO_MEMORY: &[&str] =
    &["requires more system memory", "out-of-memory during startup", "cudamalloc failed"];

static WAIT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[Rr]etry in ([0-9.]+)(m?)s").expect("a valid pattern"));
static OVER_LIMIT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("limit ([0-9]+), requested ([0-9]+)").expect("a valid pattern"));

/// Classifies `error`, whose labels and message in lower case are `said`. The order of the rules matters.
pub fn kind(status: Option<u16>, said: &str, error: &Value) -> FaultKind {
    let says = |phrases: &[&str]| contains_any(said, phrases);
    match status {
        // Such a refusal may quote the prompt, and so hold any of the words below.
        Some(403) if says(BLOCKED_PROMPT) || says(&["logprobs"]) => BadRequest,
        Some(403) if says(&["region", "country"]) => {
            Barred("the service is not offered where you are; choose another model or server")
        }
        Some(404) if says(&["data policy"]) => {
            Barred("no provider fits your account's data policy; change that, or choose another model")
        }
        Some(429) if says(&["per-day", "perday"]) => {
            Barred("the daily limit is reached; go on tomorrow with the same command, or raise the limit")
        }
        // Gemini words its limit a minute like a lack of credit, but names a wait.
        Some(429) if WAIT.is_match(said) && !says(&["limit: 0"]) => Overloaded,
        _ if status == Some(402) || says(NO_CREDIT) => Credit,
        // llama-server's slots share one cache, so this passes when fewer calls share it.
        _ if says(&["context size has been exceeded"]) => Overloaded,
        _ if !matches!(status, Some(401 | 429)) && overflow::is_complaint(said) => {
            Overflow(overflow::Overflow::read(said, error))
        }
        Some(503) | None if says(&["loading model", "is loading", "currently loading"]) => Loading,
        Some(503) if said.starts_with(" unavailable_error ") => Loading,
        Some(400 | 403 | 404 | 422) | None if says(NO_MODEL) => NoModel,
        Some(400 | 404) | None
            if says(&["model"]) && says(&["not found", "not_found", "not exist", "no such"]) =>
        {
            NoModel
        }
        Some(401 | 403) => Key,
        Some(400) | None if says(&["invalid api key", "incorrect api key", "api key not valid"]) => Key,
        Some(404) if says(&["requested parameters"]) => Unsupported,
        Some(404 | 405 | 501) => NoRoute,
        Some(413) => TooLarge(excess_tokens(said)),
        Some(429) if says(&["request too large"]) => TooLarge(excess_tokens(said)),
        Some(429) => Overloaded,
        Some(500) if says(NO_MEMORY) => BadRequest,
        Some(408 | 409 | 498 | 500..) | None => Transient,
        Some(_) => BadRequest,
    }
}

/// The HTTP status that an error inside a stream stands for, by the number that it gives or else by its labels.
pub fn inner_status(error: &Value, labels: &str) -> Option<u16> {
    for field in ["code", "status", "status_code"] {
        // The number may be in a string.
        if let Ok(status @ 400..600) = error[field].to_string().trim_matches('"').parse() {
            return Some(status);
        }
    }
    let says = |names: &[&str]| contains_any(labels, names);
    if says(&["invalid_api_key", "authentication", "unauthorized", "permission"]) {
        Some(401)
    } else if says(&["rate_limit", "too_many_requests"]) {
        Some(429)
    } else if says(&["not_found"]) {
        Some(404)
    } else if says(&["invalid_request", "badrequest", "bad_request", "unsupported_", "content_policy"]) {
        Some(400)
    } else {
        None
    }
}

/// Reads a wait such as "Please retry in 850.3ms".
pub fn wait_in_message(message: &str) -> Option<Duration> {
    let found = WAIT.captures(message)?;
    let units_per_second = if found[2].is_empty() { 1.0 } else { 1000.0 };
    Duration::try_from_secs_f64(found[1].parse::<f64>().ok()? / units_per_second).ok()
}

/// Reads by how many tokens a request is over the account's limit.
fn excess_tokens(said: &str) -> Option<u32> {
    let found = OVER_LIMIT.captures(said)?;
    let (limit, requested): (u32, u32) = (found[1].parse().ok()?, found[2].parse().ok()?);
    requested.checked_sub(limit)
}
