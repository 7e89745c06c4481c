//! The tags beside a narrative. Spans that overlap stand in lanes side by side.

use std::ops::Range;

use ratatui::text::{Line, Span};

use crate::text::Document;
use crate::trial::{self, Technique};
use crate::tui::theme::Theme;

pub struct Gutter {
    lanes: Vec<Vec<(Technique, Range<usize>)>>,
    tag_width: usize,
}

impl Gutter {
    pub fn new<'a>(spans: impl Iterator<Item = &'a trial::Span>, pane_width: u16) -> Self {
        let most = usize::from(pane_width / 20).clamp(2, 5);
        let mut spans: Vec<_> = spans.collect();
        spans.sort_by_key(|span| span.sentences.start);
        let tag_width = spans.iter().map(|span| span.technique.tag().len()).fold(2, usize::max);
        let mut lanes: Vec<Vec<(Technique, Range<usize>)>> = vec![Vec::new()];
        for span in spans {
            // Neighbouring sentences can share a row, so they count as overlapping.
            let is_free = |lane: &Vec<(Technique, Range<usize>)>| {
                lane.iter().all(|(other, bytes)| {
                    *other == span.technique
                        || bytes.end + usize::from(pane_width) / 2 <= span.sentences.start
                })
            };
            let lane = lanes.iter().position(is_free).unwrap_or(lanes.len().min(most - 1));
            lanes.resize(lanes.len().max(lane + 1), Vec::new());
            lanes[lane].push((span.technique.clone(), span.sentences.clone()));
        }
        Self { lanes, tag_width }
    }

    pub fn width(&self) -> u16 {
        ((self.tag_width + 1) * self.lanes.len()) as u16 + 1
    }

    /// A span's tag stands on its first row, and on the top row if it began above. `+` is another beneath it.
    pub fn line(&self, theme: &Theme, document: &Document, row: usize, is_top: bool) -> Line<'static> {
        let here = document.row(row).map(|row| row.source()).unwrap_or_default();
        let above =
            row.checked_sub(1).and_then(|row| document.row(row)).map(|row| row.source()).unwrap_or_default();
        let cell = |lane: &Vec<(Technique, Range<usize>)>| {
            let on = |bytes: &Range<usize>| -> Vec<_> {
                lane.iter()
                    .filter(|(_, span)| !bytes.is_empty() && span.start < bytes.end && bytes.start < span.end)
                    .collect()
            };
            let (now, before) = (on(&here), on(&above));
            let Some(shown @ (technique, _)) = now.last() else {
                return Span::raw(" ".repeat(self.tag_width + 1));
            };
            let tag = if is_top || before.last() != Some(shown) { technique.tag() } else { "" };
            let bar = if now.iter().any(|(other, _)| other != technique) { "+" } else { "▐" };
            Span::styled(format!("{tag:0$}{bar}", self.tag_width), theme.tag(technique).bold())
        };
        self.lanes.iter().map(cell).collect()
    }
}
