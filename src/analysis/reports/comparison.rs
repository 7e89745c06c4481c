//! One variant against another, on the questions they share.

use serde_json::Value;

use crate::analysis::pairing::{Pairing, Untested};
use crate::analysis::selection::Selection;
use crate::analysis::statistics::{Paired, TOLERANCE, holm, is_fractional, mean};
use crate::analysis::table::counted;
use crate::analysis::{Cell, Scope};

#[derive(Default)]
pub struct Comparison {
    /// `None` in the row of the variant that the others are compared with.
    test: Option<Result<Paired, Untested>>,
    shared: usize,
    old_score: Option<f64>,
    new_score: Option<f64>,
    is_permuted: bool,
    corrected_p: Option<f64>,
    /// The new variant's trials on the questions that it fixed.
    fixed: Vec<usize>,
    broken: Vec<usize>,
    reruns: usize,
    /// Makes the reruns that it lacks.
    command: Option<String>,
    /// What a reader must know of this pair alone.
    pub notes: Vec<String>,
}

impl Comparison {
    pub fn new(pairing: &Pairing, old: &Selection, new: &Selection, scope: &Scope) -> Self {
        let (test, (questions, pairs)) = (pairing.test(), pairing.scores());
        let commands: Vec<String> =
            pairing.lacks.iter().map(|lack| lack.command(new.results, scope)).collect();
        let command = (!commands.is_empty()).then(|| commands.join(" && "));
        let notes = notes(pairing, test, [old.name(), new.name()], command.as_deref());
        let base = Self {
            test: Some(test),
            shared: pairs.len(),
            reruns: pairing.reruns,
            command,
            notes,
            ..Self::default()
        };
        if test == Err(Untested::Picked) {
            return Self { shared: pairs.len() + pairing.left_out(), ..base };
        }
        let differences: Vec<f64> = pairs.iter().map(|(old, new)| new - old).collect();
        let moved = |sign: f64| {
            let moved = questions.iter().zip(&differences).filter(|&(_, change)| change * sign > TOLERANCE);
            new.on(&moved.map(|(&question, _)| question).collect::<Vec<_>>()).indices
        };
        Self {
            old_score: mean(pairs.iter().map(|pair| pair.0)),
            new_score: mean(pairs.iter().map(|pair| pair.1)),
            is_permuted: is_fractional(&differences),
            fixed: moved(1.0),
            broken: moved(-1.0),
            ..base
        }
    }

    /// Corrects for all the tests together.
    pub fn correct(all: &mut [Self]) {
        let p_values: Vec<f64> = all.iter().filter_map(|one| Some(one.paired()?.p)).collect();
        let tested = all.iter_mut().filter(|one| one.paired().is_some());
        tested.zip(holm(&p_values)).for_each(|(one, p)| one.corrected_p = Some(p));
    }

    fn paired(&self) -> Option<Paired> {
        self.test?.ok()
    }

    /// The cell `n`. Programs also get both scores on those questions.
    pub fn shared(&self) -> Cell {
        Cell::count("n", self.shared).with("score", self.new_score).with("baseline score", self.old_score)
    }

    pub fn cells(self) -> [Cell; 6] {
        let (paired, untested) = (self.paired(), self.test.and_then(Result::err));
        let changed = [self.fixed.as_slice(), &self.broken].concat();
        let test = paired.map(|_| if self.is_permuted { "permutation" } else { "mcnemar" });
        let last = Cell::p("Holm p", self.corrected_p)
            .with("test", test)
            .with("picked", untested == Some(Untested::Picked))
            .with("uneven errors", untested == Some(Untested::UnevenErrors))
            .with("reruns", self.reruns)
            .with("command", self.command);
        let mut cells = [
            Cell::points("difference", paired.map(|paired| paired.difference)).opening(changed),
            Cell::points_interval("difference", paired.and_then(|paired| paired.interval)),
            Cell::count("fixed", paired.map_or(0, |paired| paired.fixed)).opening(self.fixed),
            Cell::count("broken", paired.map_or(0, |paired| paired.broken)).opening(self.broken),
            Cell::p("p", paired.map(|paired| paired.p)),
            last,
        ];
        let why = match untested {
            Some(Untested::Picked) => "picked",
            Some(Untested::UnevenErrors) => "uneven errors",
            Some(Untested::NothingShared) | None => return cells,
        };
        for cell in &mut cells {
            cell.text.clear();
            cell.fields[0].1 = Value::Null;
        }
        cells[0].text = why.into();
        cells
    }

    /// How many of `all` were tested, as in `3 comparisons`.
    pub fn count(all: &[Self]) -> String {
        counted(all.iter().filter(|one| one.paired().is_some()).count(), "comparison")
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

fn notes(
    pairing: &Pairing,
    test: Result<Paired, Untested>,
    [old, new]: [&str; 2],
    command: Option<&str>,
) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(command) = command {
        let consequence = if pairing.is_picked() { "there is no comparison" } else { "those are left out" };
        notes.push(format!(
            "{new}: stored trials seem to have picked {} of the questions, where even a plain rerun would look \
             different, so {consequence}. For a fresh baseline: {command}",
            pairing.left_out()
        ));
    }
    if pairing.reruns > 0 && test.is_ok() {
        notes.push(format!(
            "{new}: on {}, a plain rerun is compared in place of the stored trials that picked them.",
            counted(pairing.reruns, "question")
        ));
    }
    if test == Err(Untested::UnevenErrors) {
        let errors = pairing.errors();
        let side = if errors.new > errors.old { new } else { old };
        notes.push(format!(
            "{new}: the errors fall mostly on {side}, and could account for the difference. Running it again retries them."
        ));
    }
    notes
}
