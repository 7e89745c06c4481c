//! Carries out effects, and answers with messages.

mod clerk;
mod look_up;
mod places;
mod runs;
mod watcher;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use anyhow::{Context, Result};
use tokio::runtime::Runtime;
use tokio::task::AbortHandle;

use super::Services;
use super::message::{Effect, Message};
use super::state::RunId;
use super::theme::{self, Depth, Theme};
use crate::analysis::{self, Report, Scope};
use crate::run::Engine;
use crate::store::Store;
use crate::trial::Results;
use crate::{file, text};

const JUDGE_OFFERED: &str = "judge-offered";

pub struct Worker {
    services: Arc<Services>,
    /// On a connection of its own, so that the screen never waits behind a write.
    reader: Arc<Engine>,
    runtime: Runtime,
    messages: Sender<Message>,
    runs: HashMap<RunId, AbortHandle>,
    clerk: clerk::Clerk,
    watcher: Sender<Option<String>>,
    depth: Depth,
}

impl Worker {
    pub fn start(services: Services, depth: Depth, messages: Sender<Message>) -> Result<Self> {
        let services = Arc::new(services);
        let reader = Engine::new(
            Store::open(&services.home.store())?,
            services.settings.models(&services.home)?,
            1,
            None,
        );
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
        let watcher = watcher::start(services.clone(), messages.clone());
        let clerk = clerk::Clerk::start(services.clone(), messages.clone(), watcher.clone());
        let runtime = runtime.context("cannot start")?;
        Ok(Self { services, reader, runtime, messages, runs: HashMap::new(), clerk, watcher, depth })
    }

    pub fn scratch(&self) -> PathBuf {
        self.services.home.scratch()
    }

    pub fn finish(self) {
        self.runs.values().for_each(AbortHandle::abort);
        self.clerk.finish();
        self.runtime.shutdown_background();
    }

    /// An effect that takes less than a frame is answered at once, ahead of any key typed since.
    pub fn perform(&mut self, effect: Effect) -> Option<Message> {
        let themes = self.services.home.themes();
        let answer = match effect {
            Effect::LookUp { jobs, before, setup } => {
                look_up::known(&self.reader, jobs, before, &setup).map(Box::new).map(Message::LookedUp)
            }
            Effect::ListThemes => Ok(Message::Themes(theme::names(&themes))),
            Effect::LoadTheme { name, light } => {
                let name = name.as_deref().unwrap_or(Theme::default_name(self.depth, light));
                Theme::load(name, &themes, self.depth).map(Box::new).map(Message::Theme)
            }
            effect => {
                self.begin(effect);
                return None;
            }
        };
        Some(answer.unwrap_or_else(Message::failed))
    }

    fn begin(&mut self, effect: Effect) {
        let services = self.services.clone();
        match effect {
            Effect::Terminal(_) | Effect::LookUp { .. } | Effect::ListThemes | Effect::LoadTheme { .. } => {}
            Effect::LoadVersions(prompt) => {
                self.clerk.after_writes(move |services| clerk::versions(services, prompt))
            }
            Effect::LoadDraft(key) => self.clerk.after_writes(move |services| clerk::draft(services, key)),
            Effect::Start(start) => {
                self.runs.retain(|_, run| !run.is_finished());
                let id = start.run;
                let run =
                    runs::run(services.engine.clone(), *start, self.messages.clone(), self.watcher.clone());
                self.runs.insert(id, self.runtime.spawn(run).abort_handle());
            }
            Effect::Cancel(run) => self.runs.remove(&run).iter().for_each(AbortHandle::abort),
            Effect::Pause(paused) => services.engine.pause(paused),
            Effect::Estimate(plan, setup) => self.spawn(async move {
                let estimate = services.engine.estimate(plan.jobs.iter().cloned(), &setup).await?;
                Ok(Message::Estimated(plan, estimate))
            }),
            Effect::Follow(set) => drop(self.watcher.send(Some(set))),
            Effect::Tabulate(results, report, scope) => self.tabulate(results, report, scope),
            Effect::Export(results, scope, path) => self.compute(move |services| {
                anyhow::ensure!(
                    !path.exists(),
                    "{} exists, and is left as it is; choose another name",
                    path.display()
                );
                file::replace(&path, &analysis::html_page(&results, &scope, &services.engine.store)?)?;
                Ok(Message::Said(format!("Wrote {}", path.display())))
            }),
            Effect::Search { variant, needle } => self.compute(move |services| {
                Ok(Message::Found { trials: services.engine.store.search(variant, &needle)?, needle })
            }),
            Effect::Discover(reach, also) => self.spawn(async move {
                let reports = services.engine.models.discover(reach, &also).await;
                let judge_offered =
                    services.engine.store.recall(JUDGE_OFFERED).ok().flatten().unwrap_or(false);
                Ok(Message::Servers { reports, judge_offered })
            }),
            Effect::Open(source) => self.compute(move |services| {
                Ok(Message::Opened(Box::new(places::expand(source).open(&services.engine.store)?), 0))
            }),
            Effect::ListPlaces(folder) => self.compute(move |services| {
                Ok(Message::Places { places: places::list(&services.engine.store, &folder)?, folder })
            }),
            Effect::Colour(snippet) => self.compute(move |_| {
                let inks = text::inks(&snippet.language, &snippet.text);
                Ok(Message::Coloured(snippet, inks))
            }),
            Effect::Keep(keep) => self.clerk.keep(keep),
        }
    }

    fn tabulate(&self, results: Arc<Results>, report: Report, scope: Scope) {
        if report != Report::Similarity {
            return self.compute(move |_| {
                Ok(Message::Tables(results.clone(), report, analysis::tables(&results, report, &scope)))
            });
        }
        let (services, messages) = (self.services.clone(), self.messages.clone());
        self.spawn(async move {
            let encoder = services.settings.encoder.as_deref().unwrap_or(analysis::DEFAULT_ENCODER);
            let mut progress = |news| drop(messages.send(Message::Said(news)));
            let tables =
                analysis::similarity(&results, &scope, &services.engine.store, encoder, &mut progress).await;
            let _ = messages.send(tables.as_ref().map_or_else(
                |error| Message::Failed(format!("{error:#}")),
                |_| Message::Said(String::new()),
            ));
            Ok(Message::Tables(results, report, tables.unwrap_or_default()))
        });
    }

    fn spawn(&self, work: impl Future<Output = Result<Message>> + Send + 'static) {
        self.answer_from(self.runtime.spawn(work));
    }

    fn compute(&self, work: impl FnOnce(&Services) -> Result<Message> + Send + 'static) {
        let services = self.services.clone();
        self.answer_from(self.runtime.spawn_blocking(move || work(&services)));
    }

    fn answer_from(&self, task: tokio::task::JoinHandle<Result<Message>>) {
        let messages = self.messages.clone();
        self.runtime.spawn(async move {
            let answer = task.await.unwrap_or_else(|panic| Err(panic.into()));
            let _ = messages.send(answer.unwrap_or_else(Message::failed));
        });
    }
}
