//! Changing the variant.

use std::sync::Arc;

use super::{Editable, Notice, Session};
use crate::method::{Library, Setup, Text};
use crate::prompt::tidy;
use crate::trial::{Ablation, Control, IMPORTED, Techniques, Variant};
use crate::tui::keymap::Action;

pub const STILL_RUNNING: &str = "This trial ends as it began; then ";

impl Session {
    /// The set-up of the trial on show.
    pub fn shown_setup(&self) -> Setup {
        // Another tool's results have no set-up to go on from, and a read-only bundle's model is not at hand.
        let has_setup = self.job.variant.method.name != IMPORTED && !self.set.is_read_only();
        if self.is_visiting() && self.outdated.is_none() && has_setup {
            self.setup.adopting(&self.job.variant)
        } else {
            self.setup.clone()
        }
    }

    /// Changes the set-up, and no file. A change made while visiting another variant starts from that one.
    pub fn tweak(&mut self, change: impl FnOnce(&mut Setup)) {
        self.leave_bundle();
        let mut setup = self.shown_setup();
        if self.is_visiting() && !setup.library.changes_from(&self.on_disk).is_empty() {
            self.say(format!(
                "That variant's prompts are in force, and your files are as they were; {} goes back to them.",
                self.key(Action::Variant)
            ));
        }
        change(&mut setup);
        self.adopt(setup);
        self.show_variant();
    }

    /// Puts a text in force and writes the one file that holds it. `draft` is the name of the draft that this replaces.
    pub fn rewrite(&mut self, editable: &Editable, text: &str, draft: Option<String>) -> Result<(), String> {
        let (which, text) = editable.file_with(&self.shown_setup(), &self.on_disk, text)?;
        self.tweak(|setup| setup.edit(which.clone(), &text));
        self.write_file(which, &text, draft);
        Ok(())
    }

    fn write_file(&mut self, which: Text, text: &str, draft: Option<String>) {
        if self.on_disk.text(&which) == Some(&tidy(text)) {
            return;
        }
        self.on_disk.set(which.clone(), text);
        self.say(format!("{which} is rewritten. {} has its earlier wordings.", self.key(Action::Versions)));
        let library = self.on_disk.clone();
        self.write(move |workspace| {
            workspace.write_file(&library, &which)?;
            // Only now, since a draft is all there is of a text whose file could not be written.
            draft.map_or(Ok(()), |name| workspace.save_draft(&name, None))
        });
    }

    /// A prompt's file is reset too, if it is the user's own variant that is reset and the file is what it uses.
    pub fn restore_defaults(&mut self) {
        let (before, is_own) = (self.setup.library.clone(), !self.is_visiting());
        self.tweak(|setup| *setup = setup.defaults());
        let after = self.setup.library.clone();
        for which in after.changes_from(&before) {
            if is_own && before.text(&which) == self.on_disk.text(&which) {
                self.write_file(which.clone(), after.text(&which).unwrap_or(""), None);
            }
        }
    }

    fn adopt(&mut self, setup: Setup) {
        self.variant = setup.variant().into();
        self.setup = setup;
        // The judge is no part of a variant, so the same trial may now look different.
        self.look_up_again();
    }

    pub fn take_library(&mut self, read: Library) {
        let changed = read.changes_from(&self.on_disk);
        let Some(which) = changed.first() else { return };
        // A visited variant's prompt stays in force until its own file changes.
        let mut library = read.clone();
        for adopted in
            self.setup.library.changes_from(&self.on_disk).into_iter().filter(|one| !changed.contains(one))
        {
            library.set(adopted.clone(), self.setup.library.text(&adopted).unwrap_or(""));
        }
        self.on_disk = read;
        let (was_visiting, mut setup) = (self.is_visiting() && self.outdated.is_none(), self.setup.clone());
        setup.use_library(library);
        self.adopt(setup);
        if !was_visiting && self.is_running() && self.job.variant != self.variant {
            self.outdated = Some(self.job.variant.clone());
        } else if !was_visiting {
            self.outdated = None;
            self.show_variant();
        }
        let (method, mistake) =
            (&self.setup.method.name, self.on_disk.mistake_in(which).map(ToString::to_string));
        let mistake = mistake.or_else(|| self.setup.check().err().map(|error| error.to_string()));
        match mistake.or_else(|| self.on_disk.encoding_warnings.first().cloned()) {
            Some(why) => self.fail(why),
            None if self.setup.library.method(method).is_none() => self.fail(format!(
                "The file of {method} is gone. It stays in force until {} chooses another.",
                self.key(Action::Method)
            )),
            None => {
                let first = if self.outdated.is_some() { STILL_RUNNING } else { "" };
                let text =
                    format!("{which} has changed. {first}{} runs what depends on it.", self.key(Action::Run));
                self.notice = Some(Notice { text, is_error: false, asks_for_run: true });
            }
        }
    }

    /// The set-up with `text` for a method's file or the techniques', or the mistake in it.
    pub fn with_file(&self, which: &Text, text: &str) -> Result<Setup, String> {
        let mut setup = self.shown_setup();
        setup.edit(which.clone(), text);
        let mistake = setup.library.mistake_in(which).cloned();
        let mistake = mistake.or_else(|| setup.check_method().err().filter(|_| *which != Text::Techniques));
        match mistake {
            Some(error) if error.path == setup.library.path(which) => {
                Err(format!("line {}: {}", error.line, error.cause))
            }
            Some(error) => Err(error.to_string()),
            None => Ok(setup),
        }
    }

    /// The variant under each control, or why there is none.
    pub fn controlled(&self) -> Result<Vec<Arc<Variant>>, String> {
        let with = |control| Arc::new(Setup { control, ..self.setup.clone() }.variant());
        match with(Control::Empty).control {
            Control::None => Err(format!(
                "The solver of {} reads no story, so there is nothing to replace.",
                self.setup.method.name
            )),
            _ => Ok(self.setup.controls().into_iter().map(with).collect()),
        }
    }

    /// The whole set of techniques, for reference, then each set of the ablation; or why there is none.
    pub fn ablated(&self, kind: Ablation) -> Result<Vec<Arc<Variant>>, String> {
        let whole = self.setup.for_ablation();
        let with = |techniques| Setup { techniques, ..whole.clone() };
        if whole.variant().techniques.is_none() {
            with(Techniques::default()).check().map_err(|why| why.to_string())?;
        }
        let sets = kind
            .sets(&whole.techniques)
            .map_err(|why| why.to_string())?
            .into_iter()
            .filter(|set| *set != whole.techniques);
        Ok([whole.techniques.clone()].into_iter().chain(sets).map(|set| with(set).variant().into()).collect())
    }
}
