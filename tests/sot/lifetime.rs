//! The terminal is given back, however the explorer ends.

use std::io::Read;

use crate::home::Home;
use crate::model::{Model, until};
use crate::pty::{self, Terminal};

fn is_restored(terminal: &Terminal) -> bool {
    let (screen, modes) =
        (terminal.screen(), format!("{:?}", terminal.master.get_termios().unwrap().local_flags));
    let mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
    modes.contains("ICANON")
        && !(screen.alternate_screen() || screen.hide_cursor() || screen.bracketed_paste() || mouse)
}

#[test]
fn a_signal_or_ctrl_c_restores_the_terminal() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    let screen = Terminal::on_quiz(&home, &model);
    assert!(!is_restored(&screen));
    screen.signal("TERM");
    assert!(screen.exit_status() == 143 && until(|| is_restored(&screen)));
    let screen = Terminal::on_quiz(&home, &model);
    assert!(screen.press("\x03").exit_status() == 130 && until(|| is_restored(&screen)));
}

#[test]
fn ctrl_z_gives_the_terminal_back_until_the_shell_resumes_it() {
    let (home, model) = (Home::with_quiz(2), Model::usual());
    let screen = Terminal::on_quiz(&home, &model);
    screen.press("\x1a");
    assert!(until(|| is_restored(&screen)));
    assert!(until(|| {
        screen.signal("CONT");
        screen.screen().alternate_screen()
    }));
    screen.sees("Sample 1");
    screen.press("n").sees("Sample 2");
}

#[test]
fn it_exits_when_its_terminal_closes_with_or_without_a_signal() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    for controlling in [true, false] {
        let pair = portable_pty::native_pty_system().openpty(pty::size(80, 24)).unwrap();
        let mut command = pty::command(&home, &format!("quiz.jsonl --model {}", model.spec()), &[]);
        command.set_controlling_tty(controlling);
        let mut child = pair.slave.spawn_command(command).unwrap();
        pair.master.try_clone_reader().unwrap().read_exact(&mut [0; 200]).unwrap();
        drop(pair);
        let exited = until(|| child.try_wait().unwrap().is_some());
        if !exited {
            pty::signal(child.process_id().unwrap(), "KILL");
        }
        assert!(exited && child.wait().unwrap().exit_code() == 129, "controlling: {controlling}");
    }
}
