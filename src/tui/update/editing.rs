//! The editor, its drafts, and the versions of a prompt.

use std::time::Duration;

use crate::prompt::{PromptName, Template};
use crate::question;
use crate::run::EditCheck;
use crate::store::Version;
use crate::tui::keymap::Action;
use crate::tui::message::{Effect, Keep, TerminalEffect};
use crate::tui::state::{App, Editor, Overlay, Plan, Purpose, Tab, Target, View};

impl App {
    /// The editor, also while something lies over it.
    pub fn editor(&self) -> Option<&Editor> {
        self.overlays
            .iter()
            .rev()
            .find_map(|overlay| if let Overlay::Editor(editor) = overlay { Some(&**editor) } else { None })
    }

    pub(super) fn open_editor(&mut self, target: Target) {
        if self.editor().is_some() {
            return self
                .say(format!("The editor is open already; {} goes back to it.", self.key(Action::Back)));
        }
        let saved = match &target {
            Target::Prompt(name) => self.shown_setup().prompts.text(*name).to_owned(),
            Target::Text(_, stage) => self.shown().stage(*stage).map_or("", |stage| stage.reply()).to_owned(),
            Target::Question => String::new(),
        };
        self.effects.push(Effect::LoadDraft(target.key()));
        self.overlays.push(Overlay::Editor(Box::new(Editor::new(target, &saved, &self.theme))));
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
            let draft = Keep::Draft(editor.target.key(), editor.is_changed().then(|| editor.text()));
            self.keep(draft);
        }
    }

    pub(super) fn take_draft(&mut self, key: &str, text: &str) {
        let changes = self.known.interventions.iter().flat_map(|(job, _)| &job.intervention);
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
            Target::Prompt(name) => {
                if let Err(error) = Template::parse(name, &text) {
                    return self.fail(format!("Not saved: {error}"));
                }
                self.overlays.pop();
                self.tweak(|setup| setup.prompts.set(name, &text));
                if self.overlays.is_empty() {
                    self.tab = Tab::Explorer;
                }
                self.known.trials.clear();
                self.run_shown(None);
            }
            Target::Text(job, stage) => {
                // The draft stays, since a cancelled intervention is stored nowhere else.
                let what = if stage == PromptName::Clarify { "clarification" } else { "narrative" };
                self.intervene(job.edited(stage, text, format!("{what} edited")));
            }
            Target::Question => match question::typed(&text) {
                Ok(question) => {
                    self.overlays.clear();
                    self.keep(Keep::Question(Box::new(question)));
                }
                Err(why) => self.fail(format!("Not saved: {why}")),
            },
        }
    }

    pub(super) fn try_edit(&mut self) {
        let Some((Target::Prompt(name), text)) =
            self.editor().map(|editor| (editor.target.clone(), editor.text()))
        else {
            return self.say("Only a prompt can be tried on many questions.");
        };
        if name == PromptName::Judge {
            return self.say("The judge's prompt changes no score, so there is nothing to try.");
        }
        let mut setup = self.shown_setup();
        setup.prompts.set(name, &text);
        let check = EditCheck::new(&self.results, &self.job.variant, &setup.variant().into(), name);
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
            Some(Target::Prompt(name)) => self.open_versions(name),
            _ => self.say("Only prompts have versions."),
        }
    }

    pub(super) fn open_versions(&mut self, prompt: PromptName) {
        self.open_page(View::Versions { prompt, versions: Vec::new() });
        self.effects.push(Effect::LoadVersions(prompt));
    }

    /// The built-in wording comes last, so that there is always one to go back to.
    pub(super) fn take_versions(&mut self, name: PromptName, mut saved: Vec<Version>) {
        let built_in =
            saved.iter().position(|version| version.text == name.built_in()).map(|index| saved.remove(index));
        saved.push(built_in.unwrap_or(Version {
            text: name.built_in().into(),
            name: None,
            age: Duration::ZERO,
        }));
        if let Some(View::Versions { prompt, versions }) = self.page_mut().map(|page| &mut page.view)
            && *prompt == name
        {
            *versions = saved;
        }
    }

    pub fn selected_version(&self) -> Option<(PromptName, &Version)> {
        self.overlays.iter().rev().find_map(|overlay| match overlay {
            Overlay::Page(page) => match &page.view {
                View::Versions { prompt, versions } => Some((*prompt, versions.get(page.cursor)?)),
                _ => None,
            },
            _ => None,
        })
    }

    pub(super) fn restore_version(&mut self) {
        let Some((name, text)) = self.selected_version().map(|(name, version)| (name, version.text.clone()))
        else {
            return;
        };
        self.overlays.pop();
        if self.editor().is_some() {
            self.edit_with(|editor| editor.replace(&text));
        } else {
            self.tweak(|setup| setup.prompts.set(name, &text));
            self.say(format!("That wording of {name} is in force, with whatever results it has."));
        }
    }

    pub(super) fn export_version(&mut self) {
        if let Some((name, version)) = self.selected_version() {
            self.keep(Keep::VersionFile(name, version.clone()));
        }
    }
}
