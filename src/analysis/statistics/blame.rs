//! Whether a change to a trial moves its rate of right answers, and which changes deserve more samples.
//!
//! The first arm is the original, the second a change that is always tested, and the rest are parts of the story
//! that race each other. An arm is tested only at a size that is fixed beforehand, so dropping one can lose a
//! finding but never makes one.

use super::exact::fisher;
use super::{ALPHA, Interval, score_interval};

pub const FIRST_PART: usize = 2;

/// A part whose rate is nearer than this to the original's is dropped.
const LEAST_CHANGE: f64 = 0.2;

/// Each pass may use this share of the chance of a false finding that earlier ones have left.
const SHARE_OF_ALPHA: f64 = 0.8;

/// Whether a solve was right. `None` for an error, which says nothing about the story.
pub type Solve = Option<bool>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub right: u32,
    pub of: u32,
}

impl Tally {
    pub fn of(solves: &[Solve]) -> Self {
        let scored = || solves.iter().flatten();
        Self { right: scored().filter(|&&right| right).count() as u32, of: scored().count() as u32 }
    }

    pub fn rate(self) -> Option<f64> {
        (self.of > 0).then(|| f64::from(self.right) / f64::from(self.of))
    }

    pub fn interval(self) -> Option<Interval> {
        score_interval(&Vec::from_iter((0..self.of).map(|index| f64::from(index < self.right))))
    }

    /// Its rate less the original's; zero while either has no samples.
    pub fn change_from(self, original: Self) -> f64 {
        self.rate().zip(original.rate()).map_or(0.0, |(own, original)| own - original)
    }
}

/// Where the sampling of each arm stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Sampling {
    /// How many solves it is to have before anything more is decided.
    pub wanted: Vec<usize>,
    /// Fisher's exact test, corrected for the number of arms and of passes. `None` if it was never tested.
    pub p: Vec<Option<f64>>,
}

/// The solves that a part has after each round of a pass, and how many parts may take part in that round.
fn rounds(parts: usize) -> [(usize, usize); 3] {
    [(3, parts), (6, (parts * 2 / 5).max(4)), ((14 + parts * 3 / 10).min(20), (parts / 10).max(2))]
}

/// The solves of the first two arms in a pass.
fn fixed(parts: usize) -> [usize; FIRST_PART] {
    if parts == 0 { [10, 10] } else { [(18 + parts).min(32), 8] }
}

impl Sampling {
    /// Replays `passes` passes on each arm's solves, as far as they go. Every pass adds as many as the first.
    pub fn of(solves: &[Vec<Solve>], passes: usize) -> Self {
        let parts = solves.len() - FIRST_PART;
        let mut state = Self { wanted: vec![0; solves.len()], p: vec![None; solves.len()] };
        let mut share = SHARE_OF_ALPHA;
        for pass in 1..=passes {
            state.wanted[..FIRST_PART].copy_from_slice(&fixed(parts).map(|count| pass * count));
            let tally = |state: &Self, arm: usize| Tally::of(&solves[arm][..state.wanted[arm]]);
            let mut racing: Vec<usize> =
                (FIRST_PART..solves.len()).filter(|&arm| !state.is_found(arm)).collect();
            for (round, (count, places)) in rounds(parts).into_iter().enumerate() {
                if round > 0 {
                    let size = |arm: &usize| tally(&state, *arm).change_from(tally(&state, 0)).abs();
                    racing.retain(|arm| size(arm) >= LEAST_CHANGE);
                    racing.sort_by(|a, b| size(b).total_cmp(&size(a)));
                    racing.truncate(places);
                }
                for &arm in &racing {
                    state.wanted[arm] = state.wanted[arm].max(pass * count);
                }
                if solves.iter().zip(&state.wanted).any(|(has, &wanted)| has.len() < wanted) {
                    return state;
                }
            }
            for arm in racing.into_iter().chain([1]) {
                let p = fisher(tally(&state, 0), tally(&state, arm)) * (parts + 1) as f64 / share;
                state.p[arm] = Some(p.min(state.p[arm].unwrap_or(1.0)));
            }
            share *= 1.0 - SHARE_OF_ALPHA;
        }
        state
    }

    /// Whether the effect of an arm can be told from noise.
    pub fn is_found(&self, arm: usize) -> bool {
        self.p[arm].is_some_and(|p| p < ALPHA)
    }

    /// The dearest way in which the last of `passes` can go from `solves`: how many each arm then has.
    pub fn most(solves: &[Vec<Solve>], passes: usize) -> Vec<usize> {
        let (state, parts) = (Self::of(solves, passes), solves.len() - FIRST_PART);
        let mut racing: Vec<usize> = (FIRST_PART..solves.len()).filter(|&arm| !state.is_found(arm)).collect();
        racing.sort_by_key(|&arm| solves[arm].len());
        let mut most = state.wanted;
        for (count, places) in rounds(parts) {
            racing.iter().take(places).for_each(|&arm| most[arm] = most[arm].max(passes * count));
        }
        most
    }
}
