//! What a run needs of its models.

use futures_util::future::BoxFuture;

use super::{Completion, Endpoint, Meter, ModelError, ModelSpec, Price, Progress, Request};

pub trait Models: Send + Sync {
    /// How many calls the server of `spec` should have in flight now. It falls under rate limits.
    fn concurrency(&self, spec: &ModelSpec) -> usize;

    /// The context window that the settings or a preset give the server of `spec`.
    fn window_setting(&self, _spec: &ModelSpec) -> Option<u32> {
        None
    }

    /// Whether a call may cost money.
    fn is_paid(&self, spec: &ModelSpec) -> bool;

    /// Not paid, and with no price given. A price of zero is a claim that a reply can still belie.
    fn is_free<'a>(&'a self, spec: &'a ModelSpec) -> BoxFuture<'a, bool>;

    /// Whether the settings leave the token cap out of its requests.
    fn omits_cap(&self, _: &ModelSpec) -> bool {
        false
    }

    /// Its server's `token-field` setting.
    fn token_field_setting(&self, _: &ModelSpec) -> Option<String> {
        None
    }

    /// From the settings, else the server's list. Else zero on this machine, and `None` where it is unknown.
    fn price<'a>(&'a self, spec: &'a ModelSpec) -> BoxFuture<'a, Option<Price>>;

    /// Where the model's calls go. `None` where no server stands between, so that the model cannot change.
    fn endpoint(&self, _spec: &ModelSpec) -> Option<Endpoint> {
        None
    }

    /// Makes one call, retrying what can pass. Dropping the future cancels it and closes its connection.
    /// Every attempt that could cost money goes through `meter`.
    fn complete<'a>(
        &'a self,
        spec: &'a ModelSpec,
        request: &'a Request,
        meter: &'a dyn Meter,
        progress: &'a mut (dyn FnMut(Progress<'_>) + Send),
    ) -> BoxFuture<'a, Result<Completion, ModelError>>;
}
