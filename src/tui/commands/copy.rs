//! Copying through the terminal, so that it works over ssh.

use std::sync::Arc;

use crate::analysis::trial_markdown;
use crate::text::plain;
use crate::trial::Variant;
use crate::tui::message::TerminalEffect;
use crate::tui::{Lane, Session};

/// Copies `text`, which the notice calls `what`.
pub fn text(session: &mut Session, what: &str, text: &str) {
    let mut notice = format!("Sent {what} to the terminal's clipboard.");
    if session.selection.set.is_gpqa {
        notice += " GPQA's authors ask that its questions are not shown online.";
    }
    session.say(notice);
    session.tasks.terminal(TerminalEffect::Copy(plain(text).into_owned()));
}

pub fn question(session: &mut Session) {
    text(session, "the pane", &trial_markdown::question(&session.trial().question));
}

pub fn trial(session: &mut Session) {
    text(session, "the trial", &trial_markdown::trial(session.trial()));
}

/// Copies the `sot run` command that reproduces a variant.
pub fn command(session: &mut Session, variant: Arc<Variant>) {
    let (setup, samples) = (session.setup.own.clone(), session.setup.samples);
    let source = session.selection.set.source.clone();
    session.tasks.ask(
        Lane::Write,
        move |workspace| workspace.command_for(&variant, &setup, &source, samples),
        |session, command| {
            session.tasks.terminal(TerminalEffect::Copy(plain(&command).into_owned()));
            session.say(format!("Sent to the terminal's clipboard: {command}"));
        },
    );
}
