//! Leaving the recording for a live model, which happens only once the user has chosen one.

use std::sync::Arc;

use super::navigate;
use crate::trial::Variant;
use crate::tui::dialogs::models;
use crate::tui::{Action, Session};
use crate::workspace::RECORDING;

/// The variant that the recording has on all of its questions. `None` in any other set.
pub fn usual_variant(session: &Session) -> Option<Arc<Variant>> {
    Some(session.selection.set.read_only.as_ref()?.jobs[0].variant.clone())
}

/// Returns whether the recording is on show, which is read-only. If so, offers to go on with a live model.
pub fn refuses(session: &mut Session) -> bool {
    if session.is_recorded() {
        models::with_live_model(session, |_| {});
    }
    session.is_recorded()
}

/// If the recording is on show, goes to the user's own trial of the same question, method and techniques.
pub fn leave(session: &mut Session) {
    let Some(recording) = session.selection.set.read_only.clone() else { return };
    let trial = session.trial().clone();
    let live_set = recording.live_set.clone();
    let position = live_set.questions.iter().position(|own| own.id == trial.question.id);
    session.setup.replace(session.shown_setup());
    navigate::show_set(session, live_set, position.unwrap_or(0));
    session.shown.left_recording = Some(trial);
    let (key, count) = (session.key(Action::Open), session.selection.set.questions.len());
    session.say(format!("Live now, with all {count} questions. {key} reopens the set \"{RECORDING}\"."));
}
