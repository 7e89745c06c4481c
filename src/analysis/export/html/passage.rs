//! Turns a text in Markdown and LaTeX into HTML, with a judge's highlights in place.
//!
//! A page can hold millions of words, which a template renders too slowly, so this file writes the markup itself.

use minijinja::Value;

use crate::analysis::export::templates::{escape, push_escaped};
use crate::text::{self, Flow, Ink, LineKind, Look, Mode, Row};
use crate::trial::Span;

/// Returns the HTML of `source`. Spans may overlap each other and any markup. A span outside `source` is skipped.
pub fn blocks(source: &str, mode: Mode, spans: &[Span]) -> Value {
    let mut spans: Vec<&Span> =
        spans.iter().filter(|span| !span.whole_story && source.get(span.highlight()).is_some()).collect();
    spans.sort_by_key(|span| span.highlight().len());
    let mut writer = PassageWriter { html: String::new(), is_tagged: vec![false; spans.len()], spans };
    let mut follows_gap = false;
    for block in text::flow(source, mode) {
        writer.block(&block, if follows_gap { " class=\"gap\"" } else { "" });
        follows_gap = matches!(block, Flow::Gap);
    }
    Value::from_safe_string(writer.html)
}

struct PassageWriter<'a> {
    html: String,
    /// The shortest comes first, since the innermost span gives a highlight its colour.
    spans: Vec<&'a Span>,
    /// For each span, whether its technique's tag has been written.
    is_tagged: Vec<bool>,
}

impl PassageWriter<'_> {
    /// Writes a block. `class` is the attribute for a line of text.
    fn block(&mut self, block: &Flow, class: &str) {
        match block {
            Flow::Gap => {}
            Flow::Rule => self.html += "<hr>",
            Flow::Line { kind, indent, label, text } => {
                let element = match kind {
                    LineKind::Heading => "h5",
                    LineKind::Quote => "blockquote",
                    LineKind::Text | LineKind::Verbatim => "p",
                };
                self.html.extend(["<", element, class]);
                if element == "p" && *indent > 0 {
                    self.html += &format!(" style=\"margin-left:{indent}ch\"");
                }
                self.html += ">";
                if !label.is_empty() {
                    self.html += &format!("<span class=\"label\">{} </span>", escape(label));
                }
                self.row(text);
                self.html.extend(["</", element, ">"]);
            }
            Flow::Code(rows) => self.rows("<pre>", rows, "</pre>"),
            Flow::Formula(rows) if rows.len() > 1 => self.rows("<pre class=\"formula\">", rows, "</pre>"),
            Flow::Formula(rows) => self.rows("<p class=\"formula\">", rows, "</p>"),
            Flow::Table(rows) => {
                self.html += "<table>";
                for (index, cells) in rows.iter().enumerate() {
                    let (open, close) = if index == 0 { ("<th>", "</th>") } else { ("<td>", "</td>") };
                    self.html += "<tr>";
                    for cell in cells {
                        self.rows(open, std::slice::from_ref(cell), close);
                    }
                    self.html += "</tr>";
                }
                self.html += "</table>";
            }
        }
    }

    fn rows(&mut self, open_tag: &str, rows: &[Row], close_tag: &str) {
        self.html += open_tag;
        for (index, row) in rows.iter().enumerate() {
            if index > 0 {
                self.html += "\n";
            }
            self.row(row);
        }
        self.html += close_tag;
    }

    /// Writes a row's glyphs. The open elements are closed wherever the look changes, or a span starts or ends.
    fn row(&mut self, row: &Row) {
        let highlights = Vec::from_iter(self.spans.iter().map(|span| span.highlight()));
        let mut open_look = Look::default();
        let mut open_spans = Vec::new();
        let mut spans = Vec::new();
        for glyph in row.glyphs() {
            spans.clear();
            for (index, highlight) in highlights.iter().enumerate() {
                if highlight.start < glyph.source.end && glyph.source.start < highlight.end {
                    spans.push(index);
                }
            }
            // `==` would call `memcmp`, which on some processors is very slow for empty vectors.
            let spans_change = !spans.iter().eq(&open_spans);
            if spans_change || glyph.look != open_look {
                self.close_look(open_look);
                if spans_change {
                    self.close_highlight(&open_spans);
                    self.open_highlight(&spans);
                    open_spans.clone_from(&spans);
                }
                self.open_look(glyph.look);
                open_look = glyph.look;
            }
            push_escaped(&mut self.html, glyph.text);
        }
        self.close_look(open_look);
        self.close_highlight(&open_spans);
    }

    /// Opens the highlight of text that lies in the spans with these indices, if there are any.
    fn open_highlight(&mut self, indices: &[usize]) {
        let Some(&innermost) = indices.first() else { return };
        let mut reasons = Vec::new();
        for &index in indices {
            let Span { technique, reason, .. } = self.spans[index];
            if !self.is_tagged[index] {
                self.is_tagged[index] = true;
                self.html += &format!("<sup class=\"{0}\">{0}</sup>", escape(technique.tag()));
            }
            reasons.push(format!("{}: {reason}", technique.words()));
        }
        let class = escape(self.spans[innermost].technique.tag());
        self.html += &format!("<mark class=\"{class}\" title=\"{}\">", escape(&reasons.join("\n")));
    }

    fn close_highlight(&mut self, indices: &[usize]) {
        if !indices.is_empty() {
            self.html += "</mark>";
        }
    }

    fn open_look(&mut self, look: Look) {
        for element in elements(look) {
            self.html.extend(["<", element, ">"]);
        }
    }

    fn close_look(&mut self, look: Look) {
        for element in elements(look).rev() {
            self.html.extend(["</", element, ">"]);
        }
    }
}

/// Returns the elements that give text a look, the outermost first.
fn elements(look: Look) -> impl DoubleEndedIterator<Item = &'static str> {
    let ink = match look.ink {
        Ink::Code => Some("code"),
        Ink::Math => Some("var"),
        // A link is only underlined, since a model wrote its address.
        Ink::Link => Some("u"),
        _ => None,
    };
    let is_bold = look.bold && look.ink != Ink::Heading;
    [is_bold.then_some("b"), look.italic.then_some("i"), look.strike.then_some("s"), ink]
        .into_iter()
        .flatten()
}
