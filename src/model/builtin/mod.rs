//! The built-in engine: a small Llama-family model on the CPU, so that a first run needs no server.

mod catalogue;
#[cfg(feature = "builtin")]
mod engine;
mod machine;
#[cfg(feature = "builtin")]
mod safetensors;
#[cfg(feature = "builtin")]
mod softmax;

pub use catalogue::{
    Missing, Offered, check_thinking, default_max_tokens, default_model, download_needed, is_tiny, missing,
    offered,
};
#[cfg(feature = "builtin")]
pub use {engine::BuiltinEngine, safetensors::Checkpoint, softmax::softmax};

/// How many calls the engine works on at once.
pub const CONCURRENCY: usize = 16;

/// The memory for what a model has read. It keeps SmolLM3 under 3 GB in all.
const CACHE_BYTES: usize = 720_000_000;

/// Whether this build has the engine.
pub const AVAILABLE: bool = cfg!(feature = "builtin");

/// What stands in for the engine in a build without it.
#[cfg(not(feature = "builtin"))]
#[derive(Default)]
pub struct BuiltinEngine {}

#[cfg(not(feature = "builtin"))]
impl BuiltinEngine {
    pub async fn complete(
        &self,
        model: &str,
        _request: &super::Request,
        _progress: super::OnProgress<'_>,
    ) -> Result<super::Completion, super::ModelError> {
        Err(super::ModelError::fatal(format!(
            "{model}: this sot was built without the built-in engine; choose a server with --model, \
             or build it again with the `builtin` feature"
        )))
    }
}
