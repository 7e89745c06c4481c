//! Writing the files of the prompt folder, and following the changes that other programs make to them.

use super::{change_setup, navigate};
use crate::method::{Library, Text};
use crate::prompt::tidy;
use crate::tui::session::Notice;
use crate::tui::{Action, Session};
use crate::workspace::Editable;

const STILL_RUNNING: &str = "This trial ends as it began; then ";

/// Puts a text in use and writes the one file that holds it. `draft` names the unsaved edit that this replaces.
pub fn save(session: &mut Session, of: &Editable, text: &str, draft: Option<String>) -> Result<(), String> {
    let (which, text) = of.file_with(&session.shown_setup(), &session.setup.on_disk, text)?;
    change_setup::change_now(session, |setup| setup.edit(which.clone(), &text));
    write_file(session, which, &text, draft);
    Ok(())
}

fn write_file(session: &mut Session, which: Text, text: &str, draft: Option<String>) {
    if session.setup.on_disk.text(&which) == Some(&tidy(text)) {
        return;
    }
    session.setup.on_disk.set(which.clone(), text);
    session.say(format!(
        "{which} is rewritten. {} tests it against its earlier versions.",
        session.key(Action::Edit)
    ));
    let library = session.setup.on_disk.clone();
    session.tasks.write(move |workspace| {
        workspace.write_file(&library, &which)?;
        // The edit is dropped only now, since it is all there is of a text whose file could not be written.
        draft.map_or(Ok(()), |name| workspace.save_draft(&name, None))
    });
}

/// Resets the set-up but for its models. If that is the user's own, the prompt files that it uses are reset too.
pub fn restore_defaults(session: &mut Session) {
    let before = session.setup.own.library.clone();
    let is_own = session.shown.job.variant == session.setup.variant;
    change_setup::change_now(session, |setup| *setup = setup.defaults());
    let after = session.setup.own.library.clone();
    for which in after.changes_from(&before) {
        if is_own && before.text(&which) == session.setup.on_disk.text(&which) {
            write_file(session, which.clone(), after.text(&which).unwrap_or(""), None);
        }
    }
}

/// Takes the prompt folder as it has just been read.
pub fn take_library(session: &mut Session, read: Library) {
    let changed = read.changes_from(&session.setup.on_disk);
    let Some(first_changed) = changed.first() else { return };
    // An adopted variant's prompt stays in use until its own file changes.
    let mut library = read.clone();
    let mut setup = session.setup.own.clone();
    for adopted in setup.library.changes_from(&session.setup.on_disk) {
        if !changed.contains(&adopted) {
            library.set(adopted.clone(), setup.library.text(&adopted).unwrap_or(""));
        }
    }
    setup.use_library(library);
    session.setup.on_disk = read;

    let shown = session.shown.job.variant.clone();
    let shows_own =
        !session.is_recorded() && (shown == session.setup.variant || session.setup.outdated.is_some());
    change_setup::adopt(session, setup);
    if shows_own && session.is_running() && shown != session.setup.variant {
        session.setup.outdated = Some(shown);
    } else if shows_own {
        session.setup.outdated = None;
        navigate::show_own_variant(session);
    }
    tell_of_change(session, first_changed);
}

fn tell_of_change(session: &mut Session, which: &Text) {
    let (own, on_disk) = (&session.setup.own, &session.setup.on_disk);
    let mistake = on_disk.mistake_in(which).map(ToString::to_string);
    let mistake = mistake.or_else(|| own.check().err().map(|error| error.to_string()));
    if let Some(why) = mistake.or_else(|| on_disk.encoding_warnings.first().cloned()) {
        return session.fail(why);
    }
    if own.library.method(&own.method.name).is_none() {
        let (method, key) = (&own.method.name, session.key(Action::Model));
        return session
            .fail(format!("The file of {method} is gone. It stays in use until {key} chooses another."));
    }
    let first = if session.setup.outdated.is_some() { STILL_RUNNING } else { "" };
    let text = format!("{which} has changed. {first}{} runs what depends on it.", session.key(Action::Run));
    session.ui.notice = Some(Notice { text, is_error: false, asks_for_run: true });
}

/// Shows the variant of the changed files, once the trial that began before the change has ended.
pub fn show_changed_variant(session: &mut Session) {
    if session.is_running() || session.setup.outdated.take() != Some(session.shown.job.variant.clone()) {
        return;
    }
    navigate::show_own_variant(session);
    if let Some(notice) = &mut session.ui.notice {
        notice.text = notice.text.replace(STILL_RUNNING, "");
    }
}
