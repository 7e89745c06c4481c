//! The name that a misspelt one was meant to be.

/// Owner and case count for little, so `llama-3.3-70b` finds `meta-llama/Llama-3.3-70B-Instruct`.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let bare = name.rsplit('/').next().unwrap_or_default();
        let edits = [&name, bare, bare.split(':').next().unwrap_or_default()]
            .map(|form| strsim::normalized_damerau_levenshtein(&typed, form))
            .into_iter()
            .fold(0.0, f64::max);
        if name.contains(&typed) { 0.5 + edits / 2.0 } else { edits }
    };
    let scored = names.into_iter().map(|name| (likeness(name), name));
    scored.filter(|(score, _)| *score >= 0.5).min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, name)| name)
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
