//! Suggests the right name for a misspelt name of a model or a server.

/// The least [`likeness`] at which a name is suggested.
const CLOSE: f64 = 0.5;

/// Finds the name most like `typed`, if any is close. A name of the form `OWNER/MODEL:TAG` is also tried without its
/// owner and its tag, so `llama-3.3-70b` finds `meta-llama/Llama-3.3-70B-Instruct`.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (mut best, mut best_score) = (None, 0.0);
    for name in names {
        let score = likeness(&typed.to_lowercase(), &name.to_lowercase());
        if score >= CLOSE && score > best_score {
            (best, best_score) = (Some(name), score);
        }
    }
    best
}

/// Scores from 0 to 1. A name that contains `typed` is always close.
fn likeness(typed: &str, name: &str) -> f64 {
    let without_owner = name.rsplit('/').next().unwrap_or_default();
    let model_alone = without_owner.split(':').next().unwrap_or_default();
    let score = |form| strsim::normalized_damerau_levenshtein(typed, form);
    let best = score(name).max(score(without_owner)).max(score(model_alone));
    if name.contains(typed) { CLOSE + (1.0 - CLOSE) * best } else { best }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_typos_and_substrings_but_not_unrelated_names() {
        let names = ["llama3:8b", "llama3:70b", "mistral:latest", "meta-llama/Llama-3.3-70B-Instruct"];
        assert_eq!(nearest("lama3:70b", names), Some("llama3:70b"));
        assert_eq!(nearest("mistrla", names), Some("mistral:latest"));
        assert_eq!(nearest("llama-3.3-70b", names), Some("meta-llama/Llama-3.3-70B-Instruct"));
        assert_eq!(nearest("gpt-4", names), None);
    }
}
