//! A scripted model that knows the built-in prompts.

use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

use crate::server::{Received, Responder, Server};

pub const STORY: &str = "Start with one nucleus, and leave the rest for later.\n\nIt is **like a coin** tossed every six hours.\n\nYou could count the tosses, or follow the curve.";

pub struct Model(Server);

pub fn stage(request: &Received) -> &'static str {
    let prompt = request.prompt();
    let signs = [
        ("analyst of narratives", "judge"),
        ("final answer alone", "follow-up"),
        ("\"Best: N\"", "vote"),
        ("\"Score: N\"", "score"),
        ("explorer who gathers", "clarify"),
        ("science communication", "narrate"),
    ];
    signs.into_iter().find(|(sign, _)| prompt.contains(sign)).map_or("solve", |(_, stage)| stage)
}

pub fn seed(request: &Received) -> u64 {
    request.body["seed"].as_u64().unwrap()
}

/// As with a real model, another seed gives other words.
pub fn usual(request: &Received) -> String {
    let found = |technique, sentence, quote| json!({"technique": technique, "first": sentence, "last": sentence, "quote": quote, "reason": format!("It reads as {technique}.")});
    match stage(request) {
        "judge" => json!({"uses": [found("analogy", 2, "like a coin"), found("branching", 3, "count the tosses"), found("metaphor", 2, "a coin tossed")]}).to_string(),
        "clarify" => format!("Exponential decay, take {}.", seed(request)),
        "narrate" => format!("{STORY} Take {}.", seed(request)),
        "vote" => "Best: 2".into(),
        "score" => format!("Score: {}", seed(request) % 11),
        _ => "Three half-lives have passed.\n\nAnswer: C".into(),
    }
}

impl Model {
    pub fn usual() -> Self {
        Self::saying(usual)
    }

    pub fn saying(reply: impl Fn(&Received) -> String + Send + Sync + 'static) -> Self {
        Self::scripted(move |request, out| out.say(&reply(request)))
    }

    pub fn scripted(script: impl Fn(&Received, &mut Responder) + Send + Sync + 'static) -> Self {
        Self::listing(json!([{"id": "m"}, {"id": "other"}]), script)
    }

    /// A server that its list of models shows to be llama.cpp's.
    pub fn self_hosted(script: impl Fn(&Received, &mut Responder) + Send + Sync + 'static) -> Self {
        Self::listing(json!([{"id": "m", "owned_by": "llamacpp"}]), script)
    }

    fn listing(models: Value, script: impl Fn(&Received, &mut Responder) + Send + Sync + 'static) -> Self {
        Self(Server::start(move |request, out| match request.method.as_str() {
            "POST" => script(request, out),
            _ if request.path.ends_with("/v1/models") => out.json(200, &json!({"data": models})),
            _ => out.json(404, &json!({})),
        }))
    }

    pub fn url(&self) -> String {
        format!("{}/v1", self.0.origin())
    }

    pub fn spec(&self) -> String {
        format!("m@{}", self.url())
    }

    pub fn calls(&self) -> Vec<Received> {
        self.0.calls()
    }

    pub fn stages(&self) -> Vec<&'static str> {
        self.calls().iter().map(stage).collect()
    }
}

/// Holds a scripted reply in mid-stream until the test lets it go on.
#[derive(Clone, Default)]
pub struct Latch(Arc<(Mutex<bool>, Condvar)>);

impl Latch {
    pub fn open(&self) {
        *self.0.0.lock().unwrap() = true;
        self.0.1.notify_all();
    }

    pub fn wait(&self) {
        drop(self.0.1.wait_while(self.0.0.lock().unwrap(), |open| !*open));
    }
}

/// Polls until `done`. The limit only keeps a broken test from hanging.
pub fn until(mut done: impl FnMut() -> bool) -> bool {
    (0..if std::env::var_os("CI").is_some() { 12_000 } else { 3000 }).any(|_| {
        done() || {
            std::thread::sleep(Duration::from_millis(10));
            false
        }
    })
}
