//! The templates of the page and the figures. Every value that they print is escaped.

use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, Error, HtmlEscape, escape_formatter};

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
    templates.set_formatter(|out, state, value| match value.as_str().filter(|_| !value.is_safe()) {
        Some(text) => Ok(out.write_str(&escape(text))?),
        None => escape_formatter(out, state, value),
    });
    for (name, source) in SOURCES {
        templates.add_template(name, source)?;
    }
    Ok(templates)
}

/// Also takes out what XML forbids or a terminal obeys. Slashes stay, so that a variant's name can be searched for.
fn escape(text: &str) -> String {
    let escaped = HtmlEscape(&text::plain(text)).to_string();
    escaped.replace("&#x2f;", "/").replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
