//! What the network has read of one text: its tokens, and each layer's keys and values for them.
//!
//! Keys and values are kept in pages. A copy of a sequence shares its pages, so texts that begin alike take the
//! memory and the reading time of that beginning only once.

use std::collections::HashSet;
use std::sync::Arc;

use half::bf16;

use super::config::LlamaConfig;

/// The number of positions in a page, and of numbers in a [`Row`].
pub const PAGE: usize = 32;

/// [`PAGE`] numbers in bfloat16. The low halves of the words hold the first 16, and the high halves the rest, so that
/// a vector of either is one instruction away.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Row([u32; PAGE / 2]);

impl Row {
    fn set(&mut self, index: usize, number: f32) {
        let (word, shift) = (&mut self.0[index % (PAGE / 2)], index / (PAGE / 2) * 16);
        *word = (*word & !(0xFFFF << shift)) | (u32::from(bf16::from_f32(number).to_bits()) << shift);
    }

    #[inline(always)]
    pub fn numbers(&self) -> [f32; PAGE] {
        let mut numbers = [0.0; PAGE];
        for (index, word) in self.0.iter().enumerate() {
            numbers[index] = f32::from_bits(word << 16);
            numbers[index + PAGE / 2] = f32::from_bits(word & 0xFFFF_0000);
        }
        numbers
    }
}

/// What one key-value head has seen at the positions of one page.
pub struct HeadPage<'a> {
    /// A row for each number of a key, across the positions.
    pub keys: &'a [Row],
    /// For each run of [`PAGE`] numbers of a value, a row for each position.
    pub values: &'a [[Row; PAGE]],
}

fn rows_of_a_head(head_size: usize) -> usize {
    head_size + head_size.next_multiple_of(PAGE)
}

fn rows_of_a_page(config: &LlamaConfig) -> usize {
    config.layers * config.kv_heads * rows_of_a_head(config.head_size)
}

pub fn page_bytes(config: &LlamaConfig) -> usize {
    rows_of_a_page(config) * size_of::<Row>()
}

/// The number of pages that these sequences take together.
pub fn pages_in_use<'a>(sequences: impl Iterator<Item = &'a Sequence>) -> usize {
    let pages = sequences.flat_map(|sequence| &sequence.pages);
    pages.map(|page| page.as_ptr()).collect::<HashSet<_>>().len()
}

/// Where a method takes a `head`, that counts the key-value heads of all layers from the first layer's first.
#[derive(Default)]
pub struct Sequence {
    pub tokens: Vec<u32>,
    pages: Vec<Arc<[Row]>>,
}

impl Sequence {
    /// How many tokens this sequence and `tokens` begin with alike.
    pub fn shared_with(&self, tokens: &[u32]) -> usize {
        self.tokens.iter().zip(tokens).take_while(|(read, wanted)| read == wanted).count()
    }

    /// A copy of the first `length` positions.
    pub fn start(&self, length: usize) -> Self {
        Self { tokens: self.tokens[..length].into(), pages: self.pages[..length.div_ceil(PAGE)].into() }
    }

    /// Adds `tokens`, whose keys and values are still to be [stored](Self::store).
    pub fn extend(&mut self, tokens: &[u32], config: &LlamaConfig) {
        self.tokens.extend(tokens);
        let new_page = || std::iter::repeat_n(Row::default(), rows_of_a_page(config)).collect();
        self.pages.resize_with(self.tokens.len().div_ceil(PAGE), new_page);
    }

    pub fn store(&mut self, head: usize, position: usize, key: &[f32], value: &[f32]) {
        let page = Arc::make_mut(&mut self.pages[position / PAGE]);
        let (keys, values) = page[head * rows_of_a_head(key.len())..].split_at_mut(key.len());
        for (index, (&key, &value)) in key.iter().zip(value).enumerate() {
            keys[index].set(position % PAGE, key);
            values[index / PAGE * PAGE + position % PAGE].set(index % PAGE, value);
        }
    }

    #[inline(always)]
    pub fn head_page(&self, head: usize, page: usize, head_size: usize) -> HeadPage<'_> {
        let length = rows_of_a_head(head_size);
        let (keys, values) = self.pages[page][head * length..][..length].split_at(head_size);
        HeadPage { keys, values: values.as_chunks().0 }
    }
}
