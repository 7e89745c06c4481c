//! The editor, its drafts, and the versions of a prompt.

use std::time::Duration;

use crate::method::Text;
use crate::probe::EditCheck;
use crate::prompt::{PromptFolder, Template};
use crate::question;
use crate::store::Version;
use crate::trial::{StageName, identity};
use crate::tui::keymap::Action;
use crate::tui::message::{Effect, Save, TerminalEffect};
use crate::tui::state::{App, Editable, Editor, Overlay, Plan, Purpose, Tab, Target, View};

impl App {
    /// The editor, also while something lies over it.
    pub fn editor(&self) -> Option<&Editor> {
        self.overlays
            .iter()
            .rev()
            .find_map(|overlay| if let Overlay::Editor(editor) = overlay { Some(&**editor) } else { None })
    }

    pub(super) fn open_editor(&mut self, target: Target) {
        let saved = match &target {
            // A stored variant's method may have no file any more.
            Target::Editable(editable @ Editable::File(which)) => self
                .on_disk
                .text(which)
                .map_or_else(|| editable.text(&self.shown_setup()).to_owned(), Into::into),
            Target::Editable(editable) => editable.text(&self.shown_setup()).to_owned(),
            Target::Text(_, stage) => self.shown().stage(*stage).map_or("", |stage| stage.reply()).to_owned(),
            Target::Question => String::new(),
        };
        self.open_editor_on(target, &saved);
    }

    pub(super) fn open_editor_on(&mut self, target: Target, text: &str) {
        if self.editor().is_some() {
            return self
                .say(format!("The editor is open already; {} goes back to it.", self.key(Action::Back)));
        }
        self.effects.push(Effect::LoadDraft(target.key()));
        self.overlays.push(Overlay::Editor(Box::new(Editor::new(target, text, &self.theme))));
    }

    /// Changes the editor, and keeps a draft of every change so that a crash loses none.
    pub(super) fn edit_with(&mut self, change: impl FnOnce(&mut Editor)) {
        let Some(Overlay::Editor(editor)) =
            self.overlays.iter_mut().rfind(|overlay| matches!(overlay, Overlay::Editor(_)))
        else {
            return;
        };
        let before = editor.text();
        change(editor);
        if editor.text() != before {
            let draft = Save::Draft(editor.target.key(), editor.is_changed().then(|| editor.text()));
            self.save(draft);
        }
    }

    pub(super) fn take_draft(&mut self, key: &str, text: &str) {
        let changes = self.stored.context.interventions.iter().flat_map(|(job, _)| &job.intervention);
        if changes.flat_map(|change| change.texts.values()).any(|stored| stored == text) {
            return;
        }
        if self
            .editor()
            .is_some_and(|editor| editor.target.key() == key && !editor.is_changed() && editor.saved != text)
        {
            self.edit_with(|editor| editor.replace(text));
            self.say(format!("This is your unsaved draft. {} throws it away.", self.key(Action::Revert)));
        }
    }

    pub(super) fn close_editor(&mut self, mut editor: Box<Editor>) {
        if editor.searching {
            editor.search("", &self.theme);
            self.overlays.push(Overlay::Editor(editor));
        } else if editor.is_changed() {
            self.say("Not saved. The draft is there when you come back.");
        }
    }

    pub(super) fn edit_outside(&mut self) {
        if let Some(text) = self.editor().map(Editor::text) {
            self.terminal(TerminalEffect::EditOutside(text));
        }
    }

    pub(super) fn save_edit(&mut self) {
        let Some((target, text)) = self.editor().map(|editor| (editor.target.clone(), editor.text())) else {
            return;
        };
        match target {
            Target::Editable(ref editable @ Editable::Prompt { ref stage, .. }) => {
                if let Err(error) = Template::parse(&stage.rules, &text) {
                    return self.fail(format!("Not saved: {error}"));
                }
                if let Err(why) = self.leave_editor_with(editable, &text) {
                    return self.fail(format!("Not saved: {why}"));
                }
                self.stored.trials.clear();
                self.run_shown(None);
            }
            Target::Editable(ref editable @ Editable::File(ref which)) => {
                if let Err(why) = self.with_file(which, &text) {
                    return self.fail(format!("Not saved: {why}"));
                }
                if let Err(why) = self.leave_editor_with(editable, &text) {
                    return self.fail(format!("Not saved: {why}"));
                }
                let path = self.setup.library.path(which);
                self.say(format!("Saved as {}, which is watched.", path.display()));
                if *which == Text::Techniques {
                    self.open_techniques();
                }
            }
            Target::Text(job, stage) => {
                // The draft stays, since a cancelled intervention is stored nowhere else.
                let what = job.variant.method.call_title(stage).to_lowercase();
                self.intervene(job.edited(stage, text, format!("{what} edited")));
            }
            Target::Question => match question::typed(&text) {
                Ok(question) => {
                    self.overlays.clear();
                    self.save(Save::Question(Box::new(question)));
                }
                Err(why) => self.fail(format!("Not saved: {why}")),
            },
        }
    }

    fn leave_editor_with(&mut self, editable: &Editable, text: &str) -> Result<(), String> {
        self.rewrite(editable, text, Some(editable.name()))?;
        self.overlays.pop();
        if self.overlays.is_empty() {
            self.tab = Tab::Explorer;
        }
        Ok(())
    }

    pub(super) fn try_edit(&mut self) {
        let Some((Target::Editable(ref editable @ Editable::Prompt { ref stage, .. }), text)) =
            self.editor().map(|editor| (editor.target.clone(), editor.text()))
        else {
            return self.say("Only a prompt can be tried on many questions.");
        };
        if stage.name == StageName::JUDGE {
            return self.say("The judge's prompt changes no score, so there is nothing to try.");
        }
        let mut setup = self.shown_setup();
        match editable.file_with(&setup, &setup.library, &text) {
            Ok((which, text)) => setup.edit(which, &text),
            Err(why) => return self.fail(why),
        }
        let check = EditCheck::new(&self.results, &self.job.variant, &setup.variant().into(), stage.name);
        if check.pairs.is_empty() {
            let (close, many) = (self.key(Action::Close), self.key(Action::RunMany));
            return self.fail(format!("The saved wording has no results to compare with. Press {close}, then {many} to run it; your draft is kept."));
        }
        let failures = check.pairs.iter().filter(|pair| pair.had_failed).count();
        let title = format!(
            "Try on {failures} failures and {} passes, old and new afresh",
            check.pairs.len() - failures
        );
        self.propose(Plan { title, jobs: check.jobs(), purpose: Purpose::Check(check.into()) });
    }

    pub(super) fn open_history(&mut self) {
        match self.editor().map(|editor| editor.target.clone()) {
            Some(Target::Editable(editable)) => self.open_versions(editable),
            _ => self.say("Only prompts, methods and techniques have versions."),
        }
    }

    pub(super) fn open_versions(&mut self, of: Editable) {
        self.effects.push(Effect::LoadVersions(of.name()));
        self.open_page(View::Versions { of, versions: Vec::new() });
    }

    /// The built-in wording comes last, so that there is always one to go back to. Where there is none, that
    /// place is kept for the text in force.
    pub(super) fn take_versions(&mut self, name: &str, mut saved: Vec<Version>) {
        let setup = self.shown_setup();
        let Some(View::Versions { of, versions }) = self.page_mut().map(|page| &mut page.view) else {
            return;
        };
        let position = |text: &str| saved.iter().position(|version| version.text == text);
        let unsaved = |text: &str| Version { text: text.into(), name: None, age: Duration::ZERO };
        let last = match of.built_in() {
            Some(text) => Some(position(text).map_or_else(|| unsaved(text), |index| saved.remove(index))),
            None => position(of.text(&setup)).is_none().then(|| unsaved(of.text(&setup))),
        };
        saved.extend(last);
        if of.name() == name {
            *versions = saved;
        }
    }

    pub fn selected_version(&self) -> Option<(&Editable, &Version)> {
        self.overlays.iter().rev().find_map(|overlay| match overlay {
            Overlay::Page(page) => match &page.view {
                View::Versions { of, versions } => Some((of, versions.get(page.cursor)?)),
                _ => None,
            },
            _ => None,
        })
    }

    pub(super) fn restore_version(&mut self) {
        let Some((of, text)) =
            self.selected_version().map(|(of, version)| (of.clone(), version.text.clone()))
        else {
            return;
        };
        self.overlays.pop();
        if self.editor().is_some() {
            self.edit_with(|editor| editor.replace(&text));
        } else if let Err(why) = self.rewrite(&of, &text, None) {
            self.fail(why);
        } else {
            self.say(format!("That wording of {} is in force, with whatever results it has.", of.name()));
        }
    }

    pub(super) fn export_version(&mut self) {
        if let Some((of, version)) = self.selected_version() {
            let id = identity::text(&version.text).short();
            let folder = PromptFolder(".".into()).for_version(&of.name(), &id, version.name.as_deref());
            let setup = self.shown_setup();
            match of.file_with(&setup, &setup.library, &version.text) {
                Ok((which, text)) => self.save(Save::VersionFile { folder, which, text }),
                Err(why) => self.fail(why),
            }
        }
    }
}
