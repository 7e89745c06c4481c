//! Stops a run before it pools the replies of two models that go by one name.

use super::{Engine, store_failed};
use crate::method::{Halt, Result};
use crate::model::OtherModel;
use crate::trial::Call;
use crate::workspace::store::StoredCall;

fn other_model(OtherModel(message): OtherModel) -> Halt {
    Halt::OtherModel(message)
}

/// Refuses a new call to a server whose URL has changed since the model's stored calls.
pub fn check_url(engine: &Engine, call: &Call) -> Result<()> {
    let Some(endpoint) = engine.models.endpoint(&call.model) else { return Ok(()) };
    let stored = engine.store.urls_of(&call.model).map_err(store_failed)?;
    endpoint.check_url(&stored).map_err(other_model)
}

/// Stores a reply, unless it reports another model than the stored ones do.
pub fn save(engine: &Engine, call: &Call, made: StoredCall) -> Result<StoredCall> {
    let endpoint = engine.models.endpoint(&call.model);
    let saved = engine.store.save_call(call, made, endpoint.as_ref()).map_err(store_failed)?;
    saved.map_err(other_model)
}
