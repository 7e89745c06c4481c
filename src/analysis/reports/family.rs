//! Families: the variants of one set that differ in one factor, and in nothing else. Every report that compares
//! variants by a factor starts from these.

use std::borrow::Borrow;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::accuracy::score_cells;
use super::comparison::{self, Comparison, HolmCorrection};
use crate::analysis::factor_values::departures;
use crate::analysis::pairing::{Pairing, ScoredTrials};
use crate::analysis::split::Split;
use crate::analysis::table::{counted, listed};
use crate::analysis::{Cell, Report, Table};
use crate::method::Factor;
use crate::trial::{NamedVariant, Variant};

/// Variants that are each compared with one of them, the reference.
pub struct Family<'a> {
    pub split: &'a Split<'a>,
    /// In the order of the factor's values.
    pub members: Vec<ScoredTrials<'a>>,
    /// An index into `members`.
    pub reference: usize,
}

impl<'a> Family<'a> {
    /// Sorts the variants that read `factor` into families. The reference is one that `is_baseline`, or else the first.
    pub fn all(
        split: &'a Split<'a>,
        factor: Factor,
        is_baseline: impl Fn(&NamedVariant) -> bool,
    ) -> Vec<Self> {
        let mut all = split.all_scored();
        all.retain(|scored| factor.applies_to(scored.trials.variant()));
        let order = |a: &ScoredTrials, b: &ScoredTrials| {
            let by_age = a.trials.variant_index.cmp(&b.trials.variant_index);
            factor.order(split.results, a.trials.named(), b.trials.named()).then(by_age)
        };
        all.sort_by(|a, b| {
            is_baseline(b.trials.named()).cmp(&is_baseline(a.trials.named())).then(order(a, b))
        });

        let mut groups: Vec<Vec<ScoredTrials>> = Vec::new();
        for scored in all {
            let fits = |group: &&mut Vec<ScoredTrials>| {
                factor.alone_separates(group[0].trials.variant(), scored.trials.variant())
            };
            match groups.iter_mut().find(fits) {
                Some(group) => group.push(scored),
                None => groups.push(vec![scored]),
            }
        }
        groups.sort_by_key(|group| group.iter().map(|member| member.trials.variant_index).min());
        let mut families = Vec::new();
        for mut members in groups {
            let reference = members[0].trials.variant_index;
            if factor == Factor::METHOD {
                members = plainest_of_each_method(members);
            }
            members.sort_by(order);
            let reference = members.iter().position(|one| one.trials.variant_index == reference).unwrap_or(0);
            families.push(Self { split, members, reference });
        }
        families
    }

    /// The families whose reference is the scope's baseline, where they have it.
    pub fn with_baseline_of_scope(split: &'a Split<'a>, factor: Factor) -> Vec<Self> {
        let baseline = split.scope.baseline.map(|index| split.results.variants[index].id);
        Self::all(split, factor, |named| Some(named.id) == baseline)
    }
}

/// Keeps, of each method, the variants with the fewest departures. Another method is not set against every ablation
/// of a story, since those differ from it in their techniques too.
pub fn plainest_of_each_method<'a, T: Borrow<ScoredTrials<'a>>>(variants: Vec<T>) -> Vec<T> {
    let key = |one: &T| {
        let one = one.borrow();
        (one.trials.variant().method.name.clone(), departures(one.trials.results, one.trials.named()))
    };
    let keys = Vec::from_iter(variants.iter().map(key));
    let is_plainest =
        |(method, count): &(String, usize)| keys.iter().all(|other| other.0 != *method || other.1 >= *count);
    variants.into_iter().zip(&keys).filter(|(_, key)| is_plainest(key)).map(|(one, _)| one).collect()
}

/// A family on the questions that all its members share, so that their scores can stand in one column.
pub struct AlignedFamily<'a> {
    split: &'a Split<'a>,
    pub members: Vec<FamilyMember<'a>>,
    /// The index of the member that the others are compared with.
    reference: usize,
    /// The number of questions that only some members have a score for.
    unshared: usize,
    /// The names of the variants on so few questions that they would cost the others most of theirs.
    left_out: Vec<Arc<str>>,
}

pub struct FamilyMember<'a> {
    /// The trials on the family's shared questions, unless the member stands apart.
    pub scored: ScoredTrials<'a>,
    /// The pairing with the reference, which is empty for the reference itself.
    pairing: Pairing,
}

impl FamilyMember<'_> {
    /// Whether the member is on picked questions. It keeps to those, so that the others are not cut down to them.
    pub fn stands_apart(&self) -> bool {
        self.pairing.is_picked() || self.pairing.reruns > 0
    }
}

impl<'a> AlignedFamily<'a> {
    pub fn new(family: &Family<'a>) -> Self {
        let (split, mut all) = (family.split, family.members.clone());
        let reference = all[family.reference].trials.variant_index;
        let is_baseline = |scored: &ScoredTrials| Some(scored.trials.variant_index) == split.scope.baseline;
        let most = all.iter().map(|scored| scored.scores.n()).max().unwrap_or(0);
        let is_thin = |scored: &ScoredTrials| 2 * scored.scores.n() < most && !is_baseline(scored);
        let mut left_out = Vec::new();
        if all.iter().filter(|scored| !is_thin(scored)).count() >= 2 {
            left_out.extend(all.extract_if(.., |scored| is_thin(scored)).map(|thin| thin.trials.name));
        }

        let reference = all.iter().position(|scored| scored.trials.variant_index == reference).unwrap_or(0);
        let mut pairings = vec![Pairing::default(); all.len()];
        for index in (0..all.len()).filter(|&index| index != reference) {
            pairings[index] = Pairing::new(&all[reference], &all[index], split);
        }
        let members = all.into_iter().zip(pairings).map(|(scored, pairing)| FamilyMember { scored, pairing });
        let mut family = Self { split, members: members.collect(), reference, unshared: 0, left_out };
        family.keep_to_shared_questions();
        family
    }

    fn keep_to_shared_questions(&mut self) {
        let mut shared = self.members[self.reference].scored.scores.questions.clone();
        let mut scored_by_any: BTreeSet<usize> = shared.iter().copied().collect();
        for (index, member) in self.members.iter().enumerate() {
            if index != self.reference && !member.stands_apart() {
                scored_by_any.extend(&member.scored.scores.questions);
                let compared: Vec<usize> = member.pairing.scores().map(|pair| pair.question).collect();
                shared.retain(|question| compared.binary_search(question).is_ok());
            }
        }
        for member in self.members.iter_mut().filter(|member| !member.stands_apart()) {
            member.scored = ScoredTrials::new(member.scored.trials.on(&shared));
            member.pairing.keep_to(&shared);
        }
        self.unshared = scored_by_any.len() - shared.len();
    }

    pub fn variants(&self) -> impl Iterator<Item = &'a Variant> {
        self.members.iter().map(|member| member.scored.trials.variant())
    }

    /// What titles call the family. `usual` gives a member the usual value of the factor.
    pub fn name(&self, usual: impl Fn(&Variant) -> Variant) -> String {
        self.split.results.reworded(&usual(self.members[0].scored.trials.variant()).family_name())
    }

    /// Makes a table with a row for each member, which `label` names in the column `header`.
    pub fn table(
        &self,
        report: Report,
        title: &str,
        header: &str,
        label: impl Fn(&Variant) -> String,
    ) -> Option<Table> {
        let reference = &self.members[self.reference].scored.trials;
        let mut comparisons = Vec::new();
        for FamilyMember { scored, pairing } in &self.members {
            comparisons.push(Comparison::new(pairing, reference, &scored.trials, self.split));
        }
        let correction = HolmCorrection::apply(&mut comparisons);

        let mut rows = Vec::new();
        for (index, comparison) in comparisons.iter().enumerate() {
            let trials = &self.members[index].scored.trials;
            let name = Cell::label(header, &label(trials.variant())).opening(trials.indices.clone());
            let name = name.with("model", trials.variant().models_label());
            let mut row = vec![name.with_variant(trials.named()).with_baseline(reference.named())];
            row.extend(score_cells(trials));
            for cell in comparison.cells() {
                row.push(if index == self.reference { Cell { text: String::new(), ..cell } } else { cell });
            }
            rows.push(row);
        }
        let mut table = Table::new(report, title, rows)?;
        table.set_answer(comparison::answer(&comparisons));
        table.add_notes(comparisons.iter().flat_map(Comparison::notes));
        if self.members.len() > 1 {
            let name = &reference.name;
            table.note(&format!("The rows differ in nothing else, and each is compared with {name}."));
            table.note(&correction.note());
            table.holm_family = correction.family(&format!("of each other row of this table with {name}"));
        }
        table.add_notes(self.notes_on_left_out());
        Some(table)
    }

    pub fn notes_on_left_out(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.unshared > 0 {
            let questions = counted(self.unshared, "question");
            notes.push(format!("Left out: {questions} that not every row has a score for."));
        }
        if !self.left_out.is_empty() {
            notes.push(format!("Left out, with under half as many questions: {}.", listed(&self.left_out)));
        }
        notes
    }
}
