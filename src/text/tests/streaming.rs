//! What holds for any text, however it is cut into tokens.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const MODES: [Mode; 4] = [Mode::Markdown, Mode::Question, Mode::Raw, Mode::Json];

/// Bits of every construct, apart by `¦`, so that chance makes both sound and broken ones.
const FRAGMENTS: &str = " ¦ ¦ ¦\n¦\n¦\n\n¦\r\n¦\t¦a¦word ¦The end. ¦12¦.¦,¦*¦**¦***¦ **b** ¦_¦~~¦`¦```¦\n```json\n¦\n```\n¦\"¦\
    \n# ¦\n- ¦\n  1. ¦\n> ¦\n---¦|¦\n|a|b|\n|-|-|\n¦|c|d|\n¦[¦]¦(¦)¦](http://x)¦$¦$¦$$¦$x^2$¦\\(¦\\)¦\\[¦\\]¦\\¦\\\\¦{¦}¦^¦&¦\
    -¦!¦'¦=¦\\frac¦\\frac{a}{b}¦\\sqrt¦\\sqrt[¦\\alpha¦\\text{¦\\ce{¦->¦\\left¦\\right¦\\vec¦\\over¦\\not¦\\begin{pmatrix}¦\\end{pmatrix}¦\
    \\begin{tabular}{c}¦\\end{tabular}¦\\begin{cases}a&b\\\\c\\end{cases}¦\\begin{align}¦\\end{align}¦漢字¦。¦é¦\u{301}¦👩¦\u{200d}¦🔬¦\
    \u{fe0f}¦🇩¦\u{600}¦क्ष्मि¦\x1b[31m¦\u{9b}¦\u{202e}¦\u{2028}¦\u{a0}";

fn source() -> impl Strategy<Value = String> {
    let fragment = prop::sample::select(FRAGMENTS.split('¦').collect::<Vec<_>>());
    prop::collection::vec(fragment, 0..40).prop_map(|fragments| fragments.concat())
}

/// Pushes `source` in tokens of `size` characters, and calls `check` after each.
pub(super) fn streamed(
    mode: Mode,
    width: usize,
    source: &str,
    size: usize,
    check: impl Fn(&Document),
) -> Document {
    let mut document = Document::new(mode, width);
    for token in source.chars().collect::<Vec<_>>().chunks(size) {
        document.push(&token.iter().collect::<String>());
        check(&document);
    }
    document
}

#[track_caller]
pub(super) fn assert_same_as_whole(streamed: &Document) {
    let whole = document(streamed.mode(), streamed.width(), streamed.source());
    assert_eq!(lines(streamed), lines(&whole), "{:?}", whole.source());
    assert!(rows(streamed).eq(rows(&whole)), "{:?}", whole.source());
    assert_eq!(streamed.code(0..usize::MAX), whole.code(0..usize::MAX));
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn token_by_token_equals_the_whole(source in source(), mode in 0..6_usize, width in 0..40_usize, size in 1..6_usize) {
        streamed(MODES[mode % 4], width, &source, size, assert_same_as_whole);
    }

    #[test]
    fn rows_fit_are_harmless_and_point_into_the_source(source in source(), mode in 0..6_usize, columns in 0..30_usize) {
        let document = document(MODES[mode % 4], columns, &source);
        for row in rows(&document) {
            let used: usize = row.glyphs().map(|glyph| usize::from(glyph.width)).sum();
            prop_assert!(used <= columns || (columns == 1 && used == 2 && row.glyphs().count() == 1));
            prop_assert!(source.get(row.source()).is_some());
            for glyph in row.glyphs() {
                prop_assert!(glyph.width > 0 && usize::from(glyph.width) == width(glyph.text));
                prop_assert_eq!(plain(glyph.text), glyph.text);
                prop_assert!(!glyph.text.contains('\n') && source.get(glyph.source).is_some());
            }
        }
    }

    #[test]
    fn prose_ranges_are_ordered_and_can_be_cut(source in source(), from in 0..200_usize, to in 0..200_usize) {
        for ranges in [sentences(&source), paragraphs(&source)] {
            prop_assert!(ranges.is_sorted_by(|a, b| a.end <= b.start));
            prop_assert!(ranges.iter().map(|range| &source[range.clone()]).all(|part| !part.is_empty() && part == part.trim()));
            prop_assert!(!without(&source, &ranges).contains(char::is_alphanumeric));
        }
        prop_assert!(without(&source, &[from..to, to..to + 3]).len() <= source.len());
        prop_assert!(find_quote(&source, from..to, "a word").is_none_or(|found| source.get(found).is_some()));
    }
}

#[test]
fn texts_longer_than_any_look_ahead_stream_the_same() {
    for (start, unit) in [
        ("**open $ ` [", "word "),
        ("\\[\n", "\\alpha + 1 \\\\\n"),
        ("|a|b|\n|-|-|\n", "| one | two |\n"),
        ("```json\n", "[1, \"a\"], "),
        ("", "漢字"),
        ("a", "\u{301}"),
    ] {
        let source = format!("{start}{}", unit.repeat(7000 / unit.len()));
        assert_same_as_whole(&streamed(Mode::Markdown, 30, &source, 211, |_| {}));
    }
}
