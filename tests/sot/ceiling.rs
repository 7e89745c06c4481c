//! A budget is a ceiling, and what a dry run calls the most is the most. The servers keep their own accounts.

use std::process::Output;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::home::{Home, text};
use crate::model::{Latch, Model, seed, stage, usual};
use crate::server::Received;

const RUN: &str = "run quiz.jsonl --method zero-shot --concurrency 32";

/// At these prices a reply at the default cap of 8,000 tokens costs eight cents.
const PRICE: &str = "price = { input = 1, output = 10 }";

#[derive(Clone, Copy, PartialEq)]
enum Reports {
    Nothing,
    Tokens,
    TokensAndCost,
}

#[derive(Clone, Copy, Debug, Default)]
struct Account {
    calls: u64,
    read: u64,
    written: u64,
    dollars: f64,
}

/// A server that charges `PRICE`.
struct Shop {
    model: Model,
    account: Arc<Mutex<Account>>,
}

/// A reply, and the tokens that it is charged as.
struct Sale {
    reply: String,
    written: u64,
}

fn cap(request: &Received) -> u64 {
    request.body["max_tokens"].as_u64().unwrap()
}

fn at_the_cap(request: &Received, _: u64) -> Sale {
    Sale { reply: usual(request), written: cap(request) }
}

impl Shop {
    /// `sell` gets each request with the number of those before it.
    fn open(reports: Reports, sell: impl Fn(&Received, u64) -> Sale + Send + Sync + 'static) -> Self {
        let account = Arc::<Mutex<Account>>::default();
        let books = account.clone();
        let model = Model::scripted(move |request, out| {
            let mut account = books.lock().unwrap();
            let Sale { reply, written } = sell(request, account.calls);
            let messages = request.body["messages"].as_array().unwrap().iter();
            let read = messages.map(|one| one["content"].as_str().unwrap().len() as u64 / 3).sum::<u64>();
            let dollars = (read + 10 * written) as f64 / 1e6;
            account.calls += 1;
            account.read += read;
            account.written += written;
            account.dollars += dollars;
            drop(account);
            let usage = match reports {
                Reports::Nothing => Value::Null,
                Reports::Tokens => json!({"prompt_tokens": read, "completion_tokens": written}),
                Reports::TokensAndCost => {
                    json!({"prompt_tokens": read, "completion_tokens": written, "cost": dollars})
                }
            };
            out.start_stream();
            out.token(&reply);
            let last = json!({"choices": [{"delta": {}, "finish_reason": "stop"}], "usage": usage});
            out.write(format!("data: {last}\n\ndata: [DONE]\n\n"));
        });
        Self { model, account }
    }

    fn account(&self) -> Account {
        *self.account.lock().unwrap()
    }

    fn home(&self, questions: usize, settings: &str) -> Home {
        let home = Home::with_quiz(questions);
        self.set(&home, settings);
        home
    }

    fn set(&self, home: &Home, settings: &str) {
        let url = self.model.url();
        home.write("settings.toml", &format!("model = 'shop:m'\n[servers.shop]\nurl = '{url}'\n{settings}"));
    }
}

/// What a command that the budget ends has said.
#[track_caller]
fn stopped(home: &Home, arguments: &str) -> String {
    let Output { status, stderr, .. } = home.command(arguments).output().unwrap();
    assert_eq!(status.code(), Some(3), "sot {arguments}: {}", text(&stderr));
    text(&stderr)
}

#[test]
fn a_reply_without_usage_counts_at_its_cap() {
    let shop = Shop::open(Reports::Nothing, at_the_cap);
    let said = stopped(&shop.home(100, PRICE), &format!("{RUN} --budget 1"));
    assert!((0.9..=1.0).contains(&shop.account().dollars), "{:?}", shop.account());
    assert!(said.contains("may be as much as $0.96"), "{said}");
}

#[test]
fn replies_that_all_turn_long_at_once_stay_within_the_budget() {
    let shop = Shop::open(Reports::Tokens, |request, turn| Sale {
        reply: usual(request),
        written: if turn < 70 { 5 } else { cap(request) },
    });
    stopped(&shop.home(200, PRICE), &format!("{RUN} --budget 1"));
    assert!((0.9..=1.0).contains(&shop.account().dollars), "{:?}", shop.account());
}

#[test]
fn a_gateway_on_loopback_gets_one_call_and_then_needs_a_price() {
    let shop = Shop::open(Reports::TokensAndCost, |request, _| Sale { reply: usual(request), written: 500 });
    let home = shop.home(100, "");
    for _ in 0..2 {
        let said = stopped(&home, &format!("{RUN} --budget 0.05"));
        assert!(said.contains("`price = ") && said.contains("[servers.shop]"), "{said}");
        assert_eq!(shop.account().calls, 1);
    }
    shop.set(&home, PRICE);
    assert!(stopped(&home, &format!("{RUN} --budget 0.25")).contains("the budget is spent"));
    assert!((0.17..=0.25).contains(&shop.account().dollars), "{:?}", shop.account());
}

#[test]
fn a_stated_cost_above_the_price_raises_the_worst_case() {
    for settings in ["", "price = { input = 1, output = 1 }", "paid = false"] {
        let shop = Shop::open(Reports::TokensAndCost, |request, turn| Sale {
            reply: usual(request),
            written: if turn < 40 { 400 } else { cap(request) },
        });
        stopped(&shop.home(100, settings), &format!("{RUN} --budget 1"));
        // The excess of a long reply may be its prompt's, which makes a worst case of 25 cents.
        assert!((0.75..=1.0).contains(&shop.account().dollars), "{settings}: {:?}", shop.account());
    }
}

#[test]
fn a_server_that_ignores_the_cap_gets_no_second_call_until_the_cap_or_its_field_changes() {
    let shop = Shop::open(Reports::Tokens, |request, _| Sale { reply: usual(request), written: 3000 });
    let home = shop.home(20, PRICE);
    let capped = format!("{RUN} --max-tokens 100 --budget 1");
    for _ in 0..2 {
        let said = stopped(&home, &capped);
        assert!(said.contains("`token-field`") && said.contains("of 3000 tokens"), "{said}");
        assert_eq!(shop.account().calls, 1);
    }
    home.ok(&format!("{RUN} --max-tokens 3000 --limit 2 --budget 1"));
    stopped(&home, &capped);
    assert_eq!(shop.account().calls, 3);
    shop.set(&home, &format!("{PRICE}\ntoken-field = 'max_completion_tokens'"));
    for _ in 0..2 {
        stopped(&home, &capped);
        assert_eq!(shop.account().calls, 4);
    }
}

#[test]
fn a_reply_of_one_token_does_not_replace_what_a_long_one_showed_of_a_gateway() {
    let shop = Shop::open(Reports::TokensAndCost, |request, _| Sale {
        reply: usual(request),
        written: cap(request).min(500),
    });
    let home = shop.home(10, "");
    let most = || home.lines(&format!("{RUN} --seed 1 --dry-run --jsonl"))[0]["most"]["dollars"].as_f64();
    home.ok(RUN);
    let before = most().unwrap();
    home.ok(&format!("{RUN} --max-tokens 1 --limit 1"));
    assert!(before > 0.8 && most().unwrap() == before, "{before}, then {:?}", most());
    home.ok(&format!("{RUN} --seed 1 --budget 2"));
}

/// The trials that a command prints before the budget ends it.
fn finished(home: &Home, arguments: &str) -> usize {
    let output = home.command(&format!("{arguments} --jsonl")).output().unwrap();
    assert_eq!(output.status.code(), Some(3), "sot {arguments}: {}", text(&output.stderr));
    text(&output.stdout).lines().count()
}

#[test]
fn a_modest_budget_finishes_about_as_many_trials_as_it_does_one_at_a_time() {
    for (reports, budget) in
        [(Reports::Nothing, 1.0), (Reports::Nothing, 2.0), (Reports::Tokens, 0.15), (Reports::Tokens, 0.6)]
    {
        let shop = Shop::open(reports, |request, _| Sale { reply: usual(request), written: 600 });
        let [alone, together] = [1, 8].map(|concurrency| {
            finished(
                &shop.home(40, PRICE),
                &format!("run quiz.jsonl --budget {budget} --concurrency {concurrency}"),
            )
        });
        assert!(alone >= 2 && together >= alone.max(3) - 1, "${budget}: {together} against {alone}");
    }
}

#[test]
fn a_roomy_budget_keeps_full_concurrency() {
    let (arrived, all_here) = (AtomicUsize::new(0), Latch::default());
    let model = Model::saying(move |request| {
        // The eight after the first ten are answered only once they are all in flight.
        match arrived.fetch_add(1, SeqCst) {
            10..17 => all_here.wait(),
            17 => all_here.open(),
            _ => {}
        }
        usual(request)
    });
    let home = Home::with_quiz(20);
    home.write("settings.toml", &format!("[servers.shop]\nurl = '{}'\n{PRICE}", model.url()));
    assert_eq!(home.lines("run quiz.jsonl --model shop:m --concurrency 8 --budget 10 --jsonl").len(), 20);
}

#[test]
fn a_spent_budget_still_gives_every_stored_trial() {
    let shop = Shop::open(Reports::Tokens, at_the_cap);
    let home = shop.home(40, PRICE);
    for (run, stored) in [("--method zero-shot", ""), ("--seed 1", ""), ("--seed 2", "--judge none")] {
        home.ok(&format!("run quiz.jsonl {run} {stored} --limit 20"));
        let calls = shop.account().calls;
        assert_eq!(finished(&home, &format!("run quiz.jsonl {run} --budget 0")), 20, "{run}");
        assert_eq!(shop.account().calls, calls);
    }
}

#[test]
fn a_budget_that_cannot_be_kept_is_refused_before_the_first_call() {
    let shop = Shop::open(Reports::Tokens, at_the_cap);
    let home = shop.home(2, PRICE);
    assert!(stopped(&home, &format!("{RUN} --budget 0.05")).contains("lower --max-tokens"));
    shop.set(&home, &format!("{PRICE}\nomit = ['max_tokens']"));
    assert!(home.refused(&format!("{RUN} --budget 5")).contains("`omit`"));
    shop.set(&home, "paid = true\nprices = { m = { input = 1, output = 10 } }");
    let improve = "improve quiz.jsonl --edit solve --analyst shop:other --budget 5";
    assert!(home.refused(improve).contains("the price of shop:other is unknown"));
    assert_eq!(shop.account().calls, 0);
    home.ok(&format!("{RUN} --max-tokens 1000 --budget 0.05"));
    home.ok(&format!("{RUN} --max-tokens 1000 --budget 0"));
}

#[test]
fn a_free_server_keeps_its_concurrency_under_a_budget_of_zero() {
    let (arrived, all_here) = (AtomicUsize::new(0), Latch::default());
    let model = Model::saying(move |request| {
        // The eight after the first are answered only once they are all in flight.
        match arrived.fetch_add(1, SeqCst) {
            0 => {}
            8 => all_here.open(),
            _ => all_here.wait(),
        }
        usual(request)
    });
    assert_eq!(Home::with_quiz(9).run(&model, "--method zero-shot --budget 0").1, 9);
}

/// It is always wrong, and has an opinion and an edit for the analyst.
fn failing(request: &Received) -> String {
    let prompt = request.prompt();
    if prompt.contains("small edits of the prompt") {
        let edit = |new: &str| json!({"reason": "It slips.", "old": "", "new": new});
        json!({"edits": [edit("Go slowly."), edit("Look twice."), edit("Take care.")]}).to_string()
    } else if prompt.contains("<stage") {
        json!({"cause": "other", "reason": "A slip. ".repeat(200), "quote": "Answer"}).to_string()
    } else if ["solve", "follow-up"].contains(&stage(request)) {
        "Hm. Answer: D".into()
    } else {
        usual(request)
    }
}

#[test]
fn every_command_that_the_budget_ends_exits_3_within_it() {
    let shop =
        Shop::open(Reports::Tokens, |request, _| Sale { reply: failing(request), written: cap(request) });
    let home = shop.home(12, PRICE);
    home.ok("run quiz.jsonl --judge none");
    home.write("study.toml", "questions = 'quiz.jsonl'\nseed = 5");
    for command in [
        "run quiz.jsonl --seed 1",
        "run --experiment study.toml",
        "judge",
        "judge --check",
        "trace quiz.jsonl --judge none",
        "explain",
        "improve quiz.jsonl --edit solve",
    ] {
        let before = shop.account().dollars;
        stopped(&home, &format!("{command} --budget 0.15"));
        let spent = shop.account().dollars - before;
        assert!(spent > 0.0 && spent <= 0.15, "{command}: {spent}");
    }
    assert!(home.ok("man").contains("3 the budget ended the work"));
}

/// Every reply fills its cap with text, and no solver answers before the follow-up.
fn wordy(request: &Received, _: u64) -> Sale {
    let filling = "so ".repeat(cap(request).saturating_sub(10) as usize);
    let reply = match stage(request) {
        _ if request.body.get("response_format").is_some() => failing(request),
        "follow-up" => "Answer: D".into(),
        // The same story for every wording, so that a race must roll the solver afresh.
        "narrate" => format!("It is a tale. {filling}"),
        _ => format!("Take {}. {filling}", seed(request)),
    };
    Sale { reply, written: cap(request) }
}

#[test]
fn what_a_dry_run_calls_the_most_is_the_most() {
    let shop = Shop::open(Reports::Tokens, wordy);
    let home = shop.home(6, PRICE);
    home.write("tale.md", &format!("{}\nBe brief.", include_str!("../../prompts/narrate.md")));
    for command in [
        "improve quiz.jsonl --edit solve --max-tokens 900 --seed 1 --held-out 0.2",
        "run quiz.jsonl --max-tokens 2000",
        "run quiz.jsonl --max-tokens 300 --method all --limit 2",
        "improve quiz.jsonl --edit narrate --candidate tale.md --max-tokens 2000",
        "trace quiz.jsonl --max-tokens 2000 --limit 1",
        "explain",
    ] {
        let most = home.lines(&format!("{command} --dry-run --jsonl"))[0]["most"].clone();
        let before = shop.account();
        home.command(command).output().unwrap();
        let after = shop.account();
        let spent = [
            ("calls", (after.calls - before.calls) as f64),
            ("prompt_tokens", (after.read - before.read) as f64),
            ("completion_tokens", (after.written - before.written) as f64),
            ("dollars", after.dollars - before.dollars),
        ];
        for (what, spent) in spent {
            assert!(
                spent > 0.0 && spent <= most[what].as_f64().unwrap(),
                "{command}: {spent} {what}, {most}"
            );
        }
    }
    let words = home.ok("run quiz.jsonl --method zero-shot --seed 9 --dry-run");
    assert!(words.contains("about $0.") && words.contains("at most        $1.07, 12 calls"), "{words}");
    assert!(home.ok("trace quiz.jsonl --seed 9 --dry-run").contains("at most        not known"));
}
