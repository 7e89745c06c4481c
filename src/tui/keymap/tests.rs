use std::collections::HashSet;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::*;

fn keymap(keys: &str, warnings: &mut Vec<String>) -> Result<Keymap> {
    Keymap::new(&toml::from_str(&format!("[keys]\n{keys}")).unwrap(), warnings)
}

#[test]
fn outside_the_editor_every_key_has_one_meaning() {
    let keymap = keymap("", &mut Vec::new()).unwrap();
    let submenus = groups().filter_map(|group| group[0].group.menu);
    let mut taken: HashSet<String> = submenus.map(|letter| format!("space {letter}")).collect();
    for entry in ENTRIES {
        let keys = keymap.keys(entry.action);
        assert!(keys.join(" ").ends_with(entry.keys), "{} has lost a key", entry.name);
        for key in keys {
            assert!(
                entry.group.scope == Scope::Editor || taken.insert(key.clone()),
                "{key} has two meanings"
            );
        }
    }
}

#[test]
fn keys_are_rebound_and_mistakes_are_named() {
    let mut warnings = Vec::new();
    let keys = "next = ['j', 'Ctrl+N']\nstar = '*'\nlist = 'L'\nzoom = 'j'\npropose = 'p'";
    let rebound = keymap(keys, &mut warnings).unwrap();
    assert_eq!(rebound.keys(Action::Next), ["j", "ctrl-n"]);
    assert_eq!(rebound.keys(Action::Down), ["down"]);
    assert_eq!(rebound.keys(Action::Star), ["*", "space n s"]);
    assert_eq!([rebound.keys(Action::Zoom), rebound.keys(Action::Propose)], [["z"], ["ctrl-p"]]);
    let named = ["list (no such", "zoom (next has j)", "propose (p types", "CHANGELOG.md"];
    assert!(matches!(&warnings[..], [only] if named.iter().all(|words| only.contains(words))));
    assert!(keymap("next = 'hyper-x'", &mut warnings).err().unwrap().to_string().contains("is no key"));
}

#[test]
fn alt_gr_types_and_shift_enter_is_enter() {
    let key = |code, modifiers| Key::from(KeyEvent::new(code, modifiers));
    assert_eq!(key(KeyCode::Char('{'), KeyModifiers::CONTROL | KeyModifiers::ALT).typed(), Some('{'));
    assert_eq!(key(KeyCode::Enter, KeyModifiers::SHIFT), "enter".parse().unwrap());
}

#[test]
fn the_key_reference_is_current() {
    let keymap = keymap("", &mut Vec::new()).unwrap();
    let mut tables = String::new();
    for entries in groups() {
        let title = match entries[0].group.menu {
            None => entries[0].group.title.into(),
            Some("") => "The menu".into(),
            Some(_) => format!("The menu: {}", entries[0].group.title),
        };
        tables += &format!("\n## {title}\n\n| Keys | Action | Name in the settings |\n|---|---|---|\n");
        for Entry { action, description, name, .. } in entries {
            tables += &format!("| `{}` | {description} | `{name}` |\n", keymap.keys(*action).join("` `"));
        }
    }
    crate::manual::check_generated("docs/reference/keys.md", &tables);
}
