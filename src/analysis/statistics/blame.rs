//! Whether leaving a part out of a narrative changes the rate of right answers.

use super::exact::fisher;
use super::{ALPHA, holm};

const FEWEST_SAMPLES: u32 = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub right: u32,
    pub of: u32,
}

impl Tally {
    fn rate(self) -> Option<f64> {
        (self.of > 0).then(|| f64::from(self.right) / f64::from(self.of))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blame {
    /// The rate without the part less the rate with it; zero while either has no samples.
    pub change: f64,
    /// Fisher's exact test, with Holm's correction for the number of parts tried.
    pub p: f64,
    pub significant: bool,
}

/// Sets each tally of `without` against that of the whole narrative.
pub fn blame(whole: Tally, without: &[Tally]) -> Vec<Blame> {
    let corrected = holm(&without.iter().map(|&part| fisher(whole, part)).collect::<Vec<_>>());
    let blame = |(part, p): (&Tally, f64)| {
        let change = part.rate().zip(whole.rate()).map_or(0.0, |(without, with)| without - with);
        Blame { change, p, significant: p < ALPHA }
    };
    without.iter().zip(corrected).map(blame).collect()
}

/// The fewest samples an arm at which a clear effect, with one stray answer in each arm, survives the correction.
pub fn blame_samples(parts: usize) -> u32 {
    let survives =
        |of: u32| fisher(Tally { right: 1, of }, Tally { right: of - 1, of }) * (parts as f64) < ALPHA;
    (FEWEST_SAMPLES..).find(|&of| survives(of)).unwrap_or(FEWEST_SAMPLES)
}
