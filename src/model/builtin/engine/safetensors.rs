//! Reads a checkpoint a tensor at a time. candle's readers load the whole file, or map it with `unsafe`.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use candle_core::{DType, Device, Tensor};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::files::damaged;

/// The format's own limit.
const LONGEST_HEADER: u64 = 100_000_000;

#[derive(Deserialize)]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    /// From the end of the header in the file; from the start of the file once read.
    data_offsets: [u64; 2],
    #[serde(skip)]
    file: PathBuf,
}

pub struct Checkpoint(HashMap<String, Entry>);

impl Checkpoint {
    pub fn open(files: &[PathBuf]) -> Result<Self> {
        let mut entries = HashMap::new();
        for path in files {
            entries.extend(read_header(path).with_context(|| damaged(path))?);
        }
        Ok(Self(entries))
    }

    /// The tensor as it is stored, provided that it has the given shape.
    pub fn read(&self, name: &str, shape: &[usize]) -> Result<Tensor> {
        let Some(entry) = self.0.get(name).filter(|entry| entry.shape == shape) else {
            bail!(
                "its weights lack the {shape:?} {name} that config.json calls for; download the model again"
            );
        };
        let dtype = match entry.dtype.as_str() {
            "BF16" => DType::BF16,
            "F16" => DType::F16,
            "F32" => DType::F32,
            other => bail!("its weights are stored as {other:?}; choose a version in BF16, F16 or F32"),
        };
        let read = || {
            let [start, end] = entry.data_offsets;
            let size = shape.iter().product::<usize>() * dtype.size_in_bytes();
            ensure!(end.checked_sub(start) == Some(size as u64), "{name} has the wrong length");
            let (mut file, mut bytes) = (File::open(&entry.file)?, vec![0; size]);
            file.seek(SeekFrom::Start(start))?;
            file.read_exact(&mut bytes)?;
            Ok(Tensor::from_raw_buffer(&bytes, dtype, shape, &Device::Cpu)?)
        };
        read().with_context(|| damaged(&entry.file))
    }
}

fn read_header(path: &Path) -> Result<Vec<(String, Entry)>> {
    let mut file = File::open(path)?;
    let size = file.metadata()?.len();
    let mut length = [0; 8];
    file.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    ensure!(length <= size.min(LONGEST_HEADER), "it is not a safetensors file");
    let mut header = vec![0; length as usize];
    file.read_exact(&mut header)?;
    let header: Map<String, Value> = serde_json::from_slice(&header)?;
    let tensors = header.into_iter().filter(|(name, _)| name != "__metadata__");
    tensors
        .map(|(name, entry)| {
            let entry: Entry = serde_json::from_value(entry)?;
            let data_offsets = entry.data_offsets.map(|offset| offset.saturating_add(8 + length));
            ensure!(data_offsets[1] <= size, "it is cut short");
            Ok((name, Entry { data_offsets, file: path.into(), ..entry }))
        })
        .collect()
}
