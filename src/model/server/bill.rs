//! What one attempt has cost so far. It is charged when dropped, so a cancelled call is counted too.

use crate::model::stream::Decoder;
use crate::model::{Basis, Charge, Meter, Price, Usage};

/// For estimates, where a server counts no tokens.
pub const BYTES_PER_TOKEN: usize = 4;

pub struct Bill<'a> {
    pub meter: &'a dyn Meter,
    pub price: Option<Price>,
    pub prompt_bytes: usize,
    pub decoder: Decoder,
    pub state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    /// Not sent yet, or turned down.
    Free,
    /// Under way, so an attempt that is dropped now was cancelled.
    Sent,
    Failed,
    Finished,
}

impl Bill<'_> {
    /// The server's counts, or else estimates.
    pub fn usage(&self) -> Usage {
        let (counts, is_final) = (self.decoder.counts(), self.decoder.has_final_counts());
        let estimate = |bytes: usize| u32::try_from(bytes.div_ceil(BYTES_PER_TOKEN)).unwrap_or(u32::MAX);
        let written = counts.written_tokens().filter(|_| is_final);
        let at_least = || estimate(self.decoder.written()).max(counts.written_tokens().unwrap_or(0));
        Usage {
            prompt_tokens: counts.prompt_tokens.unwrap_or_else(|| estimate(self.prompt_bytes)),
            completion_tokens: written.unwrap_or_else(at_least),
            estimated: counts.prompt_tokens.is_none() || written.is_none(),
        }
    }

    pub fn charge(&self) -> Charge {
        let (counts, usage) = (self.decoder.counts(), self.usage());
        let by_price = self.price.map(|price| price.of(usage, counts.cached_tokens()));
        let so_far = counts.dollars(by_price);
        let stated = so_far.filter(|_| self.decoder.has_final_counts());
        let has_begun = self.decoder.written() > 0 || counts.says_something();
        let (dollars, basis) = match self.state {
            State::Free => (Some(0.0), Basis::Refused),
            _ if stated.is_some() || !usage.estimated => (stated.or(by_price), Basis::Reported),
            State::Finished => (by_price, Basis::Length),
            State::Failed if !has_begun => (Some(0.0), Basis::Broken),
            State::Failed | State::Sent => {
                (so_far.into_iter().chain(by_price).reduce(f64::max), Basis::Broken)
            }
        };
        Charge { dollars, basis, is_stated: so_far.is_some(), usage, price: self.price }
    }
}

impl Drop for Bill<'_> {
    fn drop(&mut self) {
        self.meter.charge(self.charge());
    }
}
