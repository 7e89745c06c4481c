//! The models on offer, and which of them suits this machine.

use super::machine;
use crate::model::hub::{Hub, Repo};

/// A token cap low enough for a first trial and its judge to take about two minutes on two cores.
pub const DEFAULT_MAX_TOKENS: u32 = 256;

/// A model that the menus offer for the built-in engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Offered {
    /// The id on the hub.
    pub model: &'static str,
    /// The size of the model's files, in bytes.
    pub download: u64,
    pub window: u32,
    pub note: &'static str,
}

const LARGE: Offered = Offered {
    model: "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    download: 3_424_887_180,
    window: 8192,
    note: "tells a real story; slow on fewer than four cores",
};
const MEDIUM: Offered = Offered {
    model: "HuggingFaceTB/SmolLM2-360M-Instruct",
    download: 725_784_078,
    window: 8192,
    note: "shows the workings but reasons badly",
};
const SMALL: Offered = Offered {
    model: "HuggingFaceTB/SmolLM2-135M-Instruct",
    download: 271_169_733,
    window: 8192,
    note: "the quickest; for tests",
};

pub const MODELS: &[Offered] = &[LARGE, MEDIUM, SMALL];

/// What each offered model consists of.
const FILES: [&str; 4] = ["config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors"];

/// The model that plain `builtin` means here. The choice rests on the machine's make, never on its load, since
/// results are stored under the model's name.
pub fn default_model() -> &'static str {
    suited_to(machine::threads(), machine::has_vector_kernels(), machine::memory_bytes()).model
}

fn suited_to(threads: usize, has_vector_kernels: bool, memory: Option<u64>) -> Offered {
    // The large model writes one to two tokens a second per core, and eight threads are at least four cores.
    let is_fast = threads >= 8 && has_vector_kernels;
    if is_fast && memory.is_none_or(|bytes| bytes >= 7 << 30) { LARGE } else { MEDIUM }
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
    if MODELS.iter().any(|offered| offered.model == model) {
        return download_needed(model).map(Missing::Bytes);
    }
    let is_cached = |file| Hub::from_env().cached(Repo::Model(model), file).is_some();
    let is_here = std::path::Path::new(model).is_dir()
        || is_cached("model.safetensors")
        || is_cached("model.safetensors.index.json");
    if is_here { None } else { Some(Missing::UnknownSize) }
}

fn missing_bytes(hub: &Hub, model: &str) -> Option<u64> {
    let offered = MODELS.iter().find(|offered| offered.model == model)?;
    let repo = Repo::Model(model);
    let sizes = FILES.map(|file| Some(hub.cached(repo, file)?.metadata().ok()?.len()));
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
        assert_eq!(suited_to(8, true, Some(16 << 30)), LARGE);
        assert_eq!(suited_to(8, true, None), LARGE);
        assert_eq!(suited_to(2, true, Some(16 << 30)), MEDIUM);
        assert_eq!(suited_to(8, false, Some(16 << 30)), MEDIUM);
        assert_eq!(suited_to(8, true, Some(4 << 30)), MEDIUM);
    }

    #[test]
    fn what_is_on_disk_counts_towards_the_download() {
        let home = tempfile::tempdir().unwrap();
        let hub = Hub::from_variables(|_| None, home.path());
        let write = |path: &str, text: &str| {
            let path = hub.cache_dir().join("models--HuggingFaceTB--SmolLM2-135M-Instruct").join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        };
        assert_eq!(missing_bytes(&hub, SMALL.model), Some(SMALL.download));
        write("refs/main", "abc");
        write("snapshots/abc/config.json", "{}");
        write("blobs/123.incomplete", "12345");
        assert_eq!(missing_bytes(&hub, SMALL.model), Some(SMALL.download - 7));
        for file in FILES {
            write(&format!("snapshots/abc/{file}"), "{}");
        }
        assert_eq!(missing_bytes(&hub, SMALL.model), None);
    }
}
