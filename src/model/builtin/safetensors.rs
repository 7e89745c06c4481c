//! Reads a checkpoint a row at a time. The `safetensors` crate needs the whole file in memory, or mapped with
//! `unsafe`.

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
const BUFFER_BYTES: usize = 128 << 10;

#[derive(Deserialize)]
struct TensorInfo {
    dtype: String,
    shape: Vec<usize>,
    /// The tensor's start and end. The header counts them from its own end, and `read_header` from the file's
    /// start.
    data_offsets: [u64; 2],
    #[serde(skip)]
    file: PathBuf,
}

/// The tensors of a model by name, which stay on disk until they are read.
pub struct Checkpoint(HashMap<String, TensorInfo>);

impl Checkpoint {
    pub fn open(files: &[PathBuf]) -> Result<Self> {
        let mut tensors = HashMap::new();
        for path in files {
            tensors.extend(read_header(path).with_context(|| damaged(path))?);
        }
        Ok(Self(tensors))
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Reads the tensor `name`, which must have this shape.
    pub fn read<D: Dimension>(
        &self,
        name: &str,
        shape: impl IntoDimension<Dim = D>,
    ) -> Result<Array<f32, D>> {
        let shape = shape.into_dimension();
        let mut numbers = Vec::new();
        self.read_rows(name, shape.slice(), |row| numbers.extend_from_slice(row))?;
        Ok(Array::from_shape_vec(shape, numbers)?)
    }

    /// Calls `each` with every row of the tensor `name`, which must have this shape.
    pub fn read_rows(&self, name: &str, shape: &[usize], each: impl FnMut(&[f32])) -> Result<()> {
        let Some(tensor) = self.0.get(name).filter(|tensor| tensor.shape == shape) else {
            bail!(
                "its weights lack the {shape:?} {name} that config.json calls for; download the model again"
            );
        };
        let read = match tensor.dtype.as_str() {
            "BF16" => tensor.read_rows(name, |[a, b]| f32::from_le_bytes([0, 0, a, b]), each),
            "F16" => tensor.read_rows(name, |bytes| f16::from_le_bytes(bytes).to_f32(), each),
            "F32" => tensor.read_rows(name, f32::from_le_bytes, each),
            other => bail!("its weights are stored as {other:?}; choose a version in BF16, F16 or F32"),
        };
        read.with_context(|| damaged(&tensor.file))
    }
}

impl TensorInfo {
    /// Reads rows whose numbers take `N` bytes each, which `decode` turns into a number.
    fn read_rows<const N: usize>(
        &self,
        name: &str,
        decode: impl Fn([u8; N]) -> f32,
        mut each: impl FnMut(&[f32]),
    ) -> Result<()> {
        let [start, end] = self.data_offsets;
        let length = self.shape.iter().try_fold(N as u64, |length, &side| length.checked_mul(side as u64));
        ensure!(end.checked_sub(start) == length, "{name} has the wrong length");
        let mut file = BufReader::with_capacity(BUFFER_BYTES, File::open(&self.file)?);
        file.seek(SeekFrom::Start(start))?;
        let (&columns, outer_sides) = self.shape.split_last().unwrap_or((&1, &[]));
        let (mut encoded, mut row) = (vec![[0; N]; columns], vec![0.0; columns]);
        for _ in 0..outer_sides.iter().product() {
            file.read_exact(encoded.as_flattened_mut())?;
            for (number, bytes) in row.iter_mut().zip(&encoded) {
                *number = decode(*bytes);
            }
            each(&row);
        }
        Ok(())
    }
}

/// The message for a model's file that cannot be read.
pub fn damaged(path: &Path) -> String {
    format!("{} cannot be read (delete it and download it again)", path.display())
}

fn read_header(path: &Path) -> Result<HashMap<String, TensorInfo>> {
    let mut file = File::open(path)?;
    let size = file.metadata()?.len();
    let mut length = [0; 8];
    file.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    ensure!(length <= size.min(LONGEST_HEADER), "it is not a safetensors file");
    let mut header = vec![0; length as usize];
    file.read_exact(&mut header)?;
    let mut header: Map<String, Value> = serde_json::from_slice(&header)?;
    header.remove("__metadata__");
    let mut tensors: HashMap<String, TensorInfo> = serde_json::from_value(header.into())?;
    for tensor in tensors.values_mut() {
        tensor.file = path.into();
        tensor.data_offsets = tensor.data_offsets.map(|offset| offset.saturating_add(8 + length));
        ensure!(tensor.data_offsets[1] <= size, "it is cut short");
    }
    Ok(tensors)
}
