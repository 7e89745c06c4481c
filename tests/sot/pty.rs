//! The explorer in a pseudo-terminal.

use std::io::{Read, Write};
use std::sync::{Arc, Mutex};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::home::Home;
use crate::model::{Model, until};

pub const CTRL_S: &str = "\x13";
pub const CTRL_T: &str = "\x14";
pub const SHIFT_TAB: &str = "\x1b[Z";
pub const UP: &str = "\x1b[A";
pub const DOWN: &str = "\x1b[B";
/// The top line of a variant that departs from its method in nothing, and has a score.
pub const DEFAULT_VARIANT: &str = "· story-of-thought  ";

pub struct Terminal {
    child: Mutex<Box<dyn Child + Send + Sync>>,
    pub master: Box<dyn MasterPty + Send>,
    keyboard: Mutex<Box<dyn Write + Send>>,
    parser: Arc<Mutex<vt100::Parser>>,
    raw: Arc<Mutex<Vec<u8>>>,
}

pub fn size(columns: u16, rows: u16) -> PtySize {
    PtySize { rows, cols: columns, ..PtySize::default() }
}

pub fn command(home: &Home, arguments: &str, variables: &[(&str, &str)]) -> CommandBuilder {
    let mut command = CommandBuilder::new(env!("CARGO_BIN_EXE_sot"));
    command.env_clear();
    command.cwd(home.path(""));
    command.args(arguments.split_whitespace());
    home.variables().into_iter().for_each(|(name, value)| command.env(name, value));
    [("TERM", "xterm-256color"), ("COLORTERM", "truecolor")]
        .iter()
        .chain(variables)
        .for_each(|(name, value)| command.env(name, value));
    command
}

impl Terminal {
    pub fn on_quiz(home: &Home, model: &Model) -> Self {
        Self::start(home, &format!("quiz.jsonl --model {}", model.spec()), &[])
    }

    pub fn start(home: &Home, arguments: &str, variables: &[(&str, &str)]) -> Self {
        let pair = native_pty_system().openpty(size(100, 30)).unwrap();
        let child = pair.slave.spawn_command(command(home, arguments, variables)).unwrap();
        let parser =
            Arc::new(Mutex::new(vt100::Parser::new(30.try_into().unwrap(), 100.try_into().unwrap(), 0)));
        let (mut output, keyboard) =
            (pair.master.try_clone_reader().unwrap(), Mutex::new(pair.master.take_writer().unwrap()));
        let terminal = Self {
            child: Mutex::new(child),
            master: pair.master,
            keyboard,
            parser: parser.clone(),
            raw: Arc::default(),
        };
        let raw = terminal.raw.clone();
        std::thread::spawn(move || {
            let (mut bytes, mut pending) = ([0; 1 << 16], Vec::new());
            while let Ok(count @ 1..) = output.read(&mut bytes) {
                raw.lock().unwrap().extend(&bytes[..count]);
                pending.extend(&bytes[..count]);
                // Only whole frames are shown, as in a terminal with synchronised updates.
                let last = |sign: &[u8]| pending.windows(sign.len()).rposition(|window| window == sign);
                if last(b"\x1b[?2026h") <= last(b"\x1b[?2026l") {
                    parser.lock().unwrap().process(&std::mem::take(&mut pending));
                }
            }
        });
        terminal.sees("Read  Why  Results");
        terminal
    }

    pub fn press(&self, keys: &str) -> &Self {
        self.keyboard.lock().unwrap().write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Waits for `gone` to leave the screen, since Esc with a key right behind it reads as Alt.
    #[track_caller]
    pub fn escape(&self, gone: &str) -> &Self {
        self.press("\x1b").loses(gone);
        self
    }

    /// Waits for a dialog, and leaves it.
    #[track_caller]
    pub fn close(&self, title: &str) -> &Self {
        self.sees(title).escape(title)
    }

    /// Agrees to a run. A key pressed before its cost is shown would not be an answer.
    #[track_caller]
    pub fn agree(&self) -> &Self {
        self.sees("2   Cancel").press("\r").loses("2   Cancel")
    }

    /// Turns a technique on or off, by its number in the set-up.
    #[track_caller]
    pub fn toggle_technique(&self, number: u8) -> &Self {
        self.press(&format!("t{number}")).close("Set-up")
    }

    /// Goes to a page of Results, and leaves the focus in the list of pages.
    #[track_caller]
    pub fn results_page(&self, title: &str) -> &Self {
        // The list grows when the reports have been made.
        self.press("r").sees("Accuracy by variant").click(&format!(" {title}  "))
    }

    pub fn paste(&self, text: &str) -> &Self {
        self.press(&format!("\x1b[200~{text}\x1b[201~"))
    }

    #[track_caller]
    pub fn click(&self, text: &str) -> &Self {
        let (row, column) = self.find(text);
        self.press(&format!("\x1b[<0;{0};{1}M\x1b[<0;{0};{1}m", column + 1, row + 1))
    }

    pub fn resize(&self, columns: u16, rows: u16) {
        self.parser.lock().unwrap().set_size(rows.try_into().unwrap(), columns.try_into().unwrap());
        self.master.resize(size(columns, rows)).unwrap();
    }

    pub fn screen(&self) -> vt100::Screen {
        self.parser.lock().unwrap().screen().clone()
    }

    pub fn text(&self) -> String {
        self.screen().rows(0, u16::MAX).map(|row| format!("{}\n", row.trim_end())).collect()
    }

    pub fn raw(&self) -> String {
        String::from_utf8_lossy(&self.raw.lock().unwrap()).into()
    }

    #[track_caller]
    pub fn sees(&self, text: &str) -> &Self {
        assert!(until(|| self.text().contains(text)), "never saw {text:?} in\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn loses(&self, text: &str) -> &Self {
        assert!(until(|| !self.text().contains(text)), "{text:?} stayed in\n{}", self.text());
        self
    }

    /// The row and column where `text` begins.
    #[track_caller]
    pub fn find(&self, text: &str) -> (u16, u16) {
        let screen = self.sees(text).text();
        let found = (0..)
            .zip(screen.lines())
            .find_map(|(row, line)| Some((row, line[..line.find(text)?].chars().count() as u16)));
        found.unwrap()
    }

    #[track_caller]
    pub fn cell(&self, text: &str) -> vt100::Cell {
        let (row, column) = self.find(text);
        self.screen().cell(row, column).unwrap().clone()
    }

    /// Compares the screen with `snapshots/NAME.txt` once it has settled. `UPDATE_SNAPSHOTS=1` writes that.
    #[track_caller]
    pub fn looks_like(&self, name: &str) {
        let path = format!("{}/tests/sot/snapshots/{name}.txt", env!("CARGO_MANIFEST_DIR"));
        if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
            std::thread::sleep(std::time::Duration::from_secs(2));
            std::fs::write(&path, self.text()).unwrap();
        }
        let expected = std::fs::read_to_string(&path).unwrap();
        assert!(until(|| self.text() == expected), "expected\n{expected}\nbut saw\n{}", self.text());
    }

    pub fn signal(&self, name: &str) {
        signal(self.child.lock().unwrap().process_id().unwrap(), name);
    }

    pub fn exit_status(&self) -> u32 {
        assert!(
            until(|| self.child.lock().unwrap().try_wait().unwrap().is_some()),
            "still running:\n{}",
            self.text()
        );
        self.child.lock().unwrap().wait().unwrap().exit_code()
    }
}

pub fn signal(process: u32, name: &str) {
    let sent = std::process::Command::new("sh").args(["-c", &format!("kill -s {name} {process}")]).status();
    assert!(sent.unwrap().success());
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if self.child.lock().unwrap().try_wait().is_ok_and(|status| status.is_none()) {
            self.signal("KILL");
            let _ = self.child.lock().unwrap().wait();
        }
    }
}
