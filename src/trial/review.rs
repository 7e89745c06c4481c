//! A user's own labels on a narrative, apart from any judge's. The serialised form is part of the store's format.

use serde::{Deserialize, Serialize};

use super::{Judgement, Span, Technique, Techniques};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Review {
    /// In the order of [`Span::place`].
    pub marks: Vec<Span>,
    /// A judge's spans that were rejected or changed, and so are not suggested again.
    pub rejected: Vec<Span>,
    /// The techniques that the user looked for.
    pub techniques: Techniques,
    /// Where each sentence starts.
    pub starts: Vec<usize>,
    /// The starts of the sentences that follow a line break. An analogy ends before each, as a judge's does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paragraph_starts: Vec<usize>,
    /// Whether `marks` are all the uses. Only such a review counts in a report.
    pub done: bool,
    /// Whether the narrative was served in random order, and not picked.
    pub sampled: bool,
    /// Whether a judge's marks were on show before the review was done, which draws labels towards them.
    pub saw_judge: bool,
}

impl Review {
    pub fn new(narrative: &str, techniques: Techniques) -> Self {
        let sentences = crate::text::sentences(narrative);
        let breaks = sentences.windows(2).filter(|pair| narrative[pair[0].end..pair[1].start].contains('\n'));
        Self {
            marks: Vec::new(),
            rejected: Vec::new(),
            techniques,
            starts: sentences.iter().map(|sentence| sentence.start).collect(),
            paragraph_starts: breaks.map(|pair| pair[1].start).collect(),
            done: false,
            sampled: false,
            saw_judge: false,
        }
    }

    /// Whether the review counts towards correcting a judge's counts.
    pub fn is_in_sample(&self) -> bool {
        self.done && self.sampled
    }

    /// The judge's spans on which the user has not decided.
    pub fn undecided<'a>(&self, judged: &'a [Span]) -> impl Iterator<Item = &'a Span> {
        let is_decided = |span: &Span| {
            self.rejected.iter().any(|rejected| rejected.place() == span.place())
                || self.marks.iter().any(|mark| is_same_use(mark, span))
        };
        judged.iter().filter(move |span| !self.done && !is_decided(span))
    }

    /// The user's marks, and what is left of the judge's.
    pub fn over<'a>(&'a self, judged: &'a [Span]) -> Vec<&'a Span> {
        let mut spans: Vec<&Span> = self.marks.iter().chain(self.undecided(judged)).collect();
        spans.sort_by_key(|span| span.place());
        spans
    }

    /// Counts a technique's uses in the way that the judgement `like` does. `None` if the user did not look for it.
    pub fn count(&self, technique: &Technique, like: &Judgement) -> Option<usize> {
        if !self.techniques.contains(technique) {
            return None;
        }
        let marks: Vec<&Span> = self.marks.iter().filter(|mark| mark.technique == *technique).collect();
        if !like.by_sentence {
            Some(marks.len())
        } else if marks.iter().any(|mark| mark.whole_story) {
            Some(1)
        } else {
            let (mut uses, mut follows_use) = (0, false);
            for start in &self.starts {
                let is_marked = marks.iter().any(|mark| mark.covers(*start));
                let goes_on =
                    follows_use && technique.name() == "analogy" && !self.paragraph_starts.contains(start);
                uses += usize::from(is_marked && !goes_on);
                follows_use = is_marked;
            }
            Some(uses)
        }
    }

    pub fn mark(&mut self, span: Span) {
        if let Err(at) = self.marks.binary_search_by_key(&span.place(), Span::place) {
            self.marks.insert(at, span);
        }
    }

    /// Takes away a mark of the user's or of the judge's.
    pub fn reject(&mut self, span: &Span, judged: &[Span]) {
        self.marks.retain(|mark| mark.place() != span.place());
        let same = judged.iter().filter(|other| is_same_use(other, span) && !self.rejected.contains(other));
        self.rejected.extend(same.cloned().collect::<Vec<_>>());
    }
}

fn is_same_use(a: &Span, b: &Span) -> bool {
    a.place() == b.place() || (a.whole_story && b.whole_story && a.technique == b.technique)
}
