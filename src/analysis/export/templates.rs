//! The templates of the HTML page and the SVG figure. Every value that they print is escaped.

use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, Error, escape_formatter};

use crate::text;

/// The ending of a name turns escaping on, which is why the figure's is `.xml`.
const SOURCES: [(&str, &str); 8] = [
    ("page.css", include_str!("templates/page.css")),
    ("reports.html", include_str!("templates/reports.html")),
    ("question.html", include_str!("templates/question.html")),
    ("trial.html", include_str!("templates/trial.html")),
    ("passages.html", include_str!("templates/passages.html")),
    ("table.html", include_str!("templates/table.html")),
    ("variants.html", include_str!("templates/variants.html")),
    ("figure.xml", include_str!("templates/figure.xml")),
];

pub fn load() -> Result<Environment<'static>, Error> {
    let mut templates = Environment::new();
    let mut syntax = SyntaxConfig::builder();
    templates.set_syntax(syntax.trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build()?);
    templates.set_formatter(|out, state, value| match value.as_str() {
        Some(text) if !value.is_safe() => Ok(out.write_str(&escape(text))?),
        _ => escape_formatter(out, state, value),
    });
    for (name, source) in SOURCES {
        templates.add_template(name, source)?;
    }
    Ok(templates)
}

/// Escapes text for HTML or XML, and replaces the characters that a terminal would obey.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    push_escaped(&mut escaped, &text::plain(text));
    escaped
}

/// Appends `text`, which holds no control character, to HTML or XML. Unlike minijinja's escaping, this keeps slashes,
/// so that a variant's name can be searched for.
pub fn push_escaped(markup: &mut String, text: &str) {
    for c in text.chars() {
        match c {
            '<' => *markup += "&lt;",
            '>' => *markup += "&gt;",
            '&' => *markup += "&amp;",
            '"' => *markup += "&quot;",
            '\'' => *markup += "&#x27;",
            // XML forbids these two.
            '\u{fffe}' | '\u{ffff}' => markup.push(char::REPLACEMENT_CHARACTER),
            _ => markup.push(c),
        }
    }
}
