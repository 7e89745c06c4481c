//! `Client` against scripted servers on loopback.

mod adapting;
mod charges;
mod discovery;
mod faults;
mod probabilities;
mod quirks;
mod real_model;
mod requests;
mod thinking;

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::model::{Basis, Charge, ErrorKind, Finish, Message, Role, Status};
use crate::test_server::{Received, Responder, Server as Scripted};

/// A server that lists `list`, and gives `script` each chat request with its number from zero.
fn serve_listing(
    list: Value,
    script: impl Fn(usize, &Received, &mut Responder) + Send + Sync + 'static,
) -> Scripted {
    let calls = AtomicUsize::new(0);
    Scripted::start(move |request, out| match request.body.get("messages") {
        Some(_) => script(calls.fetch_add(1, Ordering::SeqCst), request, out),
        None => out.json(200, &list),
    })
}

fn serve(script: impl Fn(usize, &Received, &mut Responder) + Send + Sync + 'static) -> Scripted {
    serve_listing(json!({"data": [{"id": "m"}]}), script)
}

fn refuse(out: &mut Responder, status: u16, message: &str) {
    out.json(status, &json!({"error": {"message": message}}));
}

fn request() -> Request {
    let messages = vec![Message { role: Role::User, content: "Why?".into() }];
    Request { messages, temperature: 0.5, top_p: 1.0, max_tokens: 8000, seed: 7, ..Request::default() }
}

struct Caller {
    models: Client,
    spec: ModelSpec,
    home: TempDir,
}

/// What a call gave, and what it showed along the way.
struct Watched {
    result: Result<Completion, ModelError>,
    text: String,
    statuses: Vec<Status>,
    charges: Vec<Charge>,
}

#[derive(Default)]
struct Charges(Mutex<Vec<Charge>>);

impl Meter for Charges {
    fn admit(&self) -> BoxFuture<'_, bool> {
        Box::pin(async { true })
    }

    fn charge(&self, charge: Charge) {
        self.0.lock().unwrap().push(charge);
    }
}

impl Caller {
    /// For the model `m` on `server`, which the settings call `name` and further describe by `more`.
    fn named(name: &str, server: &Scripted, more: &str) -> Self {
        let table = format!("[{name}]\nurl = '{}/v1'\nbackoff = 0.001\n{more}", server.origin());
        Self::with(&table, &format!("{name}:m"), TempDir::new().unwrap())
    }

    fn new(server: &Scripted, more: &str) -> Self {
        Self::named("box", server, more)
    }

    fn by_url(server: &Scripted) -> Self {
        Self::with("", &format!("m@{}/v1", server.origin()), TempDir::new().unwrap())
    }

    fn with(tables: &str, spec: &str, home: TempDir) -> Self {
        let models =
            Client::new(&toml::from_str(tables).unwrap(), home.path().join("new/adaptations.json")).unwrap();
        Self { models, spec: spec.parse().unwrap(), home }
    }

    async fn watch(&self, request: &Request) -> Watched {
        let (mut text, mut statuses) = (String::new(), Vec::new());
        let mut show = |event: Progress<'_>| match event {
            Progress::Reply(new) | Progress::Reasoning(new) => text.push_str(new),
            Progress::Restart => text.clear(),
            Progress::Status(status) => statuses.push(status),
        };
        let charges = Charges::default();
        let bodies = self.models.bodies();
        let thinking_fields = bodies.thinking_of(&self.spec, request.thinking);
        let request = &Request { body: bodies.of(&self.spec), thinking_fields, ..request.clone() };
        let result = self.models.complete(&self.spec, request, &charges, &mut show).await;
        Watched { result, text, statuses, charges: charges.0.into_inner().unwrap() }
    }

    async fn ask(&self) -> Result<Completion, ModelError> {
        self.watch(&request()).await.result
    }
}

#[track_caller]
fn assert_fails(result: Result<Completion, ModelError>, kind: ErrorKind, phrases: &[&str]) {
    let error = result.unwrap_err();
    assert!(error.kind == kind && phrases.iter().all(|phrase| error.message.contains(phrase)), "{error:?}");
}

#[test]
fn a_call_can_move_between_threads() {
    fn send<T: Send>(_: T) {}
    let client = Caller::with("", "ollama:m", TempDir::new().unwrap());
    send(client.ask());
    send(client.models.discover(Reach::Local, &[]));
}

#[test]
fn an_unknown_server_gets_the_nearest_name() {
    let client = Caller::with("", "builtin", TempDir::new().unwrap());
    let check = |spec: &str| client.models.check(&spec.parse().unwrap(), Thinking::Default);
    assert_eq!(check("groq:m"), Ok(()));
    assert!(check("olama:llama3:70b").unwrap_err().to_string().contains("did you mean `ollama:llama3:70b`?"));
    assert!(check("llama3:70b").unwrap_err().to_string().contains("as in `ollama:llama3:70b`"));
}

#[test]
fn bad_settings_are_refused_with_the_next_step() {
    for (table, hint) in [
        ("[olama]\nwindow = 1", "did you mean `ollama`?"),
        ("[box]\nurl = 'http://box'\nlike = 'vlm'", "did you mean `vllm`?"),
        ("[builtin]\nurl = 'http://box'", "rename it"),
        ("[box]\nurl = 'box:8000'", "http://"),
        ("[box]\nurl = 'http://me:hunter2@box'", "key-env"),
        ("[groq]\nkey-env = 'sk-hunter2'", "not the key"),
        ("[groq]\nkey-command = 'echo \"hunter2'", "unclosed quote"),
        ("[groq]\nheaders = { x = \"hunter2\\n\" }", "one line"),
        ("[groq]\ntimeout = -1", "seconds"),
        ("[groq]\nbackoff = nan", "seconds"),
        ("[groq]\nconcurrency = 0", "at least 1"),
        ("[groq]\nprice = { input = -1, output = 1 }", "zero or more"),
        ("[ollama]\nbody.options.temperature = 0", "--temperature"),
    ] {
        let error = Client::new(&toml::from_str(table).unwrap(), PathBuf::new()).err().unwrap().to_string();
        assert!(
            error.starts_with("[servers.") && error.contains(hint) && !error.contains("hunter2"),
            "{error}"
        );
    }
}
