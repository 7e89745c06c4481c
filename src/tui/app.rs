//! The three views and the stack of screens over them. The app routes input, and draws what is on top.

use std::any::Any;

use crossterm::event::{Event, MouseButton, MouseEvent, MouseEventKind};
use ratatui::prelude::{Buffer, Layout, Position, Rect};

use super::commands::{self, ahead, look_up, prompt_files, run};
use super::dialogs::{LineInput, help, models, themes};
use super::keymap::{Action, Key};
use super::message::{Effect, Lane, Message, TerminalEffect};
use super::screen::{Layer, Screen, cycled};
use super::session::{Redraw, Session, Ui, View};
use super::widgets::{Canvas, Colours, Goal, Hit, Reader, words};
use super::{Launch, chrome, editor, views};
use crate::model::Reach;
use crate::text;

/// How far the page keys move in a list.
const ROWS_OF_A_PAGE: isize = 15;

pub struct App {
    pub session: Session,
    /// In the order of [`View`].
    views: [Box<dyn Screen>; 3],
    pub stack: Vec<Box<dyn Screen>>,
    /// What a click means at each place of the last frame. Later entries lie on top.
    hits: Vec<(Rect, Hit)>,
    colours: Colours,
    pub has_drawn: bool,
}

impl App {
    pub fn new(launch: Launch, ui: Ui) -> Self {
        let views = views::all(&launch);
        let session = Session::new(launch, ui);
        let (stack, hits, colours) = Default::default();
        Self { session, views, stack, hits, colours, has_drawn: false }
    }

    /// Changes the state, and returns the I/O that is now wanted.
    pub fn update(&mut self, message: Message) -> Vec<Effect> {
        let session = &mut self.session;
        // A run's updates come in floods, and each says for itself what it changes.
        if !matches!(message, Message::Run(..) | Message::Spent(_)) {
            session.ui.redraw = Redraw::Now;
            session.ui.is_unsettled = true;
        }
        match message {
            Message::Started if session.is_recorded() || session.setup.needs_model => {}
            Message::Started => models::discover(session, Reach::Local),
            Message::Input(event) => self.input(&event),
            Message::Background { light } => themes::follow_background(session, light),
            Message::Suspend => session.tasks.terminal(TerminalEffect::Suspend),
            Message::Quit(status) => session.tasks.terminal(TerminalEffect::Quit(status)),
            Message::Said(text) => session.say(text),
            Message::Failed(text) => session.fail(text),
            Message::Run(id, update) => run::take_update(session, id, update),
            Message::Spent(spending) => run::take_spending(session, spending),
            Message::Results(results) => look_up::take_results(session, results),
            Message::Library(library) => prompt_files::take_library(session, *library),
            Message::EditedOutside(text) => editor::replace_text(session, text),
            Message::Answer(answer) => answer(session),
        }
        self.carry_out_requests();
        if std::mem::take(&mut self.session.ui.is_unsettled) {
            self.settle();
            self.carry_out_requests();
        }
        self.session.tasks.take()
    }

    /// Goes depth first, so that what a request leads to comes before the next request.
    fn carry_out_requests(&mut self) {
        for request in self.session.screens.take() {
            self.session.ui.is_covered = !self.stack.is_empty();
            request(self);
            self.carry_out_requests();
        }
        self.session.ui.is_covered = !self.stack.is_empty();
    }

    /// Asks for whatever the screen now needs and does not have.
    fn settle(&mut self) {
        prompt_files::show_changed_variant(&mut self.session);
        if let Some(dialog) = self.stack.last_mut().filter(|top| top.layer() == Layer::Dialog) {
            dialog.settle(&mut self.session);
        }
        let (page, session) = self.top(|layer| layer == Layer::Page);
        let further = page.settle(session);
        ahead::keep_ahead(session, page.rows(session).is_some());
        look_up::ask_for_trials(session, further);
        if !self.stack.iter().any(|screen| screen.is_away()) {
            look_up::save_bookmark(&mut self.session);
        }
    }

    /// Returns the work that a frame has asked for, or that was not to hold up the first frame.
    pub fn after_frame(&mut self) -> Vec<Effect> {
        let session = &mut self.session;
        session.ui.redraw = Redraw::No;
        if !self.has_drawn {
            self.has_drawn = true;
            session.tasks.follow_results(&session.selection.set);
        }
        if let Some(snippet) = self.colours.next_wanted() {
            session.tasks.ask(
                Lane::Any,
                move |_| anyhow::Ok((text::inks(&snippet.language, &snippet.text), snippet)),
                |session, (inks, snippet)| session.screens.request(|app| app.colours.learn(snippet, inks)),
            );
        }
        session.tasks.take()
    }

    /// The topmost screen on a layer that is `wanted`, or else the view.
    fn top(&mut self, wanted: fn(Layer) -> bool) -> (&mut dyn Screen, &mut Session) {
        let covering = self.stack.iter_mut().rfind(|screen| wanted(screen.layer()));
        (&mut **covering.unwrap_or(&mut self.views[self.session.ui.view as usize]), &mut self.session)
    }

    /// The topmost screen of a type.
    pub fn find<S: Screen>(&mut self) -> (Option<&mut S>, &mut Session) {
        let mut screens = self.stack.iter_mut().rev().chain(&mut self.views);
        (screens.find_map(|screen| (&mut **screen as &mut dyn Any).downcast_mut()), &mut self.session)
    }

    /// Puts a screen on top. A page takes the place of one of its own type.
    pub fn open<S: Screen>(&mut self, screen: S) {
        self.stack.pop_if(|top| top.layer() == Layer::Page && (&**top as &dyn Any).is::<S>());
        self.stack.push(Box::new(screen));
    }

    /// Leaves every screen over the view, as Esc would.
    pub fn uncover(&mut self) {
        while !self.stack.is_empty() {
            self.go_back();
        }
    }

    pub fn input(&mut self, event: &Event) {
        let (screen, session) = self.top(|_| true);
        let is_click = matches!(event, Event::Mouse(MouseEvent { kind: MouseEventKind::Down(_), .. }));
        if event.is_key() || is_click {
            session.ui.notice = None;
            session.tasks.count_input();
        }
        let is_escape = event.as_key_event().map(Key::from).is_some_and(Key::is_escape);
        match event {
            _ if is_escape && session.runs.counting.take().is_some() => {}
            Event::Mouse(mouse) => self.point(*mouse),
            _ if screen.input(session, event) => {}
            Event::Key(key) if Key::from(*key).is_ctrl('c') => {
                if session.ui.is_covered || session.ui.view == View::Read && session.can_cancel() {
                    self.go_back();
                } else {
                    session.tasks.terminal(TerminalEffect::Quit(130));
                }
            }
            Event::Key(key) => {
                if let Some(action) = session.ui.keymap.action(screen.scope(), Key::from(*key)) {
                    self.act(action);
                }
            }
            // A paste is text, never key presses.
            Event::Paste(_) => {
                let key = session.key(Action::OwnQuestion);
                session.say(format!("Nothing here takes text. To paste a question, press {key} first."));
            }
            Event::Resize(..) | Event::FocusGained | Event::FocusLost => {}
        }
    }

    fn go_back(&mut self) {
        let (screen, session) = self.top(|_| true);
        if let Some(reader) = screen.reader().filter(|reader| !reader.needle.is_empty()) {
            reader.needle.clear();
        } else if !screen.back(session) && self.stack.pop().is_none() {
            self.session.ui.view = View::Read;
        }
    }

    pub fn act(&mut self, action: Action) {
        if action == Action::Back {
            return self.go_back();
        }
        let (screen, session) = self.top(|layer| layer != Layer::Line);
        if matches!(action, Action::Left | Action::Right)
            && let Some(reader) = screen.reader().filter(|reader| !reader.needle.is_empty())
        {
            reader.goal = Some(Goal::Match { forward: action == Action::Right });
            return;
        }
        if screen.act(session, action) {
            return;
        }
        let text_rows = screen.reader().map_or(0, |reader| reader.area.height);
        let page = if text_rows > 1 { text_rows as isize - 1 } else { ROWS_OF_A_PAGE };
        match action {
            Action::Down => screen.move_by(session, 1),
            Action::Up => screen.move_by(session, -1),
            Action::PageDown => screen.move_by(session, page),
            Action::PageUp => screen.move_by(session, -page),
            Action::Top => screen.move_by(session, isize::MIN),
            Action::Bottom => screen.move_by(session, isize::MAX),
            Action::NextPane | Action::PreviousPane => {
                let next = cycled(screen.focus(), action.direction(), screen.readers().len());
                screen.set_focus(next);
            }
            Action::Search if screen.reader().is_none() => session.say("There is no text to search here."),
            Action::Search => session.screens.open(LineInput::followed("search", "", search)),
            Action::Help => session.screens.open(help::Help::new(screen.scope())),
            Action::Copy => match screen.reader() {
                Some(reader) => commands::copy::text(session, "the pane", &reader.text()),
                None => session.say("There is no text to copy here; `sot report` writes tables as Markdown."),
            },
            _ => {
                let call = screen.call(session).unwrap_or_else(|| session.main_call());
                commands::act(session, action, call);
            }
        }
    }

    fn reader(&mut self) -> Option<&mut Reader> {
        self.top(|layer| layer == Layer::Page).0.reader()
    }

    fn point(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let under = self.hits.iter().filter(|(area, _)| area.contains(at));
        let under: Vec<Hit> = under.map(|&(_, hit)| hit).collect();
        let (screen, session) = self.top(|layer| layer != Layer::Line);
        match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => match under[..] {
                [.., Hit::Action(action)] => self.act(action),
                [.., Hit::View(index)] => commands::navigate::go_to_view(session, View::ALL[index]),
                _ => under.into_iter().for_each(|hit| screen.click(session, hit, at)),
            },
            MouseEventKind::Drag(MouseButton::Left) => screen.drag(session, at, false),
            MouseEventKind::Up(MouseButton::Left) => screen.drag(session, at, true),
            MouseEventKind::ScrollDown | MouseEventKind::ScrollUp => {
                let rows = if mouse.kind == MouseEventKind::ScrollDown { 3 } else { -3 };
                match under[..] {
                    [Hit::Pane(pane)] if let Some(reader) = screen.readers().get_mut(pane) => {
                        reader.scroll(rows)
                    }
                    [Hit::Pane(pane), ..] => {
                        screen.set_focus(pane);
                        screen.move_by(session, rows);
                    }
                    _ => screen.move_by(session, rows),
                }
            }
            _ => {}
        }
    }

    pub fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        let Self { session, views, stack, hits, colours, .. } = self;
        hits.clear();
        let (theme, is_raw) = (&session.ui.theme, session.ui.is_raw);
        let canvas = &mut Canvas { theme, is_raw, has_focus: true, buffer, hits, colours };
        canvas.clear(area);
        if area.width < 24 || area.height < 8 {
            return canvas.line(area, words("sot: too small", canvas.theme.dim));
        }
        let below_top = chrome::draw_top_line(session, canvas, area);
        let status = chrome::status_lines(session, area);
        let status_rows = status.len() as u16;
        let footer_rows = chrome::footer_rows(area);
        let heights = [below_top.height.saturating_sub(status_rows + footer_rows), status_rows, footer_rows];
        let [body, status_area, footer] = Layout::vertical(heights).areas(below_top);

        let view = &mut views[session.ui.view as usize];
        let page = stack.iter_mut().rfind(|screen| screen.layer() == Layer::Page);
        page.unwrap_or(view).draw(session, canvas, body);
        canvas.lines(status_area, status);
        canvas.buffer.set_style(footer, canvas.theme.bar);
        let top = stack.last_mut().unwrap_or(view);
        if top.layer() != Layer::Page {
            // Only what is on top takes clicks.
            canvas.hits.clear();
            top.draw(session, canvas, if top.layer() == Layer::Dialog { body } else { footer });
        }
        chrome::draw_footer(session, canvas, &**top, footer);
    }
}

fn search(session: &mut Session, needle: String) {
    session.screens.request(|app| {
        if let Some(reader) = app.reader() {
            reader.search(needle);
        }
    });
}
