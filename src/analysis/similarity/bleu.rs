//! BLEU with sacreBLEU's defaults: the 13a tokenizer, case kept, four orders, exponential smoothing.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

const ORDERS: usize = 4;

/// The counts of n-grams from which BLEU is computed, for one text or summed over many.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overlap {
    /// The candidate's n-grams that the reference has too. The index is n − 1.
    matched: [f64; ORDERS],
    /// All of the candidate's n-grams.
    written: [f64; ORDERS],
    reference_length: f64,
}

impl Overlap {
    pub fn of(candidate: &str, reference: &str) -> Self {
        let (candidate, reference) = (spaced(candidate), spaced(reference));
        let candidate: Vec<&str> = candidate.split_whitespace().collect();
        let reference: Vec<&str> = reference.split_whitespace().collect();
        let mut overlap = Self { reference_length: reference.len() as f64, ..Self::default() };
        for order in 0..ORDERS {
            let mut unmatched: HashMap<&[&str], usize> = HashMap::new();
            for gram in reference.windows(order + 1) {
                *unmatched.entry(gram).or_default() += 1;
            }
            for gram in candidate.windows(order + 1) {
                overlap.written[order] += 1.0;
                if let Some(left @ 1..) = unmatched.get_mut(gram) {
                    *left -= 1;
                    overlap.matched[order] += 1.0;
                }
            }
        }
        overlap
    }

    pub fn plus(self, other: &Self, weight: f64) -> Self {
        Self {
            matched: std::array::from_fn(|order| self.matched[order] + weight * other.matched[order]),
            written: std::array::from_fn(|order| self.written[order] + weight * other.written[order]),
            reference_length: self.reference_length + weight * other.reference_length,
        }
    }

    /// Returns BLEU, from 0 to 100.
    pub fn corpus_bleu(&self) -> f64 {
        self.bleu(ORDERS)
    }

    /// Returns BLEU without the orders that the text is too short to have.
    pub fn sentence_bleu(&self) -> f64 {
        self.bleu(self.written.iter().filter(|&&written| written > 0.0).count())
    }

    fn bleu(&self, orders: usize) -> f64 {
        if self.matched[0] == 0.0 || self.written[..orders].contains(&0.0) {
            return 0.0;
        }
        let mut smoothed = 1.0;
        let mut log_precisions = 0.0;
        for order in 0..orders {
            let mut matched = self.matched[order];
            if matched == 0.0 {
                smoothed /= 2.0;
                matched = smoothed;
            }
            log_precisions += (matched / self.written[order]).ln();
        }
        let brevity = (1.0 - self.reference_length / self.written[0]).min(0.0);
        100.0 * (log_precisions / orders as f64 + brevity).exp()
    }
}

/// Sets punctuation apart, except for apostrophes, hyphens after a letter, and points and commas inside a number.
fn spaced(text: &str) -> String {
    const LITERALS: [(&str, &str); 6] =
        [("<skipped>", ""), ("-\n", ""), ("&quot;", "\""), ("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">")];
    static RULES: LazyLock<[(Regex, &str); 4]> = LazyLock::new(|| {
        [
            (r"[[:punct:]&&[^',.\-]]", " $0 "),
            (r"([^0-9])([.,])", "$1 $2 "),
            (r"([.,])([^0-9])", " $1 $2"),
            (r"([0-9])-", "$1 - "),
        ]
        .map(|(pattern, replacement)| (Regex::new(pattern).expect("the pattern is valid"), replacement))
    });
    let mut text = format!(" {} ", text.trim_end());
    for (literal, replacement) in LITERALS {
        text = text.replace(literal, replacement);
    }
    for (rule, replacement) in &*RULES {
        text = rule.replace_all(&text, *replacement).into_owned();
    }
    text
}
