//! BLEU with sacreBLEU's defaults: the 13a tokenizer, case kept, four orders, exponential smoothing.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

const ORDERS: usize = 4;

/// All that BLEU needs of a text, or of many once they are added up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overlap {
    /// By the length of the n-gram, less one.
    matched: [f64; ORDERS],
    written: [f64; ORDERS],
    reference_length: f64,
}

impl Overlap {
    pub fn of(candidate: &str, reference: &str) -> Self {
        let (candidate, reference) = (spaced(candidate), spaced(reference));
        let (candidate, reference) = (tokens(&candidate), tokens(&reference));
        let matched = |order: usize| {
            let mut unused: HashMap<&[&str], i64> = HashMap::new();
            reference.windows(order + 1).for_each(|gram| *unused.entry(gram).or_default() += 1);
            let take = |left: &mut i64| std::mem::replace(left, *left - 1) > 0;
            candidate.windows(order + 1).filter(|gram| unused.get_mut(gram).is_some_and(take)).count() as f64
        };
        Self {
            matched: std::array::from_fn(matched),
            written: std::array::from_fn(|order| candidate.len().saturating_sub(order) as f64),
            reference_length: reference.len() as f64,
        }
    }

    pub fn plus(self, other: &Self, weight: f64) -> Self {
        Self {
            matched: std::array::from_fn(|order| self.matched[order] + weight * other.matched[order]),
            written: std::array::from_fn(|order| self.written[order] + weight * other.written[order]),
            reference_length: self.reference_length + weight * other.reference_length,
        }
    }

    /// From 0 to 100.
    pub fn corpus_bleu(&self) -> f64 {
        self.bleu(ORDERS)
    }

    /// Leaves out the orders that the text is too short to have.
    pub fn sentence_bleu(&self) -> f64 {
        self.bleu(self.written.iter().filter(|&&written| written > 0.0).count())
    }

    fn bleu(&self, orders: usize) -> f64 {
        if self.matched[0] == 0.0 || self.written[..orders].contains(&0.0) {
            return 0.0;
        }
        let mut stand_in = 1.0;
        let log_precision = |order: usize| {
            if self.matched[order] > 0.0 {
                return (self.matched[order] / self.written[order]).ln();
            }
            stand_in /= 2.0;
            (stand_in / self.written[order]).ln()
        };
        let precision = (0..orders).map(log_precision).sum::<f64>() / orders as f64;
        let brevity = (1.0 - self.reference_length / self.written[0]).min(0.0);
        100.0 * (precision + brevity).exp()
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
    let text =
        LITERALS.iter().fold(format!(" {} ", text.trim_end()), |text, (from, to)| text.replace(from, to));
    RULES.iter().fold(text, |text, (rule, replacement)| rule.replace_all(&text, *replacement).into_owned())
}

fn tokens(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}
