//! The two ways to an action that has no key of its own: the menu, and a search by words.

use super::{Item, Menu};
use crate::tui::keymap::{ENTRIES, Entry, Scope, groups};
use crate::tui::{Action, Session};

fn item(entry: &'static Entry, label: &str, detail: &str) -> Item {
    Item::new(label, detail, |session| session.screens.act(entry.action))
}

fn lettered_item(entry: &'static Entry) -> Item {
    item(entry, entry.label, entry.description).with_key(entry.keys.chars().next())
}

pub fn open_menu(session: &mut Session) {
    let mut items = Vec::new();
    for entries in groups() {
        let group = entries[0].group;
        match group.menu {
            None => {}
            Some("") => items.extend(entries.iter().map(lettered_item)),
            Some(letter) => {
                let labels: Vec<&str> = entries.iter().map(|entry| entry.label).collect();
                let open = move |session: &mut Session| {
                    session.screens.open(Menu::new(group.title, entries.iter().map(lettered_item).collect()));
                };
                let submenu = Item::new(format!("{} ›", group.title), labels.join(", "), open);
                items.push(submenu.with_key(letter.chars().next()));
            }
        }
    }
    session.screens.open(Menu::new(format!("More ({} searches)", session.key(Action::Palette)), items));
}

pub fn open_search(session: &mut Session) {
    let mut items = Vec::new();
    for entry in ENTRIES.iter().filter(|entry| entry.group.scope != Scope::Editor) {
        let mut item = item(entry, entry.description, &session.key(entry.action));
        item.synonyms = format!("{} {} {}", entry.label, entry.synonyms, entry.name);
        items.push(item);
    }
    let menu = Menu::new("What do you want to do?", items).searchable();
    session.screens.open(Menu { matches_words: true, ..menu });
}
