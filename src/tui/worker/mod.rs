//! Carries out effects, and answers with messages.

mod look_up;
mod places;
mod runs;
mod watcher;
mod writer;

use std::any::Any;
use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use anyhow::{Context, Result, anyhow};
use tokio::runtime::Runtime;
use tokio::task::AbortHandle;

use super::message::{Effect, Message};
use super::state::RunId;
use super::theme::{self, Depth, Theme};
use crate::analysis::{self, Report, Scope};
use crate::method::Library;
use crate::trial::Results;
use crate::workspace::Workspace;
use crate::{file, text};

const JUDGE_OFFERED: &str = "judge-offered";

/// Says that `what` happened because of a panic, which the screen would otherwise hide.
fn crash(what: &str, panic: &(dyn Any + Send)) -> String {
    let words = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    format!("{what} because of a bug in sot ({}); please report it", words.unwrap_or("no message"))
}

/// Turns a panic in `work` into an error, so that the thread that runs it lives on.
fn guarded<T>(what: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|panic| Err(anyhow!(crash(what, &*panic))))
}

/// Cancelled calls are charged after their run has ended, so the spending is news of its own.
async fn follow_spending(workspace: Arc<Workspace>, messages: Sender<Message>) {
    let mut spending = workspace.spending();
    loop {
        spending = workspace.spending_after(spending).await;
        if messages.send(Message::Spent(spending)).is_err() {
            return;
        }
    }
}

pub struct Worker {
    workspace: Arc<Workspace>,
    /// On a connection of its own, so that the screen never waits behind a write.
    reader: Workspace,
    runtime: Runtime,
    messages: Sender<Message>,
    runs: HashMap<RunId, AbortHandle>,
    writer: writer::StoreWriter,
    watcher: Sender<Option<String>>,
    depth: Depth,
}

impl Worker {
    pub fn start(
        workspace: Workspace,
        library: Library,
        depth: Depth,
        messages: Sender<Message>,
    ) -> Result<Self> {
        let workspace = Arc::new(workspace);
        let reader = workspace.reader()?;
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
        let watcher = watcher::start(workspace.clone(), library, messages.clone());
        let writer = writer::StoreWriter::start(workspace.clone(), messages.clone(), watcher.clone());
        let runtime = runtime.context("cannot start")?;
        runtime.spawn(follow_spending(workspace.clone(), messages.clone()));
        Ok(Self { workspace, reader, runtime, messages, runs: HashMap::new(), writer, watcher, depth })
    }

    pub fn scratch(&self) -> PathBuf {
        self.workspace.home.scratch()
    }

    pub fn finish(self) {
        self.runs.values().for_each(AbortHandle::abort);
        crate::store::stop_waiting();
        self.writer.finish();
        self.runtime.shutdown_background();
    }

    /// An effect that takes less than a frame is answered at once, ahead of any key typed since.
    pub fn perform(&mut self, effect: Effect) -> Option<Message> {
        let themes = self.workspace.home.themes();
        let answer = match effect {
            Effect::LookUp { jobs, before, setup } => {
                look_up::stored(&self.reader, jobs, before, &setup).map(Box::new).map(Message::LookedUp)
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
        let workspace = self.workspace.clone();
        match effect {
            Effect::Terminal(_) | Effect::LookUp { .. } | Effect::ListThemes | Effect::LoadTheme { .. } => {}
            Effect::LoadVersions(prompt) => {
                self.writer.after_writes(move |workspace| writer::versions(workspace, prompt))
            }
            Effect::LoadDraft(key) => {
                self.writer.after_writes(move |workspace| writer::draft(workspace, key))
            }
            Effect::Start(start) => {
                self.runs.retain(|_, run| !run.is_finished());
                let id = start.id;
                let run = runs::run(workspace, *start, self.messages.clone(), self.watcher.clone());
                self.runs.insert(id, self.runtime.spawn(run).abort_handle());
            }
            Effect::Cancel(run) => self.runs.remove(&run).iter().for_each(AbortHandle::abort),
            Effect::Pause(paused) => workspace.pause(paused),
            Effect::Estimate(plan, run) => self.spawn(async move {
                let estimate = workspace.estimate(&run, plan.jobs.iter().cloned()).await?;
                Ok(Message::Estimated(plan, estimate))
            }),
            Effect::Follow(set) => drop(self.watcher.send(Some(set))),
            Effect::Tabulate(results, report, scope) => self.tabulate(results, report, scope),
            Effect::Export(results, scope, path) => self.compute(move |workspace| {
                anyhow::ensure!(
                    !path.exists(),
                    "{} exists, and is left as it is; choose another name",
                    path.display()
                );
                file::replace(&path, &analysis::html_page(&results, &scope, workspace.store())?)?;
                Ok(Message::Said(format!("Wrote {}", path.display())))
            }),
            Effect::Search { variant, needle } => self.compute(move |workspace| {
                Ok(Message::Found { trials: workspace.store().search(variant, &needle)?, needle })
            }),
            Effect::Discover(reach, also) => self.spawn(async move {
                let reports = workspace.client.discover(reach, &also).await;
                let judge_offered = workspace.store().recall(JUDGE_OFFERED).ok().flatten().unwrap_or(false);
                Ok(Message::Servers { reports, judge_offered })
            }),
            Effect::Open(source) => self.compute(move |workspace| {
                Ok(Message::Opened(Box::new(workspace.open_set(&places::expand(source))?), 0))
            }),
            Effect::ListPlaces(folder) => self.compute(move |workspace| {
                Ok(Message::Places { places: places::list(workspace.store(), &folder)?, folder })
            }),
            Effect::Colour(snippet) => self.compute(move |_| {
                let inks = text::inks(&snippet.language, &snippet.text);
                Ok(Message::Coloured(snippet, inks))
            }),
            Effect::Save(save) => self.writer.save(save),
        }
    }

    fn tabulate(&self, results: Arc<Results>, report: Report, scope: Scope) {
        if report != Report::Similarity {
            return self.compute(move |_| {
                Ok(Message::Tables(results.clone(), report, analysis::tables(&results, report, &scope)))
            });
        }
        let (workspace, messages) = (self.workspace.clone(), self.messages.clone());
        self.spawn(async move {
            let encoder = workspace.settings.encoder.as_deref().unwrap_or(analysis::DEFAULT_ENCODER);
            let mut progress = |news| drop(messages.send(Message::Said(news)));
            let tables =
                analysis::similarity(&results, &scope, workspace.store(), encoder, &mut progress).await;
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

    fn compute(&self, work: impl FnOnce(&Workspace) -> Result<Message> + Send + 'static) {
        let workspace = self.workspace.clone();
        self.answer_from(self.runtime.spawn_blocking(move || work(&workspace)));
    }

    fn answer_from(&self, task: tokio::task::JoinHandle<Result<Message>>) {
        let messages = self.messages.clone();
        self.runtime.spawn(async move {
            let answer = task.await.unwrap_or_else(|panic| Err(panic.into()));
            let _ = messages.send(answer.unwrap_or_else(Message::failed));
        });
    }
}
