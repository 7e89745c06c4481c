//! Syntax colours from syntect, which loads in the background.

use std::ops::Range;
use std::sync::OnceLock;

use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use super::glyph::Ink;

static SYNTAXES: OnceLock<Syntaxes> = OnceLock::new();

/// The innermost scope that is listed decides, and of its entries the first.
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

/// syntect compiles a pattern when it first needs it. These lines make it do so ahead of time.
const REHEARSALS: [(&str, &str); 3] = [
    ("json", "{\"a\": [1.5, true, null, \"b\\n\"], \"c\": {}}\n"),
    ("md", "# A\n\nB *c* **d** `e` [f](g) {{ h }}\n\n- i\n1. j\n\n> k\n"),
    (
        "py",
        "import a as b\nfrom c import d\nclass E(F):\n  def g(h, i=1.5):\n    \"\"\"j\"\"\"\n    \
         for k in l([m[0]], {'n': 2}):  # o\n      if (p): return f\"{q:.2f}\" + \"r\"\n",
    ),
];

struct Syntaxes {
    set: SyntaxSet,
    inks: Vec<(Scope, Ink)>,
}

/// Loads the syntaxes. It blocks, so call it on a thread of its own.
pub fn warm_syntax() {
    SYNTAXES.get_or_init(|| {
        let inks = INKS.iter().filter_map(|&(name, ink)| Some((Scope::new(name).ok()?, ink))).collect();
        let syntaxes = Syntaxes { set: SyntaxSet::load_defaults_newlines(), inks };
        for (language, text) in REHEARSALS {
            if let Some(mut highlighter) = syntaxes.highlighter(language) {
                text.split_inclusive('\n').for_each(|line| drop(highlighter.scan(&syntaxes, line)));
            }
        }
        syntaxes
    });
}

/// Whether [`warm_syntax`] has finished. Code that is laid out before then has no colours.
pub fn syntax_ready() -> bool {
    SYNTAXES.get().is_some()
}

/// The coloured parts of a prompt template, in order: its Markdown, and each `{{ name }}` as a keyword.
/// Empty until the syntaxes are ready.
pub fn template_inks(template: &str) -> Vec<(Range<usize>, Ink)> {
    let (Some(syntaxes), Some(mut highlighter)) = (SYNTAXES.get(), Highlighter::new("md")) else {
        return Vec::new();
    };
    let mut inks = vec![Ink::Text; template.len()];
    let mut start = 0;
    for line in template.split_inclusive('\n') {
        for (range, ink) in highlighter.scan(syntaxes, line).unwrap_or_default() {
            inks[start + range.start..start + range.end].fill(ink.unwrap_or_default());
        }
        start += line.len();
    }
    for (close, _) in template.match_indices("}}") {
        let before = template[..close].trim_end_matches(' ');
        let unnamed = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let open = unnamed.trim_end_matches(' ').strip_suffix("{{");
        if let Some(open) = open.filter(|_| unnamed.len() < before.len()) {
            inks[open.len()..close + 2].fill(Ink::Keyword);
        }
    }
    let mut end = 0;
    let runs = inks.chunk_by(PartialEq::eq).map(|run| {
        end += run.len();
        (end - run.len()..end, run[0])
    });
    runs.filter(|&(_, ink)| ink != Ink::Text).collect()
}

impl Syntaxes {
    fn highlighter(&self, language: &str) -> Option<Highlighter> {
        let state = ParseState::new(self.set.find_syntax_by_token(language)?);
        Some(Highlighter { state, scopes: ScopeStack::new(), in_string: false })
    }

    fn ink(&self, scopes: &[Scope]) -> Option<Ink> {
        let listed = |scope: &Scope| self.inks.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope));
        let mut inks = scopes.iter().rev().filter_map(listed).map(|&(_, ink)| ink);
        match (inks.next(), inks.next()) {
            // A key is a string too.
            (Some(Ink::Literal), Some(Ink::Name)) => Some(Ink::Name),
            (innermost, _) => innermost,
        }
    }
}

/// The state of the colouring part way through a text.
#[derive(Clone, Debug)]
pub(super) struct Highlighter {
    state: ParseState,
    scopes: ScopeStack,
    /// The last part ended inside double quotes.
    in_string: bool,
}

impl Highlighter {
    /// `None` if the language is unknown or the syntaxes are not ready.
    pub fn new(language: &str) -> Option<Self> {
        SYNTAXES.get()?.highlighter(language)
    }

    /// Ranges that cover `part`, the next line or part of one, each with its ink if it has one.
    pub fn inks(&mut self, part: &str) -> Vec<(Range<usize>, Option<Ink>)> {
        // syntect ends a string where its input ends, so it sees a string only in the part that closes it.
        let reopened = usize::from(self.in_string);
        let text = "\"".repeat(reopened) + part;
        let open = unclosed_quote(&text).filter(|_| !text.ends_with('\n'));
        self.in_string = open.is_some();
        let closed = &text[..open.unwrap_or(text.len())];
        let inks = SYNTAXES.get().and_then(|syntaxes| self.scan(syntaxes, closed));
        let string = open.map(|open| (open..text.len(), Some(Ink::Literal)));
        let inks = inks.unwrap_or_else(|| vec![(0..closed.len(), None)]).into_iter().chain(string);
        inks.map(|(range, ink)| {
            (range.start.saturating_sub(reopened)..range.end.saturating_sub(reopened), ink)
        })
        .collect()
    }

    fn scan(&mut self, syntaxes: &Syntaxes, line: &str) -> Option<Vec<(Range<usize>, Option<Ink>)>> {
        let changes = self.state.parse_line(line, &syntaxes.set).ok()?;
        let mut inks = Vec::new();
        for (range, change) in ScopeRangeIterator::new(&changes, line) {
            self.scopes.apply(change).ok()?;
            if !line.get(range.clone())?.is_empty() {
                inks.push((range, syntaxes.ink(self.scopes.as_slice())));
            }
        }
        Some(inks)
    }
}

fn unclosed_quote(text: &str) -> Option<usize> {
    let (mut open, mut escaped) = (None, false);
    for (at, c) in text.char_indices() {
        if c == '"' && !escaped {
            open = open.xor(Some(at));
        }
        escaped = c == '\\' && !escaped;
    }
    open
}
