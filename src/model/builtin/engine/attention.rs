//! Causal attention over the keys and values that a layer has seen so far.

use candle_core::{DType, Device, Result, Storage, Tensor, bail};
use candle_nn::attention::cpu_flash::causal::causal_decode_f32_interleaved;

use super::config::Config;

/// The cache grows by this many positions, so memory follows the text and not the window.
const GROWTH: usize = 256;
/// Queries scored at once. Few keep the scores small, and skip most keys that the mask would hide.
const QUERY_BLOCK: usize = 64;

/// Rotary angles for a run of positions.
pub struct Rotation {
    cos: Tensor,
    sin: Tensor,
}

impl Rotation {
    pub fn new(config: &Config, positions: std::ops::Range<usize>) -> Result<Self> {
        let (count, pairs) = (positions.len(), config.head_size / 2);
        let rates: Vec<_> =
            (0..pairs).map(|pair| config.rope_base.powf(-(pair as f64) / pairs as f64)).collect();
        let angles = positions.flat_map(|position| rates.iter().map(move |rate| position as f64 * rate));
        let angles = Tensor::from_iter(angles, &Device::Cpu)?.reshape((count, pairs))?;
        Ok(Self { cos: angles.cos()?.to_dtype(DType::F32)?, sin: angles.sin()?.to_dtype(DType::F32)? })
    }

    /// Turns `(positions, heads, head size)`. The hub's checkpoints pair a head's two halves.
    pub fn apply(&self, heads: &Tensor) -> Result<Tensor> {
        candle_nn::rotary_emb::rope_thd(&heads.contiguous()?.unsqueeze(0)?, &self.cos, &self.sin)?.squeeze(0)
    }
}

/// One layer's keys and values, as `(positions, heads, key then value)`.
pub struct KvCache {
    buffer: Tensor,
    length: usize,
}

impl KvCache {
    pub fn new(config: &Config) -> Result<Self> {
        let buffer =
            Tensor::zeros((GROWTH, config.kv_heads, 2 * config.head_size), DType::F32, &Device::Cpu)?;
        Ok(Self { buffer, length: 0 })
    }

    /// Adds new positions, each `(positions, heads, head size)`, and returns what their queries
    /// attend to, as `(positions, heads × head size)`.
    pub fn attend(&mut self, queries: &Tensor, keys: &Tensor, values: &Tensor) -> Result<Tensor> {
        let (count, _, head_size) = queries.dims3()?;
        let earlier = self.length;
        self.append(&Tensor::cat(&[keys, values], 2)?.contiguous()?)?;
        let queries = (queries / (head_size as f64).sqrt())?;
        if count == 1 {
            return self.attend_last(&queries);
        }
        let blocks = (0..count).step_by(QUERY_BLOCK).map(|start| {
            self.attend_block(&queries.narrow(0, start, QUERY_BLOCK.min(count - start))?, earlier + start)
        });
        Tensor::cat(&blocks.collect::<Result<Vec<_>>>()?, 0)
    }

    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    fn append(&mut self, entries: &Tensor) -> Result<()> {
        let (capacity, needed) = (self.buffer.dim(0)?, self.length + entries.dim(0)?);
        if needed > capacity {
            self.buffer = self.buffer.pad_with_zeros(0, 0, needed.next_multiple_of(GROWTH) - capacity)?;
        }
        self.buffer.slice_set(entries, 0, self.length)?;
        self.length = needed;
        Ok(())
    }

    /// The newest position alone, through a kernel that reads the cache in place.
    fn attend_last(&self, query: &Tensor) -> Result<Tensor> {
        let (_, heads, head_size) = query.dims3()?;
        let kv_heads = self.buffer.dim(1)?;
        let query = query.flatten_all()?.to_vec1()?;
        let (storage, _) = self.buffer.storage_and_layout();
        let Storage::Cpu(cache) = &*storage else { bail!("the cache is not in main memory") };
        causal_decode_f32_interleaved(
            &query,
            cache.as_slice()?,
            heads,
            kv_heads,
            head_size,
            self.length,
            1.0,
        )?
        .reshape((1, heads * head_size))
    }

    /// Queries from position `first` on, through matrix products.
    fn attend_block(&self, queries: &Tensor, first: usize) -> Result<Tensor> {
        let (count, heads, head_size) = queries.dims3()?;
        let (kv_heads, seen) = (self.buffer.dim(1)?, first + count);
        let cache = self.buffer.narrow(0, 0, seen)?.transpose(0, 1)?;
        let (keys, values) = (cache.narrow(2, 0, head_size)?, cache.narrow(2, head_size, head_size)?);
        let future =
            Tensor::triu2(count, DType::F32, &Device::Cpu)? - Tensor::eye(count, DType::F32, &Device::Cpu)?;
        let mask = (future? * -1e30)?.pad_with_zeros(1, first, 0)?;

        // Heads that share their keys become rows of one product, so the keys are never copied.
        let grouped = queries.transpose(0, 1)?.reshape((kv_heads, (), head_size))?;
        let scores = grouped.matmul(&keys.t()?)?.reshape((heads, count, seen))?.broadcast_add(&mask)?;
        let shares = candle_nn::ops::softmax_last_dim(&scores)?.reshape((kv_heads, (), seen))?;
        shares.matmul(&values)?.reshape((heads, count, head_size))?.transpose(0, 1)?.reshape((count, ()))
    }
}
