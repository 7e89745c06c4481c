//! How a judge's replies are read, however they are broken.

use serde_json::{Value, json};

use super::*;
use crate::model::{Completion, Finish};
use crate::trial::{Gaps, Techniques};

const STORY: &str = r"Start with one nucleus, and leave the rest. It is like a **tossed** coin. Its rate \(\lambda\) is like a leaking tap.
The angle $\theta$ and $\frac{1}{2}\nu$ dance together. They call it the “magic” number. Then count the tosses of the coin.
Each half-life takes half of what is left. Nothing else happens to the sample.";

fn entry(technique: &str, first: usize, last: usize, quote: &str) -> String {
    format!(r#"{{"technique": "{technique}", "first": {first}, "last": {last}, "quote": "{quote}"}}"#)
}

fn list(entries: &[String]) -> String {
    format!(r#"{{"uses": [{}]}}"#, entries.join(", "))
}

fn analogy() -> String {
    entry("Analogy", 2, 2, "like a tossed coin")
}

fn read_ending(reply: &str, finish: Finish) -> std::result::Result<Judgement, String> {
    let completion = Completion { reply: reply.into(), finish, ..Completion::default() };
    read(&completion, STORY, &Techniques::papers(), &"box:m".parse().unwrap())
}

#[track_caller]
fn judged(reply: &str) -> Judgement {
    read_ending(reply, Finish::Complete).unwrap()
}

/// Each use's tag, the numbers of its first and last sentence, and its quote.
#[track_caller]
fn uses(reply: &str) -> Vec<String> {
    let judgement = judged(reply);
    let number = |byte| judgement.starts.partition_point(|&start| start <= byte);
    let describe = |span: &crate::trial::Span| {
        let (first, last) = (number(span.sentences.start), number(span.sentences.end - 1));
        let quote = span.quote.clone().map_or("", |quote| &STORY[quote]);
        let kind = if span.whole_story { " throughout" } else { "" };
        format!("{}{kind} {first}-{last} {quote}", span.technique.tag()).trim_end().to_owned()
    };
    judgement.spans.iter().map(describe).collect()
}

#[test]
fn a_quote_that_is_found_outranks_the_numbers() {
    for (first, last, expected) in
        [(3, 3, "2-2"), (1, 8, "2-2"), (0, 99, "2-2"), (2, 3, "2-3"), (4, 6, "2-2")]
    {
        let reply = list(&[entry("analogy", first, last, "like a tossed coin")]);
        assert_eq!(uses(&reply), [format!("AN {expected} like a **tossed** coin")]);
    }
    // Of two places with the same words, it is the nearer.
    assert_eq!(uses(&list(&[entry("metaphor", 5, 5, "coin")])), ["ME 6-6 coin"]);
}

#[test]
fn without_its_quote_a_use_covers_few_sentences() {
    assert_eq!(uses(&entry("branching", 99, 8, "something else")), ["BR 8-8"]);
    assert_eq!(uses(&entry("branching", 2, 8, "something else")), ["BR 2-4"]);
    assert_eq!(uses(&entry("branching", 1, 8, "count all the coin tosses")), ["BR 6-6"]);
    assert_eq!(uses(&entry("branching", 1, 8, "leave the rest ... the sample")), ["BR 1-1 leave the rest."]);
    let copied_whole = json!({"sentence": STORY, "technique": "analogy", "quote": "leaking tap"});
    assert_eq!(uses(&copied_whole.to_string()), ["AN 3-3 leaking tap"]);
}

#[test]
fn only_a_long_progressive_disclosure_is_a_property_of_the_story() {
    let reply = list(&[entry("progressive disclosure", 1, 8, "Start with"), entry("PD", 6, 7, "Then count")]);
    assert_eq!(uses(&reply), ["PD 6-7 Then count", "PD throughout 1-8 Start with"]);
}

#[test]
fn what_is_not_quite_json_is_mended() {
    let quotes = [
        r"\(\lambda\) is like",
        r"$\theta$ and $\frac{1}{2}\nu$",
        "call it, the \"magic\", number",
        "Then\ncount",
        r"Each\nhalf",
    ];
    let entries: Vec<String> = quotes.iter().map(|quote| entry("metaphor", 1, 1, quote)).collect();
    let reply = list(&entries).replace("}]}", "},\n]}");
    let found = uses(&reply);
    assert_eq!(Vec::from_iter(found.iter().map(|one| &one[3..6])), ["3-3", "4-4", "5-5", "6-6", "7-7"]);
    assert!(!judged(&reply).gaps.any());
    let escaped =
        json!({"uses": [{"technique": "analogy", "quote": quotes[1], "reason": "A \"dance\", \\ é"}]});
    assert_eq!(judged(&escaped.to_string()).spans[0].reason, "A \"dance\", \\ é");
}

#[test]
fn every_list_counts_and_each_use_once() {
    let [first, second] = [list(&[analogy()]), list(&[entry("branching", 6, 6, "count"), analogy()])];
    let reply = format!(
        "Sentence [2] has {{one}}:\n```json\n{first}\n```\nAlso \"these\": {second} or else {{\"uses\": []}}"
    );
    assert_eq!(uses(&reply), ["AN 2-2 like a **tossed** coin", "BR 6-6 count"]);
    assert!(!judged(&reply).gaps.any());
}

#[test]
fn what_cannot_be_used_is_counted() {
    let broken = r#"{"technique": "metaphor" "first": 4}"#.to_owned();
    let reply =
        list(&[broken, analogy(), entry("irony", 1, 1, "Start"), entry("analogy", 0, 0, "nowhere at all")]);
    assert_eq!(judged(&reply).gaps, Gaps { unreadable: 2, unknown: 1, ..Gaps::default() });
    assert_eq!(judged(&list(&[analogy(), "\"metaphor\"".into()])).gaps.unreadable, 1);

    let whole = list(&[analogy(), entry("metaphor", 4, 4, "dance together")]);
    for end in whole.find("}, ").unwrap() + 1..whole.len() - 2 {
        let judgement = judged(&whole[..end]);
        assert_eq!(
            (judgement.spans.len(), judgement.gaps),
            (1, Gaps { partial: true, ..Gaps::default() }),
            "{end}"
        );
    }
    assert!(judged(&list(&vec![analogy(); 16])).gaps.partial, "the schema allows 16");
}

#[test]
fn a_failure_is_never_zero_uses() {
    assert!(uses(r#"{"uses": []}"#).is_empty() && uses("[]").is_empty());
    let unfinished = r#"{"uses": [{"sentence": "Start with one nucleus", "technique": "none"}, {"sen"#;
    for reply in [
        "An analogy is used.",
        "See [] above",
        &entry("irony", 1, 1, ""),
        "{}",
        unfinished,
        r#"{"progressive-disclosure": true}"#,
        r#"{"uses": [], "progressive-disclosure": false}"#,
    ] {
        assert!(read_ending(reply, Finish::Complete).is_err(), "{reply}");
    }
    let why = read_ending("", Finish::CutOff).unwrap_err();
    assert!(why.contains("while thinking") && why.contains("--judge-max-tokens"), "{why}");
}

#[test]
fn copied_sentences_are_found_and_those_passed_over_are_counted() {
    let mut entries: Vec<Value> = text::sentences(STORY)
        .into_iter()
        .map(|one| json!({"sentence": STORY[one], "technique": "none"}))
        .collect();
    entries[1] = json!({"sentence": "It is like a tossed coin.", "technique": "analogy", "quote": "coin"});
    entries[5] =
        json!({"sentence": "Then we count the coin's tosses.", "technique": "alternative", "quote": "x"});
    let reply = |entries: &[Value], yes| json!({"uses": entries, "progressive-disclosure": yes}).to_string();
    assert_eq!(uses(&reply(&entries, true)), ["AN 2-2 coin", "BR 6-6", "PD throughout 1-8"]);
    assert!(!judged(&reply(&entries, true)).gaps.any());
    assert_eq!(judged(&reply(&entries[..6], false)).gaps, Gaps { skipped: 2, ..Gaps::default() });
    assert!(uses(&reply(&entries[6..], false)).is_empty());
}

#[test]
fn no_reply_panics_or_points_outside_the_narrative() {
    let whole = list(&[analogy(), entry("PD", 1, 8, r"the “magic\” \theta"), entry("ME", 9, 4, "é")]);
    let (mut dice, letters) = (fastrand::Rng::with_seed(1), Vec::from_iter(whole.chars()));
    for _ in 0..300 {
        let mut reply = letters.clone();
        for _ in 0..dice.usize(1..6) {
            reply[dice.usize(..letters.len())] = letters[dice.usize(..letters.len())];
        }
        for span in
            read_ending(&String::from_iter(reply), Finish::Complete).iter().flat_map(|read| &read.spans)
        {
            let lit = span.highlight();
            assert!(
                STORY.get(lit.clone()).is_some()
                    && span.sentences.start <= lit.start
                    && lit.end <= span.sentences.end
            );
        }
    }
}
