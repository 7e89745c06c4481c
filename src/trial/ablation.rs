//! The sets of techniques that an ablation tries.

use super::{Technique, Techniques};

/// The most techniques whose every subset may be tried. Eight make 256 variants.
const MOST_FOR_ALL_SUBSETS: usize = 8;

#[derive(Debug, thiserror::Error)]
#[error("all subsets of {0} techniques are {count} variants; choose at most {MOST_FOR_ALL_SUBSETS} techniques", count = 1_usize << .0)]
pub struct TooManySubsets(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ablation {
    Single,
    LeaveOneOut,
    AllSubsets,
}

impl Ablation {
    pub const ALL: [Self; 3] = [Self::Single, Self::LeaveOneOut, Self::AllSubsets];

    pub fn name(self) -> &'static str {
        ["single", "leave-one-out", "all-subsets"][self as usize]
    }

    /// The sets that this ablation makes of the techniques in `whole`, the smaller first.
    pub fn sets(self, whole: &Techniques) -> Result<Vec<Techniques>, TooManySubsets> {
        match self {
            Self::Single => {
                Ok(whole.iter().map(|technique| Techniques::default().toggled(technique)).collect())
            }
            Self::LeaveOneOut => Ok(whole.iter().map(|technique| whole.toggled(technique)).collect()),
            Self::AllSubsets if whole.len() > MOST_FOR_ALL_SUBSETS => Err(TooManySubsets(whole.len())),
            Self::AllSubsets => {
                let mut subsets: Vec<_> = (0..1 << whole.len()).map(|bits| whole.subset(bits)).collect();
                subsets.sort_by(|a, b| a.len().cmp(&b.len()).then_with(|| a.ranks().cmp(b.ranks())));
                Ok(subsets)
            }
        }
    }
}

impl Techniques {
    /// The subset that has the technique at index `i` wherever bit `i` is set.
    pub fn subset(&self, bits: usize) -> Self {
        let kept = self.iter().enumerate().filter(|(index, _)| bits & (1 << index) != 0);
        kept.map(|(_, technique)| technique.clone()).collect()
    }

    pub fn ranks(&self) -> impl Iterator<Item = (usize, &str)> {
        self.iter().map(Technique::rank)
    }
}
