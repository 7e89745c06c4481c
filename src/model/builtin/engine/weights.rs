//! A checkpoint's weights in the form the engine runs: Q8_0, made once and kept on disk.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufReader, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use candle_core::quantized::{GgmlDType, QTensor, gguf_file};
use candle_core::{Device, Tensor};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::config::Config;
use super::files::Files;
use super::listener::Listener;
use super::safetensors::Checkpoint;
use crate::model::Status;

/// The key under which a kept file says what it was made from. It changes when `recipes` does.
const ORIGIN: &str = "sot.origin.1";

pub struct Weights(HashMap<String, QTensor>);

impl Weights {
    pub fn load(model: &str, files: &Files, cache: Option<&Path>, listener: &Listener) -> Result<Self> {
        let kept = cache.map(|cache| cache.join(file_name(model, files)));
        let origin = origin(files)?;
        if let Some(weights) = kept.as_ref().and_then(|path| Self::read(path, &origin, listener).ok()) {
            return Ok(weights);
        }
        let weights = Self::quantise(files, listener)?;
        if let Some(path) = kept {
            listener.status(Status::Loading("Saving the quantised weights for next time".into()))?;
            // A full or read-only disk only makes the next start slower.
            let _ = weights.write(&path, origin);
        }
        Ok(weights)
    }

    pub fn take(&mut self, name: &str) -> Result<QTensor> {
        self.0.remove(name).with_context(|| format!("the quantised weights lack {name}"))
    }

    fn quantise(files: &Files, listener: &Listener) -> Result<Self> {
        let checkpoint = Checkpoint::open(&files.weights)?;
        let recipes = recipes(&files.config);
        let started = AtomicUsize::new(0);
        let make = |recipe: &Recipe| {
            let percent = 100 * started.fetch_add(1, Ordering::Relaxed) / recipes.len();
            listener.status(Status::Loading(format!("Quantising the weights, once: {percent}%")))?;
            let parts = recipe.parts.iter().map(|(name, shape)| checkpoint.read(name, shape));
            let whole = Tensor::cat(&parts.collect::<Result<Vec<_>>>()?, 0)?;
            let dtype = if whole.rank() == 1 { GgmlDType::F32 } else { GgmlDType::Q8_0 };
            Ok((recipe.name.clone(), QTensor::quantize(&whole, dtype)?))
        };
        recipes.par_iter().map(make).collect::<Result<_>>().map(Self)
    }

    fn read(path: &Path, origin: &str, listener: &Listener) -> Result<Self> {
        let content = gguf_file::Content::read(&mut BufReader::new(File::open(path)?))?;
        ensure!(content.metadata.get(ORIGIN).context("another format")?.to_string()? == origin, "stale");
        let read = |name: &String| {
            listener.check()?;
            Ok((name.clone(), content.tensor(&mut File::open(path)?, name, &Device::Cpu)?))
        };
        content.tensor_infos.par_iter().map(|(name, _)| read(name)).collect::<Result<_>>().map(Self)
    }

    fn write(&self, path: &Path, origin: String) -> Result<()> {
        fs::create_dir_all(path.parent().context("no folder")?)?;
        // The lock is a file of its own, because the draft is renamed while it is held.
        let lock = File::create(path.with_extension("lock"))?;
        ensure!(!matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)), "another process is at it");
        let draft = path.with_extension("part");
        let write = || -> Result<()> {
            let tensors: Vec<_> = self.0.iter().map(|(name, tensor)| (name.as_str(), tensor)).collect();
            let mut file = BufWriter::new(File::create(&draft)?);
            gguf_file::write(&mut file, &[(ORIGIN, &gguf_file::Value::String(origin))], &tensors)?;
            file.into_inner()?.sync_all()?;
            Ok(fs::rename(&draft, path)?)
        };
        write().inspect_err(|_| drop(fs::remove_file(&draft)))
    }
}

/// One name per model, so that a new version replaces the old.
fn file_name(model: &str, files: &Files) -> String {
    let place =
        files.tokenizer.parent().filter(|_| Path::new(model).is_dir()).and_then(|f| f.canonicalize().ok());
    let place = place.unwrap_or_else(|| PathBuf::from(model));
    let name = place.file_name().unwrap_or_default().to_string_lossy();
    let hash = Sha256::digest(place.as_os_str().as_encoded_bytes());
    format!("{name}-{:08x}.gguf", u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]))
}

/// Changes whenever the checkpoint does.
fn origin(files: &Files) -> Result<String> {
    let mut origin = format!("{:?}", files.config);
    for path in &files.weights {
        let metadata = path.metadata()?;
        origin += &format!("\n{:?} {} {:?}", path.canonicalize()?, metadata.len(), metadata.modified().ok());
    }
    Ok(origin)
}

/// One of the engine's tensors, and the checkpoint's tensors that are stacked to make it.
struct Recipe {
    name: String,
    parts: Vec<(String, Vec<usize>)>,
}

/// Matrices that read the same input are stacked, so that one product serves them all.
fn recipes(config: &Config) -> Vec<Recipe> {
    let &Config { hidden, intermediate, vocabulary, .. } = config;
    let (queries, keys) = (config.heads * config.head_size, config.kv_heads * config.head_size);
    let recipe = |name: String, prefix: &str, parts: &[(&str, &[usize])]| Recipe {
        name,
        parts: parts.iter().map(|(part, shape)| (format!("{prefix}{part}.weight"), shape.to_vec())).collect(),
    };
    let mut all = vec![
        recipe("embedding".into(), "model.", &[("embed_tokens", &[vocabulary, hidden])]),
        recipe("norm".into(), "model.", &[("norm", &[hidden])]),
    ];
    if !config.tied {
        all.push(recipe("output".into(), "", &[("lm_head", &[vocabulary, hidden])]));
    }
    for layer in 0..config.layers {
        let mut add = |name: &str, parts: &[(&str, &[usize])]| {
            all.push(recipe(format!("{layer}.{name}"), &format!("model.layers.{layer}."), parts));
        };
        add("attention_norm", &[("input_layernorm", &[hidden])]);
        add(
            "query_key_value",
            &[
                ("self_attn.q_proj", &[queries, hidden]),
                ("self_attn.k_proj", &[keys, hidden]),
                ("self_attn.v_proj", &[keys, hidden]),
            ],
        );
        add("attention_output", &[("self_attn.o_proj", &[hidden, queries])]);
        add("feed_norm", &[("post_attention_layernorm", &[hidden])]);
        add(
            "gate_up",
            &[("mlp.gate_proj", &[intermediate, hidden]), ("mlp.up_proj", &[intermediate, hidden])],
        );
        add("down", &[("mlp.down_proj", &[hidden, intermediate])]);
    }
    all
}
