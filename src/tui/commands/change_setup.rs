//! Changing the set-up. A change applies to the variant on show.

use super::{navigate, recording};
use crate::method::Setup;
use crate::tui::dialogs::models;
use crate::tui::session::View;
use crate::tui::{Action, Session};

/// Changes the set-up, and no file. In the recording, it first asks for a live model.
pub fn change(session: &mut Session, change: impl FnOnce(&mut Setup) + Clone + 'static) {
    if session.is_recorded() {
        models::with_live_model(session, |session| change_now(session, change));
    } else {
        change_now(session, change);
    }
}

/// Like [`change`], for a caller that has the user's leave to go out of the recording.
pub fn change_now(session: &mut Session, change: impl FnOnce(&mut Setup)) {
    recording::leave(session);
    let mut setup = session.shown_setup();
    let is_own = session.shown.job.variant == session.setup.variant;
    if !is_own && !setup.library.changes_from(&session.setup.on_disk).is_empty() {
        let key = session.key(Action::Model);
        session.say(format!("That variant's prompts are in use, not your files; {key} goes back to them."));
    }
    change(&mut setup);
    adopt(session, setup);
    session.ui.origin = None;
    // The new variant has no failure to explain yet.
    if session.ui.view == View::Why {
        session.ui.view = View::Read;
    }
    navigate::show_own_variant(session);
}

/// Makes `setup` the user's own. Nobody has agreed to pay for it yet, so nothing runs ahead.
pub fn adopt(session: &mut Session, setup: Setup) {
    session.setup.replace(setup);
    session.runs.rest_ahead();
    // The judge is no part of a variant, so the same trial may now look different.
    session.shown.look_up_again();
}
