//! Variants that differ in one setting and in nothing else, on the questions they all share.

use super::accuracy::estimate;
use super::comparison::{Comparison, Scored};
use crate::analysis::selection::Split;
use crate::analysis::table::{counted, listed};
use crate::analysis::{Cell, Report, Table};
use crate::trial::Variant;

pub struct Family<'a> {
    /// Each cut down to the shared questions.
    pub members: Vec<Scored<'a>>,
    /// The index of the member that the others are compared with.
    reference: usize,
    /// Questions that only some members have a score for.
    unshared: usize,
    /// Members on so few questions that they would cost the others most of theirs.
    left_out: Vec<&'a str>,
}

impl<'a> Family<'a> {
    /// `rest` blanks the setting, and is `None` for a variant without it.
    /// Members are sorted by `rank`, and the first is the reference unless the baseline is among them.
    pub fn all<K: Ord>(
        split: &Split<'a>,
        rest: fn(&Variant) -> Option<Variant>,
        rank: impl Fn(&Variant) -> K,
    ) -> Vec<Self> {
        let mut families: Vec<(Variant, Vec<Scored>)> = Vec::new();
        for member in split.selections.iter().cloned().map(Scored::new).filter(|one| one.scores.n() > 0) {
            let Some(rest) = rest(&member.selection.named().variant) else { continue };
            match families.iter_mut().find(|(known, _)| *known == rest) {
                Some((_, members)) => members.push(member),
                None => families.push((rest, vec![member])),
            }
        }
        let family = |(_, mut members): (Variant, Vec<Scored<'a>>)| {
            members.sort_by_key(|member| rank(&member.selection.named().variant));
            Self::new(members, split.scope.baseline)
        };
        families.into_iter().map(family).collect()
    }

    fn new(mut members: Vec<Scored<'a>>, baseline: Option<usize>) -> Self {
        let is_baseline = |member: &Scored| Some(member.selection.variant) == baseline;
        let most = members.iter().map(|member| member.scores.n()).max().unwrap_or(0);
        let is_thin = |member: &Scored| 2 * member.scores.n() < most && !is_baseline(member);
        let enough_remain = members.iter().filter(|member| !is_thin(member)).count() >= 2;
        let left_out = members.extract_if(.., |member| enough_remain && is_thin(member));
        let left_out = left_out.map(|member| member.selection.name()).collect();

        let mut questions: Vec<usize> =
            members.iter().flat_map(|one| one.scores.questions.iter().copied()).collect();
        questions.sort_unstable();
        questions.dedup();
        let asked = questions.len();
        questions.retain(|&question| members.iter().all(|member| member.scores.get(question).is_some()));
        Self {
            reference: members.iter().position(is_baseline).unwrap_or(0),
            members: members.iter().map(|member| Scored::new(member.selection.on(&questions))).collect(),
            unshared: asked - questions.len(),
            left_out,
        }
    }

    pub fn reference(&self) -> &Scored<'a> {
        &self.members[self.reference]
    }

    /// A row for each member, named under `header` by `label`.
    pub fn table(
        &self,
        report: Report,
        title: &str,
        header: &str,
        label: impl Fn(&Variant) -> String,
    ) -> Option<Table> {
        let reference = self.reference();
        let is_reference = |member: &Scored| member.selection.variant == reference.selection.variant;
        let others = self.members.iter().filter(|member| !is_reference(member));
        let mut comparisons = Comparison::all(others.map(|member| (reference, member)));
        let test_note = Comparison::note(&comparisons);
        let tests = Comparison::count(&comparisons);
        comparisons.insert(self.reference, Comparison::untested());

        let row = |(member, comparison): (&Scored, Comparison)| {
            let selection = &member.selection;
            let name =
                Cell::label(header, &label(&selection.named().variant)).opening(selection.indices.clone());
            let name = name.with_variant(selection.named()).with_baseline(reference.selection.named());
            let mut compared = comparison.cells();
            if is_reference(member) {
                compared.iter_mut().for_each(|cell| cell.text.clear());
            }
            [name].into_iter().chain(estimate(selection)).chain(compared).collect()
        };
        let mut table = Table::new(report, title, self.members.iter().zip(comparisons).map(row).collect())?;
        if self.members.len() > 1 {
            let name = reference.selection.name();
            table.note(&format!("The rows differ in nothing else, and each is compared with {name}."));
            table.note(&test_note);
            table.holm_family = Some(format!("{tests}, of each other row of this table with {name}"));
        }
        if self.unshared > 0 {
            table.note(&format!(
                "Left out: {} that not every row has a score for.",
                counted(self.unshared, "question")
            ));
        }
        if !self.left_out.is_empty() {
            table.note(&format!("Left out, with under half as many questions: {}.", listed(&self.left_out)));
        }
        Some(table)
    }
}
