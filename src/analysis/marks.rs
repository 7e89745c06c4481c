//! Two sets of marks on the same narratives, compared sentence by sentence.

use std::collections::BTreeSet;

use super::statistics::{Confusion, agreement};
use super::{Cell, Report, Table};
use crate::method::judge::{is_figurative, is_of_whole_story};
use crate::trial::{Span, Technique, Techniques};

/// One narrative, as a judge has marked it and as the reference has.
pub struct Compared<'a> {
    pub judge: &'a [Span],
    pub reference: &'a [Span],
    /// Where each sentence starts.
    pub starts: &'a [usize],
    /// What both have looked for.
    pub techniques: Techniques,
    /// The index in `Results::trials` of a trial that has it.
    pub trial: Option<usize>,
}

impl Compared<'_> {
    /// For each sentence, whether the judge and the reference have marked it with one of `class`. The
    /// technique of the whole story is one case, however many sentences have it.
    fn cases(&self, class: &[&Technique]) -> Vec<(bool, bool)> {
        let both = |is_there: &dyn Fn(&Span) -> bool| {
            let has =
                |spans: &[Span]| spans.iter().any(|span| class.contains(&&span.technique) && is_there(span));
            (has(self.judge), has(self.reference))
        };
        match class {
            _ if !class.iter().all(|technique| self.techniques.contains(technique)) => Vec::new(),
            [one] if is_of_whole_story(one) => vec![both(&|_| true)],
            _ => self.starts.iter().map(|start| both(&|span| span.sentences.contains(start))).collect(),
        }
    }

    /// The indices of the sentences that one has marked with some technique and the other has not.
    pub fn differing(&self) -> BTreeSet<usize> {
        let of_sentences = self.techniques.iter().filter(|technique| !is_of_whole_story(technique));
        let cases = of_sentences.flat_map(|technique| self.cases(&[technique]).into_iter().enumerate());
        cases.filter(|(_, (judge, reference))| judge != reference).map(|(index, _)| index).collect()
    }
}

/// `sides` heads the counts of the judge and of the reference.
pub fn table(
    title: &str,
    sides: [&str; 2],
    narratives: &[Compared<'_>],
    every_interval: bool,
) -> Option<Table> {
    narratives.first()?;
    let all = Techniques::papers_and(narratives.iter().map(|one| &one.techniques));
    let (of_story, of_sentences): (Vec<_>, Vec<_>) = all.iter().partition(|one| is_of_whole_story(one));
    let (figurative, others): (Vec<&Technique>, Vec<_>) =
        of_sentences.iter().partition(|one| is_figurative(one));
    let row = |name: &str, classes: &[&[&Technique]]| {
        let confusion = |one: &Compared<'_>| classes.iter().flat_map(|class| one.cases(class)).collect();
        let each: Vec<Confusion> = narratives.iter().map(confusion).collect();
        let total = |count: fn(Confusion) -> u32| each.iter().map(|&one| count(one) as usize).sum();
        let differing = narratives.iter().zip(&each).filter(|(_, confusion)| confusion.differing() > 0);
        let trials: Vec<usize> = differing.filter_map(|(narrative, _)| narrative.trial).collect();
        let found = agreement(&each);
        let cells = [
            Cell::label("technique", name).with("narratives", narratives.len()),
            Cell::estimate("precision", found.precision, every_interval),
            Cell::estimate("recall", found.recall, every_interval),
            Cell::estimate("F1", found.f1, true),
            Cell { header: "κ".into(), ..Cell::decimal("kappa", found.kappa, 2) },
            Cell::count(sides[0], total(Confusion::by_judge)),
            Cell::count(sides[1], total(Confusion::by_reference)),
            Cell::count("differ", total(Confusion::differing)),
        ];
        cells.map(|cell| cell.opening(trials.clone())).into()
    };
    let alone = |technique: &&Technique| row(technique.name(), &[&[*technique]]);
    let classes: Vec<&[&Technique]> = others.chunks(1).chain([&figurative[..]]).collect();
    let together = [row("figurative", &[&figurative]), row("overall", &classes)];
    let rows = of_sentences.iter().map(alone).chain(together).chain(of_story.iter().map(alone));
    Table::new(Report::Judges, title, rows.collect())
}

/// Says how to read such a table.
pub fn explain(table: &mut Table) {
    let papers = Techniques::papers();
    let named = |chosen: fn(&Technique) -> bool| {
        papers.iter().filter(|one| chosen(one)).map(Technique::words).collect::<Vec<_>>().join(", ")
    };
    table.note(&format!(
        "Counts are of sentences. \"figurative\" takes {} as one class, and \"overall\" pools it with the other techniques.",
        named(is_figurative)
    ));
    table.note(&format!(
        "The last row, {}, counts whole narratives and is no part of \"overall\".",
        named(is_of_whole_story)
    ));
    table.note("In brackets: 95% intervals, which take narratives rather than sentences as independent. κ is Cohen's.");
}
