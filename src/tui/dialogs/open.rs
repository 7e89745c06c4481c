//! Opening a set or a file of questions.

use std::rc::Rc;

use super::{Item, Menu, MenuEvent};
use crate::tui::commands::navigate;
use crate::tui::{Lane, Session};
use crate::workspace::{RECORDING, SetSource, Workspace};

const TITLE: &str = "Open";

pub fn open(session: &mut Session) {
    let intro = "A set, a file in this folder, or a path that you type.";
    let mut menu = Menu::new(TITLE, Vec::new()).searchable().introduced(intro);
    menu.typed_item = Some(Rc::new(|query| match query.chars().last()? {
        '/' => None,
        _ => Some(item(query.into(), "as typed")),
    }));
    session.screens.open(menu.reacting(|menu, session, event| {
        if event == MenuEvent::Typed {
            ask_for_places(session, typed_folder(menu));
        }
    }));
    ask_for_places(session, String::new());
}

fn typed_folder(menu: &Menu) -> String {
    let query = menu.query.as_deref().unwrap_or("");
    query[..query.rfind(['/', std::path::MAIN_SEPARATOR]).map_or(0, |slash| slash + 1)].into()
}

fn ask_for_places(session: &mut Session, folder: String) {
    let fill = |menu: &mut Menu, folder: String, places: Vec<String>| {
        let is_new = !menu.items.iter().map(|item| &item.label).eq(&places);
        if menu.title == TITLE && typed_folder(menu) == folder && is_new {
            let detail = |place: &str| if place == RECORDING { "real trials that ship with sot" } else { "" };
            menu.items = places.into_iter().map(|place| item(place.clone(), detail(&place))).collect();
            menu.search();
        }
    };
    session.tasks.ask(
        Lane::Any,
        move |workspace| workspace.places_in(&folder).map(|places| (folder, places)),
        move |session, (folder, places)| session.screens.with(move |menu, _| fill(menu, folder, places)),
    );
}

fn item(place: String, detail: &str) -> Item {
    if place.ends_with('/') {
        let enter = Item::new(place.clone(), detail, move |session| {
            session.screens.with(|menu: &mut Menu, session| menu.retype(session, |query| *query = place))
        });
        return enter.keeping_menu();
    }
    Item::new(place.clone(), detail, move |session| {
        session.say(format!("Opening {place}…"));
        let open = move |workspace: &Workspace| workspace.open_to_explore(&SetSource::typed(&place));
        session.tasks.ask(Lane::Any, open, |session, set| navigate::show_set(session, set, 0));
    })
}
