//! The cells and notes that set one variant against another, in every report that compares variants.

use serde_json::Value;

use crate::analysis::Cell;
use crate::analysis::pairing::{Pair, Pairing, Untested};
use crate::analysis::split::Split;
use crate::analysis::statistics::{ErrorSides, Paired, TOLERANCE, holm, is_fractional, mean};
use crate::analysis::table::counted;
use crate::analysis::variant_trials::VariantTrials;

/// A new variant against an old variant, on the questions that they share.
pub struct VariantComparison<'a> {
    pub old: &'a VariantTrials<'a>,
    pub new: &'a VariantTrials<'a>,
    /// The questions that both variants have a score for, or would have but for a missing rerun.
    shared: usize,
    /// The questions that are left out for want of a rerun.
    left_out: usize,
    reruns: usize,
    errors: ErrorSides,
    test: Result<Paired, Untested>,
    /// The scores that are compared, of which there are none if the questions were picked.
    scores: Vec<Pair<f64>>,
    /// Whether the test is a permutation test, rather than McNemar's.
    is_permuted: bool,
    holm_p: Option<f64>,
    /// The command that makes the missing reruns.
    command: Option<String>,
}

impl<'a> VariantComparison<'a> {
    /// Keeps only the counts of the `pairing`, since a report of every pair has hundreds of comparisons.
    pub fn new(pairing: &Pairing, old: &'a VariantTrials, new: &'a VariantTrials, split: &Split) -> Self {
        let mut scores: Vec<_> = pairing.scores().collect();
        let mut shared = scores.len();
        if pairing.is_picked() {
            shared += pairing.left_out();
            scores.clear();
        }
        scores.shrink_to_fit();
        let is_permuted = is_fractional(&scores.iter().map(|pair| pair.new - pair.old).collect::<Vec<_>>());
        let commands: Vec<String> = pairing.missing.iter().map(|missing| missing.command(split)).collect();
        let command = if commands.is_empty() { None } else { Some(commands.join(" && ")) };
        Self {
            old,
            new,
            shared,
            left_out: pairing.left_out(),
            reruns: pairing.reruns,
            errors: pairing.errors(),
            test: pairing.test(),
            scores,
            is_permuted,
            holm_p: None,
            command,
        }
    }

    /// The cell `n`, which counts the shared questions. Programs also get both scores on those questions.
    pub fn shared_cell(&self) -> Cell {
        Cell::count("n", self.shared)
            .with("score", mean(self.scores.iter().map(|pair| pair.new)))
            .with("baseline score", mean(self.scores.iter().map(|pair| pair.old)))
    }

    /// The cells of the test. Where the test cannot be trusted, they are empty but for the reason.
    pub fn cells(&self) -> [Cell; 6] {
        let paired = self.test.ok();
        let fixed = self.new_trials_where(|pair| pair.new - pair.old > TOLERANCE);
        let broken = self.new_trials_where(|pair| pair.old - pair.new > TOLERANCE);
        let changed = [fixed.as_slice(), &broken].concat();
        let test_name = if self.is_permuted { "permutation" } else { "mcnemar" };
        let mut cells = [
            Cell::points("difference", paired.map(|paired| paired.difference)).opening(changed),
            Cell::points_interval("difference", paired.and_then(|paired| paired.interval)),
            Cell::count("fixed", paired.map_or(0, |paired| paired.fixed)).opening(fixed),
            Cell::count("broken", paired.map_or(0, |paired| paired.broken)).opening(broken),
            Cell::p("p", paired.map(|paired| paired.p)),
            Cell::p("Holm p", self.holm_p)
                .with("test", paired.is_some().then_some(test_name))
                .with("picked", self.test == Err(Untested::Picked))
                .with("uneven errors", self.test == Err(Untested::UnevenErrors))
                .with("reruns", self.reruns)
                .with("command", self.command.clone()),
        ];
        let reason = match self.test {
            Err(Untested::Picked) => "picked",
            Err(Untested::UnevenErrors) => "uneven errors",
            Err(Untested::NothingShared) | Ok(_) => return cells,
        };
        for cell in &mut cells {
            cell.text.clear();
            cell.fields[0].1 = Value::Null;
        }
        cells[0].text = reason.into();
        cells
    }

    /// The new variant's trials on the questions whose scores `keep` accepts.
    fn new_trials_where(&self, keep: fn(&&Pair<f64>) -> bool) -> Vec<usize> {
        let questions: Vec<usize> = self.scores.iter().filter(keep).map(|pair| pair.question).collect();
        self.new.on(&questions).indices
    }

    /// What a reader must know of this comparison alone.
    pub fn notes(&self) -> Vec<String> {
        let name = &self.new.name;
        let mut notes = Vec::new();
        if let Some(command) = &self.command {
            let consequence = if self.test == Err(Untested::Picked) {
                "there is no comparison"
            } else {
                "those are left out"
            };
            notes.push(format!(
                "{name}: stored trials seem to have picked {} of the questions, where even a plain rerun would look \
                 different, so {consequence}. For a fresh baseline: {command}",
                self.left_out
            ));
        }
        if self.reruns > 0 && self.test.is_ok() {
            notes.push(format!(
                "{name}: on {}, a plain rerun is compared in place of the stored trials that picked them.",
                counted(self.reruns, "question")
            ));
        }
        if self.test == Err(Untested::UnevenErrors) {
            let side = if self.errors.new > self.errors.old { name } else { &self.old.name };
            notes.push(format!(
                "{name}: the errors fall mostly on {side}, and could account for the difference. Running it again retries them."
            ));
        }
        notes
    }
}

/// Holm's correction for making several comparisons together.
pub struct HolmCorrection {
    /// How many of the comparisons could be tested.
    tests: usize,
    any_permuted: bool,
}

impl HolmCorrection {
    /// Gives each of the `comparisons` that could be tested its corrected p.
    pub fn apply(comparisons: &mut [VariantComparison]) -> Self {
        let p_values: Vec<f64> = comparisons.iter().filter_map(|one| Some(one.test.ok()?.p)).collect();
        for (comparison, p) in comparisons.iter_mut().filter(|one| one.test.is_ok()).zip(holm(&p_values)) {
            comparison.holm_p = Some(p);
        }
        Self { tests: p_values.len(), any_permuted: comparisons.iter().any(|one| one.is_permuted) }
    }

    /// Describes the comparisons for `Table::holm_family`, given the words that say `which` they are.
    /// Returns `None` if none was tested.
    pub fn family(&self, which: &str) -> Option<String> {
        (self.tests > 0).then(|| format!("{}, {which}", counted(self.tests, "comparison")))
    }

    /// Says how the comparisons were tested.
    pub fn note(&self) -> String {
        let test = if self.any_permuted {
            "p is from an exact paired permutation test, which is McNemar's where scores are 0 or 1; \
             fixed and broken count questions whose score rose and fell"
        } else {
            "p is from the exact McNemar test"
        };
        let mut note = format!("Differences are in points. {test}.");
        if self.tests > 0 {
            let tests = counted(self.tests, "comparison");
            note += &format!(" Holm p allows for {tests}; the intervals do not.");
        }
        note
    }
}
