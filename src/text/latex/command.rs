//! What each command with arguments becomes.

use unicode_normalization::UnicodeNormalization;

use super::atom::{Atom, Class, bracketed, fraction, is_one_factor, trimmed};
use super::parser::{Dialect, LatexParser, attach, bar_class};
use super::spacing::{Spacing, flat};
use super::symbols::Symbol;
use super::vocabulary::{TexCommand, lookup};
use super::{script, symbols};
use crate::text::glyph::{Look, Strip};

impl LatexParser<'_> {
    pub(super) fn command(&mut self, atoms: &mut Vec<Atom>) {
        let start = self.at;
        self.at += 1;
        let name = self.name();
        if name == "\\" || name == "newline" || name == "cr" {
            self.skip_length();
            atoms.push(self.atom(";", Class::Break, start));
        } else if name == "(" && self.dialect == Dialect::Prose {
            atoms.extend(self.enclosed("\\(", "\\)").embedded());
        } else if let Some(Symbol { text, class }) = symbols::lookup(name) {
            let class = if class == Class::BarOpen { bar_class(atoms) } else { class };
            atoms.push(self.atom(text, class, start));
        } else if lookup(name).and_then(|command| self.apply(command, start, atoms)).is_none() {
            // The braces stay too, since they say what the command applies to.
            self.skip_groups();
            atoms.push(Atom { word: true, open_ended: true, ..self.as_written(start..self.at) });
        }
    }

    /// Reads the arguments of `command`, which began at `start`, and adds its atoms. Adds nothing and returns `None`
    /// if an argument is missing.
    fn apply(&mut self, command: TexCommand, start: usize, atoms: &mut Vec<Atom>) -> Option<()> {
        let written = &self.source[start..self.at];
        let (look, name) = (self.look, start..self.at);
        let standing = |text: &str| Strip::standing_for(text, look, name.clone());
        let (bold, italic, struck) =
            (Look { bold: true, ..look }, Look { italic: true, ..look }, Look { strike: true, ..look });
        match command {
            TexCommand::Fraction => {
                atoms.push(fraction(&self.argument()?.atoms(), &self.argument()?.atoms(), self.spacing))
            }
            TexCommand::Binomial => {
                let (above, below) = (self.argument()?.atoms(), self.argument()?.atoms());
                atoms.push(self.binomial(&above, &below, start));
            }
            TexCommand::Root => atoms.push(self.root(standing("√"))?),
            TexCommand::Styled(dialect) => {
                self.eat("*");
                atoms.extend(Self { dialect, ..self.argument()? }.atoms());
            }
            TexCommand::BoldProse => {
                self.eat("*");
                atoms.extend(Self { dialect: Dialect::Prose, look: bold, ..self.argument()? }.atoms());
            }
            TexCommand::Bold => atoms.extend(Self { look: bold, ..self.argument()? }.atoms()),
            TexCommand::Struck => atoms.extend(Self { look: struck, ..self.argument()? }.atoms()),
            TexCommand::Italic => {
                atoms.extend(Self { dialect: Dialect::Prose, look: italic, ..self.argument()? }.atoms())
            }
            TexCommand::Alphabet(letter) => {
                let change = |text: &str| letter(text.parse().ok()?).map(String::from);
                for atom in self.argument()?.atoms() {
                    atoms.push(Atom { strip: respelled(&atom.strip, usize::MAX, change), ..atom });
                }
            }
            TexCommand::Accent(mark, name) => {
                atoms.push(accented(&self.argument()?.atoms(), mark, standing(name)))
            }
            TexCommand::Around(open, close) => {
                let inside = flat(&self.argument()?.atoms(), self.spacing);
                let strip = Strip::concat([&standing(open), &inside, &Strip::decoration(close)]);
                atoms.push(Atom::new(strip, Class::Symbol));
            }
            TexCommand::Operator => {
                self.eat("*");
                atoms.push(Atom::new(flat(&self.argument()?.atoms(), Spacing::Tight), Class::Function));
            }
            TexCommand::Arrow(arrow) => {
                let (below, above) = (self.optional_argument(), self.argument());
                atoms.push(self.labelled_arrow(Atom::new(standing(arrow), Class::Relation), [above, below]));
            }
            TexCommand::Stacked => {
                let (label, mut base) = (self.argument()?, self.argument()?.atoms());
                match base.as_slice() {
                    [arrow] if arrow.text().ends_with(['→', '←', '⇌']) => {
                        base = vec![self.labelled_arrow(arrow.clone(), [Some(label), None])];
                    }
                    [Atom { class: Class::Large | Class::Function, .. }] if written == "\\underset" => {
                        attach(&mut base, Some(&Self { spacing: Spacing::Tight, ..label }.atoms()), None);
                    }
                    _ => base.push(note(label)),
                }
                atoms.extend(base);
            }
            TexCommand::Brace => {
                let inside = self.argument()?.atoms();
                atoms.push(self.bracketed(&inside));
                if self.eat("^") || self.eat("_") {
                    atoms.extend(self.argument().map(note));
                }
            }
            TexCommand::Delimiter(side) => {
                if !self.eat(".")
                    && let Some(bracket) = self.argument()
                {
                    atoms.extend(
                        bracket
                            .atoms()
                            .into_iter()
                            .map(|atom| Atom { class: side.unwrap_or(atom.class), ..atom }),
                    );
                }
            }
            TexCommand::Not => {
                let relation = flat(&self.argument()?.atoms(), Spacing::Tight);
                let negated = respelled(&relation, 1, |text| Some(marked(text, '\u{338}')));
                atoms.push(Atom::new(negated, Class::Relation));
            }
            TexCommand::Modulo => {
                let inside = flat(&self.argument()?.atoms(), self.spacing);
                let word = standing(if written == "\\pmod" { "mod " } else { "" });
                atoms.push(Atom::empty(Class::Quad));
                atoms.push(Atom::new(bracketed(&Strip::concat([&word, &inside])), Class::Symbol));
            }
            TexCommand::Quantity => {
                let (number, unit) = (self.argument()?.atoms(), self.argument()?.atoms());
                atoms.extend(number);
                atoms.push(Atom::empty(Class::Space));
                atoms.extend(unit);
            }
            TexCommand::Span => {
                let (count, _, content) = (self.argument()?.rest(), self.argument()?, self.argument()?);
                atoms.extend(content.atoms());
                if written == "\\multicolumn"
                    && let Ok(columns) = count.trim().parse::<u8>()
                {
                    atoms.extend((1..columns.min(32)).map(|_| Atom::empty(Class::Tab)));
                }
            }
            TexCommand::Environment => self.environment(start, atoms)?,
            TexCommand::Dropped(arguments) => {
                for _ in 0..arguments {
                    self.argument()?;
                }
                if written == "\\hspace" {
                    atoms.push(Atom::empty(Class::Quad));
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
        if ahead.optional_argument().is_some_and(|length| is_length(length.rest())) {
            self.at = ahead.at;
        }
    }

    pub(super) fn binomial(&self, above: &[Atom], below: &[Atom], start: usize) -> Atom {
        let inside = Strip::joined(&[above, below].map(|atoms| flat(atoms, self.spacing)), ", ");
        let name = Strip::standing_for("C", self.look, start..self.at);
        Atom { looks_attached: true, ..Atom::new(Strip::concat([&name, &bracketed(&inside)]), Class::Symbol) }
    }

    fn root(&mut self, sign: Strip) -> Option<Atom> {
        let index =
            self.optional_argument().map(|index| flat(&index.atoms(), Spacing::Tight)).unwrap_or_default();
        // `\sqrt(x+1)` is not TeX, but its meaning is plain.
        let inside = if self.eat("(") { self.enclosed("(", ")") } else { self.argument()? }.atoms();
        let inside = trimmed(&inside);
        let plain = is_one_factor(inside)
            && inside.iter().all(|atom| atom.class != Class::Root)
            && inside.last().is_some_and(|last| !last.raised);
        let body = if plain { flat(inside, self.spacing) } else { bracketed(&flat(inside, self.spacing)) };
        let Some(small) = script::raised(&index) else {
            let index = if index.len() > 1 { bracketed(&index) } else { index };
            let power = Strip::joined([&Strip::decoration("1"), &index], "/");
            let strip = Strip::joined([&body, &bracketed(&power)], "^");
            return Some(Atom { open_ended: true, looks_attached: true, ..Atom::new(strip, Class::Root) });
        };
        let strip = Strip::concat([&small, &sign, &body]);
        Some(Atom { open_ended: true, looks_attached: !small.is_empty(), ..Atom::new(strip, Class::Root) })
    }

    /// Puts the labels on an arrow's shaft: `─heat, H⁺→`.
    pub(super) fn labelled_arrow(&self, arrow: Atom, labels: [Option<Self>; 2]) -> Atom {
        let labels = labels.into_iter().flatten().map(|label| flat(&label.atoms(), self.spacing));
        let labels = Strip::joined(&labels.filter(|label| !label.is_empty()).collect::<Vec<_>>(), ", ");
        let tail = Strip::decoration("─");
        let parts = match arrow.text() {
            _ if labels.is_empty() => return arrow,
            "←" => [&arrow.strip, &labels, &tail],
            _ => [&tail, &labels, &arrow.strip],
        };
        Atom::new(Strip::concat(parts), Class::Relation)
    }
}

/// What is written over or under something, marked so as not to pass for a power.
fn note(label: LatexParser<'_>) -> Atom {
    let strip = Strip::concat([
        &Strip::decoration("‹"),
        &flat(&label.atoms(), Spacing::Tight),
        &Strip::decoration("›"),
    ]);
    Atom::new(strip, Class::Product)
}

/// Puts the combining `mark` on one symbol, or writes `name(...)` around several.
fn accented(atoms: &[Atom], mark: char, name: Strip) -> Atom {
    let atoms = trimmed(atoms);
    let strip = flat(atoms, Spacing::Normal);
    let add = |text: &str| Some(marked(text, mark));
    if let [only @ Atom { class: Class::Symbol, word: false, raised: false, .. }] = atoms
        && strip.text().starts_with(char::is_alphabetic)
    {
        return Atom { strip: respelled(&strip, 1, add), grid: None, ..only.clone() };
    }
    let is_overlined_word = name.text() == "bar" && strip.text().chars().all(|c| c.is_ascii_alphanumeric());
    if strip.len() == 1 || is_overlined_word {
        return Atom::new(respelled(&strip, usize::MAX, add), Class::Product);
    }
    Atom { looks_attached: true, ..Atom::new(Strip::concat([&name, &bracketed(&strip)]), Class::Symbol) }
}

/// Adds a combining mark to `text`, composed where Unicode allows: more fonts have `î` than can place a mark.
fn marked(text: &str, mark: char) -> String {
    text.chars().chain([mark]).nfc().collect()
}

/// Changes the text of the first `count` glyphs.
fn respelled(strip: &Strip, count: usize, change: impl Fn(&str) -> Option<String>) -> Strip {
    let mut changed = Strip::default();
    for (index, glyph) in strip.glyphs().enumerate() {
        let text = if index < count { change(glyph.text) } else { None };
        changed.write(text.as_deref().unwrap_or(glyph.text), glyph.look, glyph.source);
    }
    changed
}
