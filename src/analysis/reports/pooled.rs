//! A table of one comparison on several sets and models: a row for each, and a row that pools them.

use std::collections::HashMap;

use super::comparison::{Comparison, HolmCorrection};
use crate::analysis::export::distinct;
use crate::analysis::pairing::{Pairing, ScoredTrials, Untested};
use crate::analysis::split::Split;
use crate::analysis::table::counted;
use crate::analysis::{Cell, Report, Table};
use crate::trial::{Digest, identity};

/// Two variants of one set, to be pooled with the other pairs that have the same two values.
pub struct Contrast<'a> {
    pub split: &'a Split<'a>,
    pub old: ScoredTrials<'a>,
    pub new: ScoredTrials<'a>,
    pub old_value: String,
    pub new_value: String,
    /// The model that the two have in common, if they have.
    pub model: Option<String>,
}

/// The contrasts of two values.
pub struct Pool<'a> {
    pub rows: Vec<(Contrast<'a>, Comparison)>,
    pub pooled: Comparison,
}

pub struct Pools<'a> {
    pub all: Vec<Pool<'a>>,
    of_pooled: HolmCorrection,
    of_rows: HolmCorrection,
}

/// What identifies each of a split's questions in every set that has it.
fn question_keys(split: &Split) -> Vec<Digest> {
    split.results.questions.iter().map(|question| identity::content(question)).collect()
}

impl<'a> Pools<'a> {
    /// Compares and pools `contrasts`, whose sets are among `splits`.
    pub fn new(splits: &[Split], contrasts: Vec<Contrast<'a>>) -> Self {
        let keys: HashMap<&str, _> =
            splits.iter().map(|one| (one.results.set.as_str(), question_keys(one))).collect();
        let mut groups: Vec<Vec<Contrast>> = Vec::new();
        for contrast in contrasts {
            let values = (&contrast.old_value, &contrast.new_value);
            match groups.iter_mut().find(|group| (&group[0].old_value, &group[0].new_value) == values) {
                Some(group) => group.push(contrast),
                None => groups.push(vec![contrast]),
            }
        }
        let mut all = Vec::from_iter(groups.into_iter().map(|group| Pool::new(group, &keys)));
        let of_pooled = HolmCorrection::apply(all.iter_mut().map(|pool| &mut pool.pooled));
        let of_rows =
            HolmCorrection::apply(all.iter_mut().flat_map(|pool| &mut pool.rows).map(|(_, row)| row));
        Self { all, of_pooled, of_rows }
    }

    /// Makes the table. `names` gives the first cell of a pool's rows.
    pub fn table(&self, report: Report, title: &str, names: impl Fn(&Contrast) -> Cell) -> Option<Table> {
        let contrasts =
            Vec::from_iter(self.all.iter().flat_map(|pool| &pool.rows).map(|(contrast, _)| contrast));
        let places = Places::of(&contrasts);
        let has_pooling = self.all.iter().any(|pool| pool.rows.len() > 1);
        let (mut rows, mut rows_for_programs) = (Vec::new(), Vec::new());
        for pool in &self.all {
            for (contrast, comparison) in &pool.rows {
                rows.push(row([names(contrast), places.cell(contrast)], comparison));
            }
            let pooled = row([names(&pool.rows[0].0), places.pooled_cell()], &pool.pooled);
            if has_pooling { rows.push(pooled) } else { rows_for_programs.push(pooled) }
        }
        let mut table = Table { rows_for_programs, ..Table::new(report, title, rows)? };
        for pool in &self.all {
            table.add_notes(pool.rows.iter().flat_map(|(_, comparison)| comparison.notes()));
        }
        if !has_pooling {
            table.note(&self.of_rows.note());
            table.holm_family = self.of_rows.family("one in each row");
            return Some(table);
        }
        table.note(&self.of_pooled.note());
        table.note(
            "A pooled row first averages each question over the rows above it, so n counts a question once. \
             It speaks for these models, and a larger set weighs more.",
        );
        let of_rows = self.of_rows.family("in the other rows").unwrap_or_default();
        table.holm_family =
            self.of_pooled.family(&format!("in the pooled rows; and apart from those {of_rows}"));
        Some(table)
    }

    /// A report's `answer`, followed by what must be said if the sets or the models disagree.
    pub fn with_disagreement(&self, answer: Option<String>) -> Option<String> {
        let sentences = Vec::from_iter(answer.into_iter().chain(self.disagreement()));
        if sentences.is_empty() { None } else { Some(sentences.join(" ")) }
    }

    /// Warns if a set or a model is clearly on the other side from another, which its pooled row would hide.
    fn disagreement(&self) -> Option<String> {
        let is_split = |pool: &&Pool| {
            let shown = Vec::from_iter(pool.rows.iter().filter_map(|(_, row)| row.shown_difference()));
            shown.iter().any(|&one| one > 0.0) && shown.iter().any(|&one| one < 0.0)
        };
        let split = self.all.iter().filter(is_split).count();
        (split > 0)
            .then(|| format!("In {} some sets or models gain and others lose.", counted(split, "comparison")))
    }
}

impl<'a> Pool<'a> {
    fn new(contrasts: Vec<Contrast<'a>>, keys: &HashMap<&str, Vec<Digest>>) -> Self {
        let mut rows = Vec::new();
        let mut pairings = Vec::new();
        for contrast in contrasts {
            let Contrast { split, old, new, .. } = &contrast;
            let pairing = Pairing::new(old, new, split);
            let comparison = Comparison::new(&pairing, &old.trials, &new.trials, split);
            if comparison.test != Err(Untested::Picked) {
                pairings.push((pairing, &keys[split.results.set.as_str()][..]));
            }
            rows.push((contrast, comparison));
        }
        let (Contrast { old_value, new_value, .. }, first) = &rows[0];
        let mut pooled = if rows.len() == 1 {
            first.clone()
        } else if pairings.is_empty() {
            Comparison::of_only_picked_rows()
        } else {
            let pairing = Pairing::pooled(pairings.iter().map(|(pairing, keys)| (pairing, *keys)));
            Comparison::pooled(&pairing, old_value, new_value)
        };
        (pooled.old, pooled.new) = (old_value.as_str().into(), new_value.as_str().into());
        Self { rows, pooled }
    }
}

fn row(names: [Cell; 2], comparison: &Comparison) -> Vec<Cell> {
    let mut row = Vec::from(names);
    row.push(comparison.shared_cell());
    row.push(Cell::percent("baseline score", comparison.old_score));
    row.push(Cell::percent("score", comparison.new_score));
    row.extend(comparison.cells());
    row
}

/// Names the set and the model of each row, by as much as tells the rows apart.
struct Places {
    has_sets: bool,
    has_models: bool,
    /// The parts of a name that the new variant of every row has.
    unsaid: Vec<String>,
}

/// The method and the departures that both variants have, such as `seed=1`.
fn shared_parts(contrast: &Contrast) -> Vec<String> {
    let [old, new] =
        [&contrast.old, &contrast.new].map(|side| contrast.split.results.name_parts(side.trials.named()));
    // The second part is the model, which has a place of its own.
    let others = new.into_iter().enumerate().filter(|(index, _)| *index != 1).map(|(_, part)| part);
    others.filter(|part| old.contains(part)).collect()
}

impl Places {
    fn of(contrasts: &[&Contrast]) -> Self {
        let parts_of = |contrast: &&Contrast| contrast.split.results.name_parts(contrast.new.trials.named());
        let names = Vec::from_iter(contrasts.iter().map(parts_of));
        let mut unsaid = names.first().cloned().unwrap_or_default();
        unsaid.retain(|part| names.iter().all(|parts| parts.contains(part)));
        let has_sets = distinct(contrasts.iter().map(|contrast| &contrast.split.results.set)).len() > 1;
        let models = distinct(contrasts.iter().filter_map(|contrast| contrast.model.as_ref())).len();
        Self { has_sets: has_sets || models == 0, has_models: models > usize::from(has_sets), unsaid }
    }

    fn header(&self) -> &'static str {
        match (self.has_sets, self.has_models) {
            (true, true) => "set and model",
            (true, false) => "set",
            (false, _) => "model",
        }
    }

    fn cell(&self, contrast: &Contrast) -> Cell {
        let set = &contrast.split.results.set;
        let mut words = Vec::new();
        if self.has_sets {
            words.push(set.clone());
        }
        if self.has_models {
            words.extend(contrast.model.clone());
        }
        words.extend(shared_parts(contrast).into_iter().filter(|part| !self.unsaid.contains(part)));
        let (old, new) = (&contrast.old.trials, &contrast.new.trials);
        Cell::name(self.header(), &words.join(", "))
            .opening(new.indices.clone())
            .with("set", set.as_str())
            .with("model", contrast.model.clone().unwrap_or(new.variant().models_label()))
            .with("pooled", false)
            .with_variant(new.named())
            .with_baseline(old.named())
            .with("tokens per trial", new.tokens_per_trial())
            .with("baseline tokens per trial", old.tokens_per_trial())
            .with("baseline chains", old.variant().chains())
    }

    fn pooled_cell(&self) -> Cell {
        let mut cell =
            Cell::name(self.header(), "pooled").with("set", ()).with("model", ()).with("pooled", true);
        for field in
            ["variant", "baseline", "tokens per trial", "baseline tokens per trial", "baseline chains"]
        {
            cell = cell.with(field, ());
        }
        cell
    }
}
