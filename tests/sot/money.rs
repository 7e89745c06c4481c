//! What a run costs, and that its budget holds.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::{Value, json};

use crate::home::{Home, json_lines, text};
use crate::model::{Model, usual};
use crate::server::Responder;

const RUN: &str = "run quiz.jsonl --model shop:m --method zero-shot";

/// The usual reply has 100 tokens in, which at a thousand dollars a million is ten cents a call.
fn shop(questions: usize, model: &Model) -> Home {
    let home = Home::with_quiz(questions);
    let price = "{ input = 1000, output = 0 }";
    let settings = format!("[servers.shop]\nurl = '{}'\nbackoff = 0.001\nprice = {price}", model.url());
    home.write("settings.toml", &settings);
    home
}

fn end_with(out: &mut Responder, finish: &str, usage: Value) {
    let last = json!({"choices": [{"delta": {}, "finish_reason": finish}], "usage": usage});
    out.write(format!("data: {last}\n\ndata: [DONE]\n\n"));
}

fn said(home: &Home, flags: &str) -> String {
    let output = home.command(&format!("{RUN} {flags}")).output().unwrap();
    text(&[output.stdout, output.stderr].concat())
}

#[test]
fn a_run_stops_once_the_worst_case_of_a_call_would_pass_the_budget() {
    let model = Model::usual();
    let home = shop(40, &model);
    assert!(home.ok(&format!("{RUN} --dry-run")).contains("about $"));
    let output = home.command(&format!("{RUN} --concurrency 16 --budget 0.95")).output().unwrap();
    assert!(output.status.code() == Some(3) && text(&output.stderr).contains("budget is spent"));
    // At a token a byte, a prompt could cost 26 cents.
    assert_eq!(model.calls().len(), 7);
    home.ok(RUN);
    assert_eq!(model.calls().len(), 40);
}

#[test]
fn retries_of_broken_streams_count_against_the_budget() {
    let turn = AtomicUsize::new(0);
    let model = Model::scripted(move |request, out| {
        if turn.fetch_add(1, SeqCst) == 0 {
            return out.say(&usual(request));
        }
        out.start_stream();
        out.token("Three half");
    });
    let said = said(&shop(20, &model), "--budget 0.45");
    assert!(model.calls().len() <= 4, "{} attempts at ten cents", model.calls().len());
    assert!(said.contains("budget is spent") && said.contains("may be as much as"), "{said}");
}

#[test]
fn replies_that_are_thrown_away_count_against_the_budget() {
    let thinker = Model::saying(|_| "<think>Hm.</think>".into());
    let filter = Model::scripted(|_, out| {
        out.start_stream();
        end_with(out, "content_filter", json!({"prompt_tokens": 100, "completion_tokens": 0}));
    });
    for model in [thinker, filter] {
        let said = said(&shop(20, &model), "--budget 0.4");
        assert!(said.contains("$0.20") && model.calls().len() == 2, "{said}");
    }
}

/// How an attempt is answered, given how many came before it.
type Script = fn(usize, &mut Responder);

fn whole(out: &mut Responder, usage: Value) {
    out.start_stream();
    out.token("Answer: C");
    end_with(out, "stop", usage);
}

fn only(out: &mut Responder, chunk: Value) {
    out.start_stream();
    out.write(format!("data: {chunk}\n\n"));
}

/// The attempts that `--budget 0.45` allows at `price` dollars a million tokens, and what the run says.
fn attempts(price: u32, script: Script) -> (usize, String) {
    let turn = AtomicUsize::new(0);
    let model = Model::scripted(move |_, out| script(turn.fetch_add(1, SeqCst), out));
    let home = shop(40, &model);
    let price = format!("{price}, output = {price}");
    home.write("settings.toml", &home.read("settings.toml").replace("1000, output = 0", &price));
    let said = said(&home, "--budget 0.45 --concurrency 32");
    (model.calls().len(), said)
}

#[test]
fn a_budget_holds_when_attempts_cost_ten_cents_whatever_the_price_says() {
    let cases: [(&str, u32, Script); 6] = [
        ("usage only once", 1, |turn, out| whole(out, json!((turn == 0).then(|| json!({"cost": 0.1}))))),
        ("a price of zero", 0, |_, out| whole(out, json!({"cost": 0.1}))),
        ("decimal counts", 1, |_, out| whole(out, json!({"prompt_tokens": 100.0, "cost": 0.1}))),
        ("a cost, then a break", 1, |_, out| {
            only(out, json!({"choices": [{"delta": {"content": "Hm"}}], "usage": {"cost": 0.1}}));
        }),
        ("usage in an HTTP error", 1, |_, out| {
            out.json(400, &json!({"error": {"message": "filtered"}, "usage": {"cost": 0.1}}));
        }),
        ("an error inside a 200", 1, |turn, out| match turn {
            0 => whole(out, json!({"cost": 0.1})),
            _ => only(out, json!({"error": {"code": 429}})),
        }),
    ];
    let missed = cases.map(|(name, price, script)| (name, attempts(price, script).0));
    assert!(missed.iter().all(|(_, attempts)| (1..=4).contains(attempts)), "{missed:?}");
}

#[test]
fn one_cheap_reply_does_not_let_many_dear_ones_start() {
    let (attempts, said) =
        attempts(1, |turn, out| whole(out, json!({"cost": if turn == 0 { 0.001 } else { 0.1 }})));
    assert!((1..=4).contains(&attempts), "{attempts}: {said}");
}

#[test]
fn a_ceiling_that_no_usage_confirms_says_that_it_rests_on_the_price() {
    let never = attempts(1, |_, out| whole(out, Value::Null)).1;
    assert!(never.contains("rests on the configured price"), "{never}");
    let once = attempts(10, |turn, out| whole(out, json!((turn == 0).then(|| json!({"cost": 0.01}))))).1;
    assert!(once.contains("as much as $0.42") && !once.contains("rests on"), "{once}");
}

#[test]
fn the_cost_table_says_that_failed_attempts_are_not_in_it() {
    let model = Model::scripted(|request, out| match request.prompt().contains("Sample 1 ") {
        true => out.say(&usual(request)),
        false => out.json(400, &json!({"error": {"message": "filtered"}})),
    });
    let home = shop(2, &model);
    for (flags, is_noted) in [("--limit 1", false), ("", true)] {
        said(&home, flags);
        assert_eq!(home.ok("report accuracy").contains("Attempts that failed"), is_noted);
    }
}

#[test]
fn cached_prompt_tokens_have_their_own_price() {
    let model = Model::scripted(|request, out| {
        out.start_stream();
        out.token(&usual(request));
        let cached = json!({"cached_tokens": 500});
        end_with(
            out,
            "stop",
            json!({"prompt_tokens": 1000, "completion_tokens": 9, "prompt_tokens_details": cached}),
        );
    });
    let home = shop(1, &model);
    home.write("settings.toml", &home.read("settings.toml").replace("output", "cached-input = 100, output"));
    let said = said(&home, "");
    assert!(said.contains("1 new calls, $0.55"), "{said}");
}

#[test]
fn the_judges_cost_is_shown_apart() {
    let model = Model::usual();
    let home = shop(2, &model);
    let output = home.command("run quiz.jsonl --model shop:m --jsonl").output().unwrap();
    assert!(
        text(&output.stderr).contains("$0.80, of which the judge took $0.20"),
        "{}",
        text(&output.stderr)
    );
    assert_eq!(json_lines(&output)[0]["judge_cost"], 0.1);
    assert_eq!(home.first_row("accuracy", "cost")["judge_cost"], 0.2);
}

#[cfg(unix)]
#[test]
fn a_stream_that_is_cancelled_with_escape_is_counted() {
    let model = Model::scripted(|_, out| {
        out.start_stream();
        out.token("Three half");
        out.wait_for_close();
    });
    let home = shop(1, &model);
    let screen = crate::pty::Terminal::start(&home, "quiz.jsonl --model shop:m --method zero-shot", &[]);
    screen.press("\r").sees("Three half").escape("esc cancel").sees("about $0.");
}
