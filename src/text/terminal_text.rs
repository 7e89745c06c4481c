//! Text that is safe to send to a terminal, and how wide it is there.

use std::borrow::Cow;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

pub(super) const TAB: &str = "    ";

/// Makes `text` harmless: control characters become their pictures (`␛[31m`), bidirectional overrides
/// become `�`, tabs become spaces, and every kind of line end becomes `\n`.
pub fn plain(text: &str) -> Cow<'_, str> {
    if text.chars().all(|c| matches!(c, '\n' | ' '..='~') || stand_in(c).is_none()) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        match c {
            '\n' | '\r' | '\u{2028}' | '\u{2029}' => safe.push('\n'),
            '\t' => safe.push_str(TAB),
            _ => safe.push(stand_in(c).unwrap_or(c)),
        }
    }
    Cow::Owned(safe)
}

/// [`plain`], trimmed, with each run of white space as one space.
pub fn one_line(text: &str) -> String {
    plain(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The columns that one line of text takes.
pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.graphemes(true).map(grapheme_width).sum() }
}

/// `text` if it fits in `columns`, else as much as fits with `…` after it.
pub fn clip(text: &str, columns: usize) -> Cow<'_, str> {
    if width(text) <= columns {
        return Cow::Borrowed(text);
    }
    let (mut clipped, mut used) = (String::new(), 0);
    for grapheme in text.graphemes(true) {
        used += grapheme_width(grapheme);
        if used >= columns {
            break;
        }
        clipped.push_str(grapheme);
    }
    if columns > 0 {
        clipped.push('…');
    }
    Cow::Owned(clipped)
}

pub(super) fn grapheme_width(grapheme: &str) -> usize {
    if grapheme.len() == 1 { 1 } else { grapheme.width() }
}

/// What to show in place of a character that a terminal would obey.
pub(super) fn stand_in(c: char) -> Option<char> {
    match c {
        '\n' | '\r' | '\u{2028}' | '\u{2029}' => Some(' '),
        '\0'..='\u{1f}' => char::from_u32(0x2400 + u32::from(c)),
        '\u{7f}' => Some('␡'),
        '\u{80}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => Some('�'),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_left_for_a_terminal_to_obey() {
        assert_eq!(plain("a\x1b]0;title\x07b\x1b[2J\u{9b}m\u{202e}c\x7f"), "a␛]0;title␇b␛[2J�m�c␡");
        assert_eq!(plain("a\r\nb\rc\td"), "a\nb\nc    d");
        assert!(matches!(plain("α\n漢"), Cow::Borrowed(_)));
        assert_eq!(one_line("  a\r\n\tb \x08 "), "a b ␈");
    }

    #[test]
    fn clipping_counts_columns_and_keeps_graphemes_whole() {
        assert_eq!(width("e\u{301}漢👩‍🔬ｶﾞ"), 7);
        assert_eq!(clip("abcd", 4), "abcd");
        assert_eq!(clip("漢字漢", 4), "漢…");
        assert_eq!(clip("e\u{301}xy", 2), "e\u{301}…");
        assert_eq!(clip("ab", 1), "…");
        assert_eq!(clip("ab", 0), "");
    }
}
