//! A server that holds models. Servers differ in their [`protocol`] and in their settings (`presets.toml`).

mod advice;
mod attempt;
mod bill;
mod call;
mod draft;
mod fault;
mod key;
mod listing;
mod overflow;
mod profile;
pub mod protocol;
mod quirks;
mod report;
mod retry;
mod settings;
mod thinking;
mod thinking_prefill;
mod throttle;
mod transport;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::time::Instant;

use super::address::Address;
use super::bodies::OwnFields;
use super::{Endpoint, ModelSpec, Price, Request, SettingsError, Thinking, nearest, secrets};
use profile::Profile;
pub use quirks::QuirkCache;
pub use report::{Listed, ServerReport, ServerState};
pub use settings::{PRESETS, ServerSettings};
pub use thinking_prefill::CANNOT_CONTINUE_THINKING;
use throttle::Throttle;
use transport::Transport;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UrlSource {
    Preset,
    /// The environment variable that `url-env` names.
    Variable,
    /// The user's settings, or a `MODEL@URL` spec.
    User,
}

pub struct Server {
    /// `None` for a server that is known only by its URL.
    pub name: Option<String>,
    pub address: Address,
    pub url_source: UrlSource,
    /// The request fields in the user's table. They are part of a variant, so each [`Request`] brings them.
    pub own: OwnFields,
    /// The user's table over its preset, without the `body` and `thinking` that are in `own`.
    pub settings: ServerSettings,
    pub throttle: Throttle,
    fallback: Option<Address>,
    transport: Transport,
    profile: tokio::sync::Mutex<Option<Arc<Profile>>>,
    /// Some call has succeeded, so faults are likely to pass.
    has_succeeded: AtomicBool,
    /// The calls that have run out of retries since the last success.
    abandoned_calls: AtomicU32,
    /// When any call last got text.
    last_text: Mutex<Instant>,
    /// The context windows that refusals have revealed, by model.
    windows: Mutex<BTreeMap<String, u32>>,
}

impl Server {
    /// Sets up the server `name` from the user's table, over the preset of that name if there is one.
    pub fn named(name: &str, table: &ServerSettings) -> Result<Self, SettingsError> {
        if name == "builtin" || name.is_empty() || name.contains([':', '@', ' ']) {
            return Err("a server's name has no space, `:` or `@`, and is not `builtin`; rename it".into());
        }
        table.validate()?;
        let mut settings = ServerSettings { body: Default::default(), thinking: None, ..table.clone() };
        if let Some(like) = &table.like {
            let preset = PRESETS.get(like).ok_or_else(|| no_preset("`like` names no preset", like))?;
            settings = settings.over(&preset.request_format());
        }
        if let Some(preset) = PRESETS.get(name) {
            settings = settings.over(preset);
        }

        let Some(url) = &settings.url else {
            return Err(no_preset("it needs a `url`, as it is no preset", name));
        };
        let mut address = Address::parse(url)?;
        let mut url_source = if table.url.is_some() { UrlSource::User } else { UrlSource::Preset };
        if let Some(variable) = &settings.url_env
            && let Some(value) = key::variable(variable)
        {
            address = Address::parse_host(&value, &address).map_err(|error| error.about(variable))?;
            url_source = UrlSource::Variable;
        }
        let fallback = settings.fallback_url.as_deref().map(Address::parse).transpose()?;

        let own = OwnFields {
            body: table.body.clone(),
            thinking: table.thinking.clone(),
            occasional: table.probabilities.iter().chain(&table.prefill).cloned().collect(),
            url: address.with_secrets().into(),
        };
        let mut secrets = own.secrets();
        if let Some(fallback) = &fallback {
            secrets.extend(secrets::in_urls(fallback.with_secrets()));
        }
        let transport = Transport::new(&address, &settings, secrets)?;
        let throttle = Throttle::new(settings.concurrency);
        let name = Some(name.into());
        Ok(Self { name, url_source, own, settings, throttle, fallback, transport, ..Self::at(address) })
    }

    /// Sets up a server that is known only by its URL, and so is sent no key.
    pub fn at(address: Address) -> Self {
        Self {
            name: None,
            transport: Transport::anonymous(&address),
            address,
            url_source: UrlSource::User,
            own: OwnFields::default(),
            settings: ServerSettings::default(),
            throttle: Throttle::new(None),
            fallback: None,
            profile: Default::default(),
            has_succeeded: AtomicBool::new(false),
            abandoned_calls: AtomicU32::new(0),
            last_text: Mutex::new(Instant::now()),
            windows: Mutex::default(),
        }
    }

    /// Fails if the server has no way to ask for this level of thinking.
    pub fn check_thinking(&self, level: Thinking) -> Result<(), SettingsError> {
        let table = self.own.thinking.as_ref().or(self.settings.thinking.as_ref());
        thinking::request_fields(level, table, self.settings.protocol())?;
        Ok(())
    }

    /// Returns `request` with the secrets of the user's table put back among its fields.
    pub fn with_secrets(&self, request: &Request) -> Result<Request, SettingsError> {
        let mut request = request.clone();
        secrets::restore(&mut request.body, &self.own.body);
        match (&mut request.thinking_fields, self.own.thinking_at(request.thinking)) {
            (Some(fields), Some(written)) => secrets::restore(fields, written),
            // A level that the user's table lacks is refused, though the preset has it.
            (None, None) if self.own.thinking.is_some() => self.check_thinking(request.thinking)?,
            _ => {}
        }
        Ok(request)
    }

    /// Describes where the calls of `spec`, a model on this server, go.
    pub fn endpoint(&self, spec: &ModelSpec) -> Endpoint {
        let preset = self.name.as_ref().and_then(|name| PRESETS.get(name));
        let mut same_servers = Vec::new();
        for settings in preset.into_iter().chain([&self.settings]) {
            same_servers.push(settings.url.iter().chain(&settings.fallback_url).cloned().collect());
        }
        Endpoint {
            spec: spec.clone(),
            server_name: self.name.clone(),
            address: self.address.clone(),
            same_servers,
            same: self.settings.same.clone(),
        }
    }

    pub fn is_paid(&self) -> bool {
        let mut prices = self.settings.price.iter().chain(self.settings.prices.values());
        self.settings.paid == Some(true) || prices.any(|price| *price != Price::FREE)
    }

    /// Whether this is a hosted service, at its own address, whose key is not set. It is then not contacted.
    pub fn lacks_key(&self) -> bool {
        let is_service = self.url_source == UrlSource::Preset && self.settings.paid == Some(true);
        is_service && !self.transport.key.is_given()
    }

    /// Finds the price of `model`. The server is asked only if the settings leave the price open.
    pub async fn price(&self, model: &str) -> Option<Price> {
        let is_declared_free = self.settings.paid == Some(false) && self.is_free();
        if self.settings.price_of(model).is_some() || is_declared_free {
            return self.choose_price(model, None);
        }
        // A gateway on this machine may list prices.
        self.choose_price(model, self.listed_price(model).await)
    }

    /// Whether the server charges nothing, and neither the settings nor its list give `model` a price.
    pub async fn serves_free(&self, model: &str) -> bool {
        self.is_free() && self.settings.price_of(model).is_none() && self.listed_price(model).await.is_none()
    }

    /// Whether the server is free, and with these `settings` is of a kind that runs models itself and can turn their
    /// thinking off. A free server of another kind may be a gateway to a paid one.
    pub fn is_self_hosted(&self, settings: &ServerSettings) -> bool {
        let thinking = self.own.thinking.as_ref().or(settings.thinking.as_ref());
        let can_stop_thinking =
            thinking::request_fields(Thinking::Off, thinking, settings.protocol()).is_ok();
        let is_engine =
            |preset: &ServerSettings| preset.paid == Some(false) && preset.owned_by == settings.owned_by;
        self.is_free() && can_stop_thinking && PRESETS.values().any(is_engine)
    }

    /// Asks the server what kind it is, to tell whether it [is self-hosted](Self::is_self_hosted).
    pub async fn proves_self_hosted(&self) -> bool {
        self.is_free() && self.profile().await.is_ok_and(|profile| self.is_self_hosted(&profile.settings))
    }

    /// The price in the settings, else the `listed` one, else zero on a free server.
    fn choose_price(&self, model: &str, listed: Option<Price>) -> Option<Price> {
        let price = self.settings.price_of(model).or(listed);
        if price.is_none() && self.is_free() { Some(Price::FREE) } else { price }
    }

    async fn listed_price(&self, model: &str) -> Option<Price> {
        self.profile().await.ok()?.model(model)?.price
    }

    fn is_free(&self) -> bool {
        !self.is_paid() && (self.settings.paid == Some(false) || self.address.is_loopback())
    }

    fn spec(&self, model: &str) -> ModelSpec {
        match self.name.clone() {
            Some(server) => ModelSpec::Named { server, model: model.into() },
            None => ModelSpec::Url { model: model.into(), url: self.address.to_string() },
        }
    }
}

fn no_preset(problem: &str, typed: &str) -> SettingsError {
    let names: Vec<&str> = PRESETS.keys().map(String::as_str).collect();
    match nearest(typed, names.clone()) {
        Some(name) => format!("{problem}; did you mean `{name}`?").into(),
        None => format!("{problem}; the presets are {}", names.join(", ")).into(),
    }
}

/// Locks a mutex whose holders never leave its data half changed, so that a panic elsewhere does not spoil it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
