//! The editor, for a prompt with its versions and their race, and for any other text that the user writes.

mod draw;
mod preview;
mod race;
mod target;
mod text;
mod versions;
mod versions_table;

use std::time::Instant;

use crossterm::event::{Event, KeyCode};
use ratatui::prelude::{Position, Rect};

pub use target::Target;

use crate::prompt::tidy;
use crate::trial::{Job, StageId, StageName};
use crate::tui::commands::run;
use crate::tui::dialogs::{LineInput, as_typed, models};
use crate::tui::keymap::{Key, Scope};
use crate::tui::message::TerminalEffect;
use crate::tui::screen::{Hint, Screen, cycled_from, hints};
use crate::tui::widgets::{Canvas, Hit, Reader};
use crate::tui::{Action, Lane, Session};
use crate::workspace::Editable;
use text::EditedText;
use versions::Versions;

/// The numbers of the panes, in the order that Tab takes.
const TEXT: usize = 0;
const PREVIEW: usize = 1;
const VERSIONS: usize = 2;

pub struct Editor {
    text: EditedText,
    /// What the text's file held when the editor opened, to notice another program's change.
    text_on_disk: String,
    /// Only a prompt or a file has versions.
    versions: Option<Versions>,
    focus: usize,
    /// Of these, only the preview's is used. The others keep the panes' numbers.
    readers: [Reader; 3],
}

pub fn open(session: &mut Session, target: Target, text: &str) {
    let versions =
        if let Target::Editable(editable) = &target { Some(Versions::new(editable.clone())) } else { None };
    let (name, text_on_disk) = (target.draft_name(), target.text_on_disk(session));
    let text = EditedText::new(target.clone(), text, &session.ui.theme);
    session.screens.request(|app| app.stack.retain(|screen| screen.scope() != Scope::Editor));
    session.screens.open(Editor { text, text_on_disk, versions, focus: TEXT, readers: Default::default() });
    session.ui.keys_held_since = Some(Instant::now());
    session.tasks.ask(
        Lane::Write,
        move |workspace| workspace.draft(&name),
        |session, draft| {
            session.ui.keys_held_since = None;
            session.screens.with(move |editor: &mut Editor, session| {
                if let Some(draft) = draft
                    && editor.text.target == target
                {
                    editor.take_draft(session, &draft);
                }
            });
        },
    );
}

pub fn edit(session: &mut Session, editable: Editable) {
    let setup = session.shown_setup();
    // A stored variant's method may have no file any more.
    let on_disk =
        if let Editable::File(which) = &editable { session.setup.on_disk.text(which) } else { None };
    let text = on_disk.unwrap_or(editable.text(&setup)).to_owned();
    open(session, Target::Editable(editable), &text);
}

pub fn edit_prompt_of(session: &mut Session, call: StageId) {
    let method = &session.shown.job.variant.method;
    let stage = method.stage(method.source_of(call.name)).unwrap_or(method.last());
    edit(session, Editable::prompt(method, stage));
}

/// Opens what `call` wrote. In place of the answer, from which nothing goes on, it opens the story.
pub fn edit_text_of(session: &mut Session, call: StageId) {
    let variant = &session.shown.job.variant;
    let is_early = variant.method.is_chain()
        && ![variant.method.last().name, StageName::JUDGE, StageName::FOLLOW_UP].contains(&call.name);
    let call = if is_early { Some(call) } else { variant.story_stage().map(Into::into) };
    match call.and_then(|call| session.trial().stage(call)).filter(|stage| stage.is_finished()).cloned() {
        Some(stage) => open(session, Target::Text(session.shown.job.clone(), stage.id), stage.reply()),
        None => session.say("Focus a finished stage before the answer to rewrite its text."),
    }
}

pub fn write_question(session: &mut Session) {
    open(session, Target::Question, "");
}

/// Takes the text that an outside editor has saved.
pub fn replace_text(session: &mut Session, text: String) {
    session.screens.with(move |editor: &mut Editor, session| editor.text.replace(session, &text));
}

/// The prompts of the method on show, between which the editor can switch.
fn prompts(session: &Session) -> Vec<Editable> {
    let method = &session.shown.job.variant.method;
    method.prompts().map(|stage| Editable::prompt(method, stage)).collect()
}

impl Editor {
    /// Has the analyst's proposals rest on the failures of one cause.
    pub fn propose_from(&mut self, session: &mut Session, cause: String) {
        session
            .say(format!("{} has the analyst propose edits against {cause}.", session.key(Action::Propose)));
        if let Some(versions) = &mut self.versions {
            versions.race.cause = Some(cause);
        }
    }

    fn take_draft(&mut self, session: &mut Session, draft: &str) {
        let changes =
            session.shown.stored.context.interventions.iter().flat_map(|(job, _)| &job.intervention);
        let was_run = changes.flat_map(|change| change.texts.values()).any(|text| text == draft);
        if !was_run && self.text.unsaved().is_none() && self.text.saved != draft {
            self.text.replace(session, draft);
            session
                .say(format!("This is your unsaved edit. {} throws it away.", session.key(Action::Revert)));
        }
    }

    fn pane_count(&self) -> usize {
        if self.versions.is_some() { 3 } else { 2 }
    }

    /// Where the text stands among the [`prompts`].
    fn prompt_number(&self, session: &Session) -> Option<usize> {
        let Target::Editable(own) = &self.text.target else { return None };
        prompts(session).iter().position(|prompt| prompt.name() == own.name())
    }

    fn switch_to_prompt(&mut self, session: &mut Session, number: usize) {
        self.stop_race(session);
        edit(session, prompts(session).swap_remove(number));
    }

    fn stop_race(&mut self, session: &mut Session) -> bool {
        let own = self.versions.as_ref().and_then(|versions| versions.race.run);
        run::stop(session, |run| Some(run.id) == own)
    }

    fn save(&mut self, session: &mut Session) -> Result<(), String> {
        let (target, text) = (self.text.target.clone(), self.text.get());
        let on_disk = target.text_on_disk(session);
        if on_disk != self.text_on_disk {
            self.text.saved = tidy(&on_disk);
            self.text_on_disk = on_disk;
            let [save, revert] = [Action::Save, Action::Revert].map(|action| session.key(action));
            let choice = format!("{save} again replaces its change, and {revert} takes it.");
            return Err(format!("another program has changed this text. {choice}"));
        }
        target.check(session, &text)?;
        self.stop_race(session);
        let needs_model =
            target.is_prompt_of_method() || session.is_recorded() && matches!(target, Target::Editable(_));
        let save = move |session: &mut Session| {
            if let Err(why) = target.save(session, text) {
                session.fail(format!("Not saved: {why}"));
            }
        };
        if needs_model {
            models::with_live_model(session, save)
        } else {
            save(session)
        }
        Ok(())
    }

    /// Takes a key outside the text, where the keys that move work as they do elsewhere.
    fn press_outside_text(&mut self, session: &mut Session, key: Key) {
        use Action as A;
        match session.ui.keymap.action(Scope::Everywhere, key) {
            Some(action) if action.moves_cursor() || matches!(action, A::Run | A::Help) => {
                session.screens.act(action);
            }
            _ => session.say("Tab goes back to the text."),
        }
    }
}

impl Screen for Editor {
    fn draw(&mut self, session: &Session, canvas: &mut Canvas<'_>, area: Rect) {
        draw::draw(self, session, canvas, area);
    }

    fn hints(&self, session: &Session) -> Vec<Hint> {
        let is_racing = self.versions.as_ref().is_some_and(|versions| versions.race.is_running(session));
        let mut hints = match &self.text.target {
            _ if is_racing => Vec::new(),
            _ if self.focus == VERSIONS && self.text.target.is_prompt_of_method() => {
                hints![Run "choose", Race "race", Propose]
            }
            _ if self.focus == VERSIONS => hints![Run "choose"],
            target if target.is_prompt_of_method() => hints![Save, Race],
            Target::Editable(_) | Target::Question => hints![Save "save"],
            Target::Text(..) | Target::Sentence(..) => hints![Save "go on from it"],
        };
        hints.push(Hint::fixed("tab", if self.versions.is_some() { "preview, versions" } else { "preview" }));
        if self.prompt_number(session).is_some() {
            hints.extend(hints![NextPrompt]);
        }
        hints.extend(if self.focus == TEXT { hints![Undo, Revert, Outside, Find] } else { hints![Down] });
        hints.push(Hint::fixed("esc", if is_racing { "stop the race" } else { "close" }));
        hints
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        match action {
            Action::Save => {
                if let Err(why) = self.save(session) {
                    session.fail(format!("Not saved: {why}"));
                }
            }
            Action::Race | Action::Propose => race::start(self, session, action),
            Action::Run => versions::offer_for_selected(self, session),
            Action::NextPrompt => {
                if let at @ Some(_) = self.prompt_number(session) {
                    self.switch_to_prompt(session, cycled_from(at, 1, prompts(session).len()));
                }
            }
            Action::Outside => session.tasks.terminal(TerminalEffect::EditOutside(self.text.get())),
            Action::Find => session.screens.open(LineInput::followed("search", "", |session, needle| {
                session
                    .screens
                    .with(move |editor: &mut Self, session| editor.text.search(&needle, &session.ui.theme));
            })),
            Action::FindNext => _ = self.text.area.search_forward(false),
            Action::Undo => self.text.change(session, |area| _ = area.undo()),
            Action::Redo => self.text.change(session, |area| _ = area.redo()),
            Action::Revert => self.text.replace(session, &self.text.saved.clone()),
            _ => return false,
        }
        true
    }

    fn input(&mut self, session: &mut Session, event: &Event) -> bool {
        match *event {
            Event::Paste(ref pasted) => {
                self.focus = TEXT;
                let text = pasted.replace("\r\n", "\n").replace('\r', "\n");
                self.text.change(session, |area| _ = area.insert_str(text));
            }
            Event::Key(event) => {
                let key = Key::from(event);
                match (session.ui.keymap.action(Scope::Editor, key), key.code) {
                    (Some(action), _) => session.screens.act(action),
                    (None, KeyCode::Esc) => session.screens.act(Action::Back),
                    (None, KeyCode::Tab) => session.screens.act(Action::NextPane),
                    (None, KeyCode::BackTab) => session.screens.act(Action::PreviousPane),
                    _ if key.is_ctrl('c') && !self.text.area.is_selecting() => return false,
                    _ if self.focus == TEXT => {
                        self.text.change(session, |area| _ = area.input(as_typed(event)))
                    }
                    _ => self.press_outside_text(session, key),
                }
            }
            _ => {}
        }
        true
    }

    fn back(&mut self, session: &mut Session) -> bool {
        if self.stop_race(session) {
            return true;
        }
        if self.text.is_searching {
            self.text.search("", &session.ui.theme);
            return true;
        }
        if self.text.unsaved().is_some() {
            session.say("Not saved. Your edit is there when you come back.");
        }
        false
    }

    fn settle(&mut self, session: &mut Session) -> Vec<Job> {
        if let Some(versions) = &mut self.versions {
            versions.settle(session, self.text.unsaved());
        }
        Vec::new()
    }

    fn scope(&self) -> Scope {
        Scope::Editor
    }

    fn readers(&mut self) -> &mut [Reader] {
        let count = self.pane_count();
        &mut self.readers[..count]
    }

    fn focus(&self) -> usize {
        self.focus
    }

    fn set_focus(&mut self, pane: usize) {
        self.focus = pane;
    }

    fn rows(&self, _: &Session) -> Option<(usize, usize)> {
        let versions = self.versions.as_ref()?;
        if self.focus == VERSIONS { Some((versions.cursor, versions.rows.len())) } else { None }
    }

    fn select(&mut self, _: &mut Session, row: usize) {
        if let Some(versions) = &mut self.versions {
            versions.cursor = row;
        }
    }

    fn click(&mut self, session: &mut Session, hit: Hit, _: Position) {
        match hit {
            Hit::Pane(pane) => self.focus = pane,
            Hit::Heading(number) => self.switch_to_prompt(session, number),
            Hit::Row(row) => self.select(session, row),
            _ => {}
        }
    }
}
