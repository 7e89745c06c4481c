//! What a run needs of its models.

use futures_util::future::BoxFuture;

use super::{Completion, Endpoint, Meter, ModelError, ModelSpec, OnProgress, Price, Request};

pub trait Models: Send + Sync {
    /// How many calls the server of `spec` should have in flight now. The number falls under rate limits.
    fn concurrency(&self, spec: &ModelSpec) -> usize;

    /// The context window that the settings or a preset give the server of `spec`.
    fn window_setting(&self, _spec: &ModelSpec) -> Option<u32> {
        None
    }

    /// Whether a call may cost money.
    fn is_paid(&self, spec: &ModelSpec) -> bool;

    /// Whether the model is unpaid and has no price at all. A price of zero is a claim that a reply can belie.
    fn is_free<'a>(&'a self, spec: &'a ModelSpec) -> BoxFuture<'a, bool>;

    /// Whether the settings show that the model runs on the user's own hardware, where many short calls cost nothing.
    fn is_self_hosted(&self, _: &ModelSpec) -> bool {
        false
    }

    /// As [`Self::is_self_hosted`], but a server of unknown kind is asked what it is.
    fn proves_self_hosted<'a>(&'a self, spec: &'a ModelSpec) -> BoxFuture<'a, bool> {
        Box::pin(std::future::ready(self.is_self_hosted(spec)))
    }

    /// Whether the settings leave the token cap out of the model's requests.
    fn omits_cap(&self, _: &ModelSpec) -> bool {
        false
    }

    /// The `token-field` setting of the model's server.
    fn token_field_setting(&self, _: &ModelSpec) -> Option<String> {
        None
    }

    /// The price in the settings, else in the server's list, else zero on this machine. `None` if it is unknown.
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
        progress: OnProgress<'a>,
    ) -> BoxFuture<'a, Result<Completion, ModelError>>;
}
