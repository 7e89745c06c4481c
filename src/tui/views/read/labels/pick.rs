//! What is selected while labelling.

use std::ops::Range;

use crate::text;
use crate::trial::Span;

#[derive(Clone, Debug, PartialEq)]
pub enum Selected {
    Span(Span),
    /// Bytes of the story that are yet to be marked.
    Words(Range<usize>),
}

impl Selected {
    pub fn bytes(&self) -> Range<usize> {
        match self {
            Self::Span(span) => span.highlight(),
            Self::Words(bytes) => bytes.clone(),
        }
    }

    pub fn span(&self) -> Option<&Span> {
        if let Self::Span(span) = self { Some(span) } else { None }
    }

    /// Orders picks as they are read. A property of the whole story comes last.
    pub fn place(&self) -> (bool, usize, usize, usize) {
        self.span().map_or((false, self.bytes().start, self.bytes().end, usize::MAX), Span::place)
    }
}

/// Every span, and every sentence in which none begins, in order.
pub fn stops(story: &str, spans: &[&Span]) -> Vec<Selected> {
    let is_bare = |sentence: &Range<usize>| {
        spans.iter().all(|span| span.whole_story || !sentence.contains(&span.highlight().start))
    };
    let bare = text::sentences(story).into_iter().filter(is_bare).map(Selected::Words);
    let mut stops: Vec<Selected> =
        bare.chain(spans.iter().map(|&span| Selected::Span(span.clone()))).collect();
    stops.sort_by_key(Selected::place);
    stops
}
