//! The user's notes and corrections on the trial on show.

use super::recording;
use crate::answer;
use crate::trial::{Correction, Note};
use crate::tui::dialogs::LineInput;
use crate::tui::{Action, Session};

pub fn change_note(session: &mut Session, change: impl FnOnce(&mut Note)) {
    if recording::refuses(session) {
        return;
    }
    // Until the trial has been looked up, its note is not known and would be lost.
    let is_looked_up =
        session.shown.stored.trials.first().is_some_and(|trial| trial.id == session.shown.id());
    if session.trial().verdict.is_none() || !is_looked_up {
        return session.say(format!("Run this trial first, with {}.", session.key(Action::Run)));
    }
    change(&mut session.shown.stored.context.note);
    let (trial, note) = (session.trial().clone(), session.shown.stored.context.note.clone());
    session.tasks.write_result(move |workspace| workspace.save_note(&trial, &note));
}

pub fn ask_for_note(session: &mut Session) {
    session.screens.open(LineInput::new("note", &session.shown.stored.context.note.text, |session, text| {
        change_note(session, |note| note.text = text.into());
        Ok(())
    }));
}

pub fn ask_for_tags(session: &mut Session) {
    let tags = session.shown.stored.context.note.tags.join(" ");
    session.screens.open(LineInput::new("tags", &tags, |session, text| {
        change_note(session, |note| note.tags = Note::tags_in(text));
        Ok(())
    }));
}

pub fn ask_for_correction(session: &mut Session) {
    let label = "right, wrong, or what it really answers (none; empty: undo)";
    session.screens.open(LineInput::new(label, "", correct));
}

fn correct(session: &mut Session, typed: &str) -> Result<(), String> {
    let trial = session.trial();
    if trial.verdict.as_ref().is_some_and(|verdict| verdict.solution.is_none()) {
        return Err("This trial ended before its answer, so it has no reply to correct.".into());
    }
    let correction = match typed {
        "" => None,
        "none" => Some(Correction::Answer(None)),
        "right" | "wrong" => {
            let gold = trial.question.gold.clone();
            let gold = gold.ok_or("This question has no right answer, so it is not graded.")?;
            Some(Correction::Grade { is_right: typed == "right", gold })
        }
        _ => {
            let answer = answer::parse(typed, &trial.question).map_err(|error| error.to_string())?;
            Some(Correction::Answer(Some(answer)))
        }
    };
    change_note(session, |note| note.correction = correction);
    Ok(())
}
