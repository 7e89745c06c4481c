//! Choosing a theme, which is tried as the cursor moves.

use crate::tui::message::Lane;
use crate::tui::session::Session;
use crate::tui::theme;
use crate::tui::widgets::{Happening, Item, Menu};

pub fn open(session: &mut Session) {
    session.ask(
        Lane::Now,
        |workspace| anyhow::Ok(theme::names(&workspace.home.themes())),
        |session, names| {
            let current = (!session.auto_theme).then(|| session.theme.title.clone());
            let names: Vec<_> = [None].into_iter().chain(names.into_iter().map(Some)).collect();
            let items = names.iter().map(|name| item(name.clone()).current_if(*name == current)).collect();
            session.open(Menu::new("Theme", items).reacting(move |menu, session, happening| {
                session.load_theme(
                    if happening == Happening::Moved { &names[menu.cursor] } else { &current }.clone(),
                )
            }));
        },
    );
}

fn item(name: Option<String>) -> Item {
    let (label, detail) =
        name.clone().map_or((theme::AUTO.into(), "by the terminal's background"), |name| (name, ""));
    Item::new(label, detail, |session| {
        session.auto_theme = name.is_none();
        session.save_setting("theme", name.clone());
        session.load_theme(name);
    })
}
