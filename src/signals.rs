//! The signals that end the process. A command either stops by itself on Ctrl-C, or dies of the signal after a last
//! clean-up.

use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use futures_util::FutureExt;
use tokio::sync::SetOnce;

static COMMAND_HANDLES_CTRL_C: AtomicBool = AtomicBool::new(false);
#[cfg(unix)]
static COMMAND_HANDLES_ALL: AtomicBool = AtomicBool::new(false);

static CTRL_C: SetOnce<()> = SetOnce::const_new();
static QUIT_ASKED_AT: OnceLock<Instant> = OnceLock::new();

/// Waits for Ctrl-C, and returns at once if it has come already. From the first call on, Ctrl-C no longer ends the
/// process, so the command must.
pub async fn ctrl_c() -> io::Result<()> {
    if !COMMAND_HANDLES_CTRL_C.swap(true, Ordering::SeqCst) {
        listen_for_ctrl_c()?;
    }
    CTRL_C.wait().await;
    Ok(())
}

/// Listens on a thread of its own, since the command's thread may be blocked, as by a locked store.
fn listen_for_ctrl_c() -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut signal = Box::pin(tokio::signal::ctrl_c());
    // The first poll installs the handler, which must be in place before the command goes on.
    let first_poll = {
        let _context = runtime.enter();
        signal.as_mut().now_or_never()
    };
    std::thread::spawn(move || {
        let received = first_poll.unwrap_or_else(|| runtime.block_on(signal));
        if received.is_ok() {
            let _ = CTRL_C.set(());
            note_quit();
        }
    });
    Ok(())
}

/// Whether Ctrl-C has come to a command that waits for it with [`ctrl_c`].
pub fn was_interrupted() -> bool {
    CTRL_C.initialized()
}

/// Records that the user has asked to quit. The explorer must call this, as its Ctrl-C is a key and not a signal.
pub fn note_quit() {
    QUIT_ASKED_AT.get_or_init(Instant::now);
}

/// When the user first asked to quit. Code that blocks its thread checks this, and gives up soon after.
pub fn quit_asked_at() -> Option<Instant> {
    QUIT_ASKED_AT.get().copied()
}

/// Declares that the command has its own handlers for every signal that would end the process.
#[cfg(unix)]
pub fn leave_all_to_command() {
    COMMAND_HANDLES_ALL.store(true, Ordering::SeqCst);
}

/// Runs `clean_up` when a signal that the command does not handle arrives, then dies of that signal.
/// What `clean_up` returns, such as a lock, is held to the end.
#[cfg(unix)]
pub fn clean_up_before_dying<Held: 'static>(clean_up: fn() -> Held) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    let fatal = [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = signal_hook::iterator::Signals::new(fatal)?;
    std::thread::spawn(move || {
        for signal in signals.forever() {
            let is_handled = COMMAND_HANDLES_ALL.load(Ordering::SeqCst)
                || (signal == SIGINT && COMMAND_HANDLES_CTRL_C.load(Ordering::SeqCst));
            if !is_handled {
                let _held = clean_up();
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        }
    });
    Ok(())
}

#[cfg(not(unix))]
pub fn clean_up_before_dying<Held: 'static>(_clean_up: fn() -> Held) -> io::Result<()> {
    Ok(())
}

/// Whether the process was started with `signal` ignored, as under `nohup`. A handler would undo that.
#[cfg(unix)]
fn is_ignored(signal: i32) -> bool {
    use std::io::IsTerminal;

    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    match mask.and_then(|hex| u128::from_str_radix(hex.trim(), 16).ok()) {
        Some(mask) => mask & (1 << (signal - 1)) != 0,
        // Only Linux tells without `unsafe`. Elsewhere, the sign of `nohup` is that it takes the terminal away.
        None => signal == signal_hook::consts::SIGHUP && !io::stderr().is_terminal(),
    }
}
