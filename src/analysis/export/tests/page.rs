use minijinja::context;

use crate::analysis::export::html::passage;
use crate::analysis::export::templates;
use crate::analysis::test_results::technique;
use crate::text::Mode;
use crate::trial::Span;

/// The inside of a passage in which each technique marks the first place of its words.
fn html(source: &str, marks: &[(&str, &str)]) -> String {
    let span = |&(tag, words): &(&str, &str)| Span {
        technique: technique(tag),
        sentences: source.find(words).map_or(3..999, |start| start..start + words.len()),
        quote: None,
        reason: "\"<".into(),
        whole_story: false,
    };
    let blocks = passage::blocks(source, Mode::Markdown, &Vec::from_iter(marks.iter().map(span)));
    let values = context! { passages => vec![context! { heading => "", blocks }] };
    let html = templates::load().unwrap().get_template("passages.html").unwrap().render(values).unwrap();
    html.split_once("<div class=\"text\">").unwrap().1.trim_end().strip_suffix("</div>").unwrap().into()
}

#[test]
fn markdown_and_mathematics_become_elements() {
    let cases = [
        ("## A *b*\n\nc **d**", "<h5>A <i>b</i></h5><p class=\"gap\">c <b>d</b></p>"),
        (r"So $\frac{h}{\sqrt{2 m E}}$ it is", "<p>So <var>h/√(2mE)</var> it is</p>"),
        ("a $$x^2$$", "<p>a</p><p class=\"formula\"><var>x²</var></p>"),
        ("  - a", "<p style=\"margin-left:2ch\"><span class=\"label\">• </span>a</p>"),
        ("a cafe\u{301} b\x07 <c", "<p>a cafe\u{301} b␇ &lt;c</p>"),
        ("> a\n---", "<blockquote>a</blockquote><hr>"),
        ("```\n</pre>\n\n  b", "<pre><code>&lt;/pre&gt;</code>\n\n<code>  b</code></pre>"),
        ("| a |\n|---|\n| <i> |", "<table><tr><th><b>a</b></th></tr><tr><td>&lt;i&gt;</td></tr></table>"),
        ("[a](https://b.example/\")", "<p><u>a</u> (https://b.example/&quot;)</p>"),
    ];
    for (source, wanted) in cases {
        assert_eq!(html(source, &[]), wanted);
    }
}

#[test]
fn overlapping_spans_are_cut_into_pieces_and_broken_ones_skipped() {
    let (analogy, metaphor) = ("analogy: &quot;&lt;", "metaphor: &quot;&lt;");
    assert_eq!(
        html("a<λcd", &[("AN", "a<λ"), ("ME", "λc"), ("BR", "elsewhere")]),
        format!(
            "<p><sup class=\"AN\">AN</sup><mark class=\"AN\" title=\"{analogy}\">a&lt;</mark>\
             <sup class=\"ME\">ME</sup><mark class=\"ME\" title=\"{metaphor}\n{analogy}\">λ</mark>\
             <mark class=\"ME\" title=\"{metaphor}\">c</mark>d</p>"
        )
    );
}

#[test]
fn a_highlight_stays_on_its_words_across_markup_and_is_tagged_once() {
    let mark = "<mark class=\"AN\" title=\"analogy: &quot;&lt;\">";
    assert_eq!(
        html("## **a b** $\\alpha$\nc d", &[("AN", "b** $\\alpha$\nc")]),
        format!(
            "<h5>a <sup class=\"AN\">AN</sup>{mark}b <b><var>α</var></b></mark></h5><p>{mark}c</mark> d</p>"
        )
    );
}
