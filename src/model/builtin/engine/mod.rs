//! Runs one call at a time on a thread of its own, and keeps the models it has loaded.

mod attention;
mod chat;
mod config;
mod files;
mod generate;
mod listener;
mod llama;
mod matrix;
mod sampler;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::sync::Arc;

use tokio::sync::Mutex;

use self::files::Files;
use self::generate::Model;
use self::listener::{Event, Listener};
use crate::model::hub::Hub;
use crate::model::{Completion, ModelError, Progress, Request, Status};

/// Enough for a narrator and a solver that differ.
const MODELS_IN_MEMORY: usize = 2;

pub struct Engine {
    hub: Hub,
    /// The most recently used comes last. Holding the lock is the turn to use the cores.
    loaded: Arc<Mutex<Vec<Model>>>,
}

impl Default for Engine {
    fn default() -> Self {
        Self::new()
    }
}

impl Engine {
    /// Loads nothing until the first call.
    pub fn new() -> Self {
        Self { hub: Hub::from_env(), loaded: Arc::default() }
    }

    /// Answers with `model`, a hub id or a folder. Calls take turns in the order they came, and
    /// dropping the future stops the work.
    pub async fn complete(
        &self,
        model: &str,
        request: &Request,
        progress: &mut (dyn FnMut(Progress<'_>) + Send),
    ) -> Result<Completion, ModelError> {
        progress(Progress::Status(Status::Waiting));
        let mut loaded = self.loaded.clone().lock_owned().await;
        let files = match loaded.iter().position(|known| known.name == model) {
            Some(index) => {
                let known = loaded.remove(index);
                loaded.push(known);
                None
            }
            None => Some(Files::gather(&self.hub, model, progress).await.map_err(|e| fatal(model, &e))?),
        };

        let (listener, mut events) = Listener::new();
        let (name, request) = (model.to_owned(), request.clone());
        let work = move || {
            if let Some(files) = files {
                if loaded.len() >= MODELS_IN_MEMORY {
                    loaded.remove(0);
                }
                match Model::load(&name, &files, &listener) {
                    Ok(model) => loaded.push(model),
                    Err(error) => return listener.finish(Err(fatal(&name, &error))),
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
                Event::Status(status) => progress(Progress::Status(status)),
                Event::Text(text) => progress(Progress::Reply(&text)),
                Event::Finished(result) => return result,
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

fn fatal(model: &str, error: &anyhow::Error) -> ModelError {
    let cause = format!("{error:#}");
    ModelError::fatal(if cause.starts_with(model) { cause } else { format!("{model}: {cause}") })
}
