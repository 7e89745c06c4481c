//! Two sets of marks on the same narratives, compared sentence by sentence.

use std::collections::BTreeSet;

use super::statistics::{Confusion, agreement};
use super::{Cell, Report, Table};
use crate::method::judge::{is_figurative, is_of_whole_story};
use crate::trial::{Span, Technique, Techniques};

/// Techniques that count as one: a mark of any of them is a mark of the class.
type TechniqueClass<'a> = &'a [&'a Technique];

/// One narrative, as a judge has marked it and as the reference has.
pub struct Compared<'a> {
    pub judge: &'a [Span],
    pub reference: &'a [Span],
    /// Where each sentence starts.
    pub starts: &'a [usize],
    /// The techniques that both have looked for.
    pub techniques: Techniques,
    /// The index in `Results::trials` of a trial that has the narrative.
    pub trial: Option<usize>,
}

impl Compared<'_> {
    /// For each sentence, whether the judge and the reference have marked it with `class`. The technique of the
    /// whole story is one case, however many sentences have it.
    fn cases(&self, class: TechniqueClass) -> Vec<(bool, bool)> {
        if !class.iter().all(|technique| self.techniques.contains(technique)) {
            return Vec::new();
        }
        let is_of_class = |span: &Span| class.contains(&&span.technique);
        if matches!(class, [technique] if is_of_whole_story(technique)) {
            return vec![(self.judge.iter().any(is_of_class), self.reference.iter().any(is_of_class))];
        }
        let is_marked = |spans: &[Span], start| {
            spans.iter().any(|span| is_of_class(span) && span.sentences.contains(start))
        };
        self.starts
            .iter()
            .map(|start| (is_marked(self.judge, start), is_marked(self.reference, start)))
            .collect()
    }

    /// The indices of the sentences that only one side has marked with some technique.
    pub fn differing(&self) -> BTreeSet<usize> {
        let of_sentences = self.techniques.iter().filter(|technique| !is_of_whole_story(technique));
        let cases = of_sentences.flat_map(|technique| self.cases(&[technique]).into_iter().enumerate());
        cases.filter(|(_, (judge, reference))| judge != reference).map(|(index, _)| index).collect()
    }
}

/// Makes the table of agreement, or `None` without narratives. `sides` has the headers of the judge's count and of
/// the reference's. F1 always shows its interval, and with `every_interval` precision and recall do too.
pub fn table(
    title: &str,
    sides: [&str; 2],
    narratives: &[Compared<'_>],
    every_interval: bool,
) -> Option<Table> {
    if narratives.is_empty() {
        return None;
    }
    let row = |name: &str, classes: &[TechniqueClass]| {
        let mut confusions = Vec::new();
        let mut differing_trials = Vec::new();
        for narrative in narratives {
            let confusion: Confusion = classes.iter().flat_map(|class| narrative.cases(class)).collect();
            if confusion.differing() > 0 {
                differing_trials.extend(narrative.trial);
            }
            confusions.push(confusion);
        }
        let total = |count: fn(Confusion) -> u32| confusions.iter().map(|&one| count(one) as usize).sum();
        let found = agreement(&confusions);
        let share = if every_interval { Cell::estimate } else { Cell::bare_estimate };
        let cells = [
            Cell::label("technique", name).with("narratives", narratives.len()),
            share("precision", found.precision),
            share("recall", found.recall),
            Cell::estimate("F1", found.f1),
            Cell { header: "κ".into(), ..Cell::decimal("kappa", found.kappa, 2) },
            Cell::count(sides[0], total(Confusion::by_judge)),
            Cell::count(sides[1], total(Confusion::by_reference)),
            Cell::count("differ", total(Confusion::differing)),
        ];
        cells.map(|cell| cell.opening(differing_trials.clone())).to_vec()
    };

    let all = Techniques::papers_and(narratives.iter().map(|narrative| &narrative.techniques));
    let (of_story, of_sentences): (Vec<_>, Vec<_>) = all.iter().partition(|one| is_of_whole_story(one));
    let (figurative, others): (Vec<&Technique>, Vec<_>) =
        of_sentences.iter().partition(|one| is_figurative(one));
    let mut overall: Vec<TechniqueClass> = others.chunks(1).collect();
    overall.push(&figurative);

    let mut rows: Vec<_> =
        of_sentences.iter().map(|&technique| row(technique.name(), &[&[technique]])).collect();
    rows.push(row("figurative", &[&figurative]));
    rows.push(row("overall", &overall));
    rows.extend(of_story.iter().map(|&technique| row(technique.name(), &[&[technique]])));
    Table::new(Report::Judges, title, rows)
}

/// Makes the table for texts that are each labelled figurative or literal as a whole, or `None` without any.
pub fn figurative_table(title: &str, texts: &[Compared<'_>]) -> Option<Table> {
    if texts.is_empty() {
        return None;
    }
    let has_figure = |spans: &[Span]| spans.iter().any(|span| is_figurative(&span.technique));
    let cases: Vec<_> =
        texts.iter().map(|text| (has_figure(text.judge), has_figure(text.reference))).collect();
    let each: Vec<Confusion> = cases.iter().map(|&case| Confusion::from_iter([case])).collect();
    let (found, all) = (agreement(&each), Confusion::from_iter(cases));
    let row = vec![
        Cell::label("technique", "figurative").with("sentences", texts.len()),
        Cell::estimate("balanced accuracy", found.balanced_accuracy()),
        Cell::bare_estimate("recall", found.recall),
        Cell::bare_estimate("specificity", found.specificity),
        Cell::bare_estimate("precision", found.precision),
        Cell::estimate("F1", found.f1),
        Cell::count("marked", all.by_judge() as usize),
        Cell::count("labelled", all.by_reference() as usize),
    ];
    let mut table = Table::new(Report::Judges, title, vec![row])?;
    table.note(
        "Recall is the share of figurative sentences that got an analogy or a metaphor, and specificity the share of \
         literal ones that got none. Balanced accuracy is their mean, and 0.5 by chance. In brackets: 95% intervals.",
    );
    Some(table)
}

/// Adds the notes that say how to read a table of agreement.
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
