//! One variant against another, on the questions they share.

use crate::analysis::Cell;
use crate::analysis::selection::{PerQuestion, Selection};
use crate::analysis::statistics::{Paired, TOLERANCE, holm, is_fractional, mean, paired};
use crate::analysis::table::counted;

/// A selection with its scores, so that they are worked out once for all its pairs.
pub struct Scored<'a> {
    pub selection: Selection<'a>,
    pub scores: PerQuestion,
}

impl<'a> Scored<'a> {
    pub fn new(selection: Selection<'a>) -> Self {
        Self { scores: selection.scores(), selection }
    }
}

pub struct Comparison {
    /// `None` where no question is shared.
    paired: Option<Paired>,
    old_score: Option<f64>,
    new_score: Option<f64>,
    is_permuted: bool,
    corrected_p: Option<f64>,
    /// The new variant's trials on the questions that it fixed.
    fixed: Vec<usize>,
    broken: Vec<usize>,
}

impl Comparison {
    /// Compares each new with its old, and corrects for all the tests together.
    pub fn all<'a>(pairs: impl Iterator<Item = (&'a Scored<'a>, &'a Scored<'a>)>) -> Vec<Self> {
        let mut all: Vec<Self> = pairs.map(|(old, new)| Self::new(old, new)).collect();
        let p_values: Vec<f64> = all.iter().filter_map(|one| Some(one.paired?.p)).collect();
        let tested = all.iter_mut().filter(|one| one.paired.is_some());
        tested.zip(holm(&p_values)).for_each(|(one, p)| one.corrected_p = Some(p));
        all
    }

    /// Stands in the row of the variant that the others are compared with.
    pub fn untested() -> Self {
        let (fixed, broken) = Default::default();
        Self {
            paired: None,
            old_score: None,
            new_score: None,
            is_permuted: false,
            corrected_p: None,
            fixed,
            broken,
        }
    }

    fn new(old: &Scored, new: &Scored) -> Self {
        let (questions, pairs) = old.scores.beside(&new.scores);
        let differences: Vec<f64> = pairs.iter().map(|(old, new)| new - old).collect();
        let moved = |sign: f64| {
            let moved = questions.iter().zip(&differences).filter(|&(_, change)| change * sign > TOLERANCE);
            new.selection.on(&moved.map(|(&question, _)| question).collect::<Vec<_>>()).indices
        };
        Self {
            paired: (!pairs.is_empty()).then(|| paired(&pairs)),
            old_score: mean(pairs.iter().map(|pair| pair.0)),
            new_score: mean(pairs.iter().map(|pair| pair.1)),
            is_permuted: is_fractional(&differences),
            corrected_p: None,
            fixed: moved(1.0),
            broken: moved(-1.0),
        }
    }

    /// The cell `n`. Programs also get both scores on those questions.
    pub fn shared(&self) -> Cell {
        let n = Cell::count("n", self.paired.map_or(0, |paired| paired.n));
        n.with("score", self.new_score).with("baseline score", self.old_score)
    }

    pub fn cells(self) -> [Cell; 6] {
        let Self { paired, fixed, broken, .. } = self;
        let changed = [fixed.as_slice(), &broken].concat();
        let test = paired.map(|_| if self.is_permuted { "permutation" } else { "mcnemar" });
        [
            Cell::points("difference", paired.map(|paired| paired.difference)).opening(changed),
            Cell::points_interval("difference", paired.and_then(|paired| paired.interval)),
            Cell::count("fixed", paired.map_or(0, |paired| paired.fixed)).opening(fixed),
            Cell::count("broken", paired.map_or(0, |paired| paired.broken)).opening(broken),
            Cell::p("p", paired.map(|paired| paired.p)),
            Cell::p("Holm p", self.corrected_p).with("test", test),
        ]
    }

    /// How many of `all` were tested, as in `3 comparisons`.
    pub fn count(all: &[Self]) -> String {
        counted(all.iter().filter(|one| one.paired.is_some()).count(), "comparison")
    }

    /// Says how `all` were tested.
    pub fn note(all: &[Self]) -> String {
        let test = if all.iter().any(|one| one.is_permuted) {
            "p is from an exact paired permutation test, which is McNemar's where scores are 0 or 1; \
             fixed and broken count questions whose score rose and fell"
        } else {
            "p is from the exact McNemar test"
        };
        let tests = Self::count(all);
        format!("Differences are in points. {test}. Holm p allows for {tests}; the intervals do not.")
    }
}
