//! Sentences, paragraphs, quotes, cuts and differences.

use std::ops::Range;

use super::*;

fn parts(text: &str, ranges: Vec<Range<usize>>) -> Vec<&str> {
    ranges.into_iter().map(|range| &text[range]).collect()
}

#[test]
fn sentences_end_only_where_they_do() {
    for expected in [
        ["Dr. Lee, e.g. in Fig. 2, got 3.14 vs. 3.", "Was it right?"],
        ["J. J. Thomson saw E. coli at 300 K.", "Nothing moved."],
        ["It is option B.", "The rest fail."],
        ["\"Why?\" she asked, \"why not?\"", "**He left.**"],
        ["Take $a. B$ and `c. D` and 5! = 120.", "pH fell..."],
        ["It costs $5.", "Then $10 more."],
    ] {
        let text = expected.join(" ");
        assert_eq!(parts(&text, sentences(&text)), expected);
    }
    let text = "他来了。「好！」她说";
    assert_eq!(parts(text, sentences(text)), ["他来了。", "「好！」", "她说"]);
}

#[test]
fn sentences_follow_the_blocks() {
    let expected = [
        "## 1. Start. Here",
        "1. One",
        "**2. Two**",
        "- A line that was\nonly wrapped.",
        "$$\na. B\n$$",
        "```\nx. Y\n\nz\n```",
        "| a. B | c |",
    ];
    let text = format!("  {}\n|--|--|\n\n---\n", expected.join("\n"));
    assert_eq!(parts(&text, sentences(&text)), expected);
}

#[test]
fn a_heading_stays_with_its_paragraph() {
    let text = "# A\n\n**Part one**\n\nOne. Two.\nThree.\r\n\r\n$$\nx\n\n$$\n## B\nFour.\n\n---\n\nFive.\n";
    let expected = ["# A\n\n**Part one**\n\nOne. Two.\nThree.", "$$\nx\n\n$$", "## B\nFour.", "Five."];
    assert_eq!(parts(text, paragraphs(text)), expected);
}

#[test]
fn a_quote_is_found_through_small_changes() {
    let text = "A coin. It’s like a **Coin**  toss—every\nsix hours, said the bitcoin man.";
    let found = |quote| find_quote(text, 8..text.len() + 9, quote).map(|range| &text[range]);
    assert_eq!(found("\"it's like a coin toss - every six\""), Some("It’s like a **Coin**  toss—every\nsix"));
    assert_eq!(found("coin"), Some("Coin"));
    assert_eq!(found("six hours."), Some("six hours"));
    assert_eq!(found("six ... the bitcoin"), Some("six hours, said the bitcoin"));
    for absent in ["like a dice toss", "coin man", "six ... dice", "", "..."] {
        assert_eq!(found(absent), None, "{absent}");
    }
}

#[test]
fn cuts_leave_tidy_text() {
    let text = "A1. B2. C3.\n\nD4. E5.\n\n- F6. G7.\n- H8.\n  - I9.";
    let cut = |names: &[&str]| {
        let range = |name: &&str| text.find(name).map(|at| at..at + name.len()).unwrap();
        without(text, &names.iter().map(range).collect::<Vec<_>>())
    };
    assert_eq!(cut(&[]), text);
    assert_eq!(cut(&["B2.", "- H8."]), "A1. C3.\n\nD4. E5.\n\n- F6. G7.\n  - I9.");
    assert_eq!(cut(&["D4.", "C3.", "A1.", "- I9."]), "B2.\n\nE5.\n\n- F6. G7.\n- H8.");
    assert_eq!(cut(&["D4. E", "4. E5.", "- F6."]), "A1. B2. C3.\n\n- G7.\n- H8.\n  - I9.");
    assert_eq!(cut(&["- F6.", "G7."]), "A1. B2. C3.\n\nD4. E5.\n\n- H8.\n  - I9.");
    assert_eq!(cut(&[text]), "");
}

#[test]
fn differences_are_whole_words() {
    let (old, new) = ("Tell a short  story, café.", "Tell a very long story\ncafé. Now");
    let diff = word_diff(old, new);
    assert_eq!(parts(old, diff.removed), ["short", ","]);
    assert_eq!(parts(new, diff.added), ["very long", "Now"]);
    assert_eq!(word_diff(old, old), WordDiff::default());
}
