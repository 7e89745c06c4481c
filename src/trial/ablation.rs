//! The sets of techniques that an ablation tries.

use super::{Technique, Techniques};

/// All subsets of so many are 256 variants.
const MOST_FOR_ALL_SUBSETS: usize = 8;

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
    pub fn sets(self, whole: &Techniques) -> Result<Vec<Techniques>, String> {
        Ok(match self {
            Self::Single => whole.iter().map(|one| Techniques::default().toggled(one)).collect(),
            Self::LeaveOneOut => whole.iter().map(|one| whole.toggled(one)).collect(),
            Self::AllSubsets if whole.len() > MOST_FOR_ALL_SUBSETS => {
                return Err(format!(
                    "all subsets of {} techniques are {} variants; choose at most {MOST_FOR_ALL_SUBSETS} techniques",
                    whole.len(),
                    1_usize << whole.len()
                ));
            }
            Self::AllSubsets => {
                let mut subsets: Vec<Techniques> =
                    (0..1 << whole.len()).map(|bits| whole.subset(bits)).collect();
                subsets.sort_by(|a, b| a.len().cmp(&b.len()).then_with(|| a.ranks().cmp(b.ranks())));
                subsets
            }
        })
    }
}

impl Techniques {
    /// Bit `i` says whether the technique at index `i` is kept.
    pub fn subset(&self, bits: usize) -> Self {
        let kept = self.iter().enumerate().filter(|(index, _)| bits & (1 << index) != 0);
        kept.map(|(_, technique)| technique.clone()).collect()
    }

    pub fn ranks(&self) -> impl Iterator<Item = (usize, &str)> {
        self.iter().map(Technique::rank)
    }
}
