//! Markdown and mathematics as the page's blocks, with a judge's highlights in place.

use minijinja::{Value, context};

use crate::text::{self, Flow, Ink, LineKind, Look, Mode, Row};
use crate::trial::Span;

/// Glyphs in a row that look alike and lie in the same spans.
struct Run {
    text: String,
    look: Look,
    /// Indices into the spans.
    spans: Vec<usize>,
}

struct Highlighter<'a> {
    /// The shortest first, since the innermost gives the colour.
    spans: Vec<&'a Span>,
    /// For each span, whether its tag has been set.
    is_tagged: Vec<bool>,
}

/// Spans may overlap each other and any markup. Those that lie outside `source` are skipped.
pub fn blocks(source: &str, mode: Mode, spans: &[Span]) -> Value {
    let mut spans: Vec<&Span> =
        spans.iter().filter(|span| !span.whole_story && source.get(span.highlight()).is_some()).collect();
    spans.sort_by_key(|span| span.highlight().len());
    let mut highlighter = Highlighter { is_tagged: vec![false; spans.len()], spans };
    let (mut blocks, mut after_gap) = (Vec::new(), false);
    for flow in text::flow(source, mode) {
        let is_gap = matches!(flow, Flow::Gap);
        blocks.extend(highlighter.block(flow, after_gap));
        after_gap = is_gap;
    }
    Value::from_iter(blocks)
}

impl Highlighter<'_> {
    fn block(&mut self, flow: Flow, after_gap: bool) -> Option<Value> {
        Some(match flow {
            Flow::Gap => return None,
            Flow::Rule => context! { element => "hr" },
            Flow::Line { kind, indent, label, text } => {
                let (element, indent) = match kind {
                    LineKind::Heading => ("h5", 0),
                    LineKind::Quote => ("blockquote", 0),
                    LineKind::Text | LineKind::Verbatim => ("p", indent),
                };
                context! { element, after_gap, indent, label, lines => self.lines(&[text]) }
            }
            Flow::Code(lines) => context! { element => "pre", lines => self.lines(&lines) },
            Flow::Formula(lines) => {
                let element = if lines.len() > 1 { "pre" } else { "p" };
                context! { element, is_formula => true, lines => self.lines(&lines) }
            }
            Flow::Table(rows) => {
                context! { element => "table", rows => Value::from_iter(rows.iter().map(|row| self.lines(row))) }
            }
        })
    }

    fn lines(&mut self, rows: &[Row]) -> Value {
        rows.iter().map(|row| self.line(row)).collect()
    }

    /// The stretches of a line, cut wherever a span starts or ends.
    fn line(&mut self, row: &Row) -> Value {
        let mut runs: Vec<Run> = Vec::new();
        let within = row.source();
        let ranges = self.spans.iter().map(|span| span.highlight()).enumerate();
        let near: Vec<_> =
            ranges.filter(|(_, span)| span.start < within.end && within.start < span.end).collect();
        for glyph in row.glyphs() {
            let over = near
                .iter()
                .filter(|(_, span)| span.start < glyph.source.end && glyph.source.start < span.end);
            let spans: Vec<usize> = over.map(|&(index, _)| index).collect();
            match runs.last_mut() {
                Some(run) if run.look == glyph.look && run.spans == spans => run.text += glyph.text,
                _ => runs.push(Run { text: glyph.text.into(), look: glyph.look, spans }),
            }
        }
        runs.chunk_by(|a, b| a.spans == b.spans).map(|runs| self.stretch(runs)).collect()
    }

    /// `runs` all lie in the same spans.
    fn stretch(&mut self, runs: &[Run]) -> Value {
        let (mut tags, mut reasons) = (Vec::new(), Vec::new());
        for &index in &runs[0].spans {
            let Span { technique, reason, .. } = self.spans[index];
            if !std::mem::replace(&mut self.is_tagged[index], true) {
                tags.push(technique.tag());
            }
            reasons.push(format!("{}: {reason}", technique.words()));
        }
        let run =
            |run: &Run| context! { text => &run.text, elements => Value::from_iter(elements(run.look)) };
        context! {
            tags => Value::from_iter(tags),
            technique => runs[0].spans.first().map(|&index| self.spans[index].technique.tag()),
            reasons => reasons.join("\n"),
            runs => Value::from_iter(runs.iter().map(run)),
        }
    }
}

/// A link is only underlined, since a model wrote its address.
fn elements(look: Look) -> impl Iterator<Item = &'static str> {
    let all = [
        (look.bold && look.ink != Ink::Heading, "b"),
        (look.italic, "i"),
        (look.strike, "s"),
        (look.ink == Ink::Code, "code"),
        (look.ink == Ink::Math, "var"),
        (look.ink == Ink::Link, "u"),
    ];
    all.into_iter().filter_map(|(applies, element)| applies.then_some(element))
}
