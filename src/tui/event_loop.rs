//! Takes every waiting message, then draws once if anything changed.

use std::collections::VecDeque;
use std::io::{BufWriter, Stdout, Write, stdout};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use anyhow::Result;
use crossterm::terminal::{BeginSynchronizedUpdate, EndSynchronizedUpdate};
use crossterm::{execute, queue};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;

use super::app::App;
use super::input::Input;
use super::message::{Effect, Message, TerminalEffect};
use super::session::Redraw;
use super::terminal::{self, Screen};
use super::worker::Worker;
use crate::workspace::Workspace;

/// The least time between two frames, after a key and while text streams.
const AFTER_KEY: Duration = Duration::from_millis(4);
const WHILE_STREAMING: Duration = Duration::from_millis(30);
/// For countdowns and speeds, only while something runs.
const TICK: Duration = Duration::from_secs(1);
/// Long enough for a terminal on this machine to say what its background is.
const BEFORE_FIRST_FRAME: Duration = Duration::from_millis(5);
/// How long keys wait for a trial or a draft, so that each acts on what the one before it brought up.
const KEYS_WAIT: Duration = Duration::from_secs(1);
/// How long a frame does.
const FRAME_WAITS: Duration = Duration::from_millis(8);

struct Loop {
    app: App,
    worker: Worker,
    input: Arc<Input>,
    sender: Sender<Message>,
    // Never dropped: ratatui would then write to a terminal that may be gone, and panic.
    terminal: std::mem::ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    screen: Screen,
}

pub fn run(app: App, workspace: Workspace) -> Result<u8> {
    let (sender, messages) = mpsc::channel();
    let mouse = workspace.settings.mouse;
    let worker = Worker::start(workspace, app.session.setup.own.library.clone(), sender.clone())?;
    let screen = Screen::take(mouse)?;
    let input = Input::start(&sender)?;
    screen.ask_for_background()?;
    let terminal = Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(1 << 16, stdout())))?;
    let mut running =
        Loop { app, worker, input, sender, terminal: std::mem::ManuallyDrop::new(terminal), screen };
    let status = running.turn(&messages);
    drop(running.screen);
    running.worker.finish();
    // A save that failed on the way out can no longer be shown on the screen.
    for message in messages.try_iter() {
        if let Message::Failed(why) = message {
            let _ = writeln!(std::io::stderr(), "error: {}", crate::text::plain(&why));
        }
    }
    status.or_else(|error| if terminal::is_there() { Err(error) } else { Ok(129) })
}

impl Loop {
    fn turn(&mut self, messages: &Receiver<Message>) -> Result<u8> {
        let mut last_frame = Instant::now();
        let mut awaits_background = self.app.session.ui.follows_background;
        let mut next = VecDeque::from([Message::Started]);
        let mut held = VecDeque::new();
        loop {
            // A flood of messages still lets a frame through.
            let began = Instant::now();
            loop {
                let key = || held.pop_front_if(|_| !self.is_looking_up(KEYS_WAIT)).map(Message::Input);
                let message = match next.pop_front().or_else(key) {
                    Some(message) => message,
                    None => match messages.try_recv() {
                        Ok(Message::Input(event)) => {
                            held.push_back(event);
                            continue;
                        }
                        Ok(message) => message,
                        Err(_) => break,
                    },
                };
                awaits_background &= !matches!(message, Message::Background { .. });
                for effect in self.app.update(message) {
                    match effect {
                        Effect::Terminal(TerminalEffect::Quit(status)) => return Ok(status),
                        Effect::Terminal(effect) => self.perform(effect)?,
                        effect => next.extend(self.worker.perform(effect)),
                    }
                }
                if next.is_empty() && began.elapsed() > WHILE_STREAMING {
                    break;
                }
            }
            let pause = match self.app.session.ui.redraw {
                _ if awaits_background && !self.app.has_drawn => BEFORE_FIRST_FRAME,
                Redraw::Now => AFTER_KEY,
                _ if !held.is_empty() => AFTER_KEY,
                Redraw::Soon => WHILE_STREAMING,
                Redraw::No if self.app.session.runs.all.is_empty() => Duration::from_secs(86_400),
                Redraw::No => TICK,
            };
            // A trial that is about to arrive is not drawn as missing first.
            let awaited = self.app.session.shown.look_ups.awaited_since.map(|since| since + FRAME_WAITS);
            let due = (last_frame + pause).max(awaited.unwrap_or(last_frame));
            match messages.recv_timeout(due.saturating_duration_since(Instant::now())) {
                Ok(Message::Input(event)) => held.push_back(event),
                Ok(message) => next.push_back(message),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
            }
            if Instant::now() >= due {
                last_frame = Instant::now();
                self.draw()?;
                for effect in self.app.after_frame() {
                    next.extend(self.worker.perform(effect));
                }
            }
        }
    }

    fn is_looking_up(&self, at_most: Duration) -> bool {
        let session = &self.app.session;
        let awaited_since = session.shown.look_ups.awaited_since.max(session.ui.keys_held_since);
        awaited_since.is_some_and(|since| since.elapsed() < at_most)
    }

    /// A terminal that knows synchronised updates shows no half of a frame.
    fn draw(&mut self) -> Result<()> {
        queue!(self.terminal.backend_mut(), BeginSynchronizedUpdate)?;
        self.terminal.draw(|frame| self.app.draw(frame.area(), frame.buffer_mut()))?;
        Ok(execute!(self.terminal.backend_mut(), EndSynchronizedUpdate)?)
    }

    fn perform(&mut self, effect: TerminalEffect) -> Result<()> {
        match effect {
            TerminalEffect::Copy(text) => return self.screen.copy(&text),
            TerminalEffect::Suspend => self.screen.lend(terminal::suspend)?,
            TerminalEffect::EditOutside(text) => {
                let (scratch, mut warnings) = (self.worker.scratch(), Vec::new());
                let edited = self
                    .input
                    .lend(|| self.screen.lend(|| terminal::edit_outside(&text, &scratch, &mut warnings)))?;
                let _ = self.sender.send(edited.map_or_else(Message::failed, Message::EditedOutside));
                if let Some(warning) = warnings.pop() {
                    let _ = self.sender.send(Message::failed(anyhow::anyhow!(warning)));
                }
            }
            TerminalEffect::Redraw | TerminalEffect::Quit(_) => {}
        }
        // Clears the screen and forgets the last frame, without asking the terminal where its cursor is.
        let size = self.terminal.size()?;
        Ok(self.terminal.resize(size.into())?)
    }
}
