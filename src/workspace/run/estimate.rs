//! What a run or a probe is likely to cost and can cost at most, in figures and in lines for the user.

use super::waiting::{Download, RunTime};
use super::{Unnamed, dollars_label};
use crate::analysis::counted;

/// The fields are those of `--dry-run --jsonl`.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Estimate {
    pub trials: u64,
    pub calls_stored: u64,
    /// Leaves out follow-ups, since only the replies will show which are needed.
    pub calls_to_make: u64,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    /// `None` where a price is unknown.
    pub dollars: Option<f64>,
    /// The range of `dollars`, which is wider than a point where the length of some replies is a guess.
    pub dollars_low: Option<f64>,
    pub dollars_high: Option<f64>,
    /// Whether some call to make goes to a service that charges.
    pub paid: bool,
    /// `None` where the calls depend on trials that have yet to be run.
    pub most: Option<MostCost>,
    /// Why some call to make will be refused.
    #[serde(skip)]
    pub refusal: Option<Unnamed>,
    /// Sentences that a reader of the figures needs.
    #[serde(skip)]
    pub notes: Vec<String>,
    #[serde(skip)]
    pub time: RunTime,
    #[serde(skip)]
    pub downloads: Vec<Download>,
}

/// The cost with every follow-up, and every reply as long as its cap. A server may also bill attempts that fail.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct MostCost {
    pub calls: u64,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    /// `None` where a price is unknown.
    pub dollars: Option<f64>,
}

/// A sum of dollars, which is unknown if either part is.
pub(super) fn add_dollars(first: Option<f64>, second: Option<f64>) -> Option<f64> {
    Some(first? + second?)
}

impl MostCost {
    fn words(&self) -> String {
        let calls = counted(self.calls as usize, "call");
        let amounts = format!("{calls}, {} tokens in and {} out", self.prompt_tokens, self.completion_tokens);
        match self.dollars {
            None | Some(0.0) => amounts,
            // The cents are rounded up, so that the figure is still the most.
            Some(dollars) => format!("${:.2}, {amounts}", (dollars * 100.0).ceil() / 100.0),
        }
    }
}

impl Estimate {
    /// Adds the calls of `more`, which must share none with this estimate. The number of trials stays.
    pub fn plus(self, more: Self) -> Self {
        let most = match (self.most, more.most) {
            (Some(first), Some(second)) => Some(MostCost {
                calls: first.calls + second.calls,
                prompt_tokens: first.prompt_tokens + second.prompt_tokens,
                completion_tokens: first.completion_tokens + second.completion_tokens,
                dollars: add_dollars(first.dollars, second.dollars),
            }),
            _ => None,
        };
        let mut downloads = [self.downloads, more.downloads].concat();
        downloads.dedup();
        Self {
            time: self.time.plus(more.time),
            downloads,
            trials: self.trials,
            calls_stored: self.calls_stored + more.calls_stored,
            calls_to_make: self.calls_to_make + more.calls_to_make,
            prompt_tokens: self.prompt_tokens + more.prompt_tokens,
            completion_tokens: self.completion_tokens + more.completion_tokens,
            dollars: add_dollars(self.dollars, more.dollars),
            dollars_low: add_dollars(self.dollars_low, more.dollars_low),
            dollars_high: add_dollars(self.dollars_high, more.dollars_high),
            paid: self.paid || more.paid,
            most,
            refusal: self.refusal.or(more.refusal),
            notes: [self.notes, more.notes].concat(),
        }
    }

    /// The number of trials, and then [`Self::cost_lines`].
    pub fn lines(&self) -> Vec<String> {
        [vec![format!("trials         {}", self.trials)], self.cost_lines()].concat()
    }

    /// The likely cost, as a range where it rests on a guess.
    pub fn price_words(&self) -> String {
        match (self.dollars, self.guessed_range()) {
            (None, _) => "unknown".into(),
            (Some(dollars), Some((low, high))) => {
                format!(
                    "{} to {}, perhaps about {}",
                    dollars_label(low),
                    dollars_label(high),
                    dollars_label(dollars)
                )
            }
            (Some(0.0), _) => "$0".into(),
            (Some(..0.01), _) => "under $0.01".into(),
            (Some(dollars), _) => format!("about ${dollars:.2}"),
        }
    }

    /// The range of the cost, if the guess makes a difference of a cent.
    fn guessed_range(&self) -> Option<(f64, f64)> {
        self.dollars_low.zip(self.dollars_high).filter(|(low, high)| high - low >= 0.01)
    }

    /// Says what would narrow the range of the cost, if it has one.
    pub fn advice_on_range(&self) -> Option<&'static str> {
        self.guessed_range().and(Some(
            "the length of replies is a guess until three trials of each method and model are stored; running \
             --limit 3 first narrows the range",
        ))
    }

    pub fn most_words(&self) -> String {
        match self.most {
            Some(most) => most.words(),
            None => "not known until the trials have been run".into(),
        }
    }

    pub fn cost_lines(&self) -> Vec<String> {
        let (price, most) = (self.price_words(), self.most_words());
        vec![
            format!("calls stored   {}", self.calls_stored),
            format!("calls to make  {}", self.calls_to_make),
            format!("tokens         about {} in and {} out", self.prompt_tokens, self.completion_tokens),
            format!("price          {price}"),
            format!("at most        {most}"),
        ]
    }
}
