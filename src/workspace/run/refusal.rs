//! Prompts that earlier replies made too long. The refusal is stored as the call's result.

use super::Engine;
use crate::model::Completion;
use crate::trial::Call;
use crate::workspace::store::{Lookup, StoreError, StoredCall};

impl Engine {
    pub(super) fn save_refusal(&self, call: &Call) -> Result<(), StoreError> {
        let completion = Completion::refused(self.models.window_setting(&call.model)).into();
        self.store.save_call(call, StoredCall { key: call.key(), completion, seconds: 0.0 }, None).map(drop)
    }

    /// Looks up a stage's call. A refusal stands only until the server's `window` setting is raised, and is
    /// then passed over if the call `will_be_made`.
    pub(super) fn find_stage_call(&self, call: &Call, will_be_made: bool) -> Result<Lookup, StoreError> {
        let found = self.store.look_up(call)?;
        if let Lookup::Hit(stored) = &found
            && stored.completion.was_refused()
            && let Some(window) = self.models.window_setting(&call.model)
            && stored.completion.was_refused_below(window)
        {
            if will_be_made {
                self.store.pass_over(stored.key)?;
            }
            return Ok(Lookup::Miss(stored.key.next()));
        }
        Ok(found)
    }
}
