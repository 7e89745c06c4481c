//! What the explorer remembers between starts: where it was left, unsaved drafts, and offers that it has made.

use super::{Bookmark, Error, Workspace};

// The keys of these values in the store.
const BOOKMARK: &str = "explorer";
const JUDGE_OFFERED: &str = "judge-offered";
const JUST_IMPORTED: &str = "just-imported";

fn draft_key(name: &str) -> String {
    format!("draft {name}")
}

impl Workspace {
    /// Returns where the explorer was left, unless that can no longer be read as a `Bookmark`.
    pub fn bookmark(&self) -> Result<Option<Bookmark>, Error> {
        Ok(self.store().recall(BOOKMARK)?)
    }

    pub fn save_bookmark(&self, bookmark: Bookmark) -> Result<(), Error> {
        Ok(self.store().remember(BOOKMARK, &bookmark.beyond(&self.settings))?)
    }

    /// Returns the unsaved text that the editor last had for the prompt, reply or question called `name`.
    pub fn draft(&self, name: &str) -> Result<Option<String>, Error> {
        Ok(self.store().recall(&draft_key(name))?)
    }

    /// Keeps the editor's unsaved text, so that a crash loses none. `None` discards the draft.
    pub fn save_draft(&self, name: &str, text: Option<&str>) -> Result<(), Error> {
        Ok(self.store().remember(&draft_key(name), &text)?)
    }

    /// Whether the explorer has offered a judge like the paper's, which it does only once.
    pub fn was_judge_offered(&self) -> Result<bool, Error> {
        Ok(self.store().recall(JUDGE_OFFERED)?.unwrap_or(false))
    }

    pub fn note_judge_offered(&self) -> Result<(), Error> {
        Ok(self.store().remember(JUDGE_OFFERED, &true)?)
    }

    /// Returns the name of the set that has been imported since the explorer was last opened, if there is one.
    pub fn just_imported(&self) -> Result<Option<String>, Error> {
        Ok(self.store().recall(JUST_IMPORTED)?)
    }

    /// Has the explorer's next start open this set, or with `None` the set that was open last.
    pub fn set_just_imported(&self, set: Option<&str>) -> Result<(), Error> {
        Ok(self.store().remember(JUST_IMPORTED, &set)?)
    }
}
