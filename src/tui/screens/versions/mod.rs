//! The saved wordings of a prompt, and how each differs from the one in force.

use std::sync::Arc;
use std::time::Duration;

use indicatif::HumanDuration;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::editor::{self, Editor};
use super::improve::{self, Opening};
use crate::analysis::{self, ScoreSummary, Slice};
use crate::prompt::PromptFolder;
use crate::text;
use crate::trial::{Digest, Job, Results, Variant, identity};
use crate::tui::keymap::{Action, Scope};
use crate::tui::message::Lane;
use crate::tui::screen::{Hint, Screen, hints};
use crate::tui::session::{Editable, Session};
use crate::tui::widgets::{Canvas, Frame, KeptDiff, LineInput, Reader, padded, split_top, words};
use crate::workspace::Version;

pub struct Versions {
    of: Editable,
    versions: Vec<Version>,
    /// How each has done in the variant on show, and the results and wordings that this is from.
    standings: Vec<Option<ScoreSummary>>,
    scored: Option<(Arc<Results>, Option<Slice>, Arc<Variant>)>,
    cursor: usize,
    top: usize,
    readers: [Reader; 2],
    diff: KeptDiff,
}

pub fn open(session: &mut Session, of: Editable) {
    load(session, of.name());
    session.open(Versions {
        of,
        versions: Vec::new(),
        standings: Vec::new(),
        scored: None,
        cursor: 0,
        top: 0,
        readers: Default::default(),
        diff: KeptDiff::default(),
    });
}

fn load(session: &mut Session, name: String) {
    session.ask(
        Lane::Write,
        move |workspace| workspace.versions(&name).map(|saved| (name, saved)),
        |session, (name, saved)| {
            session.with(move |page: &mut Versions, session| {
                if page.of.name() == name {
                    page.take(session, saved)
                }
            })
        },
    );
}

impl Versions {
    /// The built-in wording comes last, so that there is always one to go back to. Where there is none, that
    /// place is kept for the text in force.
    fn take(&mut self, session: &Session, mut saved: Vec<Version>) {
        let (setup, of) = (session.shown_setup(), &self.of);
        let position = |text: &str| saved.iter().position(|version| version.text == text);
        let unsaved = |text: &str| Version { text: text.into(), name: None, age: Duration::ZERO };
        let last = match of.built_in() {
            Some(text) => Some(position(text).map_or_else(|| unsaved(text), |index| saved.remove(index))),
            None => position(of.text(&setup)).is_none().then(|| unsaved(of.text(&setup))),
        };
        saved.extend(last);
        (self.versions, self.scored) = (saved, None);
    }

    /// The variant on show with each wording in turn.
    fn variants(&self, session: &Session) -> Vec<Option<Digest>> {
        let shown = session.shown_setup();
        let with = |version: &Version| {
            let (mut setup, (which, text)) =
                (shown.clone(), self.of.file_with(&shown, &shown.library, &version.text).ok()?);
            setup.edit(which, &text);
            Some(setup.variant().id())
        };
        self.versions.iter().map(with).collect()
    }
}

fn restore(session: &mut Session, of: Editable, text: String) {
    session.close();
    session.find(move |editor: Option<&mut Editor>, session| match editor {
        Some(editor) => editor.edit(session, |editor| editor.replace(&text)),
        None => match session.rewrite(&of, &text, None) {
            Ok(()) => session
                .say(format!("That wording of {} is in force, with whatever results it has.", of.name())),
            Err(why) => session.fail(why),
        },
    });
}

fn ask_for_name(session: &mut Session, of: String, version: Version) {
    session.open(LineInput::new("name", &version.name.unwrap_or_default(), move |session, name| {
        let (prompt, text, name) = (of.clone(), version.text.clone(), name.to_owned());
        session.write_result(move |workspace| workspace.label_version(&prompt, &text, &name));
        load(session, of.clone());
        Ok(())
    }));
}

fn export(session: &mut Session, of: &Editable, version: &Version) {
    let (id, setup) = (identity::text(&version.text).short(), session.shown_setup());
    let folder = PromptFolder(".".into()).for_version(&of.name(), &id, version.name.as_deref()).0;
    match of.file_with(&setup, &setup.library, &version.text) {
        Ok((which, text)) => {
            let said = format!("Wrote {which} into {}, ready for --prompts", folder.display());
            session.ask(
                Lane::Write,
                move |_| PromptFolder::write(&folder.join(which.to_string()), &text),
                |session, ()| session.say(said),
            );
        }
        Err(why) => session.fail(why),
    }
}

impl Screen for Versions {
    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect) {
        let (session, theme) = (canvas.session, canvas.theme);
        let (setup, of, versions) = (session.shown_setup(), &self.of, &self.versions);
        let (prompt, in_force) = (of.name(), of.text(&setup));
        let [top, bottom] = split_top(area, (versions.len() + 3).min(usize::from(area.height / 2)));
        let hint = if versions.len() == 1 {
            format!("{} edits it; each saved wording is kept here", session.key(Action::Edit))
        } else {
            "p is not corrected for the number of wordings tried".into()
        };
        let inside = canvas.pane(
            top,
            Frame {
                footer: words(hint, theme.dim).into(),
                status: vec![
                    words(session.slice().map(|slice| slice.label + " ").unwrap_or_default(), theme.warn),
                    words(format!("{} of {}", self.cursor + 1, versions.len()), theme.dim),
                ]
                .into(),
                ..Frame::titled(format!("Versions of {prompt}"), true)
            },
        );
        let cells = |(index, version): (usize, &Version)| {
            let (id, age) = match Some(&*version.text) == of.built_in() {
                true => ("built-in".into(), String::new()),
                false => (
                    format!("{prompt}~{}", identity::text(&version.text).short()),
                    format!("{:#} ago", HumanDuration(version.age)),
                ),
            };
            let name = version.name.clone().unwrap_or(id);
            match self.standings.get(index).and_then(Option::as_ref) {
                Some(it) => [
                    name,
                    age,
                    it.n.to_string(),
                    it.score.clone(),
                    it.interval.clone(),
                    it.difference.clone().unwrap_or_default(),
                ],
                None => [name, age, String::new(), "not run".into(), String::new(), String::new()],
            }
        };
        let heading =
            ["wording", "saved", "n", "score", "95% interval", "against ●, paired"].map(String::from);
        let table: Vec<[String; 6]> =
            [heading].into_iter().chain(versions.iter().enumerate().map(cells)).collect();
        let width = |column: usize| {
            table.iter().map(|row| text::width(&row[column])).max().unwrap_or(0).min(if column == 0 {
                24
            } else {
                60
            })
        };
        let line = |row: usize, sign| {
            let style = |column| if row == 0 || column == 1 { theme.dim } else { Style::new() };
            let cells =
                (0..6).map(|column| words(padded(&table[row][column], width(column)) + "  ", style(column)));
            [words(sign, theme.accent)].into_iter().chain(cells).collect()
        };
        let rest = canvas.lead(inside, vec![line(0, "   ")]);
        canvas.rows(rest, &mut self.top, self.cursor, versions.len(), |index| {
            line(index + 1, if versions[index].text == in_force { "● " } else { "  " })
        });
        let Some(selected) = versions.get(self.cursor) else { return };
        canvas.wordings(
            bottom,
            &mut self.diff,
            &mut self.readers,
            [("In force", in_force), ("Selected", &selected.text)],
        );
    }

    fn hints(&self, _: &Session) -> Vec<Hint> {
        hints![Back, Run "restore", NameVersion, ExportVersion, Improve, Help]
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        let of = self.of.clone();
        match (action, self.versions.get(self.cursor).cloned()) {
            (Action::Edit, _) => editor::edit(session, of),
            (Action::Improve, version) => improve::open(
                session,
                of,
                Opening { draft: version.map(|version| version.text), ..Opening::default() },
            ),
            (Action::Run, Some(version)) => restore(session, of, version.text),
            (Action::NameVersion, Some(version)) => ask_for_name(session, of.name(), version),
            (Action::ExportVersion, Some(version)) => export(session, &of, &version),
            _ => return action == Action::Run || action.entry().scope == Scope::Versions,
        }
        true
    }

    fn settle(&mut self, session: &mut Session) -> Vec<Job> {
        let (results, slice, shown) = (session.results.clone(), session.slice(), session.job.variant.clone());
        if self
            .scored
            .as_ref()
            .is_some_and(|old| Arc::ptr_eq(&old.0, &results) && (&old.1, &old.2) == (&slice, &shown))
        {
            return Vec::new();
        }
        self.scored = Some((results.clone(), slice.clone(), shown));
        let (variants, in_force) = (self.variants(session), session.variant_index());
        let scope = analysis::Scope { slice, ..Default::default() };
        let work = move || {
            let standing = |index| {
                analysis::score_summary(&results, &scope, index, in_force.filter(|&other| other != index))
            };
            variants.into_iter().map(|id| standing(results.index_of(id?)?)).collect()
        };
        // In order, so that the latest answer stands.
        session.ask(
            Lane::Write,
            |_| anyhow::Ok(work()),
            |session, standings| session.with(|page: &mut Self, _| page.standings = standings),
        );
        Vec::new()
    }

    fn scope(&self) -> Scope {
        Scope::Versions
    }

    fn readers(&mut self) -> &mut [Reader] {
        &mut self.readers
    }

    fn rows(&self, _: &Session) -> Option<(usize, usize)> {
        Some((self.cursor, self.versions.len()))
    }

    fn select(&mut self, _: &mut Session, row: usize) {
        self.cursor = row;
    }
}
