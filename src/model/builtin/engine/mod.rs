//! The engine, which runs one call at a time on a thread of its own, and keeps the models that it has loaded.

mod attention;
mod chat;
mod config;
mod files;
mod listener;
mod llama;
mod loaded_model;
mod matrix;
mod sampler;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::sync::Arc;

use tokio::sync::Mutex;

use self::files::ModelFiles;
use self::listener::{EngineEvent, Listener};
use self::loaded_model::LoadedModel;
use crate::model::hub::Hub;
use crate::model::{Completion, ModelError, OnProgress, Progress, Request, Status};

/// Enough for a narrator and a solver that differ.
const MODELS_IN_MEMORY: usize = 2;

pub struct BuiltinEngine {
    hub: Hub,
    /// The models in memory, the most recently used last. Holding the lock is the turn to use the cores.
    loaded: Arc<Mutex<Vec<LoadedModel>>>,
}

impl Default for BuiltinEngine {
    /// Loads nothing until the first call.
    fn default() -> Self {
        Self { hub: Hub::from_env(), loaded: Arc::default() }
    }
}

impl BuiltinEngine {
    /// Answers with `model`, a hub id or a folder. Calls take turns in the order they came, and
    /// dropping the future stops the work.
    pub async fn complete(
        &self,
        model: &str,
        request: &Request,
        progress: OnProgress<'_>,
    ) -> Result<Completion, ModelError> {
        progress(Progress::Status(Status::Waiting));
        let mut loaded = self.loaded.clone().lock_owned().await;
        let mut files_to_load = None;
        if let Some(index) = loaded.iter().position(|known| known.name == model) {
            loaded[index..].rotate_left(1);
        } else {
            let files = ModelFiles::gather(&self.hub, model, progress).await;
            files_to_load = Some(files.map_err(|error| cannot_load(model, &error))?);
        }

        let (listener, mut events) = Listener::new();
        let (name, request) = (model.to_owned(), request.clone());
        let work = move || {
            if let Some(files) = files_to_load {
                if loaded.len() >= MODELS_IN_MEMORY {
                    loaded.remove(0);
                }
                match LoadedModel::load(&name, &files, &listener) {
                    Ok(model) => loaded.push(model),
                    Err(error) => return listener.finish(Err(cannot_load(&name, &error))),
                }
            }
            if let Some(model) = loaded.last_mut() {
                let result = model.reply(&request, &listener);
                listener.finish(result.map_err(|error| failed_call(&name, error)));
            }
        };
        // Not tokio's blocking pool, which the runtime would wait for on the way out.
        std::thread::Builder::new().name("builtin-engine".into()).spawn(work).map_err(|error| {
            ModelError::call(format!("{model}: cannot start a thread ({error}); close other programs"))
        })?;

        while let Some(event) = events.recv().await {
            match event {
                EngineEvent::Status(status) => progress(Progress::Status(status)),
                EngineEvent::Text(text) => progress(Progress::Reply(&text)),
                EngineEvent::Finished(result) => return result,
            }
        }
        Err(ModelError::fatal(format!("{model}: the built-in engine failed on this model; choose another")))
    }
}

fn failed_call(model: &str, error: anyhow::Error) -> ModelError {
    let message = format!("{model}: {error:#}");
    match error.downcast::<ModelError>() {
        Ok(error) => ModelError { message, ..error },
        Err(_) => ModelError::call(message),
    }
}

fn cannot_load(model: &str, error: &anyhow::Error) -> ModelError {
    let cause = format!("{error:#}");
    ModelError::fatal(if cause.starts_with(model) { cause } else { format!("{model}: {cause}") })
}
