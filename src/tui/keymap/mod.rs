//! Which key does what.

mod action;
mod key;
#[cfg(test)]
mod tests;

use anyhow::{Result, anyhow};

pub use action::{Action, ENTRIES, Entry, Scope, groups};
pub use key::Key;

use crate::config::Settings;

pub struct Keymap(Vec<(Key, Action)>);

impl Keymap {
    /// A key from the settings replaces its action's keys, and is taken from the action that had it.
    /// Entries that cannot hold are passed over, with one warning for all: they may be an earlier version's.
    pub fn new(settings: &Settings, warnings: &mut Vec<String>) -> Result<Self> {
        let mut keymap = Self(Vec::new());
        let mut passed_over = Vec::new();
        for (name, keys) in &settings.keys {
            let Some(entry) = ENTRIES.iter().find(|entry| entry.name == name) else {
                passed_over.push(format!("{name} (no such action)"));
                continue;
            };
            for key in keys.as_slice() {
                let key: Key = key.parse().map_err(|why| anyhow!("[keys] {name}: {why}"))?;
                if let Some(other) = keymap.action_within(entry.group.scope, key) {
                    passed_over.push(format!("{name} ({} has {key})", other.entry().name));
                } else if entry.group.scope == Scope::Editor && key.typed().is_some() {
                    passed_over.push(format!("{name} ({key} types in the editor)"));
                } else {
                    keymap.0.push((key, entry.action));
                }
            }
        }
        if !passed_over.is_empty() {
            warnings
                .push(format!("[keys] ignored: {}. CHANGELOG.md has the new keys", passed_over.join(", ")));
        }

        for entry in ENTRIES {
            let is_unbound = settings.keys.get(entry.name).is_some_and(|keys| keys.as_slice().is_empty());
            let is_rebound = keymap.0.iter().any(|(_, action)| *action == entry.action);
            if entry.group.menu.is_some() || is_unbound || is_rebound {
                continue;
            }
            for key in entry.keys.split(' ').filter_map(|key| key.parse().ok()) {
                if keymap.action_within(entry.group.scope, key).is_none() {
                    keymap.0.push((key, entry.action));
                }
            }
        }
        Ok(keymap)
    }

    fn action_within(&self, scope: Scope, key: Key) -> Option<Action> {
        let found =
            self.0.iter().find(|(bound, action)| *bound == key && action.entry().group.scope == scope);
        found.map(|&(_, action)| action)
    }

    /// The action of a key on a screen of this scope.
    pub fn action(&self, scope: Scope, key: Key) -> Option<Action> {
        match self.action_within(scope, key) {
            None if scope == Scope::Labelling => self.action_within(Scope::Everywhere, key),
            own => own,
        }
    }

    /// The ways to an action: its keys, and then its letters in the menu, as in `space e b`.
    pub fn keys(&self, action: Action) -> Vec<String> {
        let own = self.0.iter().filter(|(_, bound)| *bound == action);
        let mut keys: Vec<String> = own.map(|(key, _)| key.to_string()).collect();
        let entry = action.entry();
        match entry.group.menu {
            Some("") => keys.push(format!("{} {}", self.key(Action::Menu), entry.keys)),
            Some(group) => keys.push(format!("{} {group} {}", self.key(Action::Menu), entry.keys)),
            None => {}
        }
        keys
    }

    /// The key to name in a hint. An action that has lost its key can still be found by its name.
    pub fn key(&self, action: Action) -> String {
        self.keys(action).into_iter().next().unwrap_or_else(|| format!(":{}", action.entry().name))
    }
}
