//! Two processes on one store pay for each call once.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::home::{Home, json_lines};
use crate::model::{Latch, Model, until, usual};

fn start(home: &Home, model: &Model, flags: &str) -> Child {
    home.run_command(model, flags).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn until_it_waits(run: &mut Child) {
    let mut lines = BufReader::new(run.stderr.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("waiting for another sot")));
}

fn lock_files(home: &Home) -> usize {
    let entries = std::fs::read_dir(home.path("")).unwrap();
    entries
        .filter(|entry| entry.as_ref().unwrap().file_name().to_string_lossy().starts_with(".sot-call"))
        .count()
}

/// It never answers its first `held` requests.
fn hanging(held: usize) -> Model {
    let turn = AtomicUsize::new(0);
    Model::scripted(move |request, out| match turn.fetch_add(1, SeqCst) < held {
        true => out.wait_for_close(),
        false => out.say(&usual(request)),
    })
}

#[test]
fn the_second_process_waits_for_the_calls_of_the_first() {
    let (home, latch) = (Home::with_quiz(40), Latch::default());
    let held = latch.clone();
    let model = Model::saying(move |request| {
        held.wait();
        usual(request)
    });
    let first = start(&home, &model, "--judge none");
    assert!(until(|| model.calls().len() == 8));
    let mut second = start(&home, &model, "--judge none");
    until_it_waits(&mut second);
    latch.open();
    std::thread::scope(|scope| {
        for run in [first, second] {
            scope.spawn(|| assert_eq!(json_lines(&run.wait_with_output().unwrap()).len(), 40));
        }
    });
    assert_eq!((model.calls().len(), lock_files(&home)), (120, 0));
}

#[test]
fn a_killed_process_blocks_nobody_and_its_files_are_cleared() {
    let (home, model) = (Home::with_quiz(2), hanging(2));
    let mut first = start(&home, &model, "--method zero-shot");
    assert!(until(|| model.calls().len() == 2));
    let mut second = start(&home, &model, "--method zero-shot --limit 1");
    until_it_waits(&mut second);
    first.kill().unwrap();
    first.wait().unwrap();
    assert_eq!(json_lines(&second.wait_with_output().unwrap()).len(), 1);
    home.run(&model, "--method zero-shot --seed 1");
    assert_eq!(lock_files(&home), 0);
}

#[cfg(unix)]
#[test]
fn a_process_that_waits_does_its_other_calls_and_can_be_interrupted() {
    let (home, model) = (Home::with_quiz(3), hanging(1));
    let mut first = start(&home, &model, "--method zero-shot --limit 1");
    assert!(until(|| model.calls().len() == 1));
    let mut second = start(&home, &model, "--method zero-shot --concurrency 2");
    until_it_waits(&mut second);
    assert!(until(|| model.calls().len() == 3));
    for run in [&mut second, &mut first] {
        crate::pty::signal(run.id(), "INT");
        assert_eq!(run.wait().unwrap().code(), Some(130));
    }
    assert_eq!((model.calls().len(), lock_files(&home)), (3, 0));
}
