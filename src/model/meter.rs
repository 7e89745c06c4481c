//! How a call's attempts are allowed and paid for. A server may charge for one that fails or is cancelled.

use futures_util::future::BoxFuture;

use super::{Price, Usage};

/// What one attempt cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Charge {
    /// `None` where the price is unknown.
    pub dollars: Option<f64>,
    pub basis: Basis,
    /// The server named a cost, if only a running total.
    pub is_stated: bool,
    /// The server's counts, or else estimates.
    pub usage: Usage,
    pub price: Option<Price>,
}

/// What a [`Charge`] is worked out from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// The server turned the request down, or was never reached.
    Refused,
    /// The server's own counts.
    Reported,
    /// The length of a whole reply that came without counts.
    Length,
    /// The length of what had come when the attempt broke or was cancelled. The server may have gone on.
    Broken,
}

/// A budget, as a call sees it.
pub trait Meter: Sync {
    /// Waits until another attempt may be made. Returns false if none may.
    fn admit(&self) -> BoxFuture<'_, bool>;

    /// Records the cost of an attempt. Called once for each attempt that was admitted, however it ends.
    fn charge(&self, charge: Charge);
}
