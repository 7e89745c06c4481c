//! Real questions and replies.

use std::collections::HashMap;
use std::path::PathBuf;

use regex::Regex;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::streaming::{assert_same_as_whole, streamed};
use super::*;

/// Command names, and arguments that only give layout.
const MARKUP: &str = r"\\begin\{(array|tabular)\}\{[^}]*\}|\\(begin|end|cline|hspace) ?\{[^}]*\}|\\multicolumn\{\d\}\{[^}]*\}|\\\\(\[\d+\w\w\])?|\\[A-Za-z]+";

fn read(name: &str) -> String {
    let folder =
        PathBuf::from(std::env::var_os("SOT_TEST_DATA").expect("SOT_TEST_DATA names the data folder"));
    std::fs::read_to_string(folder.join(name)).unwrap()
}

/// The digits and letters outside `markup` that no glyph both points to and shows.
fn lost(document: &Document, markup: &Regex) -> String {
    let shown: HashMap<usize, String> =
        glyphs(document).filter(|glyph| !glyph.source.is_empty()).fold(HashMap::new(), |mut shown, glyph| {
            shown.entry(glyph.source.start).or_default().extend(glyph.text.nfkd());
            shown
        });
    let content = markup.replace_all(document.source(), |found: &regex::Captures| " ".repeat(found[0].len()));
    let is_shown = |at, c| shown.get(&at).is_some_and(|text: &String| text.contains(c));
    content
        .char_indices()
        .filter(|&(at, c)| c.is_ascii_alphanumeric() && !is_shown(at, c))
        .map(|(_, c)| c)
        .collect()
}

/// The share of `sources` that show no command. None may lose anything.
fn clean_share(name: &str, mode: Mode, sources: &[Value], field: &str) -> f64 {
    let (markup, command) = (Regex::new(MARKUP).unwrap(), Regex::new(r"\\[A-Za-z\[(]").unwrap());
    let mut clean = 0;
    for (index, source) in sources.iter().map(|source| source[field].as_str().unwrap()).enumerate() {
        let documents = [38, 100].map(|width| document(mode, width, source));
        for document in &documents {
            assert_eq!(lost(document, &markup), "", "{name}, number {index}");
        }
        clean += u32::from(!lines(&documents[1]).iter().any(|line| command.is_match(line)));
        if index % 20 == 0 {
            assert_same_as_whole(&streamed(mode, 60, source, 4, |_| {}));
        }
    }
    println!("{name}: {clean} of {} show no LaTeX command", sources.len());
    f64::from(clean) / sources.len() as f64
}

#[test]
#[ignore = "needs SOT_TEST_DATA"]
fn shared_data_jeebench_renders() {
    let questions: Vec<Value> = serde_json::from_str(&read("jeebench.json")).unwrap();
    assert_eq!(questions.len(), 515);
    assert!(clean_share("JEEBench", Mode::Question, &questions, "question") >= 0.98);
}

#[test]
#[ignore = "needs SOT_TEST_DATA"]
fn shared_data_replies_render() {
    for name in ["jeebench-gpt-3", "jeebench-gpt-3.5", "jeebench-gpt-4", "mmlu-pro"] {
        let file = read(&format!("replies/{name}.jsonl"));
        let replies: Vec<Value> = file.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert!(clean_share(name, Mode::Markdown, &replies, "reply") >= 0.95);
    }
}
