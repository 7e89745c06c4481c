//! The models on offer, and which of them suits this machine.

use super::CACHE_BYTES;
use super::machine::Machine;
use crate::model::Thinking;
use crate::model::hub::{Hub, Repo};

/// The token cap of a small model, which tends to ramble.
const SHORT_REPLY: u32 = 256;

/// A model that the menus offer for the built-in engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Offered {
    /// The id on the hub.
    pub model: &'static str,
    /// The size of the model's files, in bytes.
    download: u64,
    /// The bytes of its weights once they are loaded.
    weights: u64,
    weight_files: &'static [&'static str],
    /// The default token cap of a stage without thinking.
    max_tokens: u32,
    /// The most tokens of a call. So many fit in [`CACHE_BYTES`].
    window: usize,
    can_think: bool,
    note: &'static str,
}

const LARGE: Offered = Offered {
    model: "HuggingFaceTB/SmolLM3-3B",
    download: 6_167_528_782,
    weights: 1_861_000_000,
    weight_files: &["model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"],
    max_tokens: 1536,
    window: 9728,
    can_think: true,
    note: "tells real stories",
};
const SMALL: Offered = Offered {
    model: "HuggingFaceTB/SmolLM2-360M-Instruct",
    download: 725_784_078,
    weights: 385_000_000,
    weight_files: &["model.safetensors"],
    max_tokens: SHORT_REPLY,
    window: 8192,
    can_think: false,
    note: "reasons badly",
};

/// What each offered model consists of, beside its weights.
const SMALL_FILES: [&str; 3] = ["config.json", "tokenizer_config.json", "tokenizer.json"];

impl Offered {
    /// What the model takes and gives on this machine, as in `0.7 GB disk · 1.2 GB memory · ~50 tokens/s`.
    pub fn facts(&self) -> String {
        let memory = self.weights + self.weights / 8 + CACHE_BYTES as u64;
        // Each token fetches all the weights from memory.
        let speed = Machine::this().bytes_a_second().div_ceil(self.weights);
        let [disk, memory] = [self.download, memory].map(|bytes| bytes as f64 / 1e9);
        let advice = if *self == offered()[0] { "recommended · " } else { "" };
        format!("{advice}{disk:.1} GB disk · {memory:.1} GB memory · ~{speed} tokens/s · {}", self.note)
    }

    fn find(model: &str) -> Option<Self> {
        [LARGE, SMALL].into_iter().find(|offered| offered.model == model)
    }
}

/// The models on offer, first the one that is recommended for this machine.
pub fn offered() -> [Offered; 2] {
    if suited_to(&Machine::this(), 2) == LARGE { [LARGE, SMALL] } else { [SMALL, LARGE] }
}

/// The model that plain `builtin` means here. Nobody is asked, so a small machine gets no large download.
pub fn default_model() -> &'static str {
    suited_to(&Machine::this(), 8).model
}

/// The large model if the machine has the `threads` and the rest that it needs, and else the small one.
fn suited_to(machine: &Machine, threads: usize) -> Offered {
    let is_fast = machine.threads >= threads && machine.has_vectors;
    if is_fast && machine.memory.is_none_or(|bytes| bytes >= 5 << 30) { LARGE } else { SMALL }
}

/// The token cap of a stage without thinking, unless the user gives one.
pub fn default_max_tokens(model: &str) -> u32 {
    Offered::find(model).map_or(SHORT_REPLY, |offered| offered.max_tokens)
}

/// The most tokens of a call to a model on offer, which then stays within the memory that its facts promise.
#[cfg(feature = "builtin")]
pub(super) fn window(model: &str) -> Option<usize> {
    Offered::find(model).map(|offered| offered.window)
}

/// Whether `model` is to be asked as little as can be. Of a model that is not on offer, that is assumed.
pub fn is_tiny(model: &str) -> bool {
    model != LARGE.model
}

/// Checks that the engine can ask `model` for this level of thinking.
pub fn check_thinking(model: &str, thinking: Thinking) -> Result<(), String> {
    let can_think = Offered::find(model).is_none_or(|offered| offered.can_think);
    match thinking {
        Thinking::Default | Thinking::Off => Ok(()),
        _ if !can_think => Err(format!("this model cannot think; choose builtin:{}", LARGE.model)),
        Thinking::On => Ok(()),
        _ => Err("the built-in engine has no levels of thinking; choose --thinking on or off".into()),
    }
}

/// The bytes still to fetch for a model on offer. `None` when it is all here, and for any other
/// model, whose size only the hub knows.
pub fn download_needed(model: &str) -> Option<u64> {
    missing_bytes(&Hub::from_env(), model)
}

/// What of a model has still to be downloaded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Missing {
    Bytes(u64),
    /// The model is not one of those on offer.
    UnknownSize,
}

/// Returns `None` for a model that is in a folder, or in the hub's cache.
pub fn missing(model: &str) -> Option<Missing> {
    if Offered::find(model).is_some() {
        return download_needed(model).map(Missing::Bytes);
    }
    let is_cached = |file| Hub::from_env().cached(Repo::Model(model), file).is_some();
    let is_here = std::path::Path::new(model).is_dir()
        || is_cached("model.safetensors")
        || is_cached("model.safetensors.index.json");
    if is_here { None } else { Some(Missing::UnknownSize) }
}

fn missing_bytes(hub: &Hub, model: &str) -> Option<u64> {
    let (offered, repo) = (Offered::find(model)?, Repo::Model(model));
    let files = SMALL_FILES.iter().chain(offered.weight_files);
    let sizes: Vec<_> = files.map(|file| Some(hub.cached(repo, file)?.metadata().ok()?.len())).collect();
    if !sizes.contains(&None) {
        return None;
    }
    let bytes_here = sizes.iter().flatten().sum::<u64>() + hub.partial_bytes(repo);
    Some(offered.download.saturating_sub(bytes_here).max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_large_model_needs_cores_kernels_and_memory() {
        let suited = |threads, has_vectors, memory| suited_to(&Machine { threads, has_vectors, memory }, 8);
        assert_eq!(suited(8, true, Some(16 << 30)), LARGE);
        assert_eq!(suited(8, true, None), LARGE);
        assert_eq!(suited(2, true, Some(16 << 30)), SMALL);
        assert_eq!(suited(8, false, Some(16 << 30)), SMALL);
        assert_eq!(suited(8, true, Some(4 << 30)), SMALL);
    }

    #[test]
    fn what_is_on_disk_counts_towards_the_download() {
        let home = tempfile::tempdir().unwrap();
        let hub = Hub::from_variables(|_| None, home.path());
        let write = |path: &str, text: &str| {
            let path = hub.cache_dir().join("models--HuggingFaceTB--SmolLM2-360M-Instruct").join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        };
        assert_eq!(missing_bytes(&hub, SMALL.model), Some(SMALL.download));
        write("refs/main", "abc");
        write("snapshots/abc/config.json", "{}");
        write("blobs/123.incomplete", "12345");
        assert_eq!(missing_bytes(&hub, SMALL.model), Some(SMALL.download - 7));
        for file in SMALL_FILES.iter().chain(SMALL.weight_files) {
            write(&format!("snapshots/abc/{file}"), "{}");
        }
        assert_eq!(missing_bytes(&hub, SMALL.model), None);
    }
}
