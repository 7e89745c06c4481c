//! First contact with a server: where it is, which kind it is, and what models it has.

use std::sync::Arc;
use std::time::{Duration, Instant};

use reqwest::Url;
use serde_json::Value;

use super::fault::{Fault, FaultKind};
use super::listing::ModelInfo;
use super::protocol::{Examination, SilentCut};
use super::{PRESETS, Server, ServerSettings, lock};
use crate::model::address::Address;

/// How long calls do without a list of models that the server failed to give.
const ASK_AGAIN: Duration = Duration::from_secs(60);

/// What first contact with a server has shown.
pub struct Profile {
    /// The address to which the protocol's routes are added.
    pub base: Address,
    /// The server's settings, over the request format of the preset that it turned out to be like.
    pub settings: ServerSettings,
    /// The server's list of models. Calls do not depend on the list, since not every server has one.
    pub models: Result<Vec<ModelInfo>, Fault>,
    /// Set if the server drops the start of a long prompt, whatever it is told.
    pub silent_cut: Option<SilentCut>,
    made: Instant,
}

impl Profile {
    /// Finds a model in the server's list. Ollama implies `:latest`, and routers take a suffix such as `:cheapest`.
    pub fn model(&self, name: &str) -> Option<&ModelInfo> {
        let models = self.models.as_ref().ok()?;
        let find = |id: &str| models.iter().find(|model| model.id == id);
        find(name).or_else(|| find(&format!("{name}:latest"))).or_else(|| find(name.rsplit_once(':')?.0))
    }

    fn is_current(&self) -> bool {
        match &self.models {
            Err(fault) if fault.kind.may_pass() => self.made.elapsed() < ASK_AGAIN,
            Err(fault) => !matches!(fault.kind, FaultKind::Unreachable | FaultKind::Loading),
            Ok(_) => true,
        }
    }

    fn found_no_server(&self) -> bool {
        let Err(fault) = &self.models else { return false };
        matches!(fault.kind, FaultKind::Unreachable | FaultKind::NoRoute | FaultKind::Redirect)
    }
}

impl Server {
    /// Returns the profile, made once however many calls are waiting. Fails only if no request can be made at all.
    pub(super) async fn profile(&self) -> Result<Arc<Profile>, Fault> {
        let asked = Instant::now();
        let mut known = self.profile.lock().await;
        if let Some(profile) = &*known
            && (profile.is_current() || profile.made > asked)
        {
            return Ok(profile.clone());
        }
        let profile = Arc::new(self.explore().await?);
        *known = Some(profile.clone());
        Ok(profile)
    }

    /// Forgets what is known of a server that may have been started again, with other models.
    pub(super) async fn forget_profile(&self) {
        *self.profile.lock().await = None;
        lock(&self.windows).clear();
    }

    /// Makes a fresh profile, at the fallback address if no server is at the main one.
    pub(super) async fn explore(&self) -> Result<Profile, Fault> {
        if self.lacks_key() {
            return Err(Fault::new(FaultKind::Key, "it needs a key"));
        }
        self.transport.prepare().await?;
        let main = self.explore_at(&self.address).await;
        if let Some(fallback) = &self.fallback
            && main.found_no_server()
        {
            let profile = self.explore_at(fallback).await;
            if !profile.found_no_server() {
                return Ok(profile);
            }
        }
        Ok(main)
    }

    async fn explore_at(&self, address: &Address) -> Profile {
        let models = self.list_models(&self.settings.protocol().base(address)).await;
        let mut settings = self.settings.clone();
        let mut silent_cut = None;
        if let Ok(models) = &models {
            if let Some(preset) = self.recognise(models) {
                settings = settings.over(&preset.request_format());
            }
            let protocol = settings.protocol();
            match protocol.examine(self, &protocol.base(address)).await {
                Examination::Sound => {}
                Examination::CutsSilently(cut) => silent_cut = Some(cut),
                Examination::OtherProtocol => settings = self.settings.clone(),
            }
        }
        Profile {
            base: settings.protocol().base(address),
            settings,
            models,
            silent_cut,
            made: Instant::now(),
        }
    }

    pub fn is_of_unknown_kind(&self) -> bool {
        self.settings.like.is_none() && self.settings.api.is_none() && self.settings.owned_by.is_none()
    }

    /// Finds the preset for a server whose settings do not say what kind it is, by who owns its models.
    fn recognise(&self, models: &[ModelInfo]) -> Option<&'static ServerSettings> {
        if !self.is_of_unknown_kind() {
            return None;
        }
        PRESETS.values().find(|preset| {
            let owned = models.iter().filter(|model| model.owner == preset.owned_by).count();
            // A gateway may list a paid service's models among others.
            preset.owned_by.is_some() && owned > 0 && (preset.paid != Some(true) || owned == models.len())
        })
    }

    async fn list_models(&self, base: &Address) -> Result<Vec<ModelInfo>, Fault> {
        if let Some(path) = &self.settings.models_path
            && let Some(url) = base.at_root(path)
        {
            match self.list_models_at(url).await {
                Err(fault) if fault.kind != FaultKind::TimedOut => {}
                listed => return listed,
            }
        }
        self.list_models_at(self.settings.protocol().models_url(base)).await
    }

    async fn list_models_at(&self, url: Url) -> Result<Vec<ModelInfo>, Fault> {
        let models = self.settings.protocol().read_models(&self.ask(url, None).await?);
        models.ok_or(Fault::new(FaultKind::NoRoute, "its answer is no list of models"))
    }

    /// Asks a question that a server answers at once, such as for its models. Posts `body`, if there is one.
    pub(super) async fn ask(&self, url: Url, body: Option<&Value>) -> Result<Value, Fault> {
        let timeout = Duration::from_secs(if self.address.is_loopback() { 2 } else { 6 });
        self.transport.ask(url, body, timeout.min(self.settings.timeout())).await
    }
}
