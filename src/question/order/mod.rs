//! The order in which a model sees a question's options.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Gold, Layout, Question, position};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Order {
    /// Shuffled where the file lists the right answer apart, else as in the file.
    #[default]
    Auto,
    Original,
    Shuffled,
    GoldFirst,
    GoldSecond,
    /// One trial for each position that gold can take.
    Rotate,
}

impl Order {
    pub const ALL: [Self; 6] =
        [Self::Auto, Self::Original, Self::Shuffled, Self::GoldFirst, Self::GoldSecond, Self::Rotate];

    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Original => "original",
            Self::Shuffled => "shuffled",
            Self::GoldFirst => "gold-first",
            Self::GoldSecond => "gold-second",
            Self::Rotate => "rotate",
        }
    }
}

impl Question {
    /// Whether the options stay as they are under every order: they stand inside the text, or refer to
    /// position. A file that lists the right answer apart has no order to keep, and leaving its options
    /// alone would give the answer away.
    pub fn fixed_order(&self) -> bool {
        match self.layout {
            Layout::InText => !self.options.is_empty(),
            Layout::Listed => position::matters(&self.text, &self.options),
            Layout::GoldApart => false,
        }
    }

    /// The number of trials that one sample takes.
    pub fn arrangements(&self, order: Order) -> u32 {
        if order == Order::Rotate && !self.fixed_order() { self.options.len().max(1) as u32 } else { 1 }
    }

    /// The question as the model sees it. `rotation` is the position of the right answer under [`Order::Rotate`].
    pub fn arranged(&self, order: Order, seed: u64, rotation: u32) -> Question {
        let mut arranged = self.clone();
        if self.options.len() < 2 || self.fixed_order() {
            return arranged;
        }
        let indices = self.file_indices(order, seed, rotation);
        arranged.options = indices.iter().map(|&index| self.options[index].clone()).collect();
        if let Some(Gold::Options(gold)) = &mut arranged.gold {
            *gold = (0..indices.len()).filter(|&position| gold.contains(&indices[position])).collect();
        }
        arranged
    }

    /// For each position, the index that its option has in the file.
    fn file_indices(&self, order: Order, seed: u64, rotation: u32) -> Vec<usize> {
        let is_gold = |index: &usize| matches!(&self.gold, Some(Gold::Options(gold)) if gold.contains(index));
        let count = self.options.len();
        let mut indices: Vec<usize> = (0..count).collect();
        match order {
            Order::Auto if self.layout == Layout::GoldApart => {
                return self.file_indices(Order::Shuffled, seed, 0);
            }
            Order::Auto | Order::Original => {}
            // "All of the above" goes last.
            Order::Shuffled => indices.sort_by_cached_key(|&index| {
                (position::refers_to_all(&self.options[index]), self.shuffle_key(seed, index))
            }),
            Order::GoldFirst | Order::GoldSecond => {
                let (gold, mut wrong): (Vec<_>, Vec<_>) = indices.into_iter().partition(is_gold);
                let at = usize::from(order == Order::GoldSecond).min(wrong.len());
                wrong.splice(at..at, gold);
                indices = wrong;
            }
            Order::Rotate => {
                indices = self.file_indices(Order::Auto, seed, 0);
                let gold_at = indices.iter().position(is_gold).unwrap_or(0);
                indices.rotate_left(gold_at);
                indices.rotate_right(rotation as usize % count);
            }
        }
        indices
    }

    /// The key by which the shuffle sorts an option. A hash, unlike a library's generator, never changes.
    fn shuffle_key(&self, seed: u64, index: usize) -> [u8; 32] {
        Sha256::digest(format!("{seed}:{index}:{}", self.id)).into()
    }
}

#[cfg(test)]
mod tests;
