//! Naming and hiding variants, and the command that reproduces one.

use std::sync::Arc;

use crate::text;
use crate::trial::{Digest, Variant};
use crate::tui::keymap::Action;
use crate::tui::message::{Lane, TerminalEffect};
use crate::tui::session::Session;
use crate::tui::widgets::{Item, LineInput, Menu};

/// Whether the action is one of these. `variant` is the one on show, or under a table's cursor.
pub fn act(session: &mut Session, action: Action, variant: Arc<Variant>) -> bool {
    match action {
        Action::NameVariant | Action::HideVariants | Action::CopyCommand
            if session.refuses_as_read_only() => {}
        Action::NameVariant => ask_for_name(session, variant.id()),
        Action::HideVariants => open_switches(session, variant.id()),
        Action::CopyCommand => {
            let (setup, source, samples) =
                (session.setup.clone(), session.set.source.clone(), session.samples);
            session.ask(
                Lane::Write,
                move |workspace| workspace.command_for(&variant, &setup, &source, samples),
                |session, command| {
                    session.terminal(TerminalEffect::Copy(text::plain(&command).into_owned()));
                    session.say(format!("Sent to the terminal's clipboard: {command}"));
                },
            );
        }
        _ => return false,
    }
    true
}

fn ask_for_name(session: &mut Session, id: Digest) {
    let Some(index) = session.results.index_of(id) else {
        return session.say(format!(
            "A variant can be named once it has a result. {} runs it.",
            session.key(Action::Run)
        ));
    };
    let alias = session.results.variants[index].alias.as_deref().unwrap_or("");
    session.open(LineInput::new("name of the variant (empty: none)", alias, move |session, name| {
        let name = name.to_owned();
        session.write_result(move |workspace| workspace.name_variant(id, Some(&name)));
        Ok(())
    }));
}

fn open_switches(session: &mut Session, selected: Digest) {
    let results = session.results.clone();
    if results.variants.is_empty() {
        return session.say("No variant has a result on this set yet.");
    }
    let item = |(index, label): (usize, String)| {
        let named = &results.variants[index];
        let (id, detail) = (named.id, format!("{} trials", results.of_variant(index).len()));
        let switch = move |menu: &mut Menu, session: &mut Session| {
            let hidden = menu.items[index].current;
            menu.items[index].current = !hidden;
            menu.refill(menu.items.clone());
            session.write_result(move |workspace| workspace.hide_variant(id, hidden));
        };
        Item::new(label, detail, move |session| session.with(switch))
            .current_if(!named.hidden)
            .staying_if(true)
    };
    session.open(Menu {
        intro: vec!["A hidden variant keeps its trials, and stays out of the grid and the results.".into()],
        switched_by: Some(Action::HideVariants),
        cursor: results.index_of(selected).unwrap_or(0),
        ..Menu::new("Variants on show", results.short_labels().into_iter().enumerate().map(item).collect())
    });
}
