//! The tags beside a narrative. Spans that overlap stand in lanes side by side.

use std::ops::Range;

use ratatui::prelude::{Line, Span};

use crate::text::{self, Document};
use crate::trial::{self, Technique};
use crate::tui::theme::Theme;

#[derive(Clone, PartialEq)]
struct Stretch {
    technique: Technique,
    bytes: Range<usize>,
    is_undecided: bool,
}

pub struct Gutter {
    lanes: Vec<Vec<Stretch>>,
    tag_width: usize,
}

impl Gutter {
    /// The width of a gutter with two lanes.
    pub const TWO_LANES: u16 = 7;

    /// `undecided` are a judge's spans that await the user's word. A property of the whole story has no lane.
    pub fn new(narrative: &str, spans: &[&trial::Span], undecided: &[&trial::Span], pane_width: u16) -> Self {
        let most = usize::from(pane_width / 20).clamp(2, 5);
        let mut spans: Vec<_> = spans.iter().filter(|span| !span.whole_story).collect();
        spans.sort_by_key(|span| span.sentences.start);
        let tag_width = spans.iter().map(|span| span.technique.tag().len()).fold(2, usize::max);
        let mut lanes: Vec<Vec<Stretch>> = vec![Vec::new()];
        for span in spans {
            // Neighbouring sentences of one line can share a row, so they count as overlapping.
            let is_apart = |other: &Stretch| {
                let between = narrative.get(other.bytes.end..span.sentences.start);
                between.is_some_and(|text| text.len() >= usize::from(pane_width) || text.contains('\n'))
            };
            let is_free = |lane: &Vec<Stretch>| {
                lane.iter().all(|other| other.technique == span.technique || is_apart(other))
            };
            let lane = lanes.iter().position(is_free).unwrap_or(lanes.len().min(most - 1));
            lanes.resize(lanes.len().max(lane + 1), Vec::new());
            let (technique, bytes) = (span.technique.clone(), span.sentences.clone());
            lanes[lane].push(Stretch { technique, bytes, is_undecided: undecided.contains(span) });
        }
        Self { lanes, tag_width }
    }

    /// At least `width` wide, so that the text beside it does not move.
    pub fn widened(mut self, width: u16) -> Self {
        while self.width() < width {
            self.lanes.push(Vec::new());
        }
        self
    }

    pub fn width(&self) -> u16 {
        ((self.tag_width + 1) * self.lanes.len()) as u16 + 1
    }

    /// A span's tag stands on its first row, and on the top row if it began above. `+` is another beneath it.
    pub fn line(&self, theme: &Theme, document: &Document, row: usize, is_top: bool) -> Line<'static> {
        let here = document.row(row).map(|row| row.source()).unwrap_or_default();
        let above =
            row.checked_sub(1).and_then(|row| document.row(row)).map(|row| row.source()).unwrap_or_default();
        let cell = |lane: &Vec<Stretch>| {
            let on = |row: &Range<usize>| {
                Vec::from_iter(lane.iter().filter(|one| !row.is_empty() && text::overlap(&one.bytes, row)))
            };
            let (now, before) = (on(&here), on(&above));
            let Some(shown @ Stretch { technique, .. }) = now.last() else {
                return Span::raw(" ".repeat(self.tag_width + 1));
            };
            let tag = if is_top || before.last() != Some(shown) { technique.tag() } else { "" };
            let bar = match now.iter().any(|other| other.technique != *technique) {
                true => "+",
                false if shown.is_undecided => "?",
                false => "▐",
            };
            Span::styled(format!("{tag:0$}{bar}", self.tag_width), theme.tag(technique).bold())
        };
        self.lanes.iter().map(cell).collect()
    }
}
