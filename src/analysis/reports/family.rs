//! Variants that differ in one setting and in nothing else, on the questions that they all share.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::accuracy::score_cells;
use super::comparison::{HolmCorrection, VariantComparison};
use crate::analysis::pairing::{Pairing, ScoredTrials};
use crate::analysis::split::Split;
use crate::analysis::table::{counted, listed};
use crate::analysis::{Cell, Report, Table};
use crate::trial::Variant;

pub struct VariantFamily<'a> {
    split: &'a Split<'a>,
    /// What the members have in common: any of them, with the setting blanked.
    pub common: Variant,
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

impl<'a> VariantFamily<'a> {
    /// Sorts the variants of a split into families. `blank` takes the setting out of a variant, and returns `None` for
    /// a variant without it. Members are in the order of `rank`; the reference is the baseline, or else the first.
    pub fn all<K: Ord>(
        split: &'a Split<'a>,
        blank: fn(&Variant) -> Option<Variant>,
        rank: impl Fn(&Variant) -> K,
    ) -> Vec<Self> {
        let mut groups: Vec<(Variant, Vec<ScoredTrials>)> = Vec::new();
        for scored in split.all_scored() {
            let Some(common) = blank(scored.trials.variant()) else { continue };
            match groups.iter_mut().find(|(known, _)| *known == common) {
                Some((_, members)) => members.push(scored),
                None => groups.push((common, vec![scored])),
            }
        }
        let mut families = Vec::new();
        for (common, mut members) in groups {
            members.sort_by_key(|member| rank(member.trials.variant()));
            families.push(Self::new(split, common, members));
        }
        families
    }

    fn new(split: &'a Split<'a>, common: Variant, mut all: Vec<ScoredTrials<'a>>) -> Self {
        let is_baseline = |scored: &ScoredTrials| Some(scored.trials.variant_index) == split.scope.baseline;
        let most = all.iter().map(|scored| scored.scores.n()).max().unwrap_or(0);
        let is_thin = |scored: &ScoredTrials| 2 * scored.scores.n() < most && !is_baseline(scored);
        let mut left_out = Vec::new();
        if all.iter().filter(|scored| !is_thin(scored)).count() >= 2 {
            left_out.extend(all.extract_if(.., |scored| is_thin(scored)).map(|thin| thin.trials.name));
        }

        let reference = all.iter().position(is_baseline).unwrap_or(0);
        let mut pairings = vec![Pairing::default(); all.len()];
        for index in (0..all.len()).filter(|&index| index != reference) {
            pairings[index] = Pairing::new(&all[reference], &all[index], split);
        }
        let members = all.into_iter().zip(pairings).map(|(scored, pairing)| FamilyMember { scored, pairing });
        let mut family = Self { split, common, members: members.collect(), reference, unshared: 0, left_out };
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

    /// What titles call the family.
    pub fn name(&self) -> String {
        self.split.results.reworded(&self.common.family_name())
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
            comparisons.push(VariantComparison::new(pairing, reference, &scored.trials, self.split));
        }
        let correction = HolmCorrection::apply(&mut comparisons);

        let mut rows = Vec::new();
        for (index, comparison) in comparisons.iter().enumerate() {
            let trials = comparison.new;
            let name = Cell::label(header, &label(trials.variant())).opening(trials.indices.clone());
            let mut row = vec![name.with_variant(trials.named()).with_baseline(reference.named())];
            row.extend(score_cells(trials));
            for cell in comparison.cells() {
                row.push(if index == self.reference { Cell { text: String::new(), ..cell } } else { cell });
            }
            rows.push(row);
        }
        let mut table = Table::new(report, title, rows)?;
        table.add_notes(comparisons.iter().flat_map(VariantComparison::notes));
        if self.members.len() > 1 {
            let name = &reference.name;
            table.note(&format!("The rows differ in nothing else, and each is compared with {name}."));
            table.note(&correction.note());
            table.holm_family = correction.family(&format!("of each other row of this table with {name}"));
        }
        if self.unshared > 0 {
            let questions = counted(self.unshared, "question");
            table.note(&format!("Left out: {questions} that not every row has a score for."));
        }
        if !self.left_out.is_empty() {
            table.note(&format!("Left out, with under half as many questions: {}.", listed(&self.left_out)));
        }
        Some(table)
    }
}
