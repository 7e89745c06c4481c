//! Which key does what.

mod action;
mod key;

use anyhow::{Result, anyhow, bail};

pub use action::{Action, ENTRIES, Entry, Scope};
pub use key::Key;

use crate::config::Settings;
use crate::spelling;

pub struct Keymap(Vec<(Key, Action)>);

impl Keymap {
    /// A key from the settings replaces its action's keys, and is taken from the action that had it.
    pub fn new(settings: &Settings) -> Result<Self> {
        let mut bound: Vec<(Key, Action)> = Vec::new();
        let holder = |bound: &[(Key, Action)], key: Key, scope: Scope| {
            bound
                .iter()
                .find(|(taken, action)| *taken == key && action.entry().scope == scope)
                .map(|(_, action)| *action)
        };
        for (name, keys) in &settings.keys {
            let Some(entry) = ENTRIES.iter().find(|entry| entry.name == name) else {
                bail!(
                    "[keys]: {}",
                    spelling::unknown("action", name, ENTRIES.iter().map(|entry| entry.name))
                );
            };
            for key in keys.as_slice() {
                let key: Key = key.parse().map_err(|why| anyhow!("[keys] {name}: {why}"))?;
                if let Some(other) = holder(&bound, key, entry.scope) {
                    bail!("[keys]: {key} is given to both {} and {name}; choose one", other.entry().name);
                }
                bound.push((key, entry.action));
            }
        }
        for entry in ENTRIES.iter().filter(|entry| !settings.keys.contains_key(entry.name)) {
            for key in entry.keys.split(' ').filter_map(|key| key.parse().ok()) {
                if holder(&bound, key, entry.scope).is_none() {
                    bound.push((key, entry.action));
                }
            }
        }
        Ok(Self(bound))
    }

    pub fn action(&self, scope: Scope, key: Key) -> Option<Action> {
        let within =
            |scope| self.0.iter().find(|(bound, action)| *bound == key && action.entry().scope == scope);
        within(scope)
            .or_else(|| within(Scope::Main).filter(|_| scope != Scope::Editor))
            .map(|(_, action)| *action)
    }

    pub fn keys(&self, action: Action) -> Vec<String> {
        self.0.iter().filter(|(_, bound)| *bound == action).map(|(key, _)| key.to_string()).collect()
    }

    /// The key to name in a hint. An action without one is still in the palette.
    pub fn key(&self, action: Action) -> String {
        self.keys(action).into_iter().next().unwrap_or_else(|| format!(":{}", action.entry().name))
    }
}

#[cfg(test)]
mod tests {
    use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

    use super::*;

    fn keymap(keys: &str) -> Result<Keymap> {
        Keymap::new(&toml::from_str(&format!("[keys]\n{keys}")).unwrap())
    }

    #[test]
    fn every_default_key_reaches_its_action() {
        let keymap = keymap("").unwrap();
        for entry in ENTRIES {
            assert_eq!(keymap.keys(entry.action).join(" "), entry.keys, "{}", entry.name);
        }
    }

    #[test]
    fn keys_are_rebound_and_mistakes_are_named() {
        let rebound = keymap("next = ['j', 'Ctrl+N']").unwrap();
        assert_eq!(rebound.keys(Action::Next), ["j", "ctrl-n"]);
        assert_eq!(rebound.keys(Action::Down), ["down"]);
        let error = |keys| keymap(keys).err().unwrap().to_string();
        assert!(error("nxet = 'x'").contains("did you mean \"next\""));
        assert!(error("next = 'hyper-x'").contains("is no key"));
        assert!(error("next = 'x'\nzoom = 'x'").contains("both"));
    }

    #[test]
    fn alt_gr_types_and_shift_enter_is_enter() {
        let key = |code, modifiers| Key::from(KeyEvent::new(code, modifiers));
        assert_eq!(key(KeyCode::Char('{'), KeyModifiers::CONTROL | KeyModifiers::ALT).typed(), Some('{'));
        assert_eq!(key(KeyCode::Enter, KeyModifiers::SHIFT), "enter".parse().unwrap());
    }

    #[test]
    fn the_key_reference_is_current() {
        let mut tables = String::new();
        for group in ENTRIES.chunk_by(|a, b| a.group == b.group) {
            tables += &format!(
                "\n## {}\n\n| Keys | Action | Name in the settings |\n|---|---|---|\n",
                group[0].group
            );
            for entry in group {
                let description = entry.description.replace("$VISUAL or $EDITOR", "`$VISUAL` or `$EDITOR`");
                tables +=
                    &format!("| `{}` | {description} | `{}` |\n", entry.keys.replace(' ', "` `"), entry.name);
            }
        }
        crate::generated::check("docs/keys.md", &tables);
    }
}
