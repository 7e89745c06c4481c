//! A server's state and models, as `sot doctor` and the model menu show them.

use std::sync::Arc;

use futures_util::future::join_all;

use super::Server;
use super::fault::Fault;
use super::fault::FaultKind::*;
use super::listing::ModelInfo;
use super::profile::Profile;
use crate::model::{ModelSpec, Price, paper};

#[derive(Clone, Debug, PartialEq)]
pub struct ServerReport {
    /// The server's name, or its URL if it has none.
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
    /// The server needs a key, and none is set.
    NoKey,
    Down,
    /// The server turned the key or the request down.
    Refused,
}

/// A chat model that a server lists.
#[derive(Clone, Debug, PartialEq)]
pub struct Listed {
    pub spec: ModelSpec,
    pub window: Option<u32>,
    pub price: Option<Price>,
    /// The paper's model that this model is or succeeds.
    pub paper: Option<&'static str>,
    /// Whether the model is like the paper's judge: a Llama 3, 3.1 or 3.3 70B.
    pub judge_class: bool,
}

impl Server {
    /// Asks the server for its models afresh, and keeps the answer for later calls.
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
            Err(fault) => return self.failure_report(report, &fault),
        };
        let models = match &profile.models {
            Ok(models) => models.iter().filter(|model| model.chats),
            Err(fault) => return self.failure_report(report, fault),
        };
        report.url = profile.base.to_string();
        report.models = join_all(models.map(|model| self.listed(&profile, model))).await;
        if report.models.is_empty() {
            let hint = profile.settings.model_hint.as_deref().unwrap_or("load one");
            report.advice = format!("it has no chat model; {hint}");
        } else if let Some(cut) = profile.silent_cut {
            report.advice = cut.advice.into();
        }
        *self.profile.lock().await = Some(profile);
        report
    }

    fn failure_report(&self, report: ServerReport, fault: &Fault) -> ServerReport {
        let state = match fault.kind {
            Key if !self.transport.key.is_given() => ServerState::NoKey,
            Key | Credit | Overloaded | BadRequest | Redirect => ServerState::Refused,
            _ => ServerState::Down,
        };
        let step = self.next_step(fault);
        let advice = match fault.kind {
            Loading => "it is loading a model; look again in a moment".into(),
            Unreachable if self.address.is_loopback() => step,
            _ if state == ServerState::NoKey => step,
            _ => format!("{}; {step}", self.transport.quote(&fault.message)),
        };
        ServerReport { state, advice, ..report }
    }

    async fn listed(&self, profile: &Profile, model: &ModelInfo) -> Listed {
        Listed {
            spec: self.spec(&model.id),
            window: profile.settings.protocol().window(self, profile, &model.id).await,
            price: self.settings.price_of(&model.id).or(model.price),
            paper: paper::counterpart(&model.id),
            judge_class: paper::is_judge_class(&model.id),
        }
    }
}
