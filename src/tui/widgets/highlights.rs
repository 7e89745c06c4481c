//! How highlights look: on a story, in its legend, and beneath it.

use std::cmp::Reverse;
use std::ops::Range;

use ratatui::prelude::{Line, Style};

use super::{add_to_legend, words, wrapped};
use crate::text;
use crate::trial::{Counts, Span, Technique};
use crate::tui::theme::Theme;

/// Styles the highlights' words. The shorter lies on top, and where two techniques meet the words are underlined in
/// the other's colour.
pub fn marks(theme: &Theme, highlights: &[&Span]) -> Vec<(Range<usize>, Style)> {
    let mut spans: Vec<&Span> = highlights.iter().copied().filter(|span| !span.whole_story).collect();
    spans.sort_by_key(|span| Reverse(span.highlight().len()));
    let mut marks: Vec<_> =
        spans.iter().map(|span| (span.highlight(), theme.highlight(&span.technique))).collect();
    for (index, over) in spans.iter().enumerate() {
        for under in spans[..index].iter().filter(|under| under.technique != over.technique) {
            let (upper, lower) = (over.highlight(), under.highlight());
            let both = upper.start.max(lower.start)..upper.end.min(lower.end);
            if !both.is_empty() {
                marks.push((both, theme.tag(&under.technique).underlined().bold()));
            }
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

/// Names the techniques that were found, as in `AN analogy 9 · ME metaphor 1`, in lines of `width`.
/// A technique that is a property of the whole story has `throughout` for a count. All but `only` are dimmed.
pub fn legend(
    theme: &Theme,
    counts: &Counts,
    highlights: &[&Span],
    only: Option<&Technique>,
    width: u16,
) -> Vec<Line<'static>> {
    let mut lines: Vec<Line<'static>> = Vec::new();
    let is_throughout = |technique: &Technique| {
        highlights.iter().any(|span| span.whole_story && span.technique == *technique)
    };
    for (technique, count) in counts.iter().filter(|(_, count)| *count > 0) {
        let count =
            if is_throughout(technique) && count == 1 { "throughout".into() } else { count.to_string() };
        let style = match only {
            None => theme.tag(technique).bold(),
            Some(only) if only == technique => theme.tag(technique).bold().reversed(),
            Some(_) => theme.dim,
        };
        let entry = words(format!("{} {} {count}", technique.tag(), technique.words()), style);
        add_to_legend(&mut lines, entry.into(), words(" · ", theme.dim), width);
    }
    if lines.is_empty() {
        lines.push(words("no technique found", theme.dim).into());
    }
    lines
}

/// A rule with the highlight's technique and `detail`, and under it the judge's reason.
pub fn reason(theme: &Theme, span: &Span, detail: &str, width: u16) -> Vec<Line<'static>> {
    let technique = &span.technique;
    let title = format!("── {} {} · {detail} ", technique.tag(), technique.words());
    let rule = "─".repeat(usize::from(width).saturating_sub(text::width(&title)));
    let whole_story = if span.whole_story { "A property of the whole story. " } else { "" };
    let reason = format!("{whole_story}{}", span.reason.trim());
    let mut lines = vec![Line::from(words(title + &rule, theme.tag(technique)))];
    lines.extend(wrapped(reason.trim(), width, Style::new().italic()));
    lines.retain(|line| line.width() > 0);
    lines
}
