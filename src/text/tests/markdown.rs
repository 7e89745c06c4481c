//! Markdown as rows.

use super::*;

#[test]
fn blocks() {
    let source =
        "\n# Title\n\n\n- one two three four\n  * inner\n12. five six seven\n> said he to\n> me\n\n---\nend";
    let expected = [
        "Title",
        "",
        "• one two",
        "  three four",
        "  • inner",
        "12. five six",
        "    seven",
        "▎ said he to",
        "▎ me",
        "",
        "────────────",
        "end",
    ];
    assert_eq!(shown(Mode::Markdown, 12, source), expected);
}

#[test]
fn emphasis() {
    let source = "**a *b*** (*it*) ~~no~~ `x*y` **π* $n$:**B _so on_ 是**重**。 [site](https://a.b/c_d)";
    let document = document(Mode::Markdown, 80, source);
    assert_eq!(lines(&document), ["a b (it) no x*y π* n:B so on 是重。 site (https://a.b/c_d)"]);
    assert_eq!(picked(&document, |glyph| glyph.look.bold), "a bπ* n:重");
    assert_eq!(picked(&document, |glyph| glyph.look.italic), "bitso on");
    assert_eq!(picked(&document, |glyph| glyph.look.strike), "no");
    for (ink, text) in [(Ink::Code, "x*y"), (Ink::Math, "n"), (Ink::Link, "site")] {
        assert_eq!(picked(&document, |glyph| glyph.look.ink == ink), text);
    }
}

#[test]
fn what_only_looks_like_markup_stays() {
    for source in [
        "It costs $5 and $10, or $5-$10, or 5$ and 6$.",
        "$HOME/$USER and $PATH or $x",
        r"C[C@H](N)* and *CC(=O)O* and F/C=C\F and C/C=C\[C@H](Cl)\C",
        "a*b*c, (a)*(b)*(c), 2 * 3 * 4, 2**3 + 4**2, π* and σ*",
        "snake_case_name, __init__, _private_ and x_1 + y_2 ^ 3",
        "<answer>B</answer> <b>x</b> &amp; a<b and c>d <!-- note -->",
        r"~5 to ~10 in C:\data\beta",
        "    four spaces",
        "#1 [1]: http://example.org",
        "> 5 mol",
    ] {
        assert_eq!(shown(Mode::Markdown, 80, source), [source]);
    }
    assert_eq!(inline(r"$5 buys $x^2$ or $ y $"), "$5 buys x² or y");
}

#[test]
fn a_question_keeps_its_lines_and_stars() {
    let source = "# of **x**\n* a\n\n\n\n(A) one two three";
    assert_eq!(shown(Mode::Question, 12, source), ["# of **x**", "* a", "", "(A) one two", "    three"]);
}

#[test]
fn raw_is_the_source_made_harmless() {
    let source = "# $x$\r\n\n\n\t**a**\x1b[2J\u{202e}\n";
    assert_eq!(shown(Mode::Raw, 40, source), ["# $x$", "", "", "    **a**␛[2J�"]);
}

#[test]
fn tables_wrap_to_fit() {
    let source = "| Name | Value |\n|:--|--:|\n| $|x|$ | one two three |\n| **b** | 2 | extra |\nafter";
    let wide = [
        "Name │ Value         │",
        "─────┼───────────────┼──────",
        "|x|  │ one two three │",
        "b    │ 2             │ extra",
        "after",
    ];
    assert_eq!(shown(Mode::Markdown, 40, source), wide);
    let narrow = document(Mode::Markdown, 22, source);
    assert_eq!(lines(&narrow)[2..4], ["|x|  │ one two │", "     │ three   │"]);
    assert_eq!(narrow.row_of(source.find("three").unwrap()), 3);
}

/// The source that gets `wanted` for its colour.
fn inked(document: &Document, wanted: Ink) -> String {
    let mut found = String::new();
    for (language, range) in document.code(0..usize::MAX) {
        let code = &document.source()[range];
        let inks = inks(&language, code).into_iter().filter(|(_, ink)| *ink == wanted);
        found.extend(inks.map(|(range, _)| &code[range]));
    }
    found
}

#[test]
fn code_and_json_are_coloured() {
    let code = document(Mode::Markdown, 40, "```python\ndef f():\n\n    return '$x$' # **c**\n```\n*done*");
    assert_eq!(lines(&code), ["  def f():", "", "      return '$x$' # **c**", "done"]);
    assert_eq!(inked(&code, Ink::Keyword), "defreturn");
    assert_eq!(inked(&code, Ink::Literal), "'$x$'");
    assert_eq!(inked(&code, Ink::Comment).trim_end(), "# **c**");
    assert!(code.code(0..5).is_empty() && code.code(code.source().len() - 3..usize::MAX).is_empty());

    let many = document(Mode::Markdown, 40, &format!("```json\n{}", "1234567\n".repeat(600)));
    assert_eq!((many.len(), inked(&many, Ink::Literal).len()), (600, 512 * 7));

    let long = "a\\\"".repeat(400);
    let json = document(Mode::Json, 40, &format!("{{\"k\": \"{long}\", \"n\": 1}}"));
    assert_eq!(inked(&json, Ink::Name), "\"k\"\"n\"");
    assert_eq!(inked(&json, Ink::Literal), format!("\"{long}\"1"));
}

#[test]
fn a_template_shows_its_placeholders() {
    let template = document(Mode::Template, 40, "# Rôle\nUse {{ question }}, not {x} or \\frac{{a+b}}.");
    assert_eq!(inked(&template, Ink::Keyword), "{{ question }}");
    assert!(inked(&template, Ink::Heading).contains("Rôle"));
}

#[test]
fn a_range_of_the_source_lands_on_its_glyphs_at_any_width() {
    let span = r"**like** 漢字 $\frac{\alpha}{2b}$ e\u{301}".replace(r"\u{301}", "\u{301}");
    let source = format!("- 前 it is {span} and 後 more");
    let start = source.find(&span).unwrap();
    for width in 1..40 {
        let document = document(Mode::Markdown, width, &source);
        let inside = picked(&document, |glyph| {
            !glyph.source.is_empty() && (start..start + span.len()).contains(&glyph.source.start)
        });
        assert_eq!(inside.replace(' ', ""), "like漢字α/(2b)e\u{301}", "at width {width}");
        assert!(lines(&document)[document.row_of(source.find('字').unwrap())].contains('字'));
    }
}

#[test]
fn find_searches_what_is_shown() {
    let source = "> The **Heavy** $\\mathrm{H_2O}$ is unpronounceable, heavy";
    let document = document(Mode::Markdown, 12, source);
    let found = |needle| document.find(needle).into_iter().map(|range| &source[range]).collect::<Vec<_>>();
    assert_eq!(found("HEAVY"), ["Heavy", "heavy"]);
    assert_eq!(found("heavy h2o"), ["Heavy** $\\mathrm{H_2O"]);
    assert_eq!(found("is unpronounceable"), ["is unpronounceable"]);
    assert!(found("mathrm").is_empty() && found("").is_empty());
}

#[test]
fn more_rows_than_sixteen_bits_count() {
    let document = document(Mode::Raw, 10, &"a\n".repeat(70_001));
    assert_eq!(document.len(), 70_001);
    assert_eq!(document.row(70_000).unwrap().source(), 140_000..140_001);
    assert_eq!(document.row_of(140_000), 70_000);
    assert_eq!(document.row_of(usize::MAX), 70_000);
}
