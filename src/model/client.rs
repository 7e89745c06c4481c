//! The client that calls any model, on a server or in the built-in engine.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use futures_util::future::{BoxFuture, join_all};

use super::address::Address;
use super::server::{
    PRESETS, QuirkCache, Server, ServerReport, ServerSettings, ServerState, UrlSource, lock,
};
use super::stream::Transcript;
use super::{
    Bodies, Completion, Endpoint, MARKERS, Message, Meter, ModelError, ModelSpec, Models, OnProgress,
    Prefill, Price, Progress, Request, SettingsError, Thinking, builtin, nearest,
};

/// How far discovery looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Loopback only, and never a paid service.
    Local,
    /// Also the user's own servers and the services whose key is set.
    All,
}

pub struct Client {
    /// The user's servers and the presets. A preset is an error when a variable gives it a bad URL, which
    /// must not stop the others.
    named: BTreeMap<String, Result<Arc<Server>, SettingsError>>,
    /// The servers of `MODEL@URL` specs, by URL.
    unnamed: Mutex<BTreeMap<String, Arc<Server>>>,
    quirks: QuirkCache,
    engine: builtin::BuiltinEngine,
}

impl Client {
    /// Sets up the servers without touching network or disk. `adaptations_file` keeps what models have refused.
    pub fn new(
        servers: &BTreeMap<String, ServerSettings>,
        adaptations_file: PathBuf,
    ) -> Result<Self, SettingsError> {
        let mut named = BTreeMap::new();
        for (name, own) in servers {
            let server =
                Server::named(name, own).map_err(|error| error.about(format!("[servers.{name}]")))?;
            named.insert(name.clone(), Ok(Arc::new(server)));
        }
        for name in PRESETS.keys().filter(|name| !servers.contains_key(*name)) {
            named.insert(name.clone(), Server::named(name, &ServerSettings::default()).map(Arc::new));
        }
        let quirks = QuirkCache::new(adaptations_file);
        Ok(Self { named, unnamed: Mutex::default(), quirks, engine: builtin::BuiltinEngine::default() })
    }

    /// Checks that `spec` names a known server that has a way to ask for `thinking`. Asks no server.
    pub fn check(&self, spec: &ModelSpec, thinking: Thinking) -> Result<(), SettingsError> {
        match self.server(spec)? {
            Some(server) => server.check_thinking(thinking).map_err(|error| error.about(spec)),
            None => {
                builtin::check_thinking(spec.model(), thinking).map_err(|why| format!("{spec}: {why}").into())
            }
        }
    }

    /// False where the settings say that the model's server gives no token probabilities. Asks no server.
    pub fn may_give_probabilities(&self, spec: &ModelSpec) -> bool {
        !matches!(self.server(spec), Ok(Some(server)) if server.settings.probability_fields().is_empty())
    }

    /// False where the settings say that the model cannot go on from partly written thinking. Asks no server.
    pub fn may_continue_thinking(&self, spec: &ModelSpec) -> bool {
        self.server(spec).is_ok_and(|server| server.is_none_or(|server| server.may_continue_thinking()))
    }

    /// What the settings add to requests, under each name by which a model can reach its server.
    pub fn bodies(&self) -> Bodies {
        let mut bodies = BTreeMap::new();
        for (name, server) in &self.named {
            let Ok(server) = server else { continue };
            bodies.insert(name.clone(), server.own.clone());
            let address = server.address.public();
            if self.owner_of(&address).is_some_and(|owner| Arc::ptr_eq(owner, server)) {
                bodies.insert(address.to_string(), server.own.clone());
            }
        }
        Bodies(bodies)
    }

    /// Takes the secrets of URLs out of the adaptations file, where earlier releases wrote them.
    pub fn scrub_adaptations(&self) {
        self.quirks.remove_secrets();
    }

    /// Asks the servers within `reach`, and those of `also`, for their models; all at once, and briefly.
    ///
    /// Under `SOT_NO_DISCOVERY=1` no preset's default address is contacted.
    pub async fn discover(&self, reach: Reach, also: &[ModelSpec]) -> Vec<ServerReport> {
        let no_discovery = std::env::var_os("SOT_NO_DISCOVERY").unwrap_or_default();
        let servers = self.to_discover(reach, also, !no_discovery.is_empty() && no_discovery != "0");
        let mut reports = join_all(servers.iter().map(|server| server.report())).await;
        for (name, server) in &self.named {
            if let (Reach::All, Err(error)) = (reach, server) {
                reports.push(ServerReport {
                    name: name.clone(),
                    url: String::new(),
                    paid: PRESETS.get(name).is_some_and(|preset| preset.paid == Some(true)),
                    state: ServerState::Down,
                    advice: error.to_string(),
                    models: Vec::new(),
                });
            }
        }
        reports
    }

    /// The servers that discovery asks, the free ones first.
    fn to_discover(&self, reach: Reach, also: &[ModelSpec], spares_presets: bool) -> Vec<Arc<Server>> {
        // A service without its key is reported without being contacted.
        let is_allowed =
            |server: &Server| !spares_presets || server.url_source == UrlSource::User || server.lacks_key();
        let mut servers = Vec::new();
        for server in self.named.values().flatten() {
            let is_local = server.address.is_loopback() && !server.is_paid();
            if (reach == Reach::All || is_local) && is_allowed(server) {
                servers.push(server.clone());
            }
        }
        for spec in also {
            if let Ok(Some(server)) = self.server(spec)
                && (is_allowed(&server) || server.url_source == UrlSource::Variable)
                && !servers.iter().any(|known| Arc::ptr_eq(known, &server))
            {
                servers.push(server);
            }
        }
        servers.sort_by_key(|server| server.is_paid());
        servers
    }

    /// Finds the server of `spec`. `None` stands for the built-in engine.
    fn server(&self, spec: &ModelSpec) -> Result<Option<Arc<Server>>, SettingsError> {
        match spec {
            ModelSpec::Builtin { .. } => Ok(None),
            ModelSpec::Named { server, .. } => match self.named.get(server) {
                Some(server) => Ok(Some(server.clone()?)),
                None => Err(self.unknown_server(spec).into()),
            },
            ModelSpec::Url { url, .. } => {
                let mut unnamed = lock(&self.unnamed);
                if !unnamed.contains_key(url) {
                    let address = Address::parse(url)?;
                    let owner = self.owner_of(&address).cloned();
                    unnamed.insert(url.clone(), owner.unwrap_or_else(|| Arc::new(Server::at(address))));
                }
                Ok(unnamed.get(url).cloned())
            }
        }
    }

    /// Finds the named server whose key and secrets a `MODEL@URL` spec gets: a server of the user's at that
    /// address, or else a paid service at its own.
    fn owner_of(&self, address: &Address) -> Option<&Arc<Server>> {
        let mut here: Vec<_> = self.named.values().flatten().collect();
        here.retain(|server| server.address.public() == *address);
        let is_users = |server: &Server| server.url_source == UrlSource::User;
        let exact = here.iter().find(|server| is_users(server) && server.address == *address);
        let with_secrets = here.iter().find(|server| is_users(server));
        let service = here.iter().find(|server| server.url_source == UrlSource::Preset && server.is_paid());
        exact.or(with_secrets).or(service).copied()
    }

    fn unknown_server(&self, spec: &ModelSpec) -> String {
        let names: Vec<&str> = self.named.keys().map(String::as_str).chain(["builtin"]).collect();
        let typed = spec.server();
        // `llama3:70b` is Ollama's name for a model, and not a slip for `ollama:70b`.
        if !typed.contains(|c: char| c.is_ascii_digit())
            && let Some(name) = nearest(typed, names.clone())
        {
            return format!("there is no server `{typed}`; did you mean `{name}:{}`?", spec.model());
        }
        format!(
            "there is no server `{typed}`; put one of {} first, as in `ollama:{spec}`, or add [servers.{typed}] \
             to the settings",
            names.join(", ")
        )
    }

    /// Calls the built-in engine, and splits the thinking off its raw text.
    async fn complete_builtin(
        &self,
        spec: &ModelSpec,
        request: &Request,
        progress: OnProgress<'_>,
    ) -> Result<Completion, ModelError> {
        self.check(spec, request.thinking)?;
        let mut text = Transcript::default();
        if request.thinking_prefill().is_some_and(Prefill::ends_in_thinking) {
            text.push_content(MARKERS[0].open);
        }
        let mut split = |event: Progress<'_>| match event {
            Progress::Reply(new) => {
                text.push_content(new);
                text.report(progress);
            }
            status => progress(status),
        };
        let mut completion = self.engine.complete(spec.model(), request, &mut split).await?;
        text.end(completion.finish);
        (completion.reply, completion.reasoning) = (text.reply, text.reasoning);
        if Message::prefill(&request.messages).is_none() {
            completion.note_disobeyed_thinking(request.thinking, 0);
        }
        Ok(completion)
    }
}

impl Models for Client {
    fn concurrency(&self, spec: &ModelSpec) -> usize {
        match self.server(spec) {
            Ok(Some(server)) => server.throttle.limit(),
            Ok(None) => builtin::CONCURRENCY,
            Err(_) => 1,
        }
    }

    fn window_setting(&self, spec: &ModelSpec) -> Option<u32> {
        self.server(spec).ok()??.settings.window
    }

    fn is_paid(&self, spec: &ModelSpec) -> bool {
        matches!(self.server(spec), Ok(Some(server)) if server.is_paid())
    }

    fn is_self_hosted(&self, spec: &ModelSpec) -> bool {
        self.server(spec)
            .is_ok_and(|server| server.is_none_or(|server| server.is_self_hosted(&server.settings)))
    }

    fn proves_self_hosted<'a>(&'a self, spec: &'a ModelSpec) -> BoxFuture<'a, bool> {
        Box::pin(async move {
            match self.server(spec) {
                Ok(Some(server)) if server.is_of_unknown_kind() => server.proves_self_hosted().await,
                _ => self.is_self_hosted(spec),
            }
        })
    }

    fn omits_cap(&self, spec: &ModelSpec) -> bool {
        matches!(self.server(spec), Ok(Some(server)) if server.settings.omits_cap())
    }

    fn token_field_setting(&self, spec: &ModelSpec) -> Option<String> {
        self.server(spec).ok()??.settings.token_field.clone()
    }

    fn is_free<'a>(&'a self, spec: &'a ModelSpec) -> BoxFuture<'a, bool> {
        Box::pin(async move {
            match self.server(spec) {
                Ok(Some(server)) => server.serves_free(spec.model()).await,
                Ok(None) => true,
                Err(_) => false,
            }
        })
    }

    fn price<'a>(&'a self, spec: &'a ModelSpec) -> BoxFuture<'a, Option<Price>> {
        Box::pin(async move {
            match self.server(spec).ok()? {
                Some(server) => server.price(spec.model()).await,
                None => Some(Price::FREE),
            }
        })
    }

    fn endpoint(&self, spec: &ModelSpec) -> Option<Endpoint> {
        Some(self.server(spec).ok()??.endpoint(spec))
    }

    fn complete<'a>(
        &'a self,
        spec: &'a ModelSpec,
        request: &'a Request,
        meter: &'a dyn Meter,
        progress: OnProgress<'a>,
    ) -> BoxFuture<'a, Result<Completion, ModelError>> {
        Box::pin(async move {
            let Some(server) = self.server(spec)? else {
                return self.complete_builtin(spec, request, progress).await;
            };
            let request = server.with_secrets(request).map_err(|error| error.about(spec))?;
            server.complete(spec.model(), &request, &self.quirks, meter, progress).await
        })
    }
}

#[cfg(test)]
mod tests;
