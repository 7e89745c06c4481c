//! A server's complaint that a request does not fit the model's context window, and the numbers in it.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::fault::contains_any;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overflow {
    pub window: Option<u32>,
    /// The prompt's tokens, as the server states them.
    pub prompt: Option<u32>,
    /// The prompt's tokens and the cap together.
    pub total: Option<u32>,
    /// `prompt` is only a lower bound, as in vLLM.
    pub at_least: bool,
    /// The server does not count the cap, so lowering the cap would not help.
    pub prompt_alone: bool,
}

const PHRASES: &[&str] = &[
    "context_length",
    "context length",
    "context size",
    "context window",
    "context limit",
    "context overflow",
    "max_model_len",
    "maximum model length",
    "configured limit of",
    "`inputs` tokens",
    "reduce the length of the",
];
/// Complaints in which the server does not count the cap.
const PROMPT_ALONE: &[&str] = &[
    "exceed_context_size",
    "prompt is too long",
    "input length exceeds",
    "input length (",
    "tokens to keep",
    "trying to keep",
    "input token count (",
    "maximum prompt length",
    "input is too long",
    "max_tokens must be at least 1, got -",
];

static WINDOW: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"(?:context (?:length|size|window)|configured limit|model length|allowed length|prompt length|tokens allowed)(?: is| of| only| \()* ?N",
        r"(?:must be <= |n_ctx: |max_model_len[a-z_= ]*|tokens > |\+ [0-9]+ > )N",
    ])
});
static PROMPT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"N (?:in the messages|in your prompt|of text input)",
        r"N (?:input tokens|`inputs` tokens|tokens from the input)",
        r"(?:resulted in |too long: |keep the first |n_keep: )N",
        r"(?:request \(|input \(|input length \(|prompt \(length |context limit: |token count \(|request contains )N",
    ])
});
static TOTAL: LazyLock<Regex> = LazyLock::new(|| pattern(&[r"requested (?:about |a total of )?N tokens"]));

/// Compiles a pattern that matches any of `forms`, in which `N` stands for the number to read.
fn pattern(forms: &[&str]) -> Regex {
    Regex::new(&forms.join("|").replace('N', "([0-9][0-9,]*)")).expect("the patterns are valid")
}

/// Whether `said`, an error's text in lower case, complains of the context window.
pub fn is_complaint(said: &str) -> bool {
    contains_any(said, PHRASES) || contains_any(said, PROMPT_ALONE)
}

impl Overflow {
    /// Reads the numbers from the fields of `error`, or else from `said`, its text in lower case.
    pub fn read(said: &str, error: &Value) -> Self {
        let field = |name: &str| error[name].as_u64()?.try_into().ok();
        Self {
            window: field("n_ctx").or(find_number(&WINDOW, said)),
            prompt: field("n_prompt_tokens").or(find_number(&PROMPT, said)),
            total: find_number(&TOTAL, said),
            at_least: contains_any(said, &["at least", "max_model_len"]),
            prompt_alone: contains_any(said, PROMPT_ALONE),
        }
    }
}

fn find_number(pattern: &Regex, text: &str) -> Option<u32> {
    // Each form has a group of its own, and only one form has matched.
    let digits = pattern.captures(text)?.iter().skip(1).flatten().next()?;
    digits.as_str().replace(',', "").parse().ok()
}
