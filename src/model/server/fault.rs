//! Sorts the many ways in which servers fail into the few ways of going on.

use std::error::Error;
use std::io;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use regex::Regex;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde::Deserialize;
use serde_json::Value;

use super::overflow::Overflow;
use crate::model::TooLong;
use crate::model::stream::{Counts, StreamError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// No connection could be made.
    Unreachable,
    Certificate,
    Silent,
    /// Another try may pass.
    Passing,
    /// Another try may pass, with fewer calls in flight.
    Crowded,
    Loading,
    Overflow(Overflow),
    BadRequest,
    /// No provider takes all the parameters, and the server does not say which is at fault.
    Unsupported,
    /// One request is more than the account may send in a minute, by so many tokens if the server says.
    TooLarge(Option<u32>),
    /// No call can pass until the user does what this says.
    Barred(&'static str),
    /// The meter allows no further attempt.
    Budget,
    /// This call cannot give a reply. The words include the next step.
    Unusable,
    /// The model cannot think as asked. The words include the next step.
    Thinking,
    Key,
    Credit,
    NoModel,
    NoRoute,
    Redirect,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: Kind,
    /// What happened. It may hold the key, so it is shown only through `Transport::quote`.
    pub words: String,
    /// The request field that the server blames.
    pub parameter: Option<String>,
    /// How long the server asks us to wait.
    pub wait: Option<Duration>,
    /// The request was turned down or never arrived, so nothing is charged for it.
    pub is_free: bool,
    /// The usage in the body of an HTTP error.
    pub counts: Option<Box<Counts>>,
    /// If a call ends with this, the cause is in its request and not in the server's state.
    pub is_lasting: bool,
}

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

/// Refusals that no retry mends, each by its status and words, with what to do.
const BARRED: &[(u16, &[&str], &str)] = &[
    (403, &["region", "country"], "the service is not offered where you are; choose another model or server"),
    (
        404,
        &["data policy"],
        "no provider fits your account's data policy; change that, or choose another model",
    ),
    (
        429,
        &["per-day", "perday"],
        "the daily limit is reached; go on tomorrow with the same command, or raise the limit",
    ),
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

/// The status that an error inside a 200 stands for, when it gives a name and no number.
const NAMED_STATUSES: &[(u16, &[&str])] = &[
    (401, &["invalid_api_key", "authentication", "unauthorized", "permission"]),
    (429, &["rate_limit", "too_many_requests"]),
    (404, &["not_found"]),
    (400, &["invalid_request", "badrequest", "bad_request", "unsupported_", "content_policy"]),
];

impl Fault {
    pub fn new(kind: Kind, words: impl Into<String>) -> Self {
        Self {
            kind,
            words: words.into(),
            parameter: None,
            wait: None,
            is_free: matches!(kind, Kind::Unreachable | Kind::Certificate | Kind::Redirect | Kind::Key),
            counts: None,
            is_lasting: matches!(kind, Kind::Overflow(_) | Kind::TooLarge(_) | Kind::Unusable),
        }
    }

    pub fn silent(time: Duration) -> Self {
        Self::new(Kind::Silent, format!("timed out after {} s of silence", time.as_secs_f64()))
    }

    /// Whether the stream ended with nothing in it, the one fault that may pass and yet may lie in the request.
    pub fn is_empty_stream(&self) -> bool {
        self.kind == Kind::Passing && self.is_lasting
    }

    pub fn too_long(&self) -> Option<TooLong> {
        let Kind::Overflow(overflow) = self.kind else { return None };
        let prompt = if overflow.at_least { None } else { overflow.prompt };
        Some(TooLong { prompt, window: overflow.window })
    }

    pub fn network(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let causes =
            || std::iter::successors(Some(&error as &(dyn Error + 'static)), |&cause| cause.source());
        let cause = causes().last().map(ToString::to_string).unwrap_or_default();
        let reset = causes()
            .filter_map(|cause| cause.downcast_ref::<io::Error>())
            .any(|cause| cause.kind() == io::ErrorKind::ConnectionReset);
        if cause.to_lowercase().contains("certificate") {
            Self::new(Kind::Certificate, format!("TLS failed ({cause})"))
        } else if (error.is_connect() && !reset) || error.is_builder() {
            Self::new(Kind::Unreachable, format!("cannot connect ({cause})"))
        } else {
            Self::new(Kind::Passing, format!("the connection broke ({cause})"))
        }
    }

    /// A response whose status is not success.
    pub fn response(status: u16, headers: &HeaderMap, body: &[u8]) -> Self {
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok()).map(str::trim);
        if (300..400).contains(&status) {
            let target =
                header("location").and_then(|url| url.split('?').next()).unwrap_or("another address");
            return Self::new(Kind::Redirect, format!("HTTP {status}, a redirect to {target}"));
        }
        let body =
            serde_json::from_slice(body).unwrap_or_else(|_| Value::from(String::from_utf8_lossy(body)));
        let mut fault = Self::reported(Some(status), &body);
        fault.counts = Counts::deserialize(&body["usage"]).ok().filter(Counts::says_something).map(Box::new);
        fault.wait = wait(header).or(fault.wait);
        fault.kind = match (header("x-should-retry"), fault.kind) {
            (Some("false"), Kind::Passing | Kind::Crowded) => Kind::BadRequest,
            (Some("true"), Kind::BadRequest) => Kind::Passing,
            (_, kind) => kind,
        };
        fault
    }

    /// An error's body, which came with `status` or else inside a 200.
    fn reported(status: Option<u16>, body: &Value) -> Self {
        let body = body.get(0).unwrap_or(body);
        let error = body.get("error").filter(|error| !error.is_null()).unwrap_or(body);
        let message = message(error).or_else(|| message(body)).unwrap_or_default();
        let labels = ["/code", "/type", "/error_type", "/metadata/error_type", "/details/error_code"]
            .map(|pointer| {
                error.pointer(pointer).or(body.pointer(pointer)).and_then(Value::as_str).unwrap_or_default()
            })
            .join(" ")
            .to_lowercase();
        let code = status.or_else(|| inner_status(error, &labels));
        let words = match code {
            Some(code) => {
                let reason = StatusCode::from_u16(code).ok().and_then(|code| code.canonical_reason());
                let said = if message.is_empty() { reason.unwrap_or("no reason given") } else { &message };
                format!("{} {code}, {said}", if status.is_some() { "HTTP" } else { "error" })
            }
            None if message.is_empty() => format!("it reported the error {error}"),
            None => message.clone(),
        };
        let kind = classify(code, &format!("{labels} {}", message.to_lowercase()), error);
        let fault = Self::new(kind, words);
        Self {
            parameter: error.get("param").and_then(Value::as_str).map(Into::into),
            wait: WAIT.captures(&message).and_then(|found| {
                let per_second = if found[2].is_empty() { 1.0 } else { 1000.0 };
                Duration::try_from_secs_f64(found[1].parse::<f64>().ok()? / per_second).ok()
            }),
            // A gateway that gives up may leave the model writing, and a 200 means that work began.
            is_free: status.is_some_and(|status| !matches!(status, 502 | 504 | 524)),
            is_lasting: fault.is_lasting || (kind == Kind::BadRequest && code < Some(500)),
            ..fault
        }
    }
}

impl From<StreamError> for Fault {
    fn from(error: StreamError) -> Self {
        match error {
            StreamError::Reported(body) => Self::reported(None, &body),
            StreamError::Broken(words) => Self::new(Kind::Passing, words),
            StreamError::Empty => {
                let words =
                    "the stream ended without any text, which from some servers means too long a prompt";
                Self { is_lasting: true, ..Self::new(Kind::Passing, words) }
            }
            StreamError::Unusable(words) => Self::new(Kind::Unusable, words),
        }
    }
}

/// `said` is the error's labels and message, in lower case.
fn classify(status: Option<u16>, said: &str, error: &Value) -> Kind {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| said.contains(phrase));
    // It may quote the prompt, and so hold any of the words below.
    if status == Some(403) && (says(BLOCKED_PROMPT) || says(&["logprobs"])) {
        return Kind::BadRequest;
    }
    if let Some((.., step)) = BARRED.iter().find(|(code, words, _)| status == Some(*code) && says(words)) {
        return Kind::Barred(step);
    }
    // Gemini words its limit a minute like a lack of credit, but names a wait.
    if status == Some(429) && WAIT.is_match(said) && !says(&["limit: 0"]) {
        return Kind::Crowded;
    }
    if status == Some(402) || says(NO_CREDIT) {
        return Kind::Credit;
    }
    // llama-server's slots share one cache, so this passes when fewer calls share it.
    if says(&["context size has been exceeded"]) {
        return Kind::Crowded;
    }
    if !matches!(status, Some(401 | 429))
        && let Some(overflow) = Overflow::read(said, error)
    {
        return Kind::Overflow(overflow);
    }
    let missing = says(&["model"]) && says(&["not found", "not_found", "not exist", "no such"]);
    let excess = || {
        let found = OVER_LIMIT.captures(said)?;
        found[2].parse::<u32>().ok()?.checked_sub(found[1].parse().ok()?)
    };
    match status {
        Some(503) | None if says(&["loading model", "is loading", "currently loading"]) => Kind::Loading,
        Some(503) if said.starts_with(" unavailable_error ") => Kind::Loading,
        Some(400 | 403 | 404 | 422) | None if says(NO_MODEL) => Kind::NoModel,
        Some(400 | 404) | None if missing => Kind::NoModel,
        Some(401 | 403) => Kind::Key,
        Some(400) | None if says(&["invalid api key", "incorrect api key", "api key not valid"]) => Kind::Key,
        Some(404) if says(&["requested parameters"]) => Kind::Unsupported,
        Some(404 | 405 | 501) => Kind::NoRoute,
        Some(413) => Kind::TooLarge(excess()),
        Some(429) if says(&["request too large"]) => Kind::TooLarge(excess()),
        Some(429) => Kind::Crowded,
        Some(500) if says(NO_MEMORY) => Kind::BadRequest,
        Some(408 | 409 | 498 | 500..) | None => Kind::Passing,
        Some(_) => Kind::BadRequest,
    }
}

fn message(error: &Value) -> Option<String> {
    let text = match error {
        // A proxy's error page says no more than its status.
        Value::String(text) if text.trim_start().starts_with('<') => return None,
        Value::String(text) => text.trim().to_owned(),
        // A validation report. It also repeats the request, which is left out.
        Value::Array(items) => {
            let item = |item: &Value| Some(format!("{}: {}", item.get("loc")?, item.get("msg")?.as_str()?));
            items.iter().filter_map(item).collect::<Vec<_>>().join("; ")
        }
        _ => {
            let own = message(error.get("message").or(error.get("detail"))?)?;
            // OpenRouter passes on a provider's error beside its own.
            let raw = error.pointer("/metadata/raw").and_then(Value::as_str);
            raw.map_or(own.clone(), |raw| format!("{own}: {raw}"))
        }
    };
    Some(text).filter(|text| !text.is_empty())
}

fn inner_status(error: &Value, labels: &str) -> Option<u16> {
    let number = |value: &Value| value.as_u64().or_else(|| value.as_str()?.parse().ok())?.try_into().ok();
    let mut numbers =
        ["code", "status", "status_code"].into_iter().filter_map(|name| number(error.get(name)?));
    numbers.find(|code| (400..600).contains(code)).or_else(|| {
        let named = NAMED_STATUSES.iter().find(|(_, names)| names.iter().any(|name| labels.contains(name)));
        named.map(|(status, _)| *status)
    })
}

fn wait<'a>(header: impl Fn(&str) -> Option<&'a str>) -> Option<Duration> {
    let seconds = |text: &str| Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
    let until = |text: &str| {
        Some(httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).unwrap_or_default())
    };
    // These two come with every response of some services, and can be a clock time, so only short ones count.
    let reset = || {
        let hub = || header("ratelimit")?.split(';').find_map(|part| part.trim().strip_prefix("t="));
        seconds(header("x-ratelimit-reset").or_else(hub)?).filter(|wait| wait.as_secs() <= 120)
    };
    let millis = header("retry-after-ms").and_then(seconds).map(|wait| wait / 1000);
    millis
        .or_else(|| header("retry-after").and_then(|text| seconds(text).or_else(|| until(text))))
        .or_else(reset)
}

#[cfg(test)]
mod tests;
