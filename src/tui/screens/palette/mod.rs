//! Every action, by name.

use super::Tab;
use crate::tui::keymap::{Action, ENTRIES, Entry, Scope};
use crate::tui::session::Session;
use crate::tui::widgets::{Item, Menu};

pub fn open(session: &mut Session) {
    let item = |entry: &Entry| {
        let place = if entry.scope == Scope::Main {
            String::new()
        } else {
            format!(" ({})", entry.group.to_lowercase())
        };
        Item::new(format!("{}{place}", entry.description), session.keymap.keys(entry.action).join(" "), {
            let action = entry.action;
            move |session| session.act(action)
        })
    };
    session.open(Menu::new("Commands", ENTRIES.iter().map(item).collect()).searchable());
}

/// For an action that belongs to a screen that is not on top.
pub fn lead_to(session: &mut Session, action: Action) {
    let mut go_to = |tab| {
        if session.tab != tab || session.is_covered {
            session.go_to_tab(tab);
            session.act(action);
        }
    };
    let (place, opener) = match action.entry().scope {
        Scope::Main => return,
        Scope::Grid => return go_to(Tab::Grid),
        Scope::Results => return go_to(Tab::Results),
        Scope::Labels => {
            return session
                .say(format!("That works while labelling, which {} begins.", session.key(Action::Label)));
        }
        Scope::Editor => ("in the editor", Action::Edit),
        Scope::Versions => ("among the versions", Action::Versions),
        Scope::Trace => ("in the trace", Action::Trace),
        Scope::Causes => ("among the causes", Action::Causes),
        Scope::Improve => ("in a race", Action::Improve),
    };
    session.say(format!("That works {place}, which {} opens.", session.key(opener)))
}
