//! What each command with arguments becomes.

use unicode_normalization::UnicodeNormalization;

use super::atom::{Atom, Class, bracketed, fraction, is_unit, trimmed};
use super::join::flat;
use super::parser::{Dialect, Parser, attach, bar_class};
use super::vocabulary::{Command, lookup};
use super::{script, symbols};
use crate::text::glyph::Strip;

impl Parser<'_> {
    pub(super) fn command(&mut self, atoms: &mut Vec<Atom>) {
        let start = self.at;
        self.at += 1;
        let name = self.name();
        if name == "\\" || name == "newline" || name == "cr" {
            self.skip_length();
            atoms.push(self.atom(";", Class::Break, start));
        } else if name == "(" && self.dialect == Dialect::Prose {
            atoms.extend(self.enclosed("\\(", "\\)").embedded());
        } else if let Some((text, class)) = symbols::lookup(name) {
            let class = if class == Class::BarOpen { bar_class(atoms) } else { class };
            atoms.push(self.atom(text, class, start));
        } else if lookup(name).and_then(|command| self.apply(command, start, atoms)).is_none() {
            // The braces stay too, since they say what the command applies to.
            while self.eat("{") {
                self.enclosed("{", "}");
            }
            atoms.push(Atom { word: true, loose: true, ..self.as_written(start..self.at) });
        }
    }

    /// `None`, with nothing added, if an argument is missing.
    fn apply(&mut self, command: Command, start: usize, atoms: &mut Vec<Atom>) -> Option<()> {
        let written = &self.source[start..self.at];
        let (look, name) = (self.look, start..self.at);
        let standing = |text: &str| Strip::standing_for(text, look, name.clone());
        match command {
            Command::Fraction => {
                atoms.push(fraction(&self.argument()?.list(), &self.argument()?.list(), self.tight))
            }
            Command::Binomial => {
                let (above, below) = (self.argument()?.list(), self.argument()?.list());
                atoms.push(self.binomial(&above, &below, start));
            }
            Command::Root => atoms.push(self.root(standing("√"))?),
            Command::Styled(dialect, bold) => {
                self.eat("*");
                let mut inner = Self { dialect, ..self.argument()? };
                inner.look.bold |= bold;
                atoms.extend(inner.list());
            }
            Command::Bold | Command::Italic | Command::Struck => {
                let mut inner = self.argument()?;
                match command {
                    Command::Bold => inner.look.bold = true,
                    Command::Struck => inner.look.strike = true,
                    _ => (inner.look.italic, inner.dialect) = (true, Dialect::Prose),
                }
                atoms.extend(inner.list());
            }
            Command::Alphabet(letter) => {
                atoms.extend(self.argument()?.list().into_iter().map(|atom| {
                    let change = |text: &str| text.parse().ok().and_then(letter).map(String::from);
                    Atom { strip: respelled(&atom.strip, usize::MAX, change), ..atom }
                }));
            }
            Command::Accent(mark, name) => {
                atoms.push(accented(&self.argument()?.list(), mark, standing(name)))
            }
            Command::Around(open, close) => {
                let inside = flat(&self.argument()?.list(), self.tight);
                atoms.push(Atom::new(
                    Strip::joined([&standing(open), &inside, &Strip::decoration(close)], ""),
                    Class::Symbol,
                ));
            }
            Command::Operator => {
                self.eat("*");
                atoms.push(Atom::new(flat(&self.argument()?.list(), true), Class::Function));
            }
            Command::Arrow(arrow) => {
                let (below, above) = (self.option(), self.argument());
                atoms.push(self.labelled_arrow(Atom::new(standing(arrow), Class::Relation), [above, below]));
            }
            Command::Stacked => {
                let (label, base) = (self.argument()?, self.argument()?.list());
                self.stacked(base, label, written == "\\underset", atoms);
            }
            Command::Brace => {
                let inside = self.argument()?.list();
                atoms.push(self.bracketed(&inside));
                if self.eat("^") || self.eat("_") {
                    atoms.extend(self.argument().map(note));
                }
            }
            Command::Delimiter(side) => {
                let bracket = if self.eat(".") { None } else { self.argument() };
                atoms.extend(bracket.into_iter().flat_map(Self::list).map(|atom| match side {
                    Some(class) => Atom { class, ..atom },
                    None => atom,
                }));
            }
            Command::Not => {
                let negated = flat(&self.argument()?.list(), true);
                atoms.push(Atom::new(
                    respelled(&negated, 1, |text| Some(marked(text, '\u{338}'))),
                    Class::Relation,
                ));
            }
            Command::Modulo => {
                let inside = flat(&self.argument()?.list(), self.tight);
                let word = standing(if written == "\\pmod" { "mod " } else { "" });
                atoms.push(Atom::new(Strip::default(), Class::Quad));
                atoms.push(Atom::new(bracketed(&Strip::joined([&word, &inside], "")), Class::Symbol));
            }
            Command::Quantity => {
                let (number, unit) = (self.argument()?.list(), self.argument()?.list());
                atoms.extend(
                    number.into_iter().chain([Atom::new(Strip::default(), Class::Space)]).chain(unit),
                );
            }
            Command::Span => {
                let (count, _, content) = (self.argument()?.rest(), self.argument()?, self.argument()?);
                let columns = count.trim().parse::<u8>().ok().filter(|_| written == "\\multicolumn");
                atoms.extend(content.list());
                atoms.extend(
                    (1..columns.unwrap_or(1).min(32)).map(|_| Atom::new(Strip::default(), Class::Tab)),
                );
            }
            Command::Environment => self.environment(start, atoms)?,
            Command::Dropped(arguments) => {
                (0..arguments).try_for_each(|_| self.argument().map(drop))?;
                if written == "\\hspace" {
                    atoms.push(Atom::new(Strip::default(), Class::Quad));
                }
            }
        }
        Some(())
    }

    /// Passes over the `[2pt]` of a line break, but not over a row that begins with `[A]`.
    fn skip_length(&mut self) {
        let mut ahead = *self;
        let is_length = |text: &str| {
            ["pt", "mm", "cm", "em", "ex"].iter().any(|unit| {
                text.strip_suffix(unit).is_some_and(|number| number.trim().parse::<f32>().is_ok())
            })
        };
        if ahead.option().is_some_and(|length| is_length(length.rest())) {
            self.at = ahead.at;
        }
    }

    pub(super) fn binomial(&self, above: &[Atom], below: &[Atom], start: usize) -> Atom {
        let inside = Strip::joined(&[above, below].map(|atoms| flat(atoms, self.tight)), ", ");
        let name = Strip::standing_for("C", self.look, start..self.at);
        Atom { leaning: true, ..Atom::new(Strip::joined([&name, &bracketed(&inside)], ""), Class::Symbol) }
    }

    fn root(&mut self, sign: Strip) -> Option<Atom> {
        let index = self.option().map(|index| flat(&index.list(), true)).unwrap_or_default();
        // `\sqrt(x+1)` is not TeX, but its meaning is plain.
        let inside = if self.eat("(") { self.enclosed("(", ")") } else { self.argument()? }.list();
        let inside = trimmed(&inside);
        let plain = is_unit(inside)
            && inside.iter().all(|atom| atom.class != Class::Root)
            && inside.last().is_some_and(|last| !last.raised);
        let body = if plain { flat(inside, self.tight) } else { bracketed(&flat(inside, self.tight)) };
        let Some(small) = script::raised(&index) else {
            let power = Strip::joined(
                [&Strip::decoration("1"), &if index.len() > 1 { bracketed(&index) } else { index }],
                "/",
            );
            let strip = Strip::joined([&body, &bracketed(&power)], "^");
            return Some(Atom { loose: true, leaning: true, ..Atom::new(strip, Class::Root) });
        };
        let leaning = !small.is_empty();
        Some(Atom {
            loose: true,
            leaning,
            ..Atom::new(Strip::joined([&small, &sign, &body], ""), Class::Root)
        })
    }

    /// `─heat, H⁺→`.
    pub(super) fn labelled_arrow(&self, arrow: Atom, labels: [Option<Self>; 2]) -> Atom {
        let labels = labels.into_iter().flatten().map(|label| flat(&label.list(), self.tight));
        let labels = Strip::joined(&labels.filter(|label| !label.is_empty()).collect::<Vec<_>>(), ", ");
        let tail = Strip::decoration("─");
        let parts = match arrow.text() {
            _ if labels.is_empty() => return arrow,
            "←" => [&arrow.strip, &labels, &tail],
            _ => [&tail, &labels, &arrow.strip],
        };
        Atom::new(Strip::joined(parts, ""), Class::Relation)
    }

    fn stacked(&self, mut base: Vec<Atom>, label: Self, under: bool, atoms: &mut Vec<Atom>) {
        match base.as_slice() {
            [arrow] if arrow.text().ends_with(['→', '←', '⇌']) => {
                atoms.push(self.labelled_arrow(arrow.clone(), [Some(label), None]));
            }
            [limit] if under && matches!(limit.class, Class::Large | Class::Function) => {
                attach(&mut base, Some(&Self { tight: true, ..label }.list()), None);
                atoms.extend(base);
            }
            _ => atoms.extend(base.into_iter().chain([note(label)])),
        }
    }
}

/// What is written over or under something, marked so as not to pass for a power.
fn note(label: Parser<'_>) -> Atom {
    let strip =
        Strip::joined([&Strip::decoration("‹"), &flat(&label.list(), true), &Strip::decoration("›")], "");
    Atom::new(strip, Class::Product)
}

fn accented(atoms: &[Atom], mark: char, name: Strip) -> Atom {
    let atoms = trimmed(atoms);
    let strip = flat(atoms, false);
    let add = |text: &str| Some(marked(text, mark));
    match atoms {
        [only]
            if only.class == Class::Symbol
                && !only.word
                && !only.raised
                && strip.text().starts_with(char::is_alphabetic) =>
        {
            Atom { strip: respelled(&strip, 1, add), grid: None, ..only.clone() }
        }
        _ if strip.len() == 1
            || (name.text() == "bar" && strip.text().chars().all(|c| c.is_ascii_alphanumeric())) =>
        {
            Atom::new(respelled(&strip, usize::MAX, add), Class::Product)
        }
        _ => {
            Atom { leaning: true, ..Atom::new(Strip::joined([&name, &bracketed(&strip)], ""), Class::Symbol) }
        }
    }
}

/// Composed where Unicode allows, since more fonts have `î` than can place a mark.
fn marked(text: &str, mark: char) -> String {
    text.chars().chain([mark]).nfc().collect()
}

/// Changes the text of the first `count` glyphs.
fn respelled(strip: &Strip, count: usize, change: impl Fn(&str) -> Option<String>) -> Strip {
    let mut changed = Strip::default();
    for (index, glyph) in strip.glyphs().enumerate() {
        let text = (index < count).then(|| change(glyph.text)).flatten();
        changed.write(text.as_deref().unwrap_or(glyph.text), glyph.look, glyph.source);
    }
    changed
}
