//! A request that does not fit the model's window: knowing the complaint, and reading its numbers.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overflow {
    pub window: Option<u32>,
    /// The prompt's tokens, as the server states them.
    pub prompt: Option<u32>,
    /// The prompt's tokens and the cap together.
    pub total: Option<u32>,
    /// `prompt` is only a lower bound, as in vLLM.
    pub at_least: bool,
    /// The server does not count the cap, so no lower one would help.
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

/// `N` stands for the number to read.
fn pattern(forms: &[&str]) -> Regex {
    Regex::new(&forms.join("|").replace('N', "([0-9][0-9,]*)")).expect("the patterns are valid")
}

impl Overflow {
    /// `said` is the labels and message of `error`, in lower case.
    pub fn read(said: &str, error: &Value) -> Option<Self> {
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| said.contains(phrase));
        if !says(PHRASES) && !says(PROMPT_ALONE) {
            return None;
        }
        let field = |name| error.get(name)?.as_u64()?.try_into().ok();
        let number = |pattern: &Regex| {
            pattern.captures(said)?.iter().skip(1).flatten().next()?.as_str().replace(',', "").parse().ok()
        };
        Some(Self {
            window: field("n_ctx").or_else(|| number(&WINDOW)),
            prompt: field("n_prompt_tokens").or_else(|| number(&PROMPT)),
            total: number(&TOTAL),
            at_least: says(&["at least", "max_model_len"]),
            prompt_alone: says(PROMPT_ALONE),
        })
    }
}
