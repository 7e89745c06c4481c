//! The error of a failed call, which names the server, the cause and the next step.

use std::sync::atomic::Ordering;

use super::Server;
use super::fault::Fault;
use super::fault::FaultKind::*;
use super::retry::LONGEST_WAIT;
use crate::model::{ErrorKind, ModelError, nearest};

const AGAIN: &str = "run the same command again to go on from here";
/// When this many calls in a row run out of retries, the rest of a run would only do the same.
const MOST_ABANDONED_CALLS: u32 = 10;

impl Server {
    /// Makes the error of a call that ends with `fault`, after `failures` faults that might have passed.
    pub(super) async fn error(&self, model: &str, fault: &Fault, failures: u32) -> ModelError {
        let kind = match fault.kind {
            TimedOut | Transient | Overloaded => {
                let in_a_row = self.abandoned_calls.fetch_add(1, Ordering::Relaxed) + 1;
                let is_hopeless = in_a_row >= MOST_ABANDONED_CALLS || fault.wait > Some(LONGEST_WAIT);
                if is_hopeless { ErrorKind::Fatal } else { ErrorKind::Call }
            }
            Overflow(_) | BadRequest | Unsupported | TooLarge(_) | Unusable => ErrorKind::Call,
            Budget => ErrorKind::Budget,
            Barred(_) | Unreachable | Certificate | Loading | Key | Credit | NoModel | NoRoute | Redirect
            | Thinking => ErrorKind::Fatal,
        };
        let mut message = self.spec(model).to_string();
        if self.name.is_some() {
            message += &format!(" at {}", self.address);
        }
        let cause = self.transport.quote(&fault.message);
        message += &match fault.too_long() {
            Some(sizes) => {
                let (prompt, window) = (of_tokens(sizes.prompt), of_tokens(sizes.window));
                format!(": the prompt{prompt} does not fit the context window{window} ({cause})")
            }
            None if failures > 1 => format!(": {cause}, on the last of {failures} tries"),
            None => format!(": {cause}"),
        };
        let step = match fault.kind {
            NoModel | NoRoute => self.step_for_missing_model(model, fault).await,
            _ => self.next_step(fault),
        };
        if !step.is_empty() {
            message += &format!("; {step}");
        }
        ModelError { kind, message, is_lasting: fault.is_lasting, too_long: fault.too_long() }
    }

    /// What the user can do about `fault`. Empty if the fault's own message says that.
    pub(super) fn next_step(&self, fault: &Fault) -> String {
        let raise = |key: &str| match &self.name {
            Some(name) => format!("raise `{key}` under [servers.{name}] in the settings"),
            None => format!("give its `url` and a higher `{key}` in a [servers.NAME] table of the settings"),
        };
        if let (Transient | Overloaded, Some(wait)) = (fault.kind, fault.wait)
            && wait > LONGEST_WAIT
        {
            return format!(
                "it asks for a wait of {} minutes; after that, {AGAIN}",
                wait.as_secs().div_ceil(60)
            );
        }
        match fault.kind {
            Unreachable if fault.message.contains("corrupt message") => {
                "the server does not speak TLS; begin the URL with http://".into()
            }
            Unreachable => match &self.settings.start_hint {
                Some(hint) => hint.clone(),
                None if self.address.is_loopback() => "start the server, or check the URL's port".into(),
                None => "check the URL, the network and any proxy variables".into(),
            },
            Certificate => "to trust a private authority, name its certificate in SSL_CERT_FILE".into(),
            TimedOut => format!("if the server is only slow, {}", raise("timeout")),
            Transient => format!("look at the server's log or status page, then {AGAIN}"),
            Overloaded => format!("lower --concurrency or wait, then {AGAIN}"),
            Loading => format!("look at the server's log, or {}", raise("load-timeout")),
            Overflow(overflow) if overflow.window.is_some() && overflow.window == self.settings.window => {
                format!("lower --max-tokens to shorten earlier stages, or {}", raise("window"))
            }
            Overflow(_) => "use a larger window, or lower --max-tokens to shorten earlier stages".into(),
            BadRequest if fault.message.contains("memory") && self.settings.protocol().sets_window() => {
                "use a smaller model, or lower the server's `window` in the settings".into()
            }
            BadRequest | Unsupported => {
                "check the options and the server's settings, or try another model".into()
            }
            TooLarge(_) => {
                "one request is over the account's limit; lower --max-tokens or raise the limit".into()
            }
            Barred(step) => step.into(),
            Unusable | Thinking | Budget => String::new(),
            Key => self.transport.key.advice(),
            Credit => {
                format!("add credit or raise the limit (a lower --max-tokens may also pass), then {AGAIN}")
            }
            NoModel | NoRoute => "check the URL: a base URL usually ends in /v1".into(),
            Redirect => {
                "redirects are not followed, so that a key stays with its server; use the final URL".into()
            }
        }
    }

    /// The next step after a 404. A bare 404 means a wrong model if the server lists others, or else a wrong URL.
    async fn step_for_missing_model(&self, model: &str, fault: &Fault) -> String {
        let profile = self.profile().await;
        let mut names = Vec::new();
        let mut hint = "`sot doctor` lists the models in reach".to_owned();
        if let Ok(profile) = &profile {
            names.extend(
                profile.models.iter().flatten().filter(|info| info.chats).map(|info| info.id.as_str()),
            );
            if let Some(own_hint) = &profile.settings.model_hint {
                hint = own_hint.replace("MODEL", model);
            }
        }
        if fault.kind == NoRoute && (names.is_empty() || names.contains(&model)) {
            return self.next_step(fault);
        }
        names.retain(|&name| name != model);
        match nearest(model, names.clone()) {
            Some(name) => format!("did you mean `{}`? Otherwise, {hint}", self.spec(name)),
            None if (1..=5).contains(&names.len()) => format!("it has {}; {hint}", names.join(", ")),
            None => hint,
        }
    }
}

fn of_tokens(count: Option<u32>) -> String {
    count.map(|count| format!(" of {count} tokens")).unwrap_or_default()
}
