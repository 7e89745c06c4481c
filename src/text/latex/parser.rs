//! Reading LaTeX into atoms. Any input gives some: a missing brace closes at the end.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::atom::{Atom, Class, fraction};
use super::spacing::{Spacing, flat};
use super::{environment, script, symbols};
use crate::text::glyph::{Ink, Look, Strip};

const DEEPEST: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Maths,
    /// Inside `\mathrm`.
    Upright,
    /// Inside `\text` or `tabular`.
    Prose,
    /// Inside `\ce`.
    Chemistry,
}

/// Reads `source` from `at` to its end. A part is read by a copy whose source ends sooner.
#[derive(Clone, Copy)]
pub(super) struct LatexParser<'a> {
    pub source: &'a str,
    pub at: usize,
    pub look: Look,
    pub dialect: Dialect,
    pub spacing: Spacing,
    pub depth: usize,
}

impl<'a> LatexParser<'a> {
    pub fn new(source: &'a str, at: usize, look: Look) -> Self {
        Self { source, at, look, dialect: Dialect::Maths, spacing: Spacing::Normal, depth: 0 }
    }

    /// Reads all that is left.
    pub fn atoms(mut self) -> Vec<Atom> {
        if self.depth > DEEPEST {
            return vec![self.as_written(self.at..self.source.len())];
        }
        let mut atoms = Vec::new();
        loop {
            let (start, count) = (self.at, atoms.len());
            let spaced = !self.take_while(char::is_whitespace).is_empty();
            if spaced && matches!(self.dialect, Dialect::Prose | Dialect::Chemistry) {
                atoms.push(self.atom(" ", Class::Space, start));
            }
            if self.rest().is_empty() {
                return environment::with_brackets(atoms);
            }
            if self.eat_command("over") {
                return vec![fraction(&atoms, &self.part(self.at..self.source.len()).atoms(), self.spacing)];
            }
            if self.eat_command("choose") {
                return vec![self.binomial(&atoms, &self.part(self.at..self.source.len()).atoms(), start)];
            }
            self.read_next(&mut atoms);
            if let Some(first) = atoms.get_mut(count) {
                first.spaced |= spaced;
            }
        }
    }

    /// Reads one character, command or group.
    fn read_next(&mut self, atoms: &mut Vec<Atom>) {
        let start = self.at;
        let Some(c) = self.rest().chars().next() else { return };
        if self.dialect == Dialect::Chemistry && self.chemistry(atoms) {
            return;
        }
        let prose = self.dialect == Dialect::Prose;
        match c {
            '\\' => self.command(atoms),
            '{' => self.group(atoms),
            '^' | '_' if !prose => self.scripts(atoms),
            '$' => {
                self.take_while(|c| c == '$');
                let inner = self.enclosed("$", "$");
                self.take_while(|c| c == '$');
                atoms.extend(inner.embedded());
            }
            '0'..='9' => {
                self.take_while(|c| c.is_ascii_digit());
                if let [b'.', b'0'..=b'9', ..] = self.rest().as_bytes() {
                    self.at += 1;
                    self.take_while(|c| c.is_ascii_digit());
                }
                atoms.push(Atom { class: Class::Number, ..self.as_written(start..self.at) });
            }
            'a'..='z' | 'A'..='Z' => atoms.push(self.letters()),
            _ => self.sign(c, atoms),
        }
    }

    fn letters(&mut self) -> Atom {
        let start = self.at;
        let letters = self.take_while(|c| c.is_ascii_alphabetic());
        let lower = letters.chars().filter(char::is_ascii_lowercase).count();
        let word = lower > 1 || (letters.len() > 1 && letters.starts_with(char::is_lowercase));
        let class = match self.dialect {
            _ if letters.len() == 1 => Class::Symbol,
            Dialect::Prose if lower > 2 => Class::Symbol,
            _ => Class::Product,
        };
        Atom { class, word, upright: self.dialect != Dialect::Maths, ..self.as_written(start..self.at) }
    }

    fn sign(&mut self, c: char, atoms: &mut Vec<Atom>) {
        let start = self.at;
        self.at += if c.is_ascii() { 1 } else { self.rest().graphemes(true).next().map_or(1, str::len) };
        let written = &self.source[start..self.at];
        let (text, class) = match c {
            '&' => (written, Class::Tab),
            '~' => (" ", Class::Space),
            '(' | '[' => (written, Class::Open),
            ')' | ']' => (written, Class::Close),
            _ if matches!(self.dialect, Dialect::Prose | Dialect::Chemistry) => (written, Class::Stop),
            '|' => (written, bar_class(atoms)),
            '-' => ("−", Class::Operator),
            '\'' | '!'
                if let Some(base) = atoms.last_mut()
                    && (c == '\'' || base.class.ends_factor()) =>
            {
                if matches!(base.class, Class::Fraction | Class::Root) {
                    base.bracket();
                }
                base.raised |= c == '!';
                let mark = self.atom(if c == '!' { "!" } else { "′" }, Class::Symbol, start);
                return base.strip.append(&mark.strip);
            }
            _ => (written, symbols::class_of(c)),
        };
        // `<=`, `:=` and `->` are one relation each.
        let joins_last = matches!(c, '=' | '>' | '<') && self.source[..start].ends_with(['<', '>', '=', ':']);
        match atoms.last_mut() {
            Some(last) if joins_last && last.strip.len() == 1 => {
                last.class = class;
                last.strip.append(&self.atom(text, class, start).strip);
            }
            _ => atoms.push(self.atom(text, class, start)),
        }
    }

    fn group(&mut self, atoms: &mut Vec<Atom>) {
        self.at += 1;
        let inner = self.enclosed("{", "}").atoms();
        let has_script = self.rest().trim_start().starts_with(['^', '_']);
        match inner.last() {
            None if has_script => atoms.push(Atom::empty(Class::Symbol)),
            // `{x^2}^3` is not `x²³`.
            Some(last) if last.raised && self.rest().starts_with('^') => atoms.push(self.bracketed(&inner)),
            _ => atoms.extend(inner),
        }
    }

    /// Reads a subscript, a superscript or both, and puts them on the last atom.
    pub fn scripts(&mut self, atoms: &mut Vec<Atom>) {
        let start = self.at;
        let (mut below, mut above) = (None, None);
        loop {
            let mut ahead = Self { spacing: Spacing::Tight, ..*self };
            ahead.take_while(char::is_whitespace);
            let slot = if below.is_none() && ahead.eat("_") {
                &mut below
            } else if above.is_none() && ahead.eat("^") {
                &mut above
            } else {
                break;
            };
            let Some(script) = ahead.script() else { break };
            (*slot, self.at) = (Some(script), ahead.at);
        }
        if self.at == start {
            self.at += 1;
            return atoms.push(Atom { class: Class::Slash, ..self.as_written(start..self.at) });
        }
        attach(atoms, below.as_deref(), above.as_deref());
    }

    /// Reads what follows `^` or `_`. `None` where TeX and the writer may disagree, as in `10^23` and `e^(x+1)`,
    /// which then stay as written.
    fn script(&mut self) -> Option<Vec<Atom>> {
        let start = self.at;
        let signed = self.eat("-");
        match self.take_while(|c| c.is_ascii_digit()).len() {
            1.. if signed && !self.rest().starts_with('.') => return Some(self.part(start..self.at).atoms()),
            2.. => return None,
            _ => self.at = start,
        }
        let mut ahead = self.rest().chars();
        match (ahead.next()?, ahead.next(), ahead.next()) {
            ('(' | '^' | '_' | '}' | '&', ..) | ('0'..='9', Some('.'), Some('0'..='9')) => None,
            ('-', Some('a'..='z' | '0'..='9'), _) => None,
            _ => Some(self.argument()?.atoms()),
        }
    }

    /// A parser for the next group, command or character.
    pub fn argument(&mut self) -> Option<Self> {
        self.take_while(char::is_whitespace);
        let start = self.at;
        if self.eat("{") {
            return Some(self.enclosed("{", "}"));
        }
        let first = self.rest().chars().next()?;
        self.at += first.len_utf8();
        if first == '\\' && symbols::lookup(self.name()).is_none() {
            self.skip_groups();
        }
        Some(self.part(start..self.at))
    }

    /// Passes over the groups in braces that come next.
    pub fn skip_groups(&mut self) {
        while self.eat("{") {
            self.enclosed("{", "}");
        }
    }

    /// A parser for the `[...]` that comes next, if one does.
    pub fn optional_argument(&mut self) -> Option<Self> {
        if self.eat("[") { Some(self.enclosed("[", "]")) } else { None }
    }

    /// A parser for all up to the `close` that pairs with an `open` just read. Moves past it.
    pub fn enclosed(&mut self, open: &str, close: &str) -> Self {
        let (start, mut depth) = (self.at, 0_usize);
        loop {
            let end = self.at;
            if self.rest().is_empty() || self.eat(close) {
                let Some(outer) = depth.checked_sub(1) else { return self.part(start..end) };
                depth = outer;
            } else if self.eat(open) {
                depth += 1;
            } else {
                self.eat("\\");
                self.at += self.rest().chars().next().map_or(0, char::len_utf8);
            }
        }
    }

    /// The rest as a formula within prose.
    pub fn embedded(self) -> Vec<Atom> {
        let mut atoms =
            Self { dialect: Dialect::Maths, look: Look { ink: Ink::Math, ..self.look }, ..self }.atoms();
        for atom in &mut atoms {
            // The table around the formula is not to be split by these.
            if matches!(atom.class, Class::Break | Class::Tab) {
                atom.class = Class::Comma;
            }
            if let Some(stacked) = atom.grid.take().and_then(|placed| placed.grid.stacked_text()) {
                atom.strip = stacked;
            }
        }
        atoms
    }

    /// The name of the command whose backslash was just read.
    pub fn name(&mut self) -> &'a str {
        let start = self.at;
        if self.take_while(|c| c.is_ascii_alphabetic()).is_empty() {
            self.at += self.rest().chars().next().map_or(0, char::len_utf8);
        }
        &self.source[start..self.at]
    }

    fn eat_command(&mut self, name: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.eat("\\") && ahead.name() == name;
        self.at = if found { ahead.at } else { self.at };
        found
    }

    /// A parser for the bytes `range` alone.
    pub fn part(&self, range: Range<usize>) -> Self {
        Self { source: &self.source[..range.end], at: range.start, depth: self.depth + 1, ..*self }
    }

    pub fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    pub fn eat(&mut self, expected: &str) -> bool {
        let found = self.rest().starts_with(expected);
        self.at += if found { expected.len() } else { 0 };
        found
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|c| !wanted(c)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    /// An atom of `text`, which stands for all that was read since `start`.
    pub fn atom(&self, text: &str, class: Class, start: usize) -> Atom {
        Atom::new(Strip::standing_for(text, self.look, start..self.at), class)
    }

    pub fn as_written(&self, range: Range<usize>) -> Atom {
        Atom::new(Strip::verbatim(self.source, range, self.look), Class::Product)
    }

    pub fn bracketed(&self, atoms: &[Atom]) -> Atom {
        let mut atom = Atom::new(flat(atoms, self.spacing), Class::Symbol);
        atom.bracket();
        atom
    }
}

/// Puts scripts on the last atom, or on nothing if it cannot take them.
pub(super) fn attach(atoms: &mut Vec<Atom>, below: Option<&[Atom]>, above: Option<&[Atom]>) {
    let takes_scripts = |last: &mut Atom| {
        !last.class.is_space()
            && !matches!(last.class, Class::Open | Class::Tab | Class::Break | Class::Comma)
    };
    let mut base = atoms.pop_if(takes_scripts).unwrap_or_default();
    script::attach(&mut base, below, above);
    atoms.push(base);
}

/// Guesses whether a `|` after the atoms `before` opens or closes.
pub(super) fn bar_class(before: &[Atom]) -> Class {
    let last_bar = before.iter().rev().find(|atom| matches!(atom.class, Class::BarOpen | Class::BarClose));
    let is_open = last_bar.is_some_and(|bar| bar.class == Class::BarOpen);
    if is_open && before.last().is_some_and(|last| last.class.ends_factor()) {
        Class::BarClose
    } else {
        Class::BarOpen
    }
}
