//! First contact with a server: where it is, which kind it is, and what models it has.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::fault::{Fault, Kind};
use super::listing::{self, Entry};
use super::{Server, ServerSettings, presets};
use crate::model::address::Address;
use crate::model::stream::Api;

/// The first Ollama that obeys `truncate` and `shift`.
const HONEST_OLLAMA: [u32; 3] = [0, 12, 4];
/// How long calls do without a list that the server failed to give.
const ASK_AGAIN: Duration = Duration::from_secs(60);

pub struct Profile {
    pub base: Address,
    /// The server's settings, over the ways of the preset that it turned out to be like.
    pub settings: ServerSettings,
    /// Calls do not depend on it, since not every server has one.
    pub listing: Result<Vec<Entry>, Fault>,
    /// It drops the start of a long prompt, whatever it is told.
    pub cuts_silently: bool,
    made: Instant,
}

impl Profile {
    /// Routers take a suffix such as `:cheapest`, and Ollama implies `:latest`.
    pub fn entry(&self, model: &str) -> Option<&Entry> {
        let find = |id: &str| self.listing.as_ref().ok()?.iter().find(|entry| entry.id == id);
        find(model).or_else(|| find(&format!("{model}:latest"))).or_else(|| find(model.rsplit_once(':')?.0))
    }

    fn is_current(&self) -> bool {
        match self.listing.as_ref().map_err(|fault| fault.kind) {
            Err(Kind::Unreachable | Kind::Loading) => false,
            Err(Kind::Silent | Kind::Passing | Kind::Crowded) => self.made.elapsed() < ASK_AGAIN,
            _ => true,
        }
    }
}

impl Server {
    /// Asks once, however many calls are waiting. Fails only if no request can be made at all.
    pub(super) async fn profile(&self) -> Result<Arc<Profile>, Fault> {
        let asked = Instant::now();
        let mut known = self.profile.lock().await;
        match &*known {
            Some(profile) if profile.is_current() || profile.made > asked => Ok(profile.clone()),
            _ => Ok(known.insert(Arc::new(self.explore().await?)).clone()),
        }
    }

    /// For when the server may have been started again, with other models.
    pub(super) async fn forget_profile(&self) {
        *self.profile.lock().await = None;
        super::lock(&self.windows).clear();
    }

    /// The window that Ollama will really use: the one we set, unless the model was trained on less.
    pub(super) async fn ollama_window(&self, profile: &Profile, model: &str) -> Option<u32> {
        let question = json!({"model": model});
        let shown =
            self.transport.ask(profile.base.route("/api/show"), Some(&question), self.patience()).await;
        let trained = shown.ok().as_ref().and_then(listing::trained_window);
        trained.into_iter().chain(profile.settings.window).min()
    }

    pub(super) async fn explore(&self) -> Result<Profile, Fault> {
        if self.lacks_key() {
            return Err(Fault::new(Kind::Key, "it needs a key"));
        }
        self.transport.prepare().await?;
        let first = self.explore_at(&self.address).await;
        let absent = |profile: &Profile| {
            profile
                .listing
                .as_ref()
                .is_err_and(|fault| matches!(fault.kind, Kind::Unreachable | Kind::NoRoute | Kind::Redirect))
        };
        if let Some(fallback) = self.fallback.as_ref().filter(|_| absent(&first)) {
            let second = self.explore_at(fallback).await;
            if !absent(&second) {
                return Ok(second);
            }
        }
        Ok(first)
    }

    async fn explore_at(&self, address: &Address) -> Profile {
        let native = address.without("/v1");
        let listing = self.list(if self.settings.api() == Api::Ollama { &native } else { address }).await;
        let mut settings = self.recognise(listing.as_deref().unwrap_or_default());
        let mut cuts_silently = false;
        if settings.api() == Api::Ollama && listing.is_ok() {
            match self.ollama_version(&native).await {
                // A build from source says 0.0.0.
                Ok(version) => cuts_silently = version[..] < HONEST_OLLAMA[..] && version != [0, 0, 0],

                Err(Kind::Silent | Kind::Passing) => {}
                // It may have looked like Ollama, but Ollama's own API is not there.
                Err(_) => settings = self.settings.clone(),
            }
        }
        let base = if settings.api() == Api::Ollama { native } else { address.clone() };
        Profile { base, settings, listing, cuts_silently, made: Instant::now() }
    }

    /// A server given by URL alone needs its kind's settings as much as one given by name.
    fn recognise(&self, entries: &[Entry]) -> ServerSettings {
        let undescribed =
            self.settings.like.is_none() && self.settings.api.is_none() && self.settings.owned_by.is_none();
        let is_like = |preset: &&ServerSettings| {
            let owned = entries.iter().filter(|entry| entry.owner == preset.owned_by).count();
            // A gateway may list a service's models among others.
            let is_enough = owned > 0 && (preset.paid != Some(true) || owned == entries.len());
            undescribed && preset.owned_by.is_some() && is_enough
        };
        presets()
            .values()
            .find(is_like)
            .map_or_else(|| self.settings.clone(), |preset| self.settings.over(&preset.ways()))
    }

    async fn list(&self, base: &Address) -> Result<Vec<Entry>, Fault> {
        let read = |list: Value| {
            listing::read(&list).ok_or(Fault::new(Kind::NoRoute, "its answer is no list of models"))
        };
        if let Some(url) = self.settings.models_path.as_ref().and_then(|path| base.at_root(path)) {
            match self.transport.ask(url, None, self.patience()).await.and_then(read) {
                Err(fault) if fault.kind != Kind::Silent => {}
                listed => return listed,
            }
        }
        let route = if self.settings.api() == Api::Ollama { "/api/tags" } else { "/models" };
        self.transport.ask(base.route(route), None, self.patience()).await.and_then(read)
    }

    async fn ollama_version(&self, base: &Address) -> Result<Vec<u32>, Kind> {
        let asked = self.transport.ask(base.route("/api/version"), None, self.patience()).await;
        let answer = asked.map_err(|fault| fault.kind)?;
        let version = answer.get("version").and_then(Value::as_str).unwrap_or_default();
        version.split(['.', '-']).take(3).map(|part| part.parse().map_err(|_| Kind::NoRoute)).collect()
    }

    fn patience(&self) -> Duration {
        Duration::from_secs(if self.address.is_loopback() { 2 } else { 6 }).min(self.settings.timeout())
    }
}
