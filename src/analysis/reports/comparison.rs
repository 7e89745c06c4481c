//! The cells and notes that set one variant against another, in every report that compares variants.

use std::sync::Arc;

use serde_json::Value;

use crate::analysis::pairing::{Pair, Pairing, Untested};
use crate::analysis::split::Split;
use crate::analysis::statistics::{
    ALPHA, ErrorSides, Paired, TOLERANCE, holm, is_fractional, mean, pooled_interval,
};
use crate::analysis::table::counted;
use crate::analysis::variant_trials::VariantTrials;
use crate::analysis::{Cell, points};

/// A new side against an old side, on the questions that they share. A side is a variant, or several that are pooled.
#[derive(Clone)]
pub struct Comparison {
    pub old: Arc<str>,
    pub new: Arc<str>,
    /// The questions that both sides have a score for, or would have but for a missing rerun.
    shared: usize,
    /// The questions that are left out for want of a rerun.
    left_out: usize,
    reruns: usize,
    errors: ErrorSides,
    pub test: Result<Paired, Untested>,
    /// The scores on the shared questions, of which there are none if the questions were picked.
    pub old_score: Option<f64>,
    pub new_score: Option<f64>,
    /// The new variant's trials on the questions whose score rose, and on those whose score fell.
    fixed: Vec<usize>,
    broken: Vec<usize>,
    /// Whether the test is a permutation test, rather than McNemar's.
    is_permuted: bool,
    holm_p: Option<f64>,
    /// The command that makes the missing reruns.
    command: Option<String>,
}

impl Comparison {
    pub fn new(pairing: &Pairing, old: &VariantTrials, new: &VariantTrials, split: &Split) -> Self {
        let new_trials_where = |keep: fn(&Pair<f64>) -> bool| {
            let changed = pairing.scores().filter(|pair| keep(pair) && !pairing.is_picked());
            new.on(&Vec::from_iter(changed.map(|pair| pair.question))).indices
        };
        let commands: Vec<String> = pairing.missing.iter().map(|missing| missing.command(split)).collect();
        Self {
            fixed: new_trials_where(|pair| pair.new - pair.old > TOLERANCE),
            broken: new_trials_where(|pair| pair.old - pair.new > TOLERANCE),
            command: if commands.is_empty() { None } else { Some(commands.join(" && ")) },
            ..Self::of_scores(pairing, old.name.clone(), new.name.clone())
        }
    }

    /// The comparison of a [pooled](Pairing::pooled) pairing.
    pub fn pooled(pairing: &Pairing, old: &str, new: &str) -> Self {
        let mut comparison = Self::of_scores(pairing, old.into(), new.into());
        if let Ok(test) = &mut comparison.test {
            test.interval =
                pooled_interval(&Vec::from_iter(pairing.scores().map(|pair| pair.new - pair.old)));
        }
        comparison
    }

    /// The pooled comparison of rows whose questions were all picked, which leaves nothing to pool.
    pub fn of_only_picked_rows() -> Self {
        Self { test: Err(Untested::Picked), ..Self::pooled(&Pairing::default(), "", "") }
    }

    fn of_scores(pairing: &Pairing, old: Arc<str>, new: Arc<str>) -> Self {
        let mut scores: Vec<_> = pairing.scores().collect();
        let mut shared = scores.len();
        if pairing.is_picked() {
            shared += pairing.left_out();
            scores.clear();
        }
        Self {
            old,
            new,
            shared,
            left_out: pairing.left_out(),
            reruns: pairing.reruns,
            errors: pairing.errors(),
            test: pairing.test(),
            old_score: mean(scores.iter().map(|pair| pair.old)),
            new_score: mean(scores.iter().map(|pair| pair.new)),
            fixed: Vec::new(),
            broken: Vec::new(),
            is_permuted: is_fractional(&Vec::from_iter(scores.iter().map(|pair| pair.new - pair.old))),
            holm_p: None,
            command: None,
        }
    }

    /// The cell `n`, which counts the shared questions. Programs also get both scores on those questions.
    pub fn shared_cell(&self) -> Cell {
        Cell::count("n", self.shared).with("score", self.new_score).with("baseline score", self.old_score)
    }

    /// The difference, if it is more than chance once Holm's correction is made.
    pub fn shown_difference(&self) -> Option<f64> {
        if self.holm_p? < ALPHA { Some(self.test.ok()?.difference) } else { None }
    }

    /// The difference with its interval, such as `+3.5 points [-1.0, +8.0] on 198 questions`.
    pub fn figures(&self) -> Option<String> {
        let Paired { difference, interval, n, .. } = self.test.ok()?;
        let interval = Cell::points_interval("difference", interval).text;
        Some(format!("{} points {interval} on {}", points(difference), counted(n, "question")))
    }

    /// The result as a sentence without its full stop.
    pub fn verdict(&self) -> Option<String> {
        let relation = match self.shown_difference() {
            Some(0.0..) => "is better than",
            Some(_) => "is worse than",
            None => "cannot be told from",
        };
        let mut verdict = format!("{} {relation} {}: {}", self.new, self.old, self.figures()?);
        let excludes_zero =
            self.test.ok()?.interval.is_some_and(|interval| interval.low > 0.0 || interval.high < 0.0);
        if excludes_zero
            && let Some(holm_p) = self.holm_p
            && holm_p >= ALPHA
        {
            verdict += &format!(", but the test decides, and its Holm p is {holm_p:.4}");
        }
        Some(verdict)
    }

    /// The cells of the test. Where the test cannot be trusted, they are empty but for the reason.
    pub fn cells(&self) -> [Cell; 6] {
        let paired = self.test.ok();
        let (fixed, broken) = (self.fixed.clone(), self.broken.clone());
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

    /// What a reader must know of this comparison alone.
    pub fn notes(&self) -> Vec<String> {
        let name = &self.new;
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
            let side = if self.errors.new > self.errors.old { name } else { &self.old };
            notes.push(format!(
                "{name}: the errors fall mostly on {side}, and could account for the difference. Running it again retries them."
            ));
        }
        notes
    }
}

/// Whether a result on `questions` may be ranked in a headline beside one on the `most` questions.
pub fn has_nearly_as_many(questions: usize, most: usize) -> bool {
    10 * questions >= 9 * most
}

/// Sums up `comparisons`, to which Holm's correction has been applied. Returns `None` if none could be tested.
pub fn answer<'a>(comparisons: impl IntoIterator<Item = &'a Comparison>) -> Option<String> {
    let tested = Vec::from_iter(comparisons.into_iter().filter(|one| one.test.is_ok()));
    let shown = tested.iter().filter(|one| one.shown_difference().is_some()).count();
    let size = |one: &Comparison| one.test.map_or(0.0, |test| test.difference.abs());
    // Among differences that may be chance, one on a few questions would nearly always be the largest.
    let questions = |one: &Comparison| one.test.map_or(0, |test| test.n);
    let most = tested.iter().map(|one| questions(one)).max()?;
    let has_most = |one: &Comparison| has_nearly_as_many(questions(one), most);
    let among = if tested.iter().all(|one| has_most(one)) { "" } else { " on the most questions" };
    let telling =
        tested.iter().filter(|one| if shown == 0 { has_most(one) } else { one.shown_difference().is_some() });
    let largest = telling.rev().max_by(|a, b| size(a).total_cmp(&size(b)))?;
    let (all, verdict) = (tested.len(), largest.verdict()?);
    Some(match shown {
        _ if all == 1 => format!("{verdict}."),
        0 => format!(
            "No difference can be told from chance, allowing for {all} comparisons. The largest{among} is {} against {}: {}.",
            largest.new,
            largest.old,
            largest.figures()?
        ),
        1 => format!("{verdict}. Of {all} differences, only that can be told from chance."),
        _ => format!(
            "{verdict}. Of {all} differences, {shown} can be told from chance, and that is the largest."
        ),
    })
}

/// Holm's correction for making several comparisons together.
pub struct HolmCorrection {
    /// How many of the comparisons could be tested.
    tests: usize,
    any_permuted: bool,
}

impl HolmCorrection {
    /// Gives each of the `comparisons` that could be tested its corrected p.
    pub fn apply<'a>(comparisons: impl IntoIterator<Item = &'a mut Comparison>) -> Self {
        let mut tested = Vec::from_iter(comparisons.into_iter().filter(|one| one.test.is_ok()));
        let p_values: Vec<f64> = tested.iter().filter_map(|one| Some(one.test.ok()?.p)).collect();
        for (comparison, p) in tested.iter_mut().zip(holm(&p_values)) {
            comparison.holm_p = Some(p);
        }
        Self { tests: tested.len(), any_permuted: tested.iter().any(|one| one.is_permuted) }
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
