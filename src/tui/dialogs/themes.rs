//! Choosing a theme, which is tried as the cursor moves.

use super::{Item, Menu, MenuEvent};
use crate::tui::theme::{self, AUTO, Theme};
use crate::tui::{Lane, Session};
use crate::workspace::Workspace;

pub fn open(session: &mut Session) {
    session.tasks.ask(
        Lane::Now,
        |workspace| anyhow::Ok(theme::names(&workspace.home.themes())),
        |session, names| {
            let current =
                if session.ui.follows_background { AUTO.into() } else { session.ui.theme.title.clone() };
            let names = [vec![AUTO.into()], names].concat();
            let items = names.iter().map(|name| item(name.clone()).current_if(*name == current)).collect();
            let react = move |menu: &mut Menu, session: &mut Session, event| match event {
                MenuEvent::Moved => load(session, &names[menu.cursor]),
                MenuEvent::Dismissed => load(session, &current),
                _ => {}
            };
            session.screens.open(Menu::new("Theme", items).reacting(react));
        },
    );
}

fn item(name: String) -> Item {
    let is_auto = name == AUTO;
    Item::new(name.clone(), if is_auto { "by the terminal's background" } else { "" }, move |session| {
        load(session, &name);
        session.ui.follows_background = is_auto;
        session.tasks.save_setting("theme", if is_auto { None } else { Some(name) });
    })
}

/// Takes the terminal's answer about its background.
pub fn follow_background(session: &mut Session, is_light: bool) {
    session.ui.has_light_background = is_light;
    if session.ui.follows_background {
        load(session, AUTO);
    }
}

fn load(session: &mut Session, name: &str) {
    let depth = session.ui.theme.depth;
    let by_background = Theme::default_name(depth, session.ui.has_light_background);
    let name = String::from(if name == AUTO { by_background } else { name });
    let load = move |workspace: &Workspace| Theme::load(&name, &workspace.home.themes(), depth);
    session.tasks.ask(Lane::Now, load, |session, theme| session.ui.theme = theme);
}
