//! What a judge found in a narrative. The serialised forms are part of the store's format.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Technique, Techniques};

/// One use of a technique. Ranges are bytes of the narrative.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub technique: Technique,
    /// From the start of the use's first sentence to the end of its last.
    pub sentences: Range<usize>,
    /// The words that show the technique, inside those sentences.
    pub quote: Option<Range<usize>>,
    pub reason: String,
    /// The use is a property of the story rather than of some sentences, so it is neither tinted nor cut.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub whole_story: bool,
}

impl Span {
    /// A use at the bytes `quote`, given the narrative's `sentences`. `None` if the quote touches no sentence.
    pub fn at(technique: Technique, quote: Range<usize>, sentences: &[Range<usize>]) -> Option<Self> {
        let mut touched = sentences.iter().filter(|one| one.start < quote.end && quote.start < one.end);
        let first = touched.next()?;
        let sentences = first.start..touched.next_back().unwrap_or(first).end;
        let quote = quote.start.max(sentences.start)..quote.end.min(sentences.end);
        Some(Self { technique, sentences, quote: Some(quote), reason: String::new(), whole_story: false })
    }

    /// A use that is a property of the whole story, given its `sentences`. `None` if there are none.
    pub fn throughout(technique: Technique, sentences: &[Range<usize>]) -> Option<Self> {
        let sentences = sentences.first()?.start..sentences.last()?.end;
        Some(Self { technique, sentences, quote: None, reason: String::new(), whole_story: true })
    }

    /// The bytes to tint: the quote, or else the sentences.
    pub fn highlight(&self) -> Range<usize> {
        self.quote.as_ref().unwrap_or(&self.sentences).clone()
    }

    /// Whether the use is in the sentence that starts at this byte.
    pub fn covers(&self, sentence: usize) -> bool {
        !self.whole_story && self.sentences.contains(&sentence)
    }

    /// A key that orders spans. Two spans with the same key are the same use.
    pub fn place(&self) -> (bool, usize, usize, usize) {
        (self.whole_story, self.highlight().start, self.highlight().end, self.technique.position())
    }
}

/// What a judge's reply left unsaid, so that its counts may be too low.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gaps {
    /// Uses that were broken, or that point at no part of the narrative.
    pub unreadable: u32,
    /// Uses of a technique that the judge was not asked for.
    #[serde(default)]
    pub unknown: u32,
    /// Sentences that the judge passed over, where it was to go through them all.
    #[serde(default)]
    pub skipped: u32,
    /// The reply was cut off or reached its limit of uses.
    pub partial: bool,
}

impl Gaps {
    pub fn any(self) -> bool {
        self != Self::default()
    }

    /// Sums up the gaps of several judgements, as in `2 lists cut off, 1 unreadable use`.
    pub fn words(all: impl Iterator<Item = Self> + Clone) -> String {
        let mut parts = Vec::new();
        let mut add =
            |count: fn(Self) -> u32, one: &str, many: &str| match all.clone().map(count).sum::<u32>() {
                0 => {}
                1 => parts.push(format!("1 {one}")),
                count => parts.push(format!("{count} {many}")),
            };
        add(|gaps| gaps.partial.into(), "list cut off", "lists cut off");
        add(|gaps| gaps.unreadable, "unreadable use", "unreadable uses");
        add(|gaps| gaps.unknown, "use of an unknown technique", "uses of unknown techniques");
        add(|gaps| gaps.skipped, "sentence passed over", "sentences passed over");
        parts.join(", ")
    }
}

/// The uses of techniques that one judge found in one narrative.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Judgement {
    /// In the order of [`Span::place`].
    pub spans: Vec<Span>,
    #[serde(flatten)]
    pub gaps: Gaps,
    /// What the judge looked for.
    #[serde(default = "Techniques::papers", skip_serializing_if = "Techniques::is_papers")]
    pub techniques: Techniques,
    /// Where each sentence starts, so that judges can be compared without the text.
    #[serde(default)]
    pub starts: Vec<usize>,
    /// The judge went sentence by sentence, so that each sentence of a longer use counts, unless that is an analogy.
    #[serde(default)]
    pub by_sentence: bool,
}

impl Judgement {
    pub fn counts(&self) -> Counts {
        Counts::of_spans(&self.spans, &self.techniques)
    }

    /// Whether the sentence that starts at this byte uses a technique.
    pub fn uses_at(&self, technique: &Technique, sentence: usize) -> bool {
        self.spans.iter().any(|span| span.technique == *technique && span.covers(sentence))
    }
}

/// The uses of each technique that a judge looked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counts {
    pub techniques: Techniques,
    /// In the order of `techniques`.
    pub uses: Arc<[u32]>,
}

impl Counts {
    pub fn of_spans<'a>(spans: impl IntoIterator<Item = &'a Span>, techniques: &Techniques) -> Self {
        let spans = Vec::from_iter(spans);
        let uses =
            |technique: &Technique| spans.iter().filter(|span| span.technique == *technique).count() as u32;
        Self { techniques: techniques.clone(), uses: techniques.iter().map(uses).collect() }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Technique, u32)> {
        self.techniques.iter().zip(self.uses.iter().copied())
    }

    /// The number of uses of a technique. `None` if the judge did not look for it.
    pub fn of(&self, technique: &Technique) -> Option<u32> {
        self.iter().find(|(counted, _)| *counted == technique).map(|(_, uses)| uses)
    }
}
