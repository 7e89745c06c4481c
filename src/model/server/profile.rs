//! First contact with a server: where it is, which kind it is, and what models it has.

use std::sync::Arc;
use std::time::{Duration, Instant};

use reqwest::Url;
use serde_json::Value;

use super::fault::{Fault, Kind};
use super::listing::Entry;
use super::protocol::{Examination, SilentCut};
use super::{Server, ServerSettings, presets};
use crate::model::address::Address;

/// How long calls do without a list that the server failed to give.
const ASK_AGAIN: Duration = Duration::from_secs(60);

pub struct Profile {
    pub base: Address,
    /// The server's settings, over the ways of the preset that it turned out to be like.
    pub settings: ServerSettings,
    /// Calls do not depend on it, since not every server has one.
    pub listing: Result<Vec<Entry>, Fault>,
    /// Set if the server drops the start of a long prompt, whatever it is told.
    pub silent_cut: Option<SilentCut>,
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
        let listing = self.list(&self.settings.protocol().base(address)).await;
        let mut settings = self.recognise(listing.as_deref().unwrap_or_default());
        let mut silent_cut = None;
        if listing.is_ok() {
            let protocol = settings.protocol();
            match protocol.examine(self, &protocol.base(address)).await {
                Examination::Sound => {}
                Examination::CutsSilently(cut) => silent_cut = Some(cut),
                Examination::OtherProtocol => settings = self.settings.clone(),
            }
        }
        let base = settings.protocol().base(address);
        Profile { base, settings, listing, silent_cut, made: Instant::now() }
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
            self.settings
                .protocol()
                .read_models(&list)
                .ok_or(Fault::new(Kind::NoRoute, "its answer is no list of models"))
        };
        if let Some(url) = self.settings.models_path.as_ref().and_then(|path| base.at_root(path)) {
            match self.ask(url, None).await.and_then(read) {
                Err(fault) if fault.kind != Kind::Silent => {}
                listed => return listed,
            }
        }
        self.ask(self.settings.protocol().models_url(base), None).await.and_then(read)
    }

    /// Asks a question that a server answers at once, such as for its models. Posts `body`, if there is one.
    pub(super) async fn ask(&self, url: Url, body: Option<&Value>) -> Result<Value, Fault> {
        let patience = Duration::from_secs(if self.address.is_loopback() { 2 } else { 6 });
        self.transport.ask(url, body, patience.min(self.settings.timeout())).await
    }
}
