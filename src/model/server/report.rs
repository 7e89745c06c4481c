//! What discovery says about a server.

use std::sync::Arc;

use futures_util::future::join_all;

use super::Server;
use super::fault::{Fault, Kind};
use super::listing::Entry;
use super::profile::Profile;
use crate::model::{ModelSpec, Price, paper};

#[derive(Clone, Debug, PartialEq)]
pub struct ServerReport {
    /// The URL again, for a server without a name.
    pub name: String,
    pub url: String,
    pub paid: bool,
    pub state: ServerState,
    /// What is wrong and what to do about it. Empty when nothing is.
    pub advice: String,
    pub models: Vec<Listed>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ServerState {
    Answers,
    /// It needs a key, and none is set.
    NoKey,
    Down,
    /// It turned the key or the request down.
    Refused,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Listed {
    pub spec: ModelSpec,
    pub window: Option<u32>,
    pub price: Option<Price>,
    /// The paper's model that this one is or succeeds.
    pub paper: Option<&'static str>,
    /// A Llama 3, 3.1 or 3.3 70B.
    pub judge_class: bool,
}

impl Server {
    /// Asks the server afresh.
    pub async fn report(&self) -> ServerReport {
        let mut report = ServerReport {
            name: self.name.clone().unwrap_or_else(|| self.address.to_string()),
            url: self.address.to_string(),
            paid: self.is_paid(),
            state: ServerState::Answers,
            advice: String::new(),
            models: Vec::new(),
        };
        let profile = match self.explore().await {
            Ok(profile) => Arc::new(profile),
            Err(fault) => return self.failed(report, &fault),
        };
        let entries = match &profile.listing {
            Ok(entries) => entries.iter().filter(|entry| entry.chats),
            Err(fault) => return self.failed(report, fault),
        };
        report.url = profile.base.to_string();
        report.models = join_all(entries.map(|entry| self.listed(&profile, entry))).await;
        if report.models.is_empty() {
            report.advice = format!(
                "it has no chat model; {}",
                profile.settings.model_hint.as_deref().unwrap_or("load one")
            );
        } else if let Some(cut) = profile.silent_cut {
            report.advice = cut.advice.into();
        }
        *self.profile.lock().await = Some(profile);
        report
    }

    fn failed(&self, report: ServerReport, fault: &Fault) -> ServerReport {
        let state = match fault.kind {
            Kind::Key if !self.transport.key.is_given() => ServerState::NoKey,
            Kind::Key | Kind::Credit | Kind::Crowded | Kind::BadRequest | Kind::Redirect => {
                ServerState::Refused
            }
            _ => ServerState::Down,
        };
        let step = self.next_step(fault);
        let advice = match fault.kind {
            Kind::Loading => "it is loading a model; look again in a moment".into(),
            Kind::Unreachable if self.address.is_loopback() => step,
            _ if state == ServerState::NoKey => step,
            _ => format!("{}; {step}", self.transport.quote(&fault.words)),
        };
        ServerReport { state, advice, ..report }
    }

    async fn listed(&self, profile: &Profile, entry: &Entry) -> Listed {
        let model = entry.id.clone();
        Listed {
            window: profile.settings.protocol().window(self, profile, &model).await,
            price: self.set_price(&model).or(entry.price),
            paper: paper::counterpart(&model),
            judge_class: paper::is_judge_class(&model),
            spec: self.spec(model),
        }
    }

    pub(super) fn spec(&self, model: String) -> ModelSpec {
        match self.name.clone() {
            Some(server) => ModelSpec::Named { server, model },
            None => ModelSpec::Url { model, url: self.address.to_string() },
        }
    }
}
