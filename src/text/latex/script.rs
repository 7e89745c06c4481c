//! Subscripts and superscripts: small Unicode characters where all exist, else `_` and `^`.

use super::atom::{Atom, Class, bracketed, is_enclosed, trimmed};
use super::spacing::{Spacing, flat};
use crate::text::glyph::Strip;

/// Each table has the plain characters, and then their small forms in the same order.
const RAISED: [&str; 2] =
    ["0123456789+−-=()abcdefghijklmnoprstuvwxyzT", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵀ"];
const LOWERED: [&str; 2] = ["0123456789+−-=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"];
/// Marks that stand high already, and are no exponents.
const HIGH: [&str; 2] = ["∘°′″'*∗†‡⊖", "°°′″′**†‡⦵"];

/// Puts scripts on `base`.
pub(super) fn attach(base: &mut Atom, below: Option<&[Atom]>, above: Option<&[Atom]>) {
    if matches!(base.class, Class::Fraction | Class::Root) {
        base.bracket();
    }
    let is_bare = base.strip.is_empty();
    let [below, mut above] = [below, above].map(|atoms| atoms.map(trimmed).filter(|atoms| !atoms.is_empty()));
    if let Some(mark) = above.and_then(|atoms| translate(&flat(atoms, Spacing::Tight), HIGH, "")) {
        base.strip.append(&mark);
        above = None;
    }
    let small_below = if base.open_ended { None } else { below.and_then(lowered) };
    // Limits keep their order, so they are both small or the upper one is not.
    let may_be_small = !base.raised
        && !base.open_ended
        && (base.class != Class::Large || below.is_none() || small_below.is_some());
    let small_above = match above {
        Some(atoms) if may_be_small => raised(&flat(atoms, Spacing::Tight)),
        _ => None,
    };
    let large_below = if small_below.is_none() { below.map(|atoms| spelled('_', atoms)) } else { None };
    let large_above = if small_above.is_none() { above.map(|atoms| spelled('^', atoms)) } else { None };
    base.open_ended |= large_below.is_some() || large_above.is_some();
    base.raised |= above.is_some();
    // Before a symbol the mass number comes first; `v²_B` cannot be misread as `v_B²` can.
    let small = if is_bare { [small_above, small_below] } else { [small_below, small_above] };
    for script in small.iter().chain(&[large_below, large_above]).flatten() {
        base.strip.append(script);
    }
    base.looks_attached |= is_bare && !base.text().contains(['⁺', '⁻', '°', '′']);
}

pub(super) fn raised(strip: &Strip) -> Option<Strip> {
    translate(strip, RAISED, "")
}

fn lowered(atoms: &[Atom]) -> Option<Strip> {
    let strip = flat(atoms, Spacing::Tight);
    // A word reads better as `v_max` than in tiny letters.
    let has_word = strip.text().split(|c: char| !c.is_alphabetic()).any(|letters| letters.len() > 2);
    let kept = if strip.text().starts_with(char::is_alphanumeric) { ",/" } else { "" };
    if has_word { None } else { translate(&strip, LOWERED, kept) }
}

/// Rewrites `strip` by a table. `None` if it has a character that is neither in the table nor among the `kept`.
fn translate(strip: &Strip, [from, to]: [&str; 2], kept: &str) -> Option<Strip> {
    let mut small = Strip::default();
    for glyph in strip.glyphs() {
        let c: char = glyph.text.parse().ok()?;
        let mut pairs = from.chars().zip(to.chars()).chain(kept.chars().zip(kept.chars()));
        let (_, to) = pairs.find(|&(from, _)| from == c)?;
        small.write(to.encode_utf8(&mut [0; 4]), glyph.look, glyph.source);
    }
    Some(small)
}

/// Writes a script in full size after `mark`, in brackets where its end would be unclear.
fn spelled(mark: char, atoms: &[Atom]) -> Strip {
    let script = flat(atoms, Spacing::Tight);
    let is_name = script.text().chars().all(char::is_alphanumeric) || is_enclosed(atoms);
    let script = if script.len() == 1 || (mark == '_' && is_name) { script } else { bracketed(&script) };
    Strip::concat([&Strip::decoration(mark.encode_utf8(&mut [0; 4])), &script])
}
