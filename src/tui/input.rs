//! Keys, the mouse and signals, as messages.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crossterm::event::{self, Event, KeyCode, KeyModifiers, MouseEventKind};

use super::message::Message;

/// The longest that an outside editor waits for the keyboard.
const POLL: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Input {
    lent: AtomicBool,
    keyboard: Mutex<()>,
}

impl Input {
    pub fn start(messages: &Sender<Message>) -> std::io::Result<Arc<Self>> {
        let input = Arc::<Self>::default();
        let (reader, sender) = (input.clone(), messages.clone());
        std::thread::spawn(move || {
            let _ = reader.read(&sender);
            let _ = sender.send(Message::Quit(129));
        });
        #[cfg(unix)]
        input.clone().forward_signals(messages.clone())?;
        Ok(input)
    }

    /// Reads no key while `work` runs, so that another program gets them all.
    pub fn lend<T>(&self, work: impl FnOnce() -> T) -> T {
        self.lent.store(true, Ordering::SeqCst);
        let _keyboard = self.keyboard.lock().unwrap_or_else(PoisonError::into_inner);
        let result = work();
        self.lent.store(false, Ordering::SeqCst);
        result
    }

    fn read(&self, messages: &Sender<Message>) -> anyhow::Result<()> {
        let mut answers = Answers::default();
        loop {
            if self.lent.load(Ordering::SeqCst) {
                std::thread::sleep(Duration::from_millis(5));
            }
            let _keyboard = self.keyboard.lock().unwrap_or_else(PoisonError::into_inner);
            if self.lent.load(Ordering::SeqCst) {
                continue;
            }
            if !event::poll(POLL)? {
                answers = Answers::default();
            } else if let Some(message) = answers.sift(event::read()?) {
                messages.send(message).map_err(|_| anyhow::anyhow!("the explorer has closed"))?;
            }
        }
    }

    #[cfg(unix)]
    fn forward_signals(self: Arc<Self>, messages: Sender<Message>) -> std::io::Result<()> {
        use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
        let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP])?;
        crate::signals::leave_all_to_command();
        std::thread::spawn(move || {
            for signal in signals.forever() {
                match (signal, self.lent.load(Ordering::SeqCst)) {
                    // Typed at the outside editor, whose process group this shares.
                    (SIGINT | SIGQUIT, true) => {}
                    (SIGTSTP, true) => super::terminal::suspend(),
                    (SIGTSTP, false) => drop(messages.send(Message::Suspend)),
                    _ => drop(messages.send(Message::Quit(128 + signal as u8))),
                }
            }
        });
        Ok(())
    }
}

/// Picks the terminal's answer about its background out of the keys, which is how crossterm reports it.
#[derive(Default)]
struct Answers(Option<String>);

impl Answers {
    fn sift(&mut self, event: Event) -> Option<Message> {
        let key = match event {
            Event::Key(key) if key.is_release() => return None,
            Event::Mouse(mouse) if mouse.kind == MouseEventKind::Moved => return None,
            Event::Key(key) => key,
            other => return Some(Message::Input(other)),
        };
        match (&mut self.0, key.code, key.modifiers) {
            (None, KeyCode::Char(']'), KeyModifiers::ALT) => self.0 = Some(String::new()),
            (Some(answer), KeyCode::Char('\\'), KeyModifiers::ALT)
            | (Some(answer), KeyCode::Char('g'), KeyModifiers::CONTROL) => {
                let light = is_light(answer);
                self.0 = None;
                return light.map(|light| Message::Background { light });
            }
            (Some(answer), KeyCode::Char(c), _) => answer.push(c),
            _ => return Some(Message::Input(Event::Key(key))),
        }
        None
    }
}

/// Reads `11;rgb:ffff/ffff/dddd`.
fn is_light(answer: &str) -> Option<bool> {
    let channels = answer.strip_prefix("11;")?.split_once(':')?.1.split('/');
    let level = |hex: &str| {
        Some(f64::from(u16::from_str_radix(hex, 16).ok()?) / (16f64.powi(hex.len() as i32) - 1.0))
    };
    let brightness: Option<f64> =
        channels.zip([0.299, 0.587, 0.114]).map(|(hex, weight)| Some(level(hex)? * weight)).sum();
    Some(brightness? > 0.5)
}

#[cfg(test)]
mod tests {
    use crossterm::event::{KeyEvent, KeyEventKind};

    use super::*;

    #[test]
    fn a_release_is_no_key_press() {
        let key = |kind| Event::Key(KeyEvent::new_with_kind(KeyCode::Char('n'), KeyModifiers::NONE, kind));
        assert!(Answers::default().sift(key(KeyEventKind::Release)).is_none());
        assert!(Answers::default().sift(key(KeyEventKind::Press)).is_some());
    }
}
