//! The parts of a formula, and when a run of them needs brackets.

use super::environment::PlacedGrid;
use super::spacing::{Spacing, flat};
use crate::text::glyph::Strip;

/// The part that an atom plays, which decides the spaces and brackets around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Class {
    Number,
    /// One quantity: a letter, a word, or something in brackets.
    #[default]
    Symbol,
    /// Several quantities side by side, as in `RT`.
    Product,
    Fraction,
    Root,
    /// `sin`, `log`.
    Function,
    /// `∑`, `∫`, `lim`.
    Large,
    Operator,
    Slash,
    Relation,
    Open,
    Close,
    /// A plain `|`, whose side is only a guess: good for spacing, not for grouping.
    BarOpen,
    BarClose,
    /// Punctuation that always has a space after it.
    Comma,
    /// Punctuation that has a space after it if the source does.
    Stop,
    Space,
    Quad,
    /// `&` and `\\`.
    Tab,
    Break,
}

impl Class {
    fn is_operand(self) -> bool {
        matches!(self, Self::Number | Self::Symbol | Self::Product | Self::Fraction | Self::Root)
    }

    pub fn ends_factor(self) -> bool {
        self.is_operand() || matches!(self, Self::Close | Self::BarClose)
    }

    pub fn begins_factor(self) -> bool {
        self.is_operand() || matches!(self, Self::Open | Self::BarOpen | Self::Function | Self::Large)
    }

    pub fn is_space(self) -> bool {
        matches!(self, Self::Space | Self::Quad)
    }
}

/// One part of a formula, such as a number, a sign or a whole fraction, with any scripts on it.
#[derive(Clone, Debug, Default)]
pub(super) struct Atom {
    pub strip: Strip,
    pub class: Class,
    /// White space stood before the atom in the source.
    pub spaced: bool,
    /// The atom is a word or a unit, beside which the source's spaces are kept.
    pub word: bool,
    /// The atom is upright letters, which after a number are a unit or an element.
    pub upright: bool,
    /// The atom has an exponent or a factorial.
    pub raised: bool,
    /// The atom's end would swallow a factor put right after it, as in `k_B` and `√2`.
    pub open_ended: bool,
    /// The atom's start would pass for a script of what stands before, as in `³√x`.
    pub looks_attached: bool,
    /// The grid that the first glyphs of `strip` spell out.
    pub grid: Option<Box<PlacedGrid>>,
}

impl Atom {
    pub fn new(strip: Strip, class: Class) -> Self {
        Self { strip, class, ..Self::default() }
    }

    /// An atom that shows nothing, such as a space.
    pub fn empty(class: Class) -> Self {
        Self { class, ..Self::default() }
    }

    pub fn text(&self) -> &str {
        self.strip.text()
    }

    pub fn bracket(&mut self) {
        *self = Self { spaced: self.spaced, ..Self::new(bracketed(&self.strip), Class::Symbol) };
    }
}

pub(super) fn bracketed(inside: &Strip) -> Strip {
    Strip::concat([&Strip::decoration("("), inside, &Strip::decoration(")")])
}

/// The atoms without the spaces at their ends.
pub(super) fn trimmed(mut atoms: &[Atom]) -> &[Atom] {
    while let [space, rest @ ..] = atoms
        && space.class.is_space()
    {
        atoms = rest;
    }
    while let [rest @ .., space] = atoms
        && space.class.is_space()
    {
        atoms = rest;
    }
    atoms
}

pub(super) fn fraction(above: &[Atom], below: &[Atom], spacing: Spacing) -> Atom {
    let (above, below) = (trimmed(above), trimmed(below));
    let [top, bottom] = [above, below].map(|atoms| flat(atoms, spacing));
    let differential =
        ['d', '∂', 'Δ'].iter().any(|&d| top.text().starts_with(d) && is_differential(&bottom, d));
    let top = if is_term(above) { top } else { bracketed(&top) };
    let bottom = if differential || is_one_factor(below) { bottom } else { bracketed(&bottom) };
    let looks_attached = above.first().is_some_and(|atom| atom.looks_attached);
    Atom { looks_attached, ..Atom::new(Strip::joined([&top, &bottom], "/"), Class::Fraction) }
}

/// Whether `strip` is the sign `d` and one variable, as in `dx` or `∂t²`.
fn is_differential(strip: &Strip, d: char) -> bool {
    let variable = strip.text().strip_prefix(d).map(|rest| rest.trim_end_matches(['²', '³', 'ⁿ']));
    variable.is_some_and(|variable| variable.chars().count() == 1)
}

/// Whether the atoms hold together after a `/` or a `√`.
pub(super) fn is_one_factor(atoms: &[Atom]) -> bool {
    match atoms {
        [only] => matches!(only.class, Class::Number | Class::Symbol | Class::Root),
        [function, rest @ ..] if function.class == Class::Function => is_enclosed(rest),
        _ => is_enclosed(atoms),
    }
}

/// Whether the first atom is a bracket that the last one closes.
pub(super) fn is_enclosed(atoms: &[Atom]) -> bool {
    let [first, inside @ .., last] = atoms else { return false };
    let is_bar = |atom: &Atom| matches!(atom.class, Class::BarOpen | Class::BarClose);
    match (first.class, last.class) {
        (Class::Open, Class::Close) => outermost(inside).is_some(),
        (Class::BarOpen, Class::BarClose) => !inside.iter().any(is_bar),
        _ => false,
    }
}

/// Whether the atoms hold together before a `/`: a product, perhaps with a sign.
fn is_term(atoms: &[Atom]) -> bool {
    let unsigned = match atoms {
        [sign, rest @ ..] if sign.class == Class::Operator => rest,
        _ => atoms,
    };
    let Some(classes) = outermost(unsigned).filter(|classes| !classes.is_empty()) else { return false };
    let holds = |(index, class): (usize, &Class)| match class {
        Class::Function => classes.get(index + 1) == Some(&Class::Open),
        Class::Fraction | Class::Large => false,
        _ => class.begins_factor() || class.ends_factor(),
    };
    is_enclosed(unsigned) || classes.iter().enumerate().all(holds)
}

/// The classes outside all brackets, with `Open` for each bracketed part. `None` if brackets do not pair.
fn outermost(atoms: &[Atom]) -> Option<Vec<Class>> {
    let (mut depth, mut classes) = (0_usize, Vec::new());
    for atom in atoms {
        if depth == 0 {
            classes.push(atom.class);
        }
        match atom.class {
            Class::Open => depth += 1,
            Class::Close => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    (depth == 0).then_some(classes)
}
