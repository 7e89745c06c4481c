//! Finds the calls that still have their key of format 2, which held a server's secrets and nothing of its
//! `thinking` table.
//!
//! A migration cannot rename them all. A key is a hash of the whole request, and a row lacks some of that, such as
//! the roll of a blame's call, or a cap that the server lowered. Only whoever asks for the call again has it all.

use super::migrations::{Model, Reply, Settings, thinking_fields_sent};
use super::{Lookup, Result, Store, StoredCall};
use crate::model::{ModelSpec, secrets};
use crate::trial::Call;

impl Store {
    /// The reply that format 2 stored for `call` under another key than today's.
    pub(super) fn find_by_format_2_key(&self, call: &Call) -> Result<Option<StoredCall>> {
        let Some(server) = self.bodies.as_written(&call.model) else { return Ok(None) };
        let mut old = Call { thinking_fields: None, ..call.clone() };
        secrets::restore(&mut old.body, &server.body);
        if let ModelSpec::Url { url, .. } = &mut old.model {
            url.clone_from(&server.url);
        }
        if old == *call {
            return Ok(None);
        }
        let Lookup::Hit(stored) = self.call(old.key())? else { return Ok(None) };
        if call.thinking.is_default() {
            return Ok(Some(stored));
        }
        let (sent, adaptations) = (stored.completion.sent.clone(), stored.completion.adaptations.clone());
        let reply = Reply { text: String::new(), sent, adaptations };
        let model = Model(call.model.to_string());
        let fields =
            thinking_fields_sent(&model, call.thinking.name(), &call.body, &reply, Settings(&self.bodies));
        Ok(if fields == call.thinking_fields { Some(stored) } else { None })
    }
}
