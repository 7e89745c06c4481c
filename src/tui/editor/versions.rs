//! The versions of a prompt or a file: the saved ones, the unsaved edit, and those that the analyst has proposed.

use std::collections::HashMap;
use std::sync::Arc;

use indicatif::HumanDuration;

use super::race::{self, RaceState};
use super::{Editor, TEXT, VERSIONS};
use crate::analysis::{self, LaneState, Scope, ScoreSummary};
use crate::prompt::PromptFolder;
use crate::trial::{Results, Variant, identity};
use crate::tui::commands::prompt_files;
use crate::tui::dialogs::{Item, LineInput, Menu, models};
use crate::tui::screen::moved;
use crate::tui::widgets::DiffPanes;
use crate::tui::{Lane, Session};
use crate::workspace::{Editable, Version, Workspace};

#[derive(Clone)]
pub struct Row {
    pub text: String,
    pub name: String,
    /// Where the version comes from, such as `saved 2h ago`.
    pub origin: String,
    /// The name that the user gave a saved version, which may be empty. `None` for one that is not saved.
    own_name: Option<String>,
}

pub struct Versions {
    pub of: Editable,
    pub current: String,
    saved: Vec<Version>,
    /// How the variant on show has done with each text, against the current one.
    pub scores: HashMap<String, ScoreSummary>,
    /// The results and the variant that `saved` and `scores` were asked for.
    loaded_for: Option<(Arc<Results>, Arc<Variant>)>,
    pub race: RaceState,
    pub rows: Vec<Row>,
    pub cursor: usize,
    /// A version for the cursor to go to once it is listed.
    pub to_select: Option<String>,
    pub top: usize,
    pub diff: DiffPanes,
}

impl Versions {
    pub fn new(of: Editable) -> Self {
        Self {
            of,
            current: String::new(),
            saved: Vec::new(),
            scores: HashMap::new(),
            loaded_for: None,
            race: RaceState::default(),
            rows: Vec::new(),
            cursor: 0,
            to_select: None,
            top: 0,
            diff: DiffPanes::default(),
        }
    }

    pub fn settle(&mut self, session: &mut Session, unsaved: Option<String>) {
        let (results, variant) = (session.selection.results.clone(), session.shown.job.variant.clone());
        let is_same_variant = self.loaded_for.as_ref().is_some_and(|(_, old)| *old == variant);
        if !is_same_variant {
            self.race.load(session, &self.of);
        }
        if !is_same_variant || self.loaded_for.as_ref().is_some_and(|(old, _)| !Arc::ptr_eq(old, &results)) {
            self.loaded_for = Some((results, variant));
            self.current = self.of.text(&session.shown_setup()).into();
            self.load(session);
        }
        let selected = self.to_select.clone().or(self.rows.get(self.cursor).map(|row| row.text.clone()));
        self.list_rows(unsaved);
        match self.rows.iter().position(|row| Some(&row.text) == selected.as_ref()) {
            Some(row) => (self.cursor, self.to_select) = (row, None),
            None => self.cursor = moved(self.cursor, 0, self.rows.len()),
        }
    }

    fn load(&self, session: &mut Session) {
        let (of, name, setup) = (self.of.clone(), self.of.name(), session.shown_setup());
        let (results, current) = (session.selection.results.clone(), session.variant_index());
        let scope = Scope { slice: session.slice(), ..Scope::default() };
        let work = move |workspace: &Workspace| {
            let saved = workspace.versions(&of.name())?;
            let mut scores = HashMap::new();
            let saved_texts = saved.iter().map(|version| &*version.text);
            for text in saved_texts.chain(of.built_in()).chain([of.text(&setup)]) {
                let index = of.variant_with(&setup, text).and_then(|variant| results.index_of(variant.id()));
                let score = index.and_then(|index| analysis::score_summary(&results, &scope, index, current));
                scores.extend(score.map(|score| (text.into(), score)));
            }
            anyhow::Ok((saved, scores))
        };
        // This lane keeps its order, so the latest answer stands.
        session.tasks.ask(Lane::Write, work, move |session, (saved, scores)| {
            with_versions(session, move |versions, _| {
                if versions.of.name() == name {
                    (versions.saved, versions.scores) = (saved, scores);
                }
            });
        });
    }

    /// A raced version's score. The current one's is from its solves beside the selected entry, or else the first.
    pub fn score_in_race(&self, text: &str) -> Option<String> {
        let race = self.race.latest.as_ref().filter(|race| !race.entries.is_empty())?;
        let beside = self.rows.get(self.cursor).and_then(|row| self.race.entry_of(&row.text)).unwrap_or(0);
        let (entry, side) = if text == self.current { (beside, 0) } else { (self.race.entry_of(text)?, 1) };
        Some(race.scores(entry)?[side].clone())
    }

    /// Lists each text once. The built-in one is always there, so that there is one to go back to.
    fn list_rows(&mut self, unsaved: Option<String>) {
        let row = |text: &str, name: &str, origin: &str| Row {
            text: text.into(),
            name: name.into(),
            origin: origin.into(),
            own_name: None,
        };
        let mut rows = Vec::new();
        for version in &self.saved {
            let is_built_in = Some(&*version.text) == self.of.built_in();
            let mut id = self.of.name_of_version(&version.text);
            let mut age = format!("{:#} ago", HumanDuration(version.age));
            if is_built_in {
                (id, age) = ("built-in".into(), String::new());
            }
            let own_name = Some(version.name.clone().unwrap_or_default());
            rows.push(Row { own_name, ..row(&version.text, version.name.as_ref().unwrap_or(&id), &age) });
        }
        rows.extend(
            self.of.built_in().map(|text| Row { own_name: Some(String::new()), ..row(text, "built-in", "") }),
        );
        rows.push(row(&self.current, "current", ""));
        for candidate in self.race.latest.iter().flat_map(|race| &race.candidates) {
            let origin = if candidate.proposer.is_some() { "proposed" } else { "unsaved" };
            rows.push(row(&candidate.wording, &candidate.name, origin));
        }
        rows.extend(unsaved.map(|text| row(&text, &self.of.name_of_version(&text), "unsaved")));
        self.rows.clear();
        for row in rows {
            if self.rows.iter().all(|listed| listed.text != row.text) {
                self.rows.push(row);
            }
        }
    }
}

/// Changes the versions in the editor, if it is open and has any.
pub fn with_versions(session: &mut Session, change: impl FnOnce(&mut Versions, &mut Session) + 'static) {
    session.screens.with(|editor: &mut Editor, session| {
        if let Some(versions) = &mut editor.versions {
            change(versions, session);
        }
    });
}

/// Offers what can be done with the version under the cursor.
pub fn offer_for_selected(editor: &Editor, session: &mut Session) {
    let (Some(versions), VERSIONS) = (&editor.versions, editor.focus) else { return };
    let Some(row) = versions.rows.get(versions.cursor).cloned() else { return };
    let mut items = Vec::new();
    if row.text != versions.current {
        let doubt = match versions.race.state_of(&row.text) {
            Some(LaneState::Better) | None => "",
            Some(_) => "it has not been shown to be better",
        };
        let (of, text) = (versions.of.clone(), row.text.clone());
        items.push(Item::new("Use it", doubt, move |session| {
            models::with_live_model(session, move |session| put_in_use(session, &of, &text))
        }));
        if editor.text.target.is_prompt_of_method() {
            items.extend(race::items(versions, session, &row.text));
        }
    }
    let text = row.text.clone();
    items.push(Item::new("Edit it", "", move |session| {
        session.screens.with(move |editor: &mut Editor, session| {
            editor.text.replace(session, &text);
            editor.focus = TEXT;
        });
    }));
    let (of, exported) = (versions.of.clone(), row.clone());
    if let Some(own_name) = row.own_name {
        let prompt = of.name();
        let ask = move |session: &mut Session| ask_for_name(session, prompt, row.text, &own_name);
        items.push(Item::new("Name it…", "", ask));
    }
    items.push(Item::new("Write it to a file", "for --prompts", move |session| {
        export(session, &of, &exported)
    }));
    session.screens.open(Menu::new(row.name, items));
}

fn put_in_use(session: &mut Session, of: &Editable, text: &str) {
    session.screens.request(|app| app.uncover());
    let (of, text) = (of.clone(), text.to_owned());
    session.screens.later(move |session| match prompt_files::save(session, &of, &text, None) {
        Ok(()) => session.say(format!("That version of {} is in use, with its results.", of.name())),
        Err(why) => session.fail(why),
    });
}

fn ask_for_name(session: &mut Session, prompt: String, text: String, old_name: &str) {
    session.screens.open(LineInput::new("name", old_name, move |session, name| {
        let (prompt, text, name) = (prompt.clone(), text.clone(), name.to_owned());
        session.tasks.write_result(move |workspace| workspace.label_version(&prompt, &text, &name));
        with_versions(session, |versions, session| versions.load(session));
        Ok(())
    }));
}

fn export(session: &mut Session, of: &Editable, row: &Row) {
    let (id, setup) = (identity::text(&row.text).short(), session.shown_setup());
    let name = row.own_name.as_deref().filter(|name| !name.is_empty());
    let folder = PromptFolder(".".into()).for_version(&of.name(), &id, name).0;
    match of.file_with(&setup, &setup.library, &row.text) {
        Ok((which, text)) => {
            let said = format!("Wrote {which} into {}, ready for --prompts", folder.display());
            let path = folder.join(which.to_string());
            session.tasks.ask(
                Lane::Write,
                move |_| PromptFolder::write(&path, &text),
                |session, ()| session.say(said),
            );
        }
        Err(why) => session.fail(why),
    }
}
