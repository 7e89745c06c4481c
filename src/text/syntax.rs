//! Syntax colours from syntect. Layout does not depend on them, so they can come later than the text.

use std::ops::Range;
use std::sync::LazyLock;

use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use super::glyph::Ink;

/// The ink of each of syntect's scopes. The innermost scope that is listed decides, and of its entries the first.
const INKS: [(&str, Ink); 17] = [
    ("meta.structure.dictionary.key", Ink::Name),
    ("meta.mapping.key", Ink::Name),
    ("comment", Ink::Comment),
    ("string", Ink::Literal),
    ("constant", Ink::Literal),
    ("keyword.operator", Ink::Code),
    ("keyword", Ink::Keyword),
    ("storage", Ink::Keyword),
    ("markup.heading", Ink::Heading),
    ("entity.name.section", Ink::Heading),
    ("entity.name", Ink::Name),
    ("support", Ink::Name),
    ("variable.function", Ink::Name),
    ("markup.raw", Ink::Code),
    ("markup.quote", Ink::Quote),
    ("markup.underline.link", Ink::Link),
    ("punctuation.definition.list_item", Ink::Marker),
];

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(SyntaxSet::load_defaults_newlines);
static SCOPES: LazyLock<Vec<(Scope, Ink)>> =
    LazyLock::new(|| INKS.iter().filter_map(|&(name, ink)| Some((Scope::new(name).ok()?, ink))).collect());

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Language {
    /// A language's name or an extension, as after a code fence.
    Named(String),
    /// A prompt: Markdown, with each `{{ name }}` as a keyword.
    Template,
}

/// The coloured parts of a text, in order.
pub type Inks = Vec<(Range<usize>, Ink)>;

/// Colours `text`. An unknown language gets no colours. The first text in a language takes a tenth of a second or more.
pub fn inks(language: &Language, text: &str) -> Inks {
    let mut inks = vec![None; text.len()];
    let name = match language {
        Language::Named(name) => name,
        Language::Template => "md",
    };
    // What was coloured before a failure stands.
    let _ = scan(name, text, &mut inks);
    if *language == Language::Template {
        for placeholder in placeholders(text) {
            inks[placeholder].fill(Some(Ink::Keyword));
        }
    }
    let (mut runs, mut start) = (Inks::new(), 0);
    for run in inks.chunk_by(PartialEq::eq) {
        if let Some(ink) = run[0] {
            runs.push((start..start + run.len(), ink));
        }
        start += run.len();
    }
    runs
}

fn scan(language: &str, text: &str, inks: &mut [Option<Ink>]) -> Option<()> {
    let mut state = ParseState::new(SYNTAXES.find_syntax_by_token(language)?);
    let (mut scopes, mut start) = (ScopeStack::new(), 0);
    for line in text.split_inclusive('\n') {
        let changes = state.parse_line(line, &SYNTAXES).ok()?;
        for (range, change) in ScopeRangeIterator::new(&changes, line) {
            scopes.apply(change).ok()?;
            inks.get_mut(start + range.start..start + range.end)?.fill(ink(scopes.as_slice()));
        }
        start += line.len();
    }
    Some(())
}

fn ink(scopes: &[Scope]) -> Option<Ink> {
    let listed = |scope: &Scope| SCOPES.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope));
    let mut inks = scopes.iter().rev().filter_map(listed).map(|&(_, ink)| ink);
    match (inks.next(), inks.next()) {
        // A key is a string too.
        (Some(Ink::Literal), Some(Ink::Name)) => Some(Ink::Name),
        (innermost, _) => innermost,
    }
}

fn placeholders(template: &str) -> impl Iterator<Item = Range<usize>> {
    template.match_indices("}}").filter_map(|(close, _)| {
        let before = template[..close].trim_end_matches(' ');
        let unnamed = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let open = unnamed.trim_end_matches(' ').strip_suffix("{{")?;
        (unnamed.len() < before.len()).then_some(open.len()..close + 2)
    })
}
