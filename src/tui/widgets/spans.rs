//! How the uses of techniques look: on a narrative, on its border, and beneath it.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::{Canvas, split_top, words, wrapped};
use crate::text;
use crate::trial::Span;
use crate::tui::theme::Theme;

pub fn marks(theme: &Theme, spans: &[&Span]) -> Vec<(Range<usize>, Style)> {
    let mut spans: Vec<&Span> = spans.iter().copied().filter(|span| !span.whole_story).collect();
    // The shorter lies on top, and where two techniques meet the words are underlined in the other's colour.
    spans.sort_by_key(|span| std::cmp::Reverse(span.highlight().len()));
    let mut marks: Vec<_> =
        spans.iter().map(|span| (span.highlight(), theme.highlight(&span.technique))).collect();
    for (index, over) in spans.iter().enumerate() {
        for under in spans[..index].iter().filter(|under| under.technique != over.technique) {
            let (a, b) = (over.highlight(), under.highlight());
            let both = a.start.max(b.start)..a.end.min(b.end);
            marks.extend((!both.is_empty()).then(|| (both, theme.tag(&under.technique).underlined().bold())));
        }
    }
    marks
}

pub fn selected(theme: &Theme, span: &Span) -> Option<(Range<usize>, Style)> {
    match &span.quote {
        Some(quote) => {
            Some((quote.clone(), Style { bg: theme.text.bg, ..theme.tag(&span.technique) }.reversed()))
        }
        None if span.whole_story => None,
        // Whole sentences in reverse would glare.
        None => Some((span.sentences.clone(), theme.highlight(&span.technique).bold())),
    }
}

/// `PD throughout`, followed by a separator.
pub fn throughout(theme: &Theme, spans: &[&Span], mark: &str) -> Vec<ratatui::text::Span<'static>> {
    let parts = |span: &&Span| {
        let tag = format!("{} throughout{mark}", span.technique.tag());
        vec![words(tag, theme.tag(&span.technique).bold()), words(" · ", theme.dim)]
    };
    spans.iter().find(|span| span.whole_story).map(parts).unwrap_or_default()
}

/// A rule with the span's technique and `detail`, and under it the reason.
pub fn reason(theme: &Theme, span: &Span, detail: &str, width: u16) -> Vec<Line<'static>> {
    let technique = &span.technique;
    let title = format!("── {} {} · {detail} ", technique.tag(), technique.words());
    let rule = "─".repeat(usize::from(width).saturating_sub(text::width(&title)));
    let reason = match (span.reason.trim(), span.whole_story) {
        ("", true) => "A property of the whole story.".into(),
        (reason, true) => format!("A property of the whole story. {reason}"),
        (reason, false) => reason.into(),
    };
    let reason = wrapped(&reason, width, Style::new().italic()).into_iter().filter(|line| line.width() > 0);
    [Line::styled(title + &rule, theme.tag(technique))].into_iter().chain(reason).collect()
}

impl Canvas<'_> {
    /// Draws lines at the foot of an area, in at most half of it, and returns what is left.
    pub fn foot(&mut self, area: Rect, lines: Vec<Line<'static>>) -> Rect {
        let [rest, foot] =
            split_top(area, usize::from(area.height) - lines.len().min(usize::from(area.height / 2)));
        self.lines(foot, lines);
        rest
    }
}
