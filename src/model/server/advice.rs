//! The words of a failed call: the server, the cause and the next step.

use std::sync::atomic::Ordering;

use super::Server;
use super::fault::{Fault, Kind};
use super::retry::LONGEST_WAIT;
use crate::model::nearest::nearest;
use crate::model::{ErrorKind, ModelError};

const AGAIN: &str = "run the same command again to go on from here";
/// When this many calls in a row run out of retries, the rest of a run would only do the same.
const HOPELESS: u32 = 10;

impl Server {
    /// The error of a call that ends with `fault`, after `failures` faults that might have passed.
    pub(super) async fn error(&self, model: &str, fault: &Fault, failures: u32) -> ModelError {
        let kind = match fault.kind {
            Kind::Silent | Kind::Passing | Kind::Crowded => {
                let in_a_row = self.given_up.fetch_add(1, Ordering::Relaxed) + 1;
                if in_a_row >= HOPELESS || fault.wait > Some(LONGEST_WAIT) {
                    ErrorKind::Fatal
                } else {
                    ErrorKind::Call
                }
            }
            Kind::Overflow(_) | Kind::BadRequest | Kind::Unsupported | Kind::TooLarge(_) | Kind::Unusable => {
                ErrorKind::Call
            }
            Kind::Budget => ErrorKind::Budget,
            Kind::Barred(_)
            | Kind::Unreachable
            | Kind::Certificate
            | Kind::Loading
            | Kind::Key
            | Kind::Credit => ErrorKind::Fatal,
            Kind::NoModel | Kind::NoRoute | Kind::Redirect | Kind::Thinking => ErrorKind::Fatal,
        };
        let words = self.transport.quote(&fault.words);
        let cause = match fault.kind {
            Kind::Overflow(overflow) => {
                let tokens =
                    |count: Option<u32>| count.map(|count| format!(" of {count} tokens")).unwrap_or_default();
                let prompt = tokens(overflow.prompt.filter(|_| !overflow.at_least));
                format!(
                    "the prompt{prompt} does not fit the context window{} ({words})",
                    tokens(overflow.window)
                )
            }
            _ if failures > 1 => format!("{words}, on the last of {failures} tries"),
            _ => words,
        };
        let step = match fault.kind {
            Kind::NoModel | Kind::NoRoute => self.model_step(model, fault).await,
            _ => self.next_step(fault),
        };
        let place = match &self.name {
            Some(_) => format!("{} at {}", self.spec(model.into()), self.address),
            None => self.spec(model.into()).to_string(),
        };
        let separator = if step.is_empty() { "" } else { "; " };
        ModelError {
            kind,
            message: format!("{place}: {cause}{separator}{step}"),
            is_lasting: fault.is_lasting,
            too_long: fault.too_long(),
        }
    }

    pub(super) fn next_step(&self, fault: &Fault) -> String {
        let setting = |key: &str| match &self.name {
            Some(name) => format!("raise `{key}` under [servers.{name}] in the settings"),
            None => format!("give its `url` and a higher `{key}` in a [servers.NAME] table of the settings"),
        };
        match (fault.kind, fault.wait.filter(|wait| *wait > LONGEST_WAIT)) {
            (Kind::Passing | Kind::Crowded, Some(wait)) => {
                format!("it asks for a wait of {} minutes; after that, {AGAIN}", wait.as_secs().div_ceil(60))
            }
            (Kind::Unreachable, _) if fault.words.contains("corrupt message") => {
                "the server does not speak TLS; begin the URL with http://".into()
            }
            (Kind::Unreachable, _) => match &self.settings.start_hint {
                Some(hint) => hint.clone(),
                None if self.address.is_loopback() => "start the server, or check the URL's port".into(),
                None => "check the URL, the network and any proxy variables".into(),
            },
            (Kind::Certificate, _) => {
                "to trust a private authority, name its certificate in SSL_CERT_FILE".into()
            }
            (Kind::Silent, _) => format!("if the server is only slow, {}", setting("timeout")),
            (Kind::Passing, _) => format!("look at the server's log or status page, then {AGAIN}"),
            (Kind::Crowded, _) => format!("lower --concurrency or wait, then {AGAIN}"),
            (Kind::Loading, _) => format!("look at the server's log, or {}", setting("load-timeout")),
            (Kind::Overflow(overflow), _)
                if overflow.window.is_some() && overflow.window == self.settings.window =>
            {
                format!("lower --max-tokens to shorten earlier stages, or {}", setting("window"))
            }
            (Kind::BadRequest, _)
                if fault.words.contains("memory") && self.settings.protocol().sets_window() =>
            {
                "use a smaller model, or lower the server's `window` in the settings".into()
            }
            (Kind::Overflow(_), _) => {
                "use a larger window, or lower --max-tokens to shorten earlier stages".into()
            }
            (Kind::BadRequest | Kind::Unsupported, _) => {
                "check the options and the server's settings, or try another model".into()
            }
            (Kind::TooLarge(_), _) => {
                "one request is over the account's limit; lower --max-tokens or raise the limit".into()
            }
            (Kind::Barred(step), _) => step.into(),
            (Kind::Unusable | Kind::Thinking | Kind::Budget, _) => String::new(),
            (Kind::Key, _) => self.transport.key.advice(),
            (Kind::Credit, _) => {
                format!("add credit or raise the limit (a lower --max-tokens may also pass), then {AGAIN}")
            }
            (Kind::NoModel | Kind::NoRoute, _) => "check the URL: a base URL usually ends in /v1".into(),
            (Kind::Redirect, _) => {
                "redirects are not followed, so that a key stays with its server; use the final URL".into()
            }
        }
    }

    /// A bare 404 means a wrong model if the server lists others, and otherwise a wrong URL.
    async fn model_step(&self, model: &str, fault: &Fault) -> String {
        let profile = self.profile().await.ok();
        let entries = profile.as_ref().and_then(|profile| profile.listing.as_ref().ok());
        let names: Vec<_> = entries
            .into_iter()
            .flatten()
            .filter(|entry| entry.chats)
            .map(|entry| entry.id.as_str())
            .collect();
        if fault.kind == Kind::NoRoute && (names.is_empty() || names.contains(&model)) {
            return self.next_step(fault);
        }
        let others = || names.iter().copied().filter(|name| *name != model);
        let hint = profile.as_ref().and_then(|profile| profile.settings.model_hint.as_ref());
        let otherwise =
            hint.map_or("`sot doctor` lists the models in reach".into(), |hint| hint.replace("MODEL", model));
        match nearest(model, others()) {
            Some(name) => format!("did you mean `{}`? Otherwise, {otherwise}", self.spec(name.into())),
            None if (1..=5).contains(&others().count()) => {
                format!("it has {}; {otherwise}", others().collect::<Vec<_>>().join(", "))
            }
            None => otherwise,
        }
    }
}
