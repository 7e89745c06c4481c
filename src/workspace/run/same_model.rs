//! Stops a run before it pools the replies of two models that go by one name.

use super::Engine;
use crate::method::Halt;
use crate::model::OtherModel;
use crate::trial::Call;
use crate::workspace::store::StoredCall;

impl From<OtherModel> for Halt {
    fn from(error: OtherModel) -> Self {
        Self::OtherModel(error.0)
    }
}

/// Refuses a new call to a server whose URL has changed since the model's stored calls.
pub fn check_url(engine: &Engine, call: &Call) -> Result<(), Halt> {
    let Some(endpoint) = engine.models.endpoint(&call.model) else { return Ok(()) };
    Ok(endpoint.check_url(&engine.store.urls_of(&call.model)?)?)
}

/// Stores a reply, unless it reports another model than the stored replies do.
pub fn save(engine: &Engine, call: &Call, reply: StoredCall) -> Result<StoredCall, Halt> {
    let endpoint = engine.models.endpoint(&call.model);
    Ok(engine.store.save_call(call, reply, endpoint.as_ref())??)
}
