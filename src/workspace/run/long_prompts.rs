//! Prompts that earlier replies made too long for the model. The server's refusal is stored as the call's result.

use super::Engine;
use crate::model::Completion;
use crate::trial::Call;
use crate::workspace::store::{StoreError, StoredCall};

impl Engine {
    pub(super) fn save_refusal(&self, call: &Call) -> Result<(), StoreError> {
        let completion = Completion::refused(self.models.window_setting(&call.model)).into();
        self.store.save_call(call, StoredCall { key: call.key(), completion, seconds: 0.0 }, None).map(drop)
    }

    /// Whether a stored reply is a refusal from before the server's `window` setting was raised.
    pub(super) fn is_outdated_refusal(&self, call: &Call, stored: &Completion) -> bool {
        stored.was_refused()
            && self.models.window_setting(&call.model).is_some_and(|window| stored.was_refused_below(window))
    }
}
