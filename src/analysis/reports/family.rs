//! Variants that differ in one setting and in nothing else, on the questions they all share.

use std::collections::BTreeSet;

use super::accuracy::estimate;
use super::comparison::Comparison;
use crate::analysis::pairing::{Pairing, Scored};
use crate::analysis::selection::Split;
use crate::analysis::table::{counted, listed};
use crate::analysis::{Cell, Report, Scope, Table};
use crate::trial::Variant;

pub struct Family<'a> {
    /// Each cut down to the shared questions, unless it stands apart.
    pub members: Vec<Scored<'a>>,
    /// Each member's, with the reference.
    pairings: Vec<Pairing>,
    scope: &'a Scope,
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
            Self::new(members, split.scope)
        };
        families.into_iter().map(family).collect()
    }

    fn new(mut members: Vec<Scored<'a>>, scope: &'a Scope) -> Self {
        let is_baseline = |member: &Scored| Some(member.selection.variant) == scope.baseline;
        let most = members.iter().map(|member| member.scores.n()).max().unwrap_or(0);
        let is_thin = |member: &Scored| 2 * member.scores.n() < most && !is_baseline(member);
        let enough_remain = members.iter().filter(|member| !is_thin(member)).count() >= 2;
        let left_out = members.extract_if(.., |member| enough_remain && is_thin(member));
        let left_out = left_out.map(|member| member.selection.name()).collect();

        let reference = members.iter().position(is_baseline).unwrap_or(0);
        let pairing = |(index, member): (usize, &Scored)| match index == reference {
            true => Pairing::new(member, member, &Scope::default()),
            false => Pairing::new(&members[reference], member, scope),
        };
        let mut pairings: Vec<Pairing> = members.iter().enumerate().map(pairing).collect();

        let together = || members.iter().zip(&pairings).filter(|(_, pairing)| !stands_apart(pairing));
        let asked: BTreeSet<usize> =
            together().flat_map(|(member, _)| member.scores.questions.clone()).collect();
        let mut questions: Vec<usize> = asked.iter().copied().collect();
        for (_, pairing) in together() {
            let (compared, _) = pairing.scores();
            questions.retain(|question| compared.binary_search(question).is_ok());
        }
        for (member, pairing) in
            members.iter_mut().zip(&mut pairings).filter(|(_, pairing)| !stands_apart(pairing))
        {
            *member = Scored::new(member.selection.on(&questions));
            pairing.keep_to(&questions);
        }
        Self { members, pairings, scope, reference, unshared: asked.len() - questions.len(), left_out }
    }

    pub fn is_on_shared_questions(&self, member: &Scored) -> bool {
        let mut members = self.members.iter().zip(&self.pairings);
        members
            .any(|(one, pairing)| one.selection.variant == member.selection.variant && !stands_apart(pairing))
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
        let compare = |(member, pairing): (&Scored, &Pairing)| match is_reference(member) {
            true => Comparison::default(),
            false => Comparison::new(pairing, &reference.selection, &member.selection, self.scope),
        };
        let mut comparisons: Vec<Comparison> = self.members.iter().zip(&self.pairings).map(compare).collect();
        Comparison::correct(&mut comparisons);
        let test_note = Comparison::note(&comparisons);
        let tests = Comparison::count(&comparisons);
        let notes: Vec<String> =
            comparisons.iter_mut().flat_map(|one| std::mem::take(&mut one.notes)).collect();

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
        notes.iter().for_each(|note| table.note(note));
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

/// A member on picked questions keeps to those, so that the other rows are not cut down to them.
fn stands_apart(pairing: &Pairing) -> bool {
    pairing.is_picked() || pairing.reruns > 0
}
