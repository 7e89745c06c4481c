//! A failed request to a server, sorted into one of the few ways of going on.

mod classify;

use std::error::Error;
use std::io;
use std::time::{Duration, SystemTime};

use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde::Deserialize;
use serde_json::Value;

use super::overflow::Overflow;
use crate::model::TooLong;
use crate::model::http::header;
use crate::model::stream::{ReportedUsage, StreamError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// No connection could be made.
    Unreachable,
    Certificate,
    TimedOut,
    /// Another try may pass.
    Transient,
    /// Another try may pass, with fewer calls in flight.
    Overloaded,
    /// The server is loading the model.
    Loading,
    Overflow(Overflow),
    BadRequest,
    /// No provider takes all the parameters, and the server does not say which is at fault.
    Unsupported,
    /// One request is more than the account may send in a minute, by so many tokens if the server says.
    TooLarge(Option<u32>),
    /// No call can pass until the user takes this step.
    Barred(&'static str),
    /// The meter allows no further attempt.
    Budget,
    /// This call cannot give a reply. The message includes the next step.
    Unusable,
    /// The model cannot think as asked. The message includes the next step.
    Thinking,
    Key,
    Credit,
    NoModel,
    /// The URL leads to no chat server.
    NoRoute,
    Redirect,
}

impl FaultKind {
    /// Whether the same request is worth sending again after a wait.
    pub fn may_pass(self) -> bool {
        matches!(self, Self::TimedOut | Self::Transient | Self::Overloaded)
    }
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    /// What happened. The text may hold the key, so it is shown only through `Transport::quote`.
    pub message: String,
    /// The request field that the server blames.
    pub parameter: Option<String>,
    /// How long the server asks to be left alone.
    pub wait: Option<Duration>,
    /// The request was turned down or never arrived, so nothing is charged for it.
    pub is_free: bool,
    /// The usage in the body of an HTTP error.
    pub usage: Option<Box<ReportedUsage>>,
    /// If a call ends with this fault, the cause is in its request and not in the server's state.
    pub is_lasting: bool,
}

impl Fault {
    pub fn new(kind: FaultKind, message: impl Into<String>) -> Self {
        use FaultKind::*;
        Self {
            kind,
            message: message.into(),
            parameter: None,
            wait: None,
            is_free: matches!(kind, Unreachable | Certificate | Redirect | Key),
            usage: None,
            is_lasting: matches!(kind, Overflow(_) | TooLarge(_) | Unusable),
        }
    }

    pub fn timed_out(after: Duration) -> Self {
        Self::new(FaultKind::TimedOut, format!("timed out after {} s of silence", after.as_secs_f64()))
    }

    /// Reads a response whose status is not success.
    pub fn from_response(status: u16, headers: &HeaderMap, body: &[u8]) -> Self {
        if (300..400).contains(&status) {
            let location = header(headers, "location").unwrap_or("another address");
            let target = location.split('?').next().unwrap_or_default();
            return Self::new(FaultKind::Redirect, format!("HTTP {status}, a redirect to {target}"));
        }
        let body =
            serde_json::from_slice(body).unwrap_or_else(|_| Value::from(String::from_utf8_lossy(body)));
        let mut fault = Self::from_body(Some(status), &body);
        fault.usage =
            ReportedUsage::deserialize(&body["usage"]).ok().filter(ReportedUsage::has_counts).map(Box::new);
        fault.wait = wait_in_headers(headers).or(fault.wait);
        fault.kind = match (header(headers, "x-should-retry"), fault.kind) {
            (Some("false"), FaultKind::Transient | FaultKind::Overloaded) => FaultKind::BadRequest,
            (Some("true"), FaultKind::BadRequest) => FaultKind::Transient,
            (_, kind) => kind,
        };
        fault
    }

    /// Reads an error's body. `http_status` is `None` for an error inside a stream, whose status was 200.
    fn from_body(http_status: Option<u16>, body: &Value) -> Self {
        let body = body.get(0).unwrap_or(body);
        let error = if body["error"].is_null() { body } else { &body["error"] };
        let said = message_of(error).or_else(|| message_of(body)).unwrap_or_default();
        let labels = labels_of(error, body);
        let status = http_status.or_else(|| classify::inner_status(error, &labels));
        let prefix = if http_status.is_some() { "HTTP" } else { "error" };
        let message = match status {
            Some(status) if said.is_empty() => {
                let reason = StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
                format!("{prefix} {status}, {}", reason.unwrap_or("no reason given"))
            }
            Some(status) => format!("{prefix} {status}, {said}"),
            None if said.is_empty() => format!("it reported the error {error}"),
            None => said.clone(),
        };
        let kind = classify::kind(status, &format!("{labels} {}", said.to_lowercase()), error);
        let mut fault = Self::new(kind, message);
        fault.parameter = error["param"].as_str().map(String::from);
        fault.wait = classify::wait_in_message(&said);
        // A gateway that gives up may leave the model writing, and a 200 means that work began.
        fault.is_free = !matches!(http_status, None | Some(502 | 504 | 524));
        fault.is_lasting |= kind == FaultKind::BadRequest && status < Some(500);
        fault
    }

    /// Whether the stream ended with nothing in it: the one fault that may pass and yet may lie in the request.
    pub fn is_empty_stream(&self) -> bool {
        self.kind == FaultKind::Transient && self.is_lasting
    }

    pub fn too_long(&self) -> Option<TooLong> {
        let FaultKind::Overflow(overflow) = self.kind else { return None };
        let prompt = if overflow.at_least { None } else { overflow.prompt };
        Some(TooLong { prompt, window: overflow.window })
    }

    pub fn message_and_parameter(&self) -> String {
        format!("{} {}", self.message, self.parameter.as_deref().unwrap_or(""))
    }
}

impl From<reqwest::Error> for Fault {
    fn from(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let mut cause: &(dyn Error + 'static) = &error;
        let mut was_reset = false;
        while let Some(source) = cause.source() {
            cause = source;
            was_reset |= cause.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::ConnectionReset);
        }
        if cause.to_string().to_lowercase().contains("certificate") {
            Self::new(FaultKind::Certificate, format!("TLS failed ({cause})"))
        } else if (error.is_connect() && !was_reset) || error.is_builder() {
            Self::new(FaultKind::Unreachable, format!("cannot connect ({cause})"))
        } else {
            Self::new(FaultKind::Transient, format!("the connection broke ({cause})"))
        }
    }
}

impl From<StreamError> for Fault {
    fn from(error: StreamError) -> Self {
        match error {
            StreamError::Reported(body) => Self::from_body(None, &body),
            StreamError::Broken(message) => Self::new(FaultKind::Transient, message),
            StreamError::Empty => {
                let message =
                    "the stream ended without any text, which from some servers means too long a prompt";
                Self { is_lasting: true, ..Self::new(FaultKind::Transient, message) }
            }
            StreamError::Unusable(message) => Self::new(FaultKind::Unusable, message),
        }
    }
}

pub fn contains_any(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| text.contains(phrase))
}

/// Finds the text of an error, in any of the shapes that servers give it.
fn message_of(error: &Value) -> Option<String> {
    let text = match error {
        // A proxy's error page says no more than its status.
        Value::String(text) if text.trim_start().starts_with('<') => return None,
        Value::String(text) => text.trim().to_owned(),
        // A validation report. It also repeats the request, which is left out.
        Value::Array(items) => {
            let describe = |item: &Value| Some(format!("{}: {}", item.get("loc")?, item["msg"].as_str()?));
            items.iter().filter_map(describe).collect::<Vec<_>>().join("; ")
        }
        _ => {
            let own = message_of(error.get("message").or(error.get("detail"))?)?;
            // OpenRouter passes on a provider's error beside its own.
            match error["metadata"]["raw"].as_str() {
                Some(providers) => format!("{own}: {providers}"),
                None => own,
            }
        }
    };
    if text.is_empty() { None } else { Some(text) }
}

/// Joins an error's code and types in lower case, each followed by a space but the last, even if it is missing.
fn labels_of(error: &Value, body: &Value) -> String {
    let mut labels = Vec::new();
    for pointer in ["/code", "/type", "/error_type", "/metadata/error_type", "/details/error_code"] {
        labels.push(error.pointer(pointer).or(body.pointer(pointer)).and_then(Value::as_str).unwrap_or(""));
    }
    labels.join(" ").to_lowercase()
}

fn wait_in_headers(headers: &HeaderMap) -> Option<Duration> {
    let as_seconds = |text: &str| Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
    if let Some(wait) = header(headers, "retry-after-ms").and_then(as_seconds) {
        return Some(wait / 1000);
    }
    let retry_after = header(headers, "retry-after").unwrap_or_default();
    if let Some(wait) = as_seconds(retry_after) {
        return Some(wait);
    }
    if let Ok(date) = httpdate::parse_http_date(retry_after) {
        return Some(date.duration_since(SystemTime::now()).unwrap_or_default());
    }
    // These two come with every response of some services, and can be a clock time, so only a short wait counts.
    let reset = match header(headers, "x-ratelimit-reset") {
        Some(reset) => reset,
        None => header(headers, "ratelimit")?.split(';').find_map(|part| part.trim().strip_prefix("t="))?,
    };
    as_seconds(reset).filter(|wait| wait.as_secs() <= 120)
}

#[cfg(test)]
mod tests;
