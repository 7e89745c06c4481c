//! Setting atoms in a line: the spaces between them, and the brackets around fractions.

use super::atom::{Atom, Class, bracketed, trimmed};
use super::{FormulaLine, PlacedGrid};
use crate::text::glyph::Strip;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spacing {
    Normal,
    /// Operators get no spaces, as in a script.
    Tight,
}

/// An atom that is shown, and the width of the explicit space before it.
#[derive(Clone, Copy)]
struct Shown<'a> {
    atom: &'a Atom,
    space: usize,
}

/// Sets the atoms in one row, grids included.
pub(super) fn flat(atoms: &[Atom], spacing: Spacing) -> Strip {
    line(atoms, spacing).flat
}

pub(super) fn line(atoms: &[Atom], spacing: Spacing) -> FormulaLine {
    let mut line = FormulaLine::default();
    let (mut shown, mut space) = (Vec::new(), 0);
    for atom in trimmed(atoms) {
        match atom.class {
            Class::Space => space = space.max(1),
            Class::Quad => space = 2,
            _ => shown.push(Shown { atom, space: std::mem::take(&mut space) }),
        }
    }
    let mut left_is_sign = false;
    for (index, &Shown { atom, space }) in shown.iter().enumerate() {
        let left = index.checked_sub(1).map(|left| shown[left].atom);
        // An atom after a quad is too far away to bind.
        let near_left = if space < 2 { left } else { None };
        let right = shown.get(index + 1).filter(|right| right.space < 2).map(|right| right.atom);
        let brackets = atom.class == Class::Fraction && needs_brackets(near_left, space, atom, right);
        let is_sign = atom.class == Class::Operator
            && (left.is_none_or(|left| !left.class.ends_factor())
                || right.is_none_or(|right| right.class == Class::Close));
        if let Some(left) = left {
            let class = if brackets { Class::Open } else { atom.class };
            let infix = |class, is_sign: bool| {
                matches!(class, Class::Relation | Class::Tab) || (class == Class::Operator && !is_sign)
            };
            let is_roomy = spacing == Spacing::Normal;
            let gap = match (left.class, class) {
                (Class::Open, _) | (_, Class::Close | Class::Comma) => 0,
                _ if infix(left.class, left_is_sign) || infix(class, is_sign) => space.max(is_roomy.into()),
                (Class::Comma, _) => space.max(usize::from(is_roomy && !is_thousands(&shown[..=index]))),
                _ => space.max(usize::from(stand_apart(left, atom, class))),
            };
            line.flat.pad_to(line.flat.width() + gap);
        }
        if let Some(PlacedGrid { grid, glyphs }) = atom.grid.as_deref()
            && grid.rows.len() > 1
        {
            let start = line.flat.len();
            line.grids.push(PlacedGrid { grid: grid.clone(), glyphs: start..start + glyphs.end });
        }
        if brackets {
            line.flat.append(&bracketed(&atom.strip));
        } else {
            line.flat.append(&atom.strip);
        }
        left_is_sign = is_sign;
    }
    line.flat.absorb_decoration();
    line
}

/// Whether two atoms need a space between them. `class` is that of `right` as it is shown, with any added brackets.
fn stand_apart(left: &Atom, right: &Atom, class: Class) -> bool {
    match (left.class, class) {
        (Class::Stop, _) => right.spaced || (left.text() == ":" && class == Class::Open),
        (Class::Function, Class::Open) => left.open_ended,
        (Class::Function | Class::Large, _) => class.begins_factor() || class == Class::Operator,
        _ if !left.class.ends_factor() || !class.begins_factor() => false,
        (_, Class::Function | Class::Large | Class::Fraction) => true,
        (Class::Number | Class::Fraction, _) if right.upright => {
            left.open_ended || (right.spaced && !left.text().ends_with('°'))
        }
        (Class::Fraction, _) => right.spaced && right.word,
        (_, Class::Open) if !right.spaced || !left.word => {
            left.open_ended && (left.raised || left.class == Class::Root)
        }
        (Class::Number, Class::Number) => right.spaced || left.open_ended,
        _ => left.open_ended || right.looks_attached || (right.spaced && (left.word || right.word)),
    }
}

/// Whether `fraction` would be misread beside its neighbours. `space` is the explicit space after `left`.
fn needs_brackets(left: Option<&Atom>, space: usize, fraction: &Atom, right: Option<&Atom>) -> bool {
    let divides = |atom: &Atom| atom.class == Class::Slash || atom.text() == "÷";
    let whole = |text: &str| text.chars().all(|c| c.is_ascii_digit() || c == '/');
    let binds_left = left.is_some_and(|left| {
        // `2 1/3` is a mixed number, and `(1/3)` after the 2 would make it a product.
        let mixed = left.class == Class::Number && whole(left.text()) && whole(fraction.text());
        let after_word =
            left.word && space > 0 && fraction.text().starts_with(|c: char| c.is_alphanumeric() || c == '(');
        divides(left) || left.class == Class::Function || (left.class.ends_factor() && !mixed && !after_word)
    });
    binds_left || right.is_some_and(|right| divides(right) || right.class.begins_factor())
}

/// Whether the last of `shown` is the `000` of `1,000`.
fn is_thousands(shown: &[Shown]) -> bool {
    let [.., left, comma, right] = shown else { return false };
    let digits = right.atom.text().chars().take_while(char::is_ascii_digit).count();
    left.atom.class == Class::Number && comma.atom.text() == "," && !right.atom.spaced && digits == 3
}
