//! Recognises the paper's models, and their successors, under the names that servers give them.

use std::sync::LazyLock;

use regex::RegexSet;

const JUDGE: &str = "Llama 3 70B";

/// Each of the paper's models, after a pattern that matches a name in lower case,
/// without its owner and with `-` for every separator.
const MODELS: &[(&str, &str)] = &[
    (r"^(meta-)?llama-?v?3([.p][13])?-70b|^llama3\.3(-latest)?$", JUDGE),
    (r"^(meta-)?llama-?v?3([.p]1)?-8b|^llama3(\.1)?(-latest|-instruct)?$", "Llama 3 8B"),
    (r"^(open-)?mistral-7b|^mistral(-latest|-instruct)?$", "Mistral 7B"),
    (r"^(open-)?mixtral-8x7b|^mixtral(-latest|-instruct)?$", "Mixtral 8x7B"),
    (r"^phi-?(3|3\.5|4)-(mini|3\.8b)|^phi3(\.5)?(-latest|-instruct)?$", "Phi-3 Mini"),
    (r"^phi-?3-(medium|14b)|^phi-?4(-latest|-14b.*)?$", "Phi-3 Medium"),
    (r"^gpt-3\.5-turbo(-\d+k?)?$|^gpt-(4o|4\.1)-mini(-[\d-]+)?$", "GPT-3.5-turbo"),
    (r"^gpt-(4|4-turbo|4o|4\.1)(-[\d-]+)?$", "GPT-4"),
];

static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSet::new(MODELS.iter().map(|(pattern, _)| pattern)).expect("the patterns are valid")
});

/// The model of the paper that `id` is or succeeds.
pub fn counterpart(id: &str) -> Option<&'static str> {
    let name = id.rsplit(['/', '\\']).next()?.to_lowercase().replace([':', '_', ' '], "-");
    // Base models cannot follow the prompts.
    if name.contains("-text") || name.contains("-base") {
        return None;
    }
    let (_, model) = MODELS[PATTERNS.matches(&name).iter().next()?];
    Some(model)
}

/// Whether `id` is a Llama 3, 3.1 or 3.3 70B.
pub fn is_judge_class(id: &str) -> bool {
    counterpart(id) == Some(JUDGE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_judge_is_known_under_each_servers_name_for_it() {
        for id in [
            "llama3:70b",
            "llama3.3:latest",
            "llama3.1:70b-instruct-q8_0",
            "llama3-70b-8192",
            "meta-llama/Meta-Llama-3-70B-Instruct",
            "meta-llama/Llama-3.3-70B-Instruct-Turbo",
            "accounts/fireworks/models/llama-v3p1-70b-instruct",
            "/models/Meta-Llama-3.1-70B-Instruct.Q4_K_M.gguf",
        ] {
            assert!(is_judge_class(id), "{id}");
        }
        for id in [
            "llama3:latest",
            "llama2:70b",
            "llama3:70b-text",
            "deepseek-r1-distill-llama-70b",
            "hermes-3-llama-3.1-70b",
        ] {
            assert!(!is_judge_class(id), "{id}");
        }
    }

    #[test]
    fn other_models_map_to_their_row_in_the_paper() {
        for (id, model) in [
            ("llama3:latest", Some("Llama 3 8B")),
            ("mistralai/Mistral-7B-Instruct-v0.3", Some("Mistral 7B")),
            ("mixtral:8x7b", Some("Mixtral 8x7B")),
            ("phi3:medium", Some("Phi-3 Medium")),
            ("phi4-mini:latest", Some("Phi-3 Mini")),
            ("openai/gpt-4o-mini", Some("GPT-3.5-turbo")),
            ("gpt-4-0613", Some("GPT-4")),
            ("gpt-4o-audio-preview", None),
            ("mixtral:8x22b", None),
        ] {
            assert_eq!(counterpart(id), model, "{id}");
        }
    }
}
