//! The model or server that a misspelt name was meant to be.

/// Finds the name most like `typed`, if any is close. Unlike in `spelling::nearest`, an owner or a tag counts
/// for little, so `llama-3.3-70b` finds `meta-llama/Llama-3.3-70B-Instruct`.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (mut best, mut best_score) = (None, 0.0);
    for name in names {
        let score = likeness(&typed.to_lowercase(), &name.to_lowercase());
        if score >= 0.5 && score > best_score {
            (best, best_score) = (Some(name), score);
        }
    }
    best
}

/// Scores from 0 to 1. A name that contains `typed` gets at least a half.
fn likeness(typed: &str, name: &str) -> f64 {
    let without_owner = name.rsplit('/').next().unwrap_or_default();
    let without_tag = without_owner.split(':').next().unwrap_or_default();
    let score = |form| strsim::normalized_damerau_levenshtein(typed, form);
    let best = score(name).max(score(without_owner)).max(score(without_tag));
    if name.contains(typed) { 0.5 + best / 2.0 } else { best }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_slips_and_parts_but_not_strangers() {
        let names = ["llama3:8b", "llama3:70b", "mistral:latest", "meta-llama/Llama-3.3-70B-Instruct"];
        assert_eq!(nearest("lama3:70b", names), Some("llama3:70b"));
        assert_eq!(nearest("mistrla", names), Some("mistral:latest"));
        assert_eq!(nearest("llama-3.3-70b", names), Some("meta-llama/Llama-3.3-70B-Instruct"));
        assert_eq!(nearest("gpt-4", names), None);
    }
}
