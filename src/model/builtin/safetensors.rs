//! Reads a checkpoint a row at a time. The `safetensors` crate needs the whole file in memory, or mapped with `unsafe`.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use half::f16;
use ndarray::{Array, Dimension, IntoDimension};
use serde::Deserialize;
use serde_json::{Map, Value};

/// The format's own limit.
const LONGEST_HEADER: u64 = 100_000_000;
const BUFFER: usize = 128 << 10;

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

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// The tensor, provided that it has this shape.
    pub fn read<D: Dimension>(
        &self,
        name: &str,
        shape: impl IntoDimension<Dim = D>,
    ) -> Result<Array<f32, D>> {
        let (shape, mut numbers) = (shape.into_dimension(), Vec::new());
        self.read_rows(name, shape.slice(), |row| numbers.extend_from_slice(row))?;
        Ok(Array::from_shape_vec(shape, numbers)?)
    }

    /// [`Self::read`] without holding the whole of it.
    pub fn read_rows(&self, name: &str, shape: &[usize], mut each: impl FnMut(&[f32])) -> Result<()> {
        let Some(entry) = self.0.get(name).filter(|entry| entry.shape == shape) else {
            bail!(
                "its weights lack the {shape:?} {name} that config.json calls for; download the model again"
            );
        };
        type Widen = fn(&[u8], &mut [f32]);
        let (size, widen): (usize, Widen) = match entry.dtype.as_str() {
            "BF16" => (2, |bytes, row| convert(bytes, row, |[a, b]| f32::from_le_bytes([0, 0, a, b]))),
            "F16" => (2, |bytes, row| convert(bytes, row, |two| f16::from_le_bytes(two).to_f32())),
            "F32" => (4, |bytes, row| convert(bytes, row, f32::from_le_bytes)),
            other => bail!("its weights are stored as {other:?}; choose a version in BF16, F16 or F32"),
        };
        let mut read = || {
            let ([start, end], (&columns, outer)) =
                (entry.data_offsets, shape.split_last().unwrap_or((&1, &[])));
            let length = shape.iter().try_fold(size, |length, &side| length.checked_mul(side));
            ensure!(
                end.checked_sub(start) == length.map(|length| length as u64),
                "{name} has the wrong length"
            );
            let mut file = BufReader::with_capacity(BUFFER, File::open(&entry.file)?);
            file.seek(SeekFrom::Start(start))?;
            let (mut bytes, mut row) = (vec![0; columns * size], vec![0.0; columns]);
            for _ in 0..outer.iter().product() {
                file.read_exact(&mut bytes)?;
                widen(&bytes, &mut row);
                each(&row);
            }
            Ok(())
        };
        read().with_context(|| damaged(&entry.file))
    }
}

fn convert<const N: usize>(bytes: &[u8], row: &mut [f32], number: impl Fn([u8; N]) -> f32) {
    row.iter_mut().zip(bytes.as_chunks().0).for_each(|(place, bytes)| *place = number(*bytes));
}

pub fn damaged(path: &Path) -> String {
    format!("{} cannot be read (delete it and download it again)", path.display())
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
