//! The tabs and the stack of screens over them. It routes input, and draws what is on top.

use std::any::Any;

use crossterm::event::{Event, MouseButton, MouseEvent, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::{Layout, Position, Rect};

use super::keymap::{Action, Key, Keymap};
use super::message::{Effect, Lane, Message, TerminalEffect};
use super::screen::{Hit, Layer, Screen, cycled};
use super::screens::{self, Tab};
use super::session::{Redraw, RunId, Session};
use super::theme::{Depth, Theme};
use super::widgets::{Canvas, Colours, Goal, LineInput, Reader, words};
use super::{Launch, chrome};
use crate::model::Reach;
use crate::text;

const PAGE: isize = 15;

pub struct App {
    pub session: Session,
    /// In the order of `Tab::ALL`.
    tabs: Vec<Box<dyn Screen>>,
    pub stack: Vec<Box<dyn Screen>>,
    /// Filled by the last frame; the later entries lie on top.
    hits: Vec<(Rect, Hit)>,
    colours: Colours,
    pub has_drawn: bool,
}

impl App {
    pub fn new(launch: Launch, keymap: Keymap, theme: Theme, depth: Depth) -> Self {
        let tabs = screens::tabs(&launch);
        let session = Session::new(launch, keymap, theme, depth);
        Self {
            session,
            tabs,
            stack: Vec::new(),
            hits: Vec::new(),
            colours: Colours::default(),
            has_drawn: false,
        }
    }

    /// Changes the state, and does no I/O.
    pub fn update(&mut self, message: Message) -> Vec<Effect> {
        let session = &mut self.session;
        // A run's news comes in floods, and says for itself what it changes.
        if !matches!(message, Message::Run(..) | Message::Spent(_)) {
            (session.redraw, session.is_unsettled) = (Redraw::Now, true);
        }
        match message {
            // The offer of a server would cover the first screen, so it waits for the first run.
            Message::Started if session.set.is_read_only() && session.servers.first_run => {}
            Message::Started => screens::models::discover(session, Reach::Local),
            Message::Input(Event::Key(key)) if session.take_key(key.into()) => {}
            Message::Input(event) => self.input(&event),
            Message::Background { light } => session.take_background(light),
            Message::Suspend => session.terminal(TerminalEffect::Suspend),
            Message::Quit(status) => session.terminal(TerminalEffect::Quit(status)),
            Message::Said(text) => session.say(text),
            Message::Failed(text) => session.fail(text),
            Message::Run(run, news) => session.take_run_update(run, news),
            Message::Spent(spending) => session.take_spending(spending),
            Message::Results(results) => session.take_results(results),
            Message::Library(library) => session.take_library(*library),
            Message::EditedOutside(text) => screens::editor::replace(session, text),
            Message::Answer(answer) => answer(session),
        }
        self.carry_out_requests();
        if std::mem::take(&mut self.session.is_unsettled) {
            self.settle();
        }
        std::mem::take(&mut self.session.effects)
    }

    /// Depth first, so that what a request leads to comes before the next one.
    fn carry_out_requests(&mut self) {
        for request in std::mem::take(&mut self.session.requests) {
            self.note_top();
            request(self);
            self.carry_out_requests();
        }
        self.note_top();
    }

    fn note_top(&mut self) {
        self.session.is_covered = !self.stack.is_empty();
        self.session.page_call = self.stack.last().and_then(|screen| screen.call());
    }

    /// Asks for whatever the screen now needs and does not have.
    fn settle(&mut self) {
        let watched: Vec<RunId> = self.stack.iter().filter_map(|screen| screen.probe()).collect();
        self.session.keep_probes(&watched);
        let (screen, session) = self.top(fills_body);
        let further = screen.settle(session);
        session.settle(further);
        if !self.stack.iter().any(|screen| screen.is_away()) {
            self.session.save_bookmark();
        }
    }

    /// The work that a frame has asked for, or that was not to hold up the first.
    pub fn after_frame(&mut self) -> Vec<Effect> {
        let session = &mut self.session;
        session.redraw = Redraw::No;
        if !std::mem::replace(&mut self.has_drawn, true) {
            session.follow_results();
        }
        if let Some(snippet) = self.colours.next_wanted() {
            session.ask(
                Lane::Any,
                move |_| anyhow::Ok((text::inks(&snippet.language, &snippet.text), snippet)),
                |session, (inks, snippet)| session.request(|app| app.colours.learn(snippet, inks)),
            );
        }
        std::mem::take(&mut session.effects)
    }

    /// The topmost screen on a layer that is `wanted`, or else the tab.
    fn top(&mut self, wanted: fn(Layer) -> bool) -> (&mut dyn Screen, &mut Session) {
        let covering = self.stack.iter_mut().rfind(|screen| wanted(screen.layer()));
        (&mut **covering.unwrap_or(&mut self.tabs[self.session.tab as usize]), &mut self.session)
    }

    pub fn find<S: Screen>(&mut self) -> (Option<&mut S>, &mut Session) {
        let mut screens = self.stack.iter_mut().rev().chain(&mut self.tabs);
        (screens.find_map(|screen| (&mut **screen as &mut dyn Any).downcast_mut()), &mut self.session)
    }

    pub fn open<S: Screen>(&mut self, screen: S) {
        let is_same =
            |top: &mut Box<dyn Screen>| top.layer() == Layer::Page && (&**top as &dyn Any).is::<S>();
        if self.stack.pop_if(is_same).is_none() {
            self.stack.push(Box::new(screen));
        }
    }

    /// Leaves every screen over the tab, as Esc would.
    pub fn uncover(&mut self) {
        while !self.stack.is_empty() {
            self.act(Action::Back);
        }
    }

    pub fn input(&mut self, event: &Event) {
        let (screen, session) = self.top(|_| true);
        match event {
            Event::Mouse(mouse) => self.point(*mouse),
            _ if screen.input(session, event) => {}
            Event::Key(key) if Key::from(*key).is_ctrl('c') => {
                match session.is_covered || session.tab == Tab::Explorer && session.can_cancel() {
                    true => self.act(Action::Back),
                    false => session.terminal(TerminalEffect::Quit(130)),
                }
            }
            Event::Key(key) => {
                if let Some(action) = session.keymap.action(screen.scope(), Key::from(*key)) {
                    self.act(action);
                }
            }
            // A paste is text, never key presses.
            Event::Paste(_) => session.say(format!(
                "Nothing here takes text. To paste a question, press {} first.",
                session.key(Action::OwnQuestion)
            )),
            Event::Resize(..) | Event::FocusGained | Event::FocusLost => {}
        }
    }

    pub fn act(&mut self, action: Action) {
        use Action as A;
        if matches!(action, A::Back | A::Close) {
            let (screen, session) = self.top(|_| true);
            if !screen.back(session) && self.stack.pop().is_none() {
                self.session.go_to_tab(Tab::Explorer);
            }
            return;
        }
        let (screen, session) = self.top(|layer| layer != Layer::Line);
        if screen.act(session, action) {
            return;
        }
        let page = screen
            .reader(session)
            .map_or(PAGE, |reader| reader.area.height.saturating_sub(1).max(1) as isize);
        let (focus, panes) = (screen.focus(session), screen.readers().len());
        match action {
            A::Down => screen.move_by(session, 1),
            A::Up => screen.move_by(session, -1),
            A::PageDown => screen.move_by(session, page),
            A::PageUp => screen.move_by(session, -page),
            A::Top => screen.move_by(session, isize::MIN),
            A::Bottom => screen.move_by(session, isize::MAX),
            A::NextPane | A::LastPane | A::Left | A::Right if session.is_covered => {
                screen.set_focus(session, cycled(focus, action.direction(), panes))
            }
            A::Pane1 | A::Pane2 | A::Pane3 | A::Pane4 if session.is_covered => {
                screen.set_focus(session, action.pane().min(panes.saturating_sub(1)))
            }
            A::Search if panes == 0 => session.say("There is no text to search in this view."),
            A::Search => session.open(LineInput::followed("search", "", |session, needle| {
                session.request(|app| {
                    if let Some(reader) = app.reader() {
                        reader.search(needle)
                    }
                })
            })),
            A::NextMatch | A::LastMatch => match screen.reader(session).filter(|it| !it.needle.is_empty()) {
                Some(reader) => reader.goal = Some(Goal::Match { forward: action == A::NextMatch }),
                None => session.say(format!("Search first, with {}.", session.key(A::Search))),
            },
            A::Help => session.open(screens::help::Help::new(screen.scope())),
            A::Copy => match screen.reader(session) {
                Some(reader) => session.copy("the pane", &reader.text()),
                None => session.say("There is no pane to copy here; `sot report` writes tables as Markdown."),
            },
            _ => screens::act(session, action),
        }
    }

    fn reader(&mut self) -> Option<&mut Reader> {
        let (screen, session) = self.top(fills_body);
        screen.reader(session)
    }

    fn point(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let under: Vec<Hit> =
            self.hits.iter().filter(|(area, _)| area.contains(at)).map(|(_, hit)| *hit).collect();
        let (screen, session) = self.top(|layer| layer != Layer::Line);
        match (mouse.kind, under.last()) {
            (MouseEventKind::Down(MouseButton::Left), Some(&hit)) => {
                session.notice = None;
                match hit {
                    Hit::Action(action) => self.act(action),
                    Hit::Tab(tab) => session.go_to_tab(tab),
                    hit => screen.click(session, hit, at),
                }
            }
            (MouseEventKind::Drag(MouseButton::Left), _) => screen.drag(session, at, false),
            (MouseEventKind::Up(MouseButton::Left), _) => screen.drag(session, at, true),
            (MouseEventKind::ScrollDown | MouseEventKind::ScrollUp, _) => {
                let rows = if mouse.kind == MouseEventKind::ScrollDown { 3 } else { -3 };
                let pane =
                    under.iter().find_map(|hit| if let Hit::Pane(pane) = hit { Some(*pane) } else { None });
                match pane.and_then(|pane| screen.readers().get_mut(pane)) {
                    Some(reader) => reader.scroll(rows),
                    None => screen.move_by(session, rows),
                }
            }
            _ => {}
        }
    }

    pub fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        let Self { session, tabs, stack, hits, colours, .. } = self;
        hits.clear();
        let canvas = &mut Canvas { session, theme: &session.theme, buffer, hits, colours };
        canvas.clear(area);
        if area.width < 24 || area.height < 8 {
            return canvas.line(area, words("sot: too small", session.theme.dim));
        }
        let status = chrome::status(session, area);
        let heights = [2, area.height - 3 - status.len() as u16, status.len() as u16, 1];
        let [top, body, notes, bottom] = Layout::vertical(heights).areas(area);
        chrome::header(canvas, top);
        let tab = &mut tabs[session.tab as usize];
        stack.iter_mut().rfind(|screen| fills_body(screen.layer())).unwrap_or(tab).draw(canvas, body);
        canvas.lines(notes, status);
        canvas.buffer.set_style(bottom, session.theme.bar);
        let screen = stack.last_mut().unwrap_or(tab);
        if !fills_body(screen.layer()) {
            // Only what is on top takes clicks.
            canvas.hits.clear();
            screen.draw(canvas, if screen.layer() == Layer::Menu { body } else { bottom });
        }
        canvas.bar(bottom, &screen.hints(session));
    }
}

fn fills_body(layer: Layer) -> bool {
    matches!(layer, Layer::Page | Layer::Form)
}
