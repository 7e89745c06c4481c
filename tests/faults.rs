//! A long run gives the same trials whether or not its server misbehaves.

#[path = "support/server.rs"]
mod server;

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use server::{Received, Responder, Server};

const QUESTIONS: usize = 500;
const STAGES: usize = 4;

/// Replies as a seeded model would: by the request alone, so that a changed retry changes the trial.
fn reply(request: &Received, out: &mut Responder) {
    let mut hasher = DefaultHasher::new();
    request.body.to_string().hash(&mut hasher);
    let hash = hasher.finish();
    if request.body.get("response_format").is_some() {
        let why = hash.to_string();
        let found = json!({"technique": "analogy", "first": 1, "last": 1, "quote": "a coin", "reason": why});
        out.say(&json!({"uses": [found]}).to_string());
    } else {
        out.say(&format!("It is like a coin, π{hash}.\nAnswer: {}", ["A", "B", "C"][hash as usize % 3]));
    }
}

/// Begins a reply that would be scored, and wrongly, if it were kept.
fn half(out: &mut Responder) {
    out.start_stream();
    out.token("Half a reply.\nAnswer: D");
}

fn reset(out: &mut Responder) {
    tokio::net::TcpSocket::from_std_stream(out.0.try_clone().unwrap()).set_zero_linger().unwrap();
}

fn fail(turn: usize, out: &mut Responder) {
    let event = |out: &mut Responder, event: &str| {
        half(out);
        out.write(format!("{event}\n\ndata: [DONE]\n\n"));
    };
    // Stalls are the fewest, since each costs a time-out.
    match (turn % 83, turn % 10) {
        (0, _) => out.wait_for_close(),
        (20, _) => {
            half(out);
            out.wait_for_close();
        }
        (_, 0) => out.head(429, &[("Retry-After", "0.01")]),
        (_, 1) => out.json(503, &json!({"error": {"message": "overloaded"}})),
        (_, 2) => out.head(502, &[("Content-Type", "text/html")]),
        (_, 3) => reset(out),
        (_, 4) => {
            half(out);
            reset(out);
        }
        (_, 5) => half(out),
        (_, 6) => event(out, r#"data: {"error": {"code": 500, "message": "boom"}}"#),
        (_, 7) => event(out, r#"error: {"code": 503, "message": "boom"}"#),
        (_, 8) => event(out, r#"data: {"choices": [{"delta": {"cont"#),
        _ => out.json(200, &json!({"error": {"type": "server_error", "message": "boom"}})),
    }
}

/// A server that fails one chat request in `every`.
fn serve(every: Option<usize>) -> Server {
    let count = AtomicUsize::new(0);
    Server::start(move |request, out| {
        if request.method == "GET" {
            return out.json(200, &json!({"data": [{"id": "m"}]}));
        }
        let number = count.fetch_add(1, Ordering::SeqCst);
        match every.filter(|every| number.is_multiple_of(*every)) {
            Some(every) => fail(number / every, out),
            None => reply(request, out),
        }
    })
}

/// The trials of a run in a fresh home, by question.
fn run(server: &Server) -> BTreeMap<String, Value> {
    let home = tempfile::tempdir().unwrap();
    let settings =
        format!("[servers.box]\nurl = '{}/v1'\ntimeout = 1\nbackoff = 0.002\nretries = 40", server.origin());
    std::fs::write(home.path().join("settings.toml"), settings).unwrap();
    let options = ["w", "x", "y", "z"];
    let question = |n| json!({"question": format!("Which is {n}?"), "options": options, "answer": "B"});
    let file = home.path().join("questions.json");
    std::fs::write(&file, Value::from_iter((0..QUESTIONS).map(question)).to_string()).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_sot"))
        .envs([("SOT_HOME", home.path().as_os_str()), ("SOT_NO_DISCOVERY", "1".as_ref())])
        .arg("run")
        .arg(file)
        .args(["--model", "box:m", "--concurrency", "16", "--jsonl"])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let trials =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().map(Result::unwrap);
    trials.map(|trial| (trial["id"].to_string(), trial)).collect()
}

#[test]
fn a_third_of_requests_failing_changes_no_trial() {
    let (steady, flaky) = (serve(None), serve(Some(3)));
    let (clean, faulty) = std::thread::scope(|scope| {
        let faulty = scope.spawn(|| run(&flaky));
        (run(&steady), faulty.join().unwrap())
    });

    assert_eq!((clean.len(), faulty.len()), (QUESTIONS, QUESTIONS));
    for (id, trial) in &clean {
        assert_eq!(trial["spans"].as_array().map(Vec::len), Some(1), "{trial}");
        assert_eq!(&faulty[id], trial);
    }
    assert!(
        ["correct", "wrong"].iter().all(|outcome| clean.values().any(|trial| trial["outcome"] == *outcome))
    );
    assert!(flaky.calls().len() >= QUESTIONS * STAGES * 3 / 2);
}
