//! Taking parts out of a text.

use std::ops::Range;

use crate::text::parse::{Lookahead, heading, label};

/// `text` without `cuts`, which may overlap and come in any order. Each seam keeps the strongest break
/// beside it, and a list item keeps its marker while any of it is left. The rest is untouched.
pub fn without(text: &str, cuts: &[Range<usize>]) -> String {
    let mut left = String::new();
    // The white space that will stand at the seam being crossed.
    let mut seam = "";
    let mut from = 0;
    let cuts = merged(text, cuts);
    for cut in cuts.iter().map(Some).chain([None]) {
        let kept = &text[from..cut.map_or(text.len(), |cut| cut.start)];
        let body = if from == 0 { kept } else { kept.trim_start() };
        seam = stronger(seam, &kept[..kept.len() - body.len()]);
        if !body.trim().is_empty() || cuts.is_empty() {
            let closes = body.starts_with([',', '.', ';', ':', '!', '?', ')']) && !seam.contains('\n');
            if !left.is_empty() && !closes {
                left.push_str(seam);
            }
            let trimmed = if cut.is_some() { body.trim_end() } else { body };
            left.push_str(trimmed);
            seam = &body[trimmed.len()..];
        }
        from = cut.map_or(from, |cut| cut.end);
    }
    left
}

/// The stronger of two breaks. Of two equal breaks between lines, the later holds the indent of what follows.
fn stronger<'a>(earlier: &'a str, later: &'a str) -> &'a str {
    let strength = |space: &str| (space.matches('\n').count(), !space.is_empty());
    if strength(later) >= strength(earlier) { later } else { earlier }
}

/// The cuts in order and apart, those with only spaces between them as one.
fn merged(text: &str, cuts: &[Range<usize>]) -> Vec<Range<usize>> {
    let snap = |cut: &Range<usize>| text.floor_char_boundary(cut.start)..text.ceil_char_boundary(cut.end);
    let mut sorted: Vec<_> =
        cuts.iter().filter(|cut| !cut.is_empty()).map(snap).filter(|cut| !cut.is_empty()).collect();
    sorted.sort_by_key(|cut| cut.start);
    sorted.dedup_by(|next, last| {
        let touches =
            text.get(last.end..next.start).is_none_or(|between| between.trim_matches(' ').is_empty());
        if touches {
            last.end = last.end.max(next.end);
        }
        touches
    });
    sorted.into_iter().map(|cut| sparing_marker(text, cut)).collect()
}

/// Shortens `cut` so that a list item or heading keeps its marker, if some of its line is left.
fn sparing_marker(text: &str, cut: Range<usize>) -> Range<usize> {
    let begins_line = text[..cut.start].rsplit('\n').next().is_none_or(|before| before.trim().is_empty());
    let leaves_some = text[cut.end..].lines().next().is_some_and(|after| !after.trim().is_empty());
    if !begins_line || !leaves_some || text[cut.clone()].contains('\n') {
        return cut;
    }
    let source = Lookahead::new(&text[..cut.end]);
    let marker_end = label(&source, cut.start).or_else(|| heading(&source, cut.start));
    marker_end.unwrap_or(cut.start)..cut.end
}
