//! Opening a set or a file.

mod look_ups;

use crate::tui::message::Lane;
use crate::tui::session::Session;
use crate::tui::widgets::{Happening, Item, Menu};
use crate::workspace::{RECORDING, SetSource};

const TITLE: &str = "Open";

pub fn open(session: &mut Session) {
    let intro = vec!["A set, a file in this folder, or a path that you type.".into()];
    let typed =
        |_, query: &str| (!query.is_empty() && !query.ends_with('/')).then(|| item(query.into(), "as typed"));
    let menu = Menu { intro, typed: Some(typed), ..Menu::new(TITLE, Vec::new()) };
    session.open(menu.searchable().reacting(|menu, session, happening| {
        if happening == Happening::Typed {
            list(session, folder_of(menu))
        }
    }));
    list(session, String::new());
}

fn folder_of(menu: &Menu) -> String {
    let query = menu.query.as_deref().unwrap_or("");
    query[..query.rfind(['/', std::path::MAIN_SEPARATOR]).map_or(0, |slash| slash + 1)].into()
}

fn list(session: &mut Session, folder: String) {
    session.ask(
        Lane::Any,
        move |workspace| look_ups::list(workspace, &folder).map(|places| (folder, places)),
        |session, (folder, places)| {
            session.with(move |menu: &mut Menu, _| {
                if menu.title == TITLE
                    && folder_of(menu) == folder
                    && !menu.items.iter().map(|item| &item.label).eq(&places)
                {
                    let detail =
                        |place: &str| if place == RECORDING { "real trials that ship with sot" } else { "" };
                    menu.items =
                        places.into_iter().map(|place| item(place.clone(), detail(&place))).collect();
                    menu.search();
                }
            })
        },
    );
}

fn item(place: String, detail: &str) -> Item {
    let is_folder = place.ends_with('/');
    let choose = |place: String, session: &mut Session| {
        if place.ends_with('/') {
            return session.with(|menu: &mut Menu, session| menu.retype(session, |query| *query = place));
        }
        session.say(format!("Opening {place}…"));
        let source = SetSource::named(place);
        session.ask(
            Lane::Any,
            |workspace| workspace.open_to_explore(&look_ups::expand(source)),
            |session, set| session.take_set(set, 0),
        );
    };
    Item::new(place.clone(), detail, move |session| choose(place, session)).staying_if(is_folder)
}
