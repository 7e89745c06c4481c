//! BERTScore, as the bert-score package gives it without idf weights.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use ndarray::{Array2, Axis, s};
use tokenizers::{Tokenizer, TruncationParams};

use super::BertScore;
use super::network::{EncoderConfig, Family, Network};
use crate::model::builtin::Checkpoint;
use crate::model::hub::{Hub, Repo};

const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

/// An encoder for which bert-score has chosen a layer, and measured the F1 of unrelated English sentences there.
struct Calibration {
    name: &'static str,
    /// The architecture, the number of layers and the size of the vocabulary.
    shape: (Family, usize, usize),
    layer: usize,
    baseline: f64,
}

const CALIBRATIONS: [Calibration; 3] = [
    Calibration { name: "roberta-base", shape: (Family::Roberta, 12, 50265), layer: 10, baseline: 0.814463 },
    Calibration {
        name: "roberta-large",
        shape: (Family::Roberta, 24, 50265),
        layer: 17,
        baseline: 0.83122575,
    },
    Calibration {
        name: "bert-base-uncased",
        shape: (Family::Bert, 12, 30522),
        layer: 9,
        baseline: 0.35219112,
    },
];

pub struct Encoder {
    network: Network,
    tokenizer: Tokenizer,
    /// RoBERTa reads a first word like any other only after a space.
    prefix: &'static str,
    baseline: Option<f64>,
    /// How the scores were made, for a note.
    pub description: String,
}

/// A text as a unit vector for each token, including the marks of its start and end.
pub struct Embedded {
    vectors: Array2<f32>,
    is_cut: bool,
}

impl Encoder {
    /// Loads the encoder in the folder `name`, or else downloads the one with that id from the hub.
    pub async fn open(name: &str, progress: &mut (dyn FnMut(String) + Send)) -> Result<Self> {
        let mut paths = FILES.map(|file| Path::new(name).join(file));
        if !Path::new(name).is_dir() {
            let hub = Hub::from_env();
            for (path, file) in paths.iter_mut().zip(FILES) {
                let mut report = |done: u64, size: Option<u64>| {
                    let of = size.map(|size| format!(" of {}", size / 1_000_000)).unwrap_or_default();
                    progress(format!("Downloading {name}/{file}: {}{of} MB", done / 1_000_000));
                };
                *path = hub.fetch(Repo::Model(name), file, &mut report).await?;
            }
        }
        progress(format!("Loading {name}"));
        let name = name.to_owned();
        tokio::task::spawn_blocking(move || Self::load(&name, &paths)).await?
    }

    fn load(name: &str, [config, tokenizer, weights]: &[PathBuf; 3]) -> Result<Self> {
        let read = |path: &Path| {
            let needed = || format!("cannot read {}; an encoder needs {}", path.display(), FILES.join(", "));
            std::fs::read(path).with_context(needed)
        };
        let config: EncoderConfig = serde_json::from_slice(&read(config)?)
            .with_context(|| format!("{} does not describe a BERT or RoBERTa encoder", config.display()))?;
        let calibration = CALIBRATIONS.iter().find(|known| {
            // A copy in a folder may have any name, so it is recognised by its sizes alone.
            let is_named = Path::new(name).is_dir() || name.rsplit('/').next() == Some(known.name);
            is_named && known.shape == (config.model_type, config.num_hidden_layers, config.vocab_size)
        });
        let layer = calibration.map_or(config.num_hidden_layers, |known| known.layer);
        let rescaling = match calibration {
            Some(known) => format!("It is rescaled by bert-score's baseline for {}", known.name),
            None => "It has no known baseline to rescale by".into(),
        };

        let unreadable = |error| anyhow!("{} is not a tokenizer: {error}", tokenizer.display());
        let mut tokenizer = Tokenizer::from_bytes(read(tokenizer)?).map_err(unreadable)?;
        let truncation = TruncationParams { max_length: config.window().max(3), ..Default::default() };
        tokenizer.with_padding(None).with_truncation(Some(truncation)).map_err(unreadable)?;
        let network = Checkpoint::open(std::slice::from_ref(weights))
            .and_then(|weights| Network::load(&config, layer, &weights))
            .with_context(|| {
                format!("{} does not hold the weights that config.json describes", weights.display())
            })?;
        Ok(Self {
            network,
            tokenizer,
            prefix: if config.model_type == Family::Roberta { " " } else { "" },
            baseline: calibration.map(|known| known.baseline),
            description: format!(
                "BERTScore is F1 at layer {layer} of {name}, which reads {} tokens of a text. {rescaling}.",
                config.window()
            ),
        })
    }

    /// Returns `None` for a text without tokens.
    pub fn embed(&self, text: &str) -> Result<Option<Embedded>> {
        let text = text.trim();
        let encoding =
            self.tokenizer.encode(format!("{}{text}", self.prefix), true).map_err(|error| anyhow!(error))?;
        if text.is_empty() || encoding.len() <= 2 {
            return Ok(None);
        }
        let mut vectors = self.network.forward(encoding.get_ids())?;
        for mut row in vectors.outer_iter_mut() {
            row /= row.dot(&row).sqrt();
        }
        Ok(Some(Embedded { vectors, is_cut: !encoding.get_overflowing().is_empty() }))
    }

    pub fn score(&self, candidate: &str, reference: Option<&Embedded>) -> Result<BertScore> {
        let (raw, is_cut) = match (self.embed(candidate)?, reference) {
            (Some(candidate), Some(reference)) => {
                (f1(&candidate, reference), candidate.is_cut || reference.is_cut)
            }
            _ => (0.0, false),
        };
        let rescaled = self.baseline.map(|baseline| (raw - baseline) / (1.0 - baseline));
        Ok(BertScore { raw, rescaled, is_cut })
    }
}

fn f1(candidate: &Embedded, reference: &Embedded) -> f64 {
    let cosines = candidate.vectors.dot(&reference.vectors.t());
    // The marks of start and end can be matched, but seek no match themselves.
    let best_matches = |among: usize| {
        let best = cosines.fold_axis(Axis(among), f32::MIN, |best, cosine| best.max(*cosine));
        f64::from(best.slice(s![1..best.len() - 1]).mean().unwrap_or(0.0))
    };
    let (precision, recall) = (best_matches(1), best_matches(0));
    if precision + recall == 0.0 { 0.0 } else { 2.0 * precision * recall / (precision + recall) }
}
