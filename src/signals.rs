//! Who deals with the signals that end the process: a command that stops by itself, or else a last clean-up.

use std::sync::atomic::{AtomicBool, Ordering};

static COMMAND_HANDLES_CTRL_C: AtomicBool = AtomicBool::new(false);
#[cfg(unix)]
static COMMAND_HANDLES_ALL: AtomicBool = AtomicBool::new(false);

/// Waits for Ctrl-C. From the first call on, Ctrl-C no longer ends the process, so the command must.
pub async fn ctrl_c() -> std::io::Result<()> {
    COMMAND_HANDLES_CTRL_C.store(true, Ordering::SeqCst);
    tokio::signal::ctrl_c().await
}

/// Says that the command has handlers of its own for every signal that would end the process.
#[cfg(unix)]
pub fn leave_all_to_command() {
    COMMAND_HANDLES_ALL.store(true, Ordering::SeqCst);
}

/// Runs `clean_up` when a signal that the command does not handle arrives, then dies of that signal.
/// What `clean_up` returns, such as a lock, is held to the end.
#[cfg(unix)]
pub fn clean_up_before_dying<Held: 'static>(clean_up: fn() -> Held) -> std::io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    let fatal = [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = signal_hook::iterator::Signals::new(fatal)?;
    std::thread::spawn(move || {
        for signal in signals.forever() {
            let is_handled = COMMAND_HANDLES_ALL.load(Ordering::SeqCst)
                || signal == SIGINT && COMMAND_HANDLES_CTRL_C.load(Ordering::SeqCst);
            if !is_handled {
                let _held = clean_up();
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        }
    });
    Ok(())
}

#[cfg(not(unix))]
pub fn clean_up_before_dying<Held: 'static>(_clean_up: fn() -> Held) -> std::io::Result<()> {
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
        None => signal == signal_hook::consts::SIGHUP && !std::io::stderr().is_terminal(),
    }
}
