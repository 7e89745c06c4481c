//! Reaches every model: the servers, and the built-in engine.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};

use super::address::Address;
use super::nearest::nearest;
use super::server::{Memory, Server, ServerReport, ServerSettings, ServerState, Source, presets};
use super::stream::Transcript;
use super::{
    Bodies, Completion, Endpoint, Meter, ModelError, ModelSpec, Models, Price, Progress, Request, Thinking,
    builtin, secrets,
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
    /// A preset is an error when a variable gives it a bad URL, which must not stop the others.
    named: BTreeMap<String, Result<Arc<Server>, String>>,
    /// The servers of `MODEL@URL` specs, by URL.
    unnamed: Mutex<BTreeMap<String, Arc<Server>>>,
    memory: Memory,
    engine: builtin::Engine,
}

impl Client {
    /// Touches neither network nor disk. `adaptations_file` remembers the parameters that models refuse.
    pub fn new(
        servers: &BTreeMap<String, ServerSettings>,
        adaptations_file: PathBuf,
    ) -> Result<Self, String> {
        let mut named = BTreeMap::new();
        for (name, own) in servers {
            let server = Server::named(name, own).map_err(|cause| format!("[servers.{name}]: {cause}"))?;
            named.insert(name.clone(), Ok(Arc::new(server)));
        }
        for name in presets().keys().filter(|name| !servers.contains_key(*name)) {
            named.insert(name.clone(), Server::named(name, &ServerSettings::default()).map(Arc::new));
        }
        let memory = Memory::new(adaptations_file);
        Ok(Self { named, unnamed: Mutex::default(), memory, engine: builtin::Engine::new() })
    }

    /// Whether `spec` names a known server that has a way to ask for `thinking`. Asks no server.
    pub fn check(&self, spec: &ModelSpec, thinking: Thinking) -> Result<(), String> {
        match self.server(spec)? {
            Some(server) => server.check_thinking(thinking).map_err(|why| format!("{spec}: {why}")),
            None if matches!(thinking, Thinking::Default | Thinking::Off) => Ok(()),
            None => Err(format!(
                "{spec}: the built-in engine cannot make a model think; choose a server's model, or --thinking default"
            )),
        }
    }

    /// False where the settings or the preset of its server say that it gives none. Asks no server.
    pub fn may_give_probabilities(&self, spec: &ModelSpec) -> bool {
        !matches!(self.server(spec), Ok(Some(server)) if !server.may_give_probabilities())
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
        self.memory.scrub();
    }

    /// Asks the servers within `reach`, and those of `also`, for their models; all at once, and briefly.
    ///
    /// Under `SOT_NO_DISCOVERY=1` no preset's default address is contacted.
    pub async fn discover(&self, reach: Reach, also: &[ModelSpec]) -> Vec<ServerReport> {
        let confined =
            std::env::var_os("SOT_NO_DISCOVERY").is_some_and(|value| !value.is_empty() && value != "0");
        let servers = self.to_discover(reach, also, confined);
        let mut reports = join_all(servers.iter().map(|server| server.report())).await;
        if reach == Reach::All {
            let misdirected =
                self.named.iter().filter_map(|(name, server)| Some((name, server.as_ref().err()?)));
            reports.extend(misdirected.map(|(name, cause)| ServerReport {
                name: name.clone(),
                url: String::new(),
                paid: presets().get(name).is_some_and(|preset| preset.paid == Some(true)),
                state: ServerState::Down,
                advice: cause.clone(),
                models: Vec::new(),
            }));
        }
        reports
    }

    fn to_discover(&self, reach: Reach, also: &[ModelSpec], confined: bool) -> Vec<Arc<Server>> {
        // A service without its key is reported without being contacted.
        let allowed = |server: &Server| !confined || server.source == Source::User || server.lacks_key();
        let in_reach =
            |server: &Server| reach == Reach::All || (server.address.is_loopback() && !server.is_paid());
        let mut servers: Vec<_> = self
            .named
            .values()
            .flatten()
            .filter(|server| in_reach(server) && allowed(server))
            .cloned()
            .collect();
        for spec in also {
            if let Ok(Some(server)) = self.server(spec)
                && (allowed(&server) || server.source == Source::Variable)
                && !servers.iter().any(|known| Arc::ptr_eq(known, &server))
            {
                servers.push(server);
            }
        }
        servers.sort_by_key(|server| server.is_paid());
        servers
    }

    /// `None` is the built-in engine.
    fn server(&self, spec: &ModelSpec) -> Result<Option<Arc<Server>>, String> {
        match spec {
            ModelSpec::Builtin { .. } => Ok(None),
            ModelSpec::Named { server, .. } => {
                self.named.get(server).cloned().unwrap_or_else(|| Err(self.unknown_server(spec))).map(Some)
            }
            ModelSpec::Url { url, .. } => {
                let mut unnamed = self.unnamed.lock().unwrap_or_else(PoisonError::into_inner);
                if !unnamed.contains_key(url) {
                    unnamed.insert(url.clone(), self.server_at(Address::parse(url)?));
                }
                Ok(unnamed.get(url).cloned())
            }
        }
    }

    fn server_at(&self, address: Address) -> Arc<Server> {
        self.owner_of(&address).cloned().unwrap_or_else(|| Arc::new(Server::at(address)))
    }

    /// A URL gets a key, or a query's secrets, only by being that of a server in the settings, or a service's own.
    fn owner_of(&self, address: &Address) -> Option<&Arc<Server>> {
        let here = || self.named.values().flatten().filter(|server| server.address.public() == *address);
        let users = here().filter(|server| server.source == Source::User);
        users
            .min_by_key(|server| server.address != *address)
            .or_else(|| here().find(|server| server.source == Source::Preset && server.is_paid()))
    }

    fn unknown_server(&self, spec: &ModelSpec) -> String {
        let names = || self.named.keys().map(String::as_str).chain(["builtin"]);
        let typed = spec.server();
        // `llama3:70b` is Ollama's name for a model, and not a slip for `ollama:70b`.
        let slip = nearest(typed, names()).filter(|_| !typed.contains(|c: char| c.is_ascii_digit()));
        match slip {
            Some(name) => format!("there is no server `{typed}`; did you mean `{name}:{}`?", spec.model()),
            None => format!(
                "there is no server `{typed}`; put one of {} first, as in `ollama:{spec}`, or add \
                 [servers.{typed}] to the settings",
                names().collect::<Vec<_>>().join(", ")
            ),
        }
    }

    /// The engine returns raw text, so `<think>` is split off here.
    async fn complete_builtin(
        &self,
        spec: &ModelSpec,
        request: &Request,
        progress: &mut (dyn FnMut(Progress<'_>) + Send),
    ) -> Result<Completion, ModelError> {
        self.check(spec, request.thinking).map_err(ModelError::fatal)?;
        let mut live = Transcript::default();
        let mut split = |event: Progress<'_>| match event {
            Progress::Reply(text) => {
                live.push_content(text);
                live.report(progress);
            }
            Progress::Restart => {
                live = Transcript::default();
                progress(Progress::Restart);
            }
            other => progress(other),
        };
        let completion = self.engine.complete(spec.model(), request, &mut split).await?;
        let mut whole = Transcript::default();
        whole.push_reasoning(&completion.reasoning);
        whole.push_content(&completion.reply);
        whole.close(completion.finish);
        Ok(request
            .thinking
            .verify(Completion { reply: whole.reply, reasoning: whole.reasoning, ..completion }, 0))
    }
}

impl Models for Client {
    fn concurrency(&self, spec: &ModelSpec) -> usize {
        match self.server(spec) {
            Ok(Some(server)) => server.concurrency(),
            _ => 1,
        }
    }

    fn window_setting(&self, spec: &ModelSpec) -> Option<u32> {
        self.server(spec).ok()??.window_setting()
    }

    fn is_paid(&self, spec: &ModelSpec) -> bool {
        matches!(self.server(spec), Ok(Some(server)) if server.is_paid())
    }

    fn omits_cap(&self, spec: &ModelSpec) -> bool {
        matches!(self.server(spec), Ok(Some(server)) if server.omits_cap())
    }

    fn token_field_setting(&self, spec: &ModelSpec) -> Option<String> {
        self.server(spec).ok()??.token_field_setting()
    }

    fn is_free<'a>(&'a self, spec: &'a ModelSpec) -> BoxFuture<'a, bool> {
        async move {
            match self.server(spec) {
                Ok(Some(server)) => server.serves_free(spec.model()).await,
                built_in => built_in.is_ok(),
            }
        }
        .boxed()
    }

    fn price<'a>(&'a self, spec: &'a ModelSpec) -> BoxFuture<'a, Option<Price>> {
        async move {
            match self.server(spec).ok()? {
                Some(server) => server.price(spec.model()).await,
                None => Some(Price::FREE),
            }
        }
        .boxed()
    }

    fn endpoint(&self, spec: &ModelSpec) -> Option<Endpoint> {
        Some(self.server(spec).ok()??.endpoint(spec))
    }

    fn complete<'a>(
        &'a self,
        spec: &'a ModelSpec,
        request: &'a Request,
        meter: &'a dyn Meter,
        progress: &'a mut (dyn FnMut(Progress<'_>) + Send),
    ) -> BoxFuture<'a, Result<Completion, ModelError>> {
        async move {
            let Some(server) = self.server(spec).map_err(ModelError::fatal)? else {
                return self.complete_builtin(spec, request, progress).await;
            };
            let request =
                server.with_secrets(request).map_err(|why| ModelError::fatal(format!("{spec}: {why}")))?;
            let mut completion =
                server.complete(spec.model(), &request, &self.memory, meter, progress).await?;
            if let Some(sent) = completion.sent.as_object_mut() {
                *sent = secrets::without(sent);
            }
            Ok(completion)
        }
        .boxed()
    }
}

#[cfg(test)]
mod tests;
