//! The engine, which keeps the models that it has loaded, each on a thread of its own.

mod attention;
mod chat;
mod config;
mod files;
mod listener;
mod llama;
mod matrix;
mod python_json;
mod reply;
mod sampler;
mod scheduler;
mod sequence;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::sync::mpsc::{Sender, channel};

use anyhow::Result;
use tokio::sync::Mutex;

use self::chat::ChatTemplate;
use self::files::ModelFiles;
use self::listener::{Events, Listener};
use self::llama::Llama;
use self::scheduler::Scheduler;
use self::vocabulary::Vocabulary;
use super::CACHE_BYTES;
use crate::model::hub::Hub;
use crate::model::{Completion, ModelError, OnProgress, Progress, Request, Status};

/// Enough for a narrator and a solver that differ.
const MODELS_IN_MEMORY: usize = 2;

struct LoadedModel {
    name: String,
    template: ChatTemplate,
    vocabulary: Vocabulary,
    network: Llama,
}

impl LoadedModel {
    fn load(name: &str, files: &ModelFiles, listener: &Listener) -> Result<Self> {
        let (vocabulary, network) = rayon::join(
            || Vocabulary::load(&files.tokenizer, &files.config, files.template.end_token.as_deref()),
            || Llama::load(files, listener),
        );
        Ok(Self {
            name: name.into(),
            template: files.template.clone(),
            vocabulary: vocabulary?,
            network: network?,
        })
    }
}

/// The thread that answers one model's calls.
struct ModelThread {
    name: String,
    calls: Sender<(Request, Listener)>,
    /// Ends when the thread has.
    events: Events,
}

pub struct BuiltinEngine {
    hub: Hub,
    /// The most recently used last. The lock is held while a model is downloaded and loaded.
    threads: Mutex<Vec<ModelThread>>,
}

impl Default for BuiltinEngine {
    /// Loads nothing until the first call.
    fn default() -> Self {
        Self { hub: Hub::from_env(), threads: Mutex::default() }
    }
}

impl BuiltinEngine {
    /// Answers with `model`, a hub id or a folder. Dropping the future stops the work.
    pub async fn complete(
        &self,
        model: &str,
        request: &Request,
        progress: OnProgress<'_>,
    ) -> Result<Completion, ModelError> {
        progress(Progress::Status(Status::Waiting));
        let mut threads = self.threads.lock().await;
        let thread = match threads.iter().position(|thread| thread.name == model) {
            Some(index) => threads.remove(index),
            None => {
                let files = ModelFiles::gather(&self.hub, model, progress).await;
                let files = files.map_err(|error| cannot_load(model, &error))?;
                if threads.len() >= MODELS_IN_MEMORY {
                    // The oldest finishes its calls and gives its memory back before another is loaded.
                    let ModelThread { calls, mut events, .. } = threads.remove(0);
                    drop(calls);
                    events.relay(progress).await;
                }
                start(model, files, progress).await?
            }
        };
        let (listener, mut events) = Listener::new();
        // If the thread has died, the listener is dropped here and the events end at once.
        let _ = thread.calls.send((request.clone(), listener));
        threads.push(thread);
        drop(threads);
        events.relay(progress).await.unwrap_or_else(|| Err(died(model)))
    }
}

/// Starts a model's thread, and waits until the model is loaded.
async fn start(name: &str, files: ModelFiles, progress: OnProgress<'_>) -> Result<ModelThread, ModelError> {
    let (listener, mut events) = Listener::new();
    let (calls, received) = channel();
    let model = name.to_owned();
    let work = move || match LoadedModel::load(&model, &files, &listener) {
        Ok(model) => {
            listener.finish(Ok(Completion::default()));
            Scheduler::new(&model, CACHE_BYTES).serve(&received);
        }
        Err(error) => listener.finish(Err(cannot_load(&model, &error))),
    };
    // Not tokio's blocking pool, which the runtime would wait for on the way out.
    std::thread::Builder::new().name("builtin-engine".into()).spawn(work).map_err(|error| {
        ModelError::call(format!("{name}: cannot start a thread ({error}); close other programs"))
    })?;
    events.relay(progress).await.ok_or_else(|| died(name))??;
    Ok(ModelThread { name: name.into(), calls, events })
}

fn died(model: &str) -> ModelError {
    ModelError::fatal(format!("{model}: the built-in engine failed on this model; choose another"))
}

fn cannot_load(model: &str, error: &anyhow::Error) -> ModelError {
    let cause = format!("{error:#}");
    ModelError::fatal(if cause.starts_with(model) { cause } else { format!("{model}: {cause}") })
}
