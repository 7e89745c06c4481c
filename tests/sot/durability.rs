//! Nothing is lost: kills, errors, damage, two processes and other releases.

use std::collections::HashSet;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use serde_json::json;

use crate::home::{Home, json_lines, text};
use crate::model::{Latch, Model, until, usual};

/// Answers as many calls as are allowed, and holds the rest open.
fn rationed() -> (Model, Arc<AtomicUsize>, Arc<AtomicUsize>) {
    let (allowed, held) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let (ration, holding) = (allowed.clone(), held.clone());
    let model = Model::scripted(move |request, out| {
        match ration.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)) {
            Ok(_) => out.say(&usual(request)),
            Err(_) => {
                holding.fetch_add(1, SeqCst);
                out.wait_for_close();
            }
        }
    });
    (model, allowed, held)
}

#[test]
fn five_kills_lose_only_the_calls_in_flight() {
    let (home, (model, allowed, held)) = (Home::with_quiz(100), rationed());
    let flags = "--judge none --concurrency 4";
    for kill in 1..=5 {
        allowed.store(41, SeqCst);
        let mut run =
            home.run_command(&model, flags).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        assert!(until(|| held.load(SeqCst) == 4 * kill));
        run.kill().unwrap();
        run.wait().unwrap();
    }
    allowed.store(usize::MAX, SeqCst);
    let (trials, _) = home.run(&model, flags);
    assert_eq!(
        (trials.len(), trials.iter().map(|trial| trial["id"].to_string()).collect::<HashSet<_>>().len()),
        (100, 100)
    );
    assert_eq!(model.calls().len(), 300 + 5 * 4);
    assert!(home.ok("results").contains("story-of-thought/m  100 "));
}

#[cfg(unix)]
#[test]
fn an_interrupt_exits_130_with_the_finished_trials() {
    let (home, (model, allowed, held)) = (Home::with_quiz(5), rationed());
    allowed.store(2, SeqCst);
    let flags = "--method zero-shot --concurrency 1";
    let run = home.run_command(&model, flags).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    assert!(until(|| held.load(SeqCst) == 1));
    crate::pty::signal(run.id(), "INT");
    let output = run.wait_with_output().unwrap();
    assert_eq!((output.status.code(), json_lines(&output).len()), (Some(130), 2));
    allowed.store(usize::MAX, SeqCst);
    assert_eq!(home.run(&model, flags).1, 3);
}

#[test]
fn one_failed_trial_stops_no_other_and_is_tried_again() {
    let (home, broken) = (Home::with_quiz(3), Arc::new(AtomicBool::new(true)));
    let failing = broken.clone();
    let model = Model::scripted(move |request, out| {
        match failing.load(SeqCst) && request.prompt().contains("Sample 2") {
            true => out.json(400, &json!({"error": {"message": "not this one"}})),
            false => out.say(&usual(request)),
        }
    });
    let output = home.run_command(&model, "--method zero-shot").output().unwrap();
    let outcomes: Vec<_> =
        json_lines(&output).iter().map(|trial| json!([trial["outcome"], trial["score"]])).collect();
    assert_eq!(
        (output.status.code(), json!(outcomes)),
        (Some(1), json!([["correct", 1.0], ["error", null], ["correct", 1.0]]))
    );
    broken.store(false, SeqCst);
    assert_eq!(home.run(&model, "--method zero-shot").1, 1);
}

#[test]
fn a_bad_key_stops_the_run_at_once() {
    let home = Home::with_quiz(50);
    let model = Model::scripted(|_, out| out.json(401, &json!({"error": {"message": "bad key"}})));
    let output = home.run_command(&model, "--concurrency 1").output().unwrap();
    assert_eq!((output.status.code(), model.calls().len()), (Some(1), 1));
    assert_eq!(json_lines(&output)[0]["outcome"], "error");
}

#[test]
fn two_processes_share_a_store_and_the_first_reply_wins() {
    let (home, turn) = (Home::with_quiz(30), AtomicUsize::new(0));
    let model =
        Model::saying(move |request| format!("Turn {}. {}", turn.fetch_add(1, SeqCst), usual(request)));
    let runs = [(); 2]
        .map(|()| home.run_command(&model, "").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let [first, second] = std::thread::scope(|scope| {
        runs.map(|run| scope.spawn(|| run.wait_with_output().unwrap())).map(|run| run.join().unwrap())
    });
    assert!(first.status.success() && second.status.success());
    assert_eq!((json_lines(&first).len(), text(&first.stdout)), (30, text(&second.stdout)));
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_a_clear_error_and_a_store_that_opens() {
    let (home, model) = (Home::with_quiz(200), Model::usual());
    home.run(&model, "--limit 1");
    // A limit on the size of files stands in for the disk.
    let script = format!("trap '' XFSZ; ulimit -f 1200; exec \"$0\" run quiz.jsonl --model {}", model.spec());
    let mut limited = std::process::Command::new("sh");
    limited
        .args(["-c", &script, env!("CARGO_BIN_EXE_sot")])
        .env_clear()
        .envs(home.variables())
        .current_dir(home.path(""));
    let output = limited.output().unwrap();
    assert!(
        !output.status.success() && text(&output.stderr).contains("free some space"),
        "{}",
        text(&output.stderr)
    );
    assert_eq!(home.run(&model, "--limit 1").1, 0);
}

#[test]
fn a_newer_store_is_refused_untouched() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    home.run(&model, "");
    rusqlite::Connection::open(home.path("results.db"))
        .unwrap()
        .pragma_update(None, "user_version", 99)
        .unwrap();
    let before = std::fs::read(home.path("results.db")).unwrap();
    assert!(home.refused("run quiz.jsonl").contains("newer sot"));
    assert_eq!(std::fs::read(home.path("results.db")).unwrap(), before);
}

#[test]
fn trials_are_scored_again_when_the_reader_has_changed() {
    let (home, model) = (Home::with_quiz(2), Model::usual());
    home.run(&model, "");
    let misread =
        "UPDATE trials SET reader = 0, verdict = json_set(verdict, '$.outcome', 'wrong', '$.score', 0)";
    rusqlite::Connection::open(home.path("results.db")).unwrap().execute(misread, []).unwrap();
    assert!(home.ok("report accuracy").contains("100.0%"));
    assert_eq!(model.calls().len(), 8);
}

#[test]
fn deleting_a_variant_keeps_the_calls_that_others_use() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    home.run(&model, "--method story-of-thought,knowledge-identification");
    assert!(home.refused("results delete story-of-thought/n").contains("did you mean"));
    home.ok("results delete story-of-thought/m");
    assert!(!home.ok("results").contains("story-of-thought"));
    assert_eq!(home.run(&model, "--method knowledge-identification").1, 0);
    assert_eq!(home.run(&model, "").1, 3);
}

/// The fixture is a dump of what the first release stored. It never changes.
#[test]
fn a_store_of_format_1_opens_whole() {
    let (home, model) = (Home::with_quiz(2), Model::usual());
    let store = rusqlite::Connection::open(home.path("results.db")).unwrap();
    store.execute_batch(include_str!("../fixtures/store-1.sql")).unwrap();
    home.write("settings.toml", &format!("[servers.box]\nurl = '{}'", model.url()));
    let page = home.ok("report --format html");
    assert!(page.contains("like a coin") && page.contains("self-consistency/m"));
    let trials = home.ok("run quiz.jsonl --model box:m --method story-of-thought,self-consistency --jsonl");
    assert_eq!((trials.lines().count(), model.calls().len()), (4, 0));
}

#[test]
fn a_damaged_row_is_named_and_the_rest_is_reported() {
    let (home, model) = (Home::with_quiz(3), Model::usual());
    home.run(&model, "--method zero-shot");
    home.store().execute("UPDATE trials SET verdict = '{' WHERE rowid = 2", []).unwrap();
    let report = home.ok("report accuracy");
    assert!(report.contains("row 2 of trials") && report.contains("100.0"), "{report}");
    assert_eq!(home.run(&model, "--method zero-shot").1, 0);
    assert!(!home.ok("report accuracy").contains("of trials"));
}

#[test]
fn one_damaged_value_stops_no_command_and_costs_no_call() {
    let model = Model::usual();
    let (run, judge) =
        (format!("run quiz.jsonl --model {}", model.spec()), format!("judge --judge {}", model.spec()));
    for (table, columns) in [
        ("sets", &["held_out", "opened", "name", "source", "is_gpqa", "content"][..]),
        ("variants", &["former_id", "name"]),
        ("trials", &["variant"]),
        ("state", &["value"]),
    ] {
        for column in columns {
            let home = Home::with_quiz(2);
            home.ok(&run);
            let calls = model.calls().len();
            home.store()
                .execute(&format!("UPDATE {table} SET {column} = x'ff00fe' WHERE rowid = 1"), [])
                .unwrap();
            let mut said = String::new();
            for command in ["report accuracy", "results", &judge, &run] {
                let output = home.command(command).output().unwrap();
                said += &text(&[output.stdout, output.stderr].concat());
                // Without its only variant, the set has nothing to report until the run mends it.
                let is_empty = (table, *column) == ("variants", "name") && command != run;
                assert!(
                    (output.status.success() || is_empty) && !said.contains("move the file"),
                    "{table}.{column}: {said}"
                );
            }
            // A set's digest is only compared, and is written again.
            assert!(said.contains(&format!("row 1 of {table}")) || *column == "content", "{column}: {said}");
            assert_eq!(
                (model.calls().len(), &home.first_row("accuracy", "")["n"]),
                (calls, &json!(2)),
                "{column}"
            );
            assert_eq!(home.store().query_row("SELECT count(*) FROM sets", [], |row| row.get(0)), Ok(1));
        }
    }
}

#[test]
fn a_report_names_a_damaged_share_and_finds_the_set_without_a_record_of_the_last_run() {
    let (home, model) = (Home::with_quiz(2), Model::usual());
    home.run(&model, "--method zero-shot");
    home.store().execute_batch("UPDATE sets SET held_out = '{'; UPDATE state SET value = '{'").unwrap();
    let report = home.ok("report accuracy --format markdown");
    assert!(
        report.contains("the held-out share in row 1 of sets") && report.contains("of state"),
        "{report}"
    );
}

#[test]
fn a_set_whose_name_has_become_other_text_is_still_reported() {
    let (home, model) = (Home::with_quiz(2), Model::usual());
    home.run(&model, "--method zero-shot");
    home.store().execute("UPDATE sets SET name = '{'", []).unwrap();
    assert!(home.ok("report accuracy --format markdown").contains("the name in row 1 of sets"));
    home.run(&model, "--method zero-shot");
    assert_eq!(home.first_row("accuracy", "")["n"], 2);
}

#[test]
fn a_home_on_a_network_has_no_write_ahead_log() {
    let (home, model) = (Home::with_quiz(2), Model::usual());
    let journal =
        || home.store().query_row("PRAGMA journal_mode", [], |row| row.get::<_, String>(0)).unwrap();
    home.run(&model, "--limit 1");
    assert_eq!(journal(), "wal");
    let output = home.run_command(&model, "").env("SOT_NETWORK_HOME", "1").output().unwrap();
    assert_eq!((json_lines(&output).len(), model.calls().len(), journal()), (2, 8, "delete".into()));
}

#[cfg(unix)]
#[test]
fn a_store_in_a_read_only_folder_is_read_and_left_as_it_was() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    let (home, model) = (Home::with_quiz(2), Model::usual());
    home.run(&model, "");
    let (report, bytes) = (home.ok("report accuracy"), std::fs::read(home.path("results.db")).unwrap());
    let permit =
        |name, mode| std::fs::set_permissions(home.path(name), PermissionsExt::from_mode(mode)).unwrap();
    // Root may write anywhere, so the program runs as nobody, from a place that nobody can reach.
    let is_root = home.path("").metadata().unwrap().uid() == 0;
    std::fs::copy(env!("CARGO_BIN_EXE_sot"), home.path("sot")).unwrap();
    permit("results.db", 0o444);
    permit("", 0o555);
    let read = |arguments: &[&str]| {
        let mut command = std::process::Command::new(home.path("sot"));
        command.env_clear().envs(home.variables()).args(arguments);
        if is_root {
            command.uid(65534).gid(65534);
        }
        // Another test's child can hold the copy open for a moment, between its fork and its exec.
        let mut output = None;
        assert!(until(|| {
            output = command.output().ok();
            output.is_some()
        }));
        output.unwrap()
    };
    let (reported, listed) = (read(&["report", "accuracy"]), read(&["results"]));
    permit("", 0o755);
    assert_eq!(text(&reported.stdout), report, "{}", text(&reported.stderr));
    assert!(text(&listed.stdout).contains("story-of-thought/m  2 "));
    assert_eq!(std::fs::read(home.path("results.db")).unwrap(), bytes);
}

#[cfg(unix)]
#[test]
fn an_interrupt_does_not_wait_for_another_process_to_finish_writing() {
    for command in [
        "run quiz.jsonl --method zero-shot --model",
        "trace quiz.jsonl --model",
        "improve quiz.jsonl --edit solve --candidate edit.md --model",
        "explain --ask Coins? --analyst",
        "judge --judge",
        "judge --check --judge",
    ] {
        let (home, latch) = (Home::with_quiz(2), Latch::default());
        home.write("edit.md", "{{ question }} {{ options }} {{ narrative }} Think twice. {{ format }}");
        let (is_holding, answered) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicBool::new(false)));
        let (holds, held, done) = (is_holding.clone(), latch.clone(), answered.clone());
        let model = Model::scripted(move |request, out| {
            if !holds.load(SeqCst) {
                return out.say(&usual(request));
            }
            held.wait();
            out.say(&usual(request));
            let _ = out.0.shutdown(std::net::Shutdown::Write);
            out.wait_for_close();
            done.store(true, SeqCst);
        });
        let (trials, calls) = home.run(&model, "--judge none");
        is_holding.store(true, SeqCst);
        let mut sot = home.command(&format!("{command} {}", model.spec()));
        let mut sot = sot.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        assert!(until(|| model.calls().len() > calls), "{command}");
        let other = home.store();
        other.execute_batch("BEGIN IMMEDIATE").unwrap();
        latch.open();
        // The reply has been read, or the program is already waiting to store it.
        (0..100).find(|_| {
            std::thread::sleep(Duration::from_millis(10));
            answered.load(SeqCst)
        });
        crate::pty::signal(sot.id(), "INT");
        // A third of the wait for a lock, and twenty times what leaving takes.
        let left = (0..1000).find_map(|_| {
            std::thread::sleep(Duration::from_millis(10));
            sot.try_wait().unwrap()
        });
        drop(other);
        sot.wait().unwrap();
        assert_eq!(left.and_then(|status| status.code()), Some(130), "{command}");
        assert_eq!(home.run(&model, "--judge none"), (trials, 0), "{command}");
    }
}
