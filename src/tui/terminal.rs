//! Taking the terminal, and giving it back whatever happens.

use std::io::{IsTerminal, Write, stdout};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode};
use crossterm::{cursor, execute};

use super::theme::Depth;
use crate::file;

/// The name of the file that an outside editor gets.
const EDITED: &str = "edit.md";

pub fn require() -> Result<()> {
    let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    ensure!(is_there() && !is_dumb, "the explorer needs a terminal; in a script or a pipe, use `sot run`");
    Ok(())
}

/// False too once the terminal has closed.
pub fn is_there() -> bool {
    std::io::stdin().is_terminal() && stdout().is_terminal()
}

pub fn describe() -> String {
    let colours = match Depth::from_env() {
        Depth::None => "no colour (NO_COLOR is set)",
        Depth::Sixteen => "16 colours",
        Depth::Indexed => "256 colours; set COLORTERM=truecolor if it has more",
        Depth::True => "true colour",
    };
    let size = crossterm::terminal::size().map(|(columns, rows)| format!("{columns}×{rows}, "));
    format!("{}{colours}", size.unwrap_or_default())
}

/// By `COLORFGBG`, which serves until the terminal itself has answered.
pub fn is_said_to_be_light() -> bool {
    std::env::var("COLORFGBG").is_ok_and(|pair| matches!(pair.rsplit(';').next(), Some("7" | "15")))
}

/// The terminal in the explorer's hands, until this is dropped.
pub struct Screen {
    mouse: bool,
}

impl Screen {
    pub fn take(mouse: bool) -> Result<Self> {
        let (previous, owner) = (std::panic::take_hook(), std::thread::current().id());
        // Another thread's panic reaches the screen as an error, and must not write over it.
        std::panic::set_hook(Box::new(move |panic| {
            if std::thread::current().id() == owner {
                leave();
                previous(panic);
            }
        }));
        let screen = Self { mouse };
        screen.enter()?;
        Ok(screen)
    }

    fn enter(&self) -> Result<()> {
        enable_raw_mode().context("cannot set up the terminal")?;
        execute!(stdout(), EnterAlternateScreen, cursor::Hide)?;
        // Old Windows consoles have no bracketed paste.
        let _ = execute!(stdout(), EnableBracketedPaste);
        if self.mouse {
            execute!(stdout(), EnableMouseCapture)?;
        }
        Ok(())
    }

    /// The answer comes in among the keys, so nothing waits for it.
    pub fn ask_for_background(&self) -> Result<()> {
        if cfg!(unix) && Depth::from_env() != Depth::Sixteen {
            stdout().write_all(b"\x1b]11;?\x1b\\")?;
        }
        Ok(stdout().flush()?)
    }

    pub fn lend<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        leave();
        let result = work();
        self.enter()?;
        Ok(result)
    }

    pub fn copy(&self, text: &str) -> Result<()> {
        Ok(execute!(stdout(), crossterm::clipboard::CopyToClipboard::to_clipboard_from(text))?)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // After a panic the hook has left already, and leaving again would move the cursor over its message.
        if !std::thread::panicking() {
            leave();
        }
    }
}

fn leave() {
    // Each step is tried, though the terminal may be gone.
    let _ = execute!(stdout(), DisableMouseCapture);
    let _ = execute!(stdout(), DisableBracketedPaste);
    let _ = execute!(stdout(), LeaveAlternateScreen, cursor::Show);
    let _ = disable_raw_mode();
}

/// Stops the process until the shell resumes it.
pub fn suspend() {
    #[cfg(unix)]
    let _ = signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTSTP);
}

/// Runs the user's editor on `text`, in a temporary folder under `scratch`, and returns what it saved.
pub fn edit_outside(text: &str, scratch: &Path, warnings: &mut Vec<String>) -> Result<String> {
    let variables = ["VISUAL", "EDITOR"].map(std::env::var);
    let chosen = variables.into_iter().flatten().find(|name| !name.trim().is_empty());
    let editor = chosen.unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.into());
    let words = if Path::new(&editor).is_file() { Some(vec![editor.clone()]) } else { shlex::split(&editor) };
    let Some((program, arguments)) = words.as_deref().and_then(<[String]>::split_first) else {
        bail!("cannot make sense of the editor \"{editor}\"; check the quotes in VISUAL or EDITOR");
    };
    let cannot_write = || format!("cannot write the editor's file in {}", scratch.display());
    let folder = file::TemporaryFolder::inside(scratch).with_context(cannot_write)?;
    folder.create(EDITED).and_then(|mut file| writeln!(file, "{text}")).with_context(cannot_write)?;
    let status = std::process::Command::new(program).args(arguments).arg(folder.join(EDITED)).status();
    let edited = file::read_text(&folder.join(EDITED), warnings);
    let status =
        status.with_context(|| format!("cannot start \"{program}\"; set VISUAL or EDITOR to your editor"))?;
    ensure!(status.success(), "{program} ended with {status}, so the text is as it was");
    edited.context("cannot read what the editor saved")
}
