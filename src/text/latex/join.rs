//! Setting atoms in a line: the spaces between them, and the brackets around fractions.

use super::Line;
use super::atom::{Atom, Class, bracketed, trimmed};
use crate::text::glyph::Strip;

pub(super) fn flat(atoms: &[Atom], tight: bool) -> Strip {
    line(atoms, tight).flat
}

/// With `tight`, as in a script, operators get no spaces.
pub(super) fn line(atoms: &[Atom], tight: bool) -> Line {
    let mut line = Line::default();
    // Each atom that is shown, with the width of the explicit space before it.
    let mut shown: Vec<(&Atom, usize)> = Vec::new();
    let mut space = 0;
    for atom in trimmed(atoms) {
        match atom.class {
            Class::Space => space = space.max(1),
            Class::Quad => space = 2,
            _ => shown.push((atom, std::mem::take(&mut space))),
        }
    }
    let mut left_is_sign = false;
    for (index, &(atom, space)) in shown.iter().enumerate() {
        let left = index.checked_sub(1).map(|left| shown[left].0);
        let right = shown.get(index + 1).filter(|&&(_, space)| space < 2).map(|&(right, _)| right);
        let brackets =
            atom.class == Class::Fraction && needs_brackets(left.filter(|_| space < 2), space, atom, right);
        let is_sign = atom.class == Class::Operator
            && (left.is_none_or(|left| !left.class.ends_factor())
                || right.is_none_or(|right| right.class == Class::Close));
        if let Some(left) = left {
            let class = if brackets { Class::Open } else { atom.class };
            let infix = |class, is_sign: bool| {
                matches!(class, Class::Relation | Class::Tab) || (class == Class::Operator && !is_sign)
            };
            let gap = match (left.class, class) {
                (Class::Open, _) | (_, Class::Close | Class::Comma) => 0,
                _ if infix(left.class, left_is_sign) || infix(class, is_sign) => {
                    space.max(usize::from(!tight))
                }
                (Class::Comma, _) => space.max(usize::from(!tight && !is_thousands(&shown, index))),
                _ => space.max(usize::from(stand_apart(left, atom, class))),
            };
            line.flat.pad_to(line.flat.width() + gap);
        }
        if let Some((grid, glyphs)) = atom.grid.as_deref().filter(|(grid, _)| grid.rows.len() > 1) {
            line.grids.push((line.flat.len()..line.flat.len() + glyphs, grid.clone()));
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

/// `class` is that of `right` as it is shown.
fn stand_apart(left: &Atom, right: &Atom, class: Class) -> bool {
    match (left.class, class) {
        (Class::Stop, _) => right.spaced || (left.text() == ":" && class == Class::Open),
        (Class::Function, Class::Open) => left.loose,
        (Class::Function | Class::Large, _) => class.begins_factor() || class == Class::Operator,
        _ if !left.class.ends_factor() || !class.begins_factor() => false,
        (_, Class::Function | Class::Large | Class::Fraction) => true,
        (Class::Number | Class::Fraction, _) if right.upright => {
            left.loose || (right.spaced && !left.text().ends_with('°'))
        }
        (Class::Fraction, _) => right.spaced && right.word,
        (_, Class::Open) if !right.spaced || !left.word => {
            left.loose && (left.raised || left.class == Class::Root)
        }
        (Class::Number, Class::Number) => right.spaced || left.loose,
        _ => left.loose || right.leaning || (right.spaced && (left.word || right.word)),
    }
}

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

/// Whether the atom at `index` is the `000` of `1,000`.
fn is_thousands(shown: &[(&Atom, usize)], index: usize) -> bool {
    let Some([(left, _), (comma, _), (right, _)]) = shown.get(index.saturating_sub(2)..=index) else {
        return false;
    };
    let digits = right.text().chars().take_while(char::is_ascii_digit).count();
    left.class == Class::Number && comma.text() == "," && !right.spaced && digits == 3
}
