//! The budget against a server that keeps its own account.

use std::sync::{Arc, Mutex};

use futures_util::future::join_all;
use serde_json::json;
use tokio::sync::Notify;

use crate::method::Halt;
use crate::model::{Bodies, Client};
use crate::question::Question;
use crate::test_server::{Received, Responder, Server};
use crate::trial::Job;
use crate::workspace::run::scripted::{options, question, setup};
use crate::workspace::run::{Engine, NamedModels, Spending, lock};
use crate::workspace::store::Store;

const TRIALS: usize = 24;
const CAP: u32 = 300;
const DOLLARS_A_TOKEN: f64 = 1e-4;
/// The cap, and a token for each byte of a prompt.
const WORST_CASE: f64 = (CAP + 250) as f64 * DOLLARS_A_TOKEN;

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Whole,
    HiddenThinking,
    Filtered,
    FailsWithUsage,
    RefusedWithUsage,
    DecimalCounts,
    Overloaded,
    Limited,
    WholeWithoutUsage,
    HiddenThinkingWithoutUsage,
    Breaks,
    BreaksBeforeText,
    BreaksAfterCost,
    LimitedInStream,
    Cancelled,
}

use Fate::*;

const REPORTED: [Fate; 8] =
    [Whole, RefusedWithUsage, DecimalCounts, HiddenThinking, Filtered, FailsWithUsage, Overloaded, Limited];
const UNREPORTED: [Fate; 7] = [
    BreaksAfterCost,
    LimitedInStream,
    WholeWithoutUsage,
    HiddenThinkingWithoutUsage,
    Breaks,
    BreaksBeforeText,
    Cancelled,
];

#[derive(Clone, Copy, Debug, Default)]
struct Account {
    charged: f64,
    reported: f64,
}

struct Shop {
    fates: Vec<Fate>,
    /// Once it has charged this much, every reply is as long as the cap.
    turns_long_at: f64,
    random: Mutex<fastrand::Rng>,
    account: Mutex<Account>,
    /// One for each trial.
    cancellers: Vec<Notify>,
}

impl Shop {
    fn serve(&self, request: &Received, out: &mut Responder) {
        let (fate, written) = {
            let mut random = lock(&self.random);
            (*random.choice(&self.fates).unwrap(), random.u32(5..=CAP))
        };
        let written = if lock(&self.account).charged >= self.turns_long_at { CAP } else { written };
        match fate {
            Overloaded => return out.json(503, &json!({"error": {"message": "overloaded"}})),
            Limited => return out.head(429, &[("Retry-After", "0.001")]),
            _ => {}
        }
        let read = request.prompt().len() as u32 / 3;
        let dollars = f64::from(read + written) * DOLLARS_A_TOKEN;
        {
            let mut account = lock(&self.account);
            account.charged += dollars;
            account.reported += if REPORTED.contains(&fate) { dollars } else { 0.0 };
        }
        if fate == RefusedWithUsage {
            return out.json(400, &json!({"error": {"message": "filtered"}, "usage": {"cost": dollars}}));
        }
        out.start_stream();
        let words = if fate == HiddenThinkingWithoutUsage { 1 } else { written };
        if ![Filtered, BreaksBeforeText, LimitedInStream].contains(&fate) {
            out.token(&format!("{}\nAnswer: C", "so ".repeat(words as usize)));
        }
        let shown = if fate == HiddenThinking { 1 } else { written };
        let usage =
            json!({"prompt_tokens": read, "completion_tokens": shown, "total_tokens": read + written});
        let (finish, usage) = match fate {
            Breaks | BreaksBeforeText => return,
            Cancelled => {
                let trial: usize = request.prompt().split('#').nth(1).unwrap().parse().unwrap();
                self.cancellers[trial].notify_one();
                return out.wait_for_close();
            }
            BreaksAfterCost => {
                let chunk = json!({"choices": [{"delta": {"content": "."}}], "usage": {"cost": dollars}});
                out.write(format!("data: {chunk}\n\n"));
                return;
            }
            LimitedInStream => {
                out.write(format!("data: {}\n\n", json!({"error": {"code": 429}})));
                return;
            }
            DecimalCounts => {
                ("stop", json!({"prompt_tokens": f64::from(read), "completion_tokens": f64::from(written)}))
            }
            Filtered => ("content_filter", usage),
            FailsWithUsage => ("error", usage),
            WholeWithoutUsage | HiddenThinkingWithoutUsage => ("stop", json!(null)),
            _ => ("stop", usage),
        };
        let last = json!({"choices": [{"delta": {}, "finish_reason": finish}], "usage": usage});
        out.write(format!("data: {last}\n\ndata: [DONE]\n\n"));
    }
}

struct Ending {
    shown: Spending,
    /// The budget kept some trial from its end.
    is_stopped: bool,
}

async fn spend(shop: Arc<Shop>, budget: f64, concurrency: usize) -> Ending {
    let serving = shop.clone();
    let server = Server::start(move |request, out| match request.method.as_str() {
        "POST" => serving.serve(request, out),
        _ => out.json(200, &json!({"data": [{"id": "m"}]})),
    });
    let price = DOLLARS_A_TOKEN * 1e6;
    let settings = format!(
        "[box]\nurl = '{}/v1'\nbackoff = 0.0001\nretries = 4\nprice = {{ input = {price}, output = {price} }}",
        server.origin()
    );
    let folder = tempfile::tempdir().unwrap();
    let client = Client::new(&toml::from_str(&settings).unwrap(), folder.path().join("adaptations.json"));
    let (store, _) = Store::open(&folder.path().join("results.db"), &Bodies::default()).unwrap();
    let engine =
        Engine::new(store, Arc::new(client.unwrap()), NamedModels::any().into(), concurrency, Some(budget));
    let mut setup = setup("zero-shot");
    setup.max_tokens = Some(CAP);
    let options = options();
    let trial = async |(number, canceller): (usize, &Notify)| {
        let question = Question { text: format!("What is #{number}#?"), ..question() };
        tokio::select! {
            ended = engine.run(Job::new(setup.variant().into(), question.into()), None, &options) => ended.halt,
            () = canceller.notified() => None,
        }
    };
    let halts = join_all(shop.cancellers.iter().enumerate().map(&trial)).await;
    let is_stopped = halts.iter().any(|halt| matches!(halt, Some(Halt::Budget(_))));
    Ending { shown: engine.budget.settled().await, is_stopped }
}

#[tokio::test]
async fn under_any_faults_and_cancellations_the_budget_is_never_passed_and_what_is_reported_is_shown() {
    let (mut stopped, mut exact) = (0, 0);
    for seed in 0..120 {
        let mut random = fastrand::Rng::with_seed(seed);
        let possible = if seed % 3 == 0 { REPORTED.to_vec() } else { [&REPORTED[..], &UNREPORTED].concat() };
        let fates: Vec<Fate> = (0..random.usize(1..6)).map(|_| *random.choice(&possible).unwrap()).collect();
        let (budget, concurrency) = (random.f64() * 0.6 + 0.01, random.usize(1..=12));
        let shop = Arc::new(Shop {
            fates,
            turns_long_at: random.f64() * 2.0 * budget,
            random: random.into(),
            account: Mutex::default(),
            cancellers: (0..TRIALS).map(|_| Notify::new()).collect(),
        });
        let Ending { shown, is_stopped } = spend(shop.clone(), budget, concurrency).await;
        let account = *lock(&shop.account);
        let holds = |smaller: f64, larger: f64| {
            assert!(smaller <= larger + 1e-9, "seed {seed}, budget {budget}: {account:?}, {shown:?}");
        };
        holds(account.charged, budget);
        holds(account.reported, shown.dollars);
        holds(account.charged, shown.dollars + shown.uncertain);
        if account.reported == account.charged {
            holds(shown.dollars + shown.uncertain, account.charged);
            exact += 1;
        }
        holds(shown.dollars + shown.uncertain, budget);
        if is_stopped {
            holds(budget - WORST_CASE, shown.dollars + shown.uncertain);
            stopped += 1;
        }
    }
    assert!(stopped >= 40 && exact >= 40, "{stopped} runs reached their budget, and {exact} had all usage");
}
