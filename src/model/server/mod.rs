//! A server that holds models. All that differs between servers is data: see `presets.toml`.

mod advice;
mod attempt;
mod bill;
mod body;
mod call;
mod fault;
mod key;
mod listing;
mod memory;
mod overflow;
mod prefill;
mod profile;
pub mod protocol;
mod report;
mod retry;
mod settings;
mod thinking;
mod throttle;
mod transport;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::time::Instant;

use super::address::Address;
use super::bodies::OwnFields;
use super::nearest::nearest;
use super::{Endpoint, ModelSpec, Price, Request, Thinking, secrets};
pub use memory::Memory;
use profile::Profile;
pub use report::{Listed, ServerReport, ServerState};
pub use settings::{ServerSettings, presets};
use throttle::Throttle;
use transport::Transport;

/// Where a server's URL came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Preset,
    Variable,
    /// The settings, or a spec.
    User,
}

pub struct Server {
    pub name: Option<String>,
    pub address: Address,
    pub source: Source,
    /// Its `body` and `thinking` are part of a variant, so they come back with each request, bar their secrets.
    pub own: OwnFields,
    fallback: Option<Address>,
    settings: ServerSettings,
    transport: Transport,
    throttle: Throttle,
    profile: tokio::sync::Mutex<Option<Arc<Profile>>>,
    /// Some call has succeeded, so faults are likely to pass.
    proven: AtomicBool,
    /// The calls that have run out of retries since one last succeeded.
    given_up: AtomicU32,
    /// When any call last got text.
    last_text: Mutex<Instant>,
    /// The windows that refusals have revealed, by model.
    windows: Mutex<BTreeMap<String, u32>>,
}

impl Server {
    /// The server `name`, from the user's table over the preset of that name, if there is one.
    pub fn named(name: &str, own: &ServerSettings) -> Result<Self, String> {
        if name == "builtin" || name.is_empty() || name.contains([':', '@', ' ']) {
            return Err("a server's name has no space, `:` or `@`, and is not `builtin`; rename it".into());
        }
        own.validate()?;
        let mut settings = own.clone();
        settings.body.clear();
        settings.thinking = None;
        if let Some(like) = &own.like {
            let preset = presets().get(like);
            settings =
                settings.over(&preset.ok_or_else(|| no_preset("`like` names no preset", like))?.ways());
        }
        if let Some(preset) = presets().get(name) {
            settings = settings.over(preset);
        }
        let url =
            settings.url.as_ref().ok_or_else(|| no_preset("it needs a `url`, as it is no preset", name))?;
        let mut address = Address::parse(url)?;
        let mut source = if own.url.is_some() { Source::User } else { Source::Preset };
        if let Some(variable) = &settings.url_env
            && let Some(value) = key::variable(variable)
        {
            address =
                Address::parse_host(&value, &address).map_err(|cause| format!("{variable}: {cause}"))?;
            source = Source::Variable;
        }
        let fallback = settings.fallback_url.as_deref().map(Address::parse).transpose()?;
        let own = OwnFields {
            body: own.body.clone(),
            thinking: own.thinking.clone(),
            occasional: own.probabilities.iter().chain(&own.prefill).cloned().collect(),
            url: address.with_secrets().into(),
        };
        let mut hidden = own.secrets();
        hidden.extend(fallback.iter().flat_map(|fallback| secrets::in_urls(fallback.with_secrets())));
        let transport = Transport::new(&address, &settings, hidden)?;
        Ok(Self { name: Some(name.into()), source, own, fallback, settings, transport, ..Self::at(address) }
            .throttled())
    }

    /// A server known by its URL alone. It is sent no key.
    pub fn at(address: Address) -> Self {
        Self {
            name: None,
            transport: Transport::anonymous(&address),
            address,
            source: Source::User,
            own: OwnFields::default(),
            fallback: None,
            settings: ServerSettings::default(),
            throttle: Throttle::new(None),
            profile: Default::default(),
            proven: AtomicBool::new(false),
            given_up: AtomicU32::new(0),
            last_text: Mutex::new(Instant::now()),
            windows: Mutex::default(),
        }
    }

    fn throttled(self) -> Self {
        Self { throttle: Throttle::new(self.settings.concurrency), ..self }
    }

    pub fn concurrency(&self) -> usize {
        self.throttle.limit()
    }

    pub fn check_thinking(&self, level: Thinking) -> Result<(), String> {
        match &self.own.thinking {
            Some(table) if !level.is_default() => thinking::fields_in(table, level).map(drop),
            _ => self.settings.thinking_fields(level).map(drop),
        }
    }

    /// `request` with the secrets of the user's table in their places.
    pub fn with_secrets(&self, request: &Request) -> Result<Request, String> {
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

    /// `spec` is a model on this server.
    pub fn endpoint(&self, spec: &ModelSpec) -> Endpoint {
        let with_fallback = |settings: &ServerSettings| {
            let parse = |url: &Option<String>| Address::parse(url.as_ref()?).ok();
            Some([parse(&settings.url)?, parse(&settings.fallback_url)?])
        };
        let preset = self.name.as_ref().and_then(|name| presets().get(name));
        Endpoint {
            spec: spec.clone(),
            server_name: self.name.clone(),
            address: self.address.clone(),
            fallbacks: preset.into_iter().chain([&self.settings]).filter_map(with_fallback).collect(),
            same: self.settings.same.clone(),
        }
    }

    pub fn may_give_probabilities(&self) -> bool {
        !self.settings.probability_fields().is_empty()
    }

    pub fn is_paid(&self) -> bool {
        let mut prices = self.settings.price.iter().chain(self.settings.prices.values());
        self.settings.paid == Some(true) || prices.any(|price| *price != Price::FREE)
    }

    /// A hosted service at its own address is not contacted without its key.
    pub fn lacks_key(&self) -> bool {
        self.source == Source::Preset && self.settings.paid == Some(true) && !self.transport.key.is_given()
    }

    pub async fn price(&self, model: &str) -> Option<Price> {
        match self.set_price(model) {
            Some(price) => Some(price),
            None if self.settings.paid == Some(false) && self.is_free() => Some(Price::FREE),
            // A gateway on this machine may list prices.
            None => self.listed_price(model).await.or(self.is_free().then_some(Price::FREE)),
        }
    }

    pub fn token_field_setting(&self) -> Option<String> {
        self.settings.token_field.clone()
    }

    pub fn omits_cap(&self) -> bool {
        let field = self.settings.token_field.as_deref().unwrap_or("max_tokens");
        // The protocol is not certain until the server has been asked, so every protocol's name counts.
        let is_fixed =
            |name: &str| protocol::PROTOCOLS.iter().any(|protocol| protocol.fixed_cap_field() == Some(name));
        self.settings.omit.iter().flatten().any(|omitted| omitted == field || is_fixed(omitted))
    }

    pub async fn serves_free(&self, model: &str) -> bool {
        self.is_free() && self.set_price(model).is_none() && self.listed_price(model).await.is_none()
    }

    async fn listed_price(&self, model: &str) -> Option<Price> {
        self.profile().await.ok()?.entry(model)?.price
    }

    fn set_price(&self, model: &str) -> Option<Price> {
        self.settings.prices.get(model).copied().or(self.settings.price)
    }

    fn is_free(&self) -> bool {
        !self.is_paid() && (self.settings.paid == Some(false) || self.address.is_loopback())
    }
}

fn no_preset(problem: &str, typed: &str) -> String {
    let names = || presets().keys().map(String::as_str);
    match nearest(typed, names()) {
        Some(name) => format!("{problem}; did you mean `{name}`?"),
        None => format!("{problem}; the presets are {}", names().collect::<Vec<_>>().join(", ")),
    }
}

/// No holder of these locks leaves their data half changed, so a panic elsewhere does not spoil it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
