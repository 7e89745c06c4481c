//! ROUGE-L, as the rouge-score package gives it without stemming.

/// Returns the F-measure of the longest common subsequence of words.
pub fn rouge_l(candidate: &str, reference: &str) -> f64 {
    let (candidate, reference) = (candidate.to_lowercase(), reference.to_lowercase());
    let (candidate, reference) = (words(&candidate), words(&reference));
    // One row of the usual table: the longest common subsequence with each start of the reference.
    let mut longest = vec![0u32; reference.len() + 1];
    for word in &candidate {
        let mut diagonal = 0;
        for (index, other) in reference.iter().enumerate() {
            let above = longest[index + 1];
            longest[index + 1] = if word == other { diagonal + 1 } else { above.max(longest[index]) };
            diagonal = above;
        }
    }
    2.0 * f64::from(longest[reference.len()]) / (candidate.len() + reference.len()).max(1) as f64
}

fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect()
}
