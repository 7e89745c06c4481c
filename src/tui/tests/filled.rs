//! Every screen on a store with trials, with each effect answered before the next key.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, mpsc};

use serde_json::json;

use super::{AWKWARD, app_on, draw, key, text};
use crate::config::Home;
use crate::method::Library;
use crate::test_server::Server;
use crate::tui::app::App;
use crate::tui::message::{Effect, Message};
use crate::tui::session::View;
use crate::tui::views::read::ReadView;
use crate::tui::worker::runs;
use crate::workspace::{Access, Limits, SetSource, Workspace};

/// The keys that lead to each screen from the trial, and words that only it shows.
const SCREENS: [(&str, &str); 40] = [
    ("", "Narrative ━"),
    ("zl", "analogy · 1 of"),
    ("c", "its prompt differs"),
    ("?", "Help ━"),
    (":", "What do you want to do?"),
    ("/a", "search: a"),
    (" ", "experiments ›"),
    (" hj", "2 highlights found"),
    (" dp", "Parameters"),
    (" hs", "two sets of highlights"),
    (" hl", "2 undecided"),
    (" hr1j3<d2", "Review 1 of 4"),
    (" hly hsl", "differs on"),
    ("w\x1b\r", "Fork here"),
    (" eb\r", "if stopped after each sentence"),
    ("w\x1b\t", "The set's explanation"),
    (" ec\r\r", "Without the whole story"),
    (" s es\r", "The original"),
    ("r", "Results ━"),
    (" ts", "score of those run"),
    (" tb", "every pair"),
    (" tj", "Show the counts of"),
    (" a2\r", "analogy alone"),
    (" a4\r", "the solver gets"),
    (" a4jjj\r", "Control ━"),
    (" cx\rrG", "Causes"),
    (" ce1", "a cause on each line"),
    ("e", "placeholders"),
    ("e\t\tj", "Current"),
    ("e Be bold.\x14\r", "Cannot tell"),
    ("e\x10\r", "Rejected"),
    (" w", "Your own question"),
    ("tjjjjj\r", "To add one"),
    ("m\r", "narrator+solver"),
    ("mjjj\rG\rmine\r", "Calls in a trial"),
    ("mjjj\r7\x1b\r", "Stages"),
    ("mjjj\rGkk\r\x1b\r", "Clarification  Critique"),
    (" r\t", "random-N"),
    (" v\r", "Hide it"),
    (" f", "Add a filter"),
];

struct Bench {
    app: App,
    workspace: Arc<Workspace>,
    runtime: tokio::runtime::Runtime,
    server: Server,
    _home: tempfile::TempDir,
}

impl Bench {
    /// With two wordings of the narrator's prompt run on four questions, and the second in force.
    fn new() -> Self {
        let server = Server::start(|request, out| {
            let found =
                |name| json!({"technique": name, "first": 1, "last": 1, "quote": "字", "reason": AWKWARD});
            match request.body.get("response_format") {
                _ if request.method == "GET" => out.json(200, &json!({"data": [{"id": "m"}]})),
                Some(_) if request.prompt().contains("<stage") => {
                    let edits = [
                        json!({"new": "Take care.", "reason": AWKWARD}),
                        json!({"old": AWKWARD, "new": AWKWARD}),
                    ];
                    out.say(&json!({"cause": "arithmetic", "answer": "yes", "quote": "字", "reason": AWKWARD, "edits": edits}).to_string())
                }
                Some(_) => out.say(&json!({"uses": [found("analogy"), found("metaphor")]}).to_string()),
                None => out.say(&format!(
                    "{AWKWARD}\n\n{}\n\nAnswer: {}",
                    request.body["seed"],
                    ["A", "B", "C"][request.prompt().len() % 3]
                )),
            }
        });
        let home = tempfile::tempdir().unwrap();
        let settings =
            format!("encoder = 'none'\n[servers.box]\nurl = '{}/v1'\npaid = false", server.origin());
        std::fs::write(home.path().join("settings.toml"), settings).unwrap();
        let workspace =
            Workspace::open(Home::at(home.path().into()), Access::Run(Limits::default()), |_| {}).unwrap();
        workspace.name_models(["box:m".parse().unwrap()]);
        let mut app = app_on("box:m", workspace.open_set(&SetSource::samples()).unwrap());
        app.session.setup.on_disk = Library::read(workspace.home.prompts()).unwrap();
        app.session.setup.own.use_library(app.session.setup.on_disk.clone());
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let mut bench = Self { app, workspace: workspace.into(), runtime, server, _home: home };
        bench.press(" r\r\re Be brief.\x13 r\r\r\x1b");
        let results = &bench.app.session.selection.results;
        assert_eq!((results.variants.len(), results.trials.len()), (2, 8));
        bench
    }

    fn press(&mut self, keys: &str) {
        keys.chars().for_each(|c| self.send([key(c)].into()));
    }

    fn send(&mut self, mut messages: VecDeque<Message>) {
        while let Some(message) = messages.pop_front() {
            for effect in self.app.update(message) {
                messages.extend(self.answer(effect));
            }
        }
    }

    fn answer(&mut self, effect: Effect) -> Vec<Message> {
        let (workspace, (sender, sent)) = (self.workspace.clone(), mpsc::channel());
        let results = |name: &str| Ok(Some(Message::Results(self.workspace.results(name)?.into())));
        let answer = match effect {
            Effect::Task(_, task) => task(&workspace),
            // Discovery would ask servers that this test did not start.
            Effect::Spawn(_) if std::mem::take(&mut self.app.session.setup.servers.searching) > 0 => Ok(None),
            Effect::Spawn(task) => self.runtime.block_on(task(workspace, sender)).map(Some),
            Effect::Start(start) => {
                self.runtime.block_on(runs::run(workspace, *start, sender, mpsc::channel().0));
                results(&self.app.session.selection.set.name)
            }
            Effect::Follow(_) => results(&self.app.session.selection.set.name),
            Effect::Terminal(_) | Effect::Cancel(_) | Effect::Pause(_) => Ok(None),
        };
        sent.try_iter().chain(answer.unwrap_or_else(|error| Some(Message::failed(error)))).collect()
    }

    fn screen(&mut self) -> String {
        text(&draw(&mut self.app, 120, 36))
    }

    /// Back to the trial of the method that it began with.
    fn leave(&mut self) {
        self.press("\x1b\x1b\x1b\x1b\x1b\x1b");
        self.press("mjjj\r1\x1b");
        self.app.session.screens.with(|view: &mut ReadView, _| *view = ReadView::new());
        self.press("\x1b");
    }
}

#[test]
fn every_screen_draws_at_any_size_without_a_control_character() {
    let mut bench = Bench::new();
    for (keys, words) in SCREENS {
        bench.press(keys);
        assert!(bench.screen().contains(words), "{keys:?}: {}", bench.screen());
        for (width, height) in [1, 2, 23, 24, 25, 60, 131]
            .into_iter()
            .flat_map(|width| [1, 8, 9, 14, 40].map(|height| (width, height)))
        {
            let drawn = text(&draw(&mut bench.app, width, height));
            assert!(!drawn.contains(char::is_control), "{keys:?} at {width}×{height}: {drawn:?}");
        }
        bench.leave();
    }
}

#[test]
fn no_run_of_keys_on_any_screen_panics_or_makes_a_call_without_being_asked() {
    let (mut bench, mut random) = (Bench::new(), fastrand::Rng::with_seed(7));
    let browsing: Vec<char> = "npfwrcjkhlgGzt?\t\x1b".chars().collect();
    let mut views = BTreeSet::new();
    for (keys, _) in SCREENS {
        bench.press(keys);
        for _ in 0..40 {
            let (key, calls) = (*random.choice(&browsing).unwrap(), bench.server.calls().len());
            bench.press(&key.to_string());
            assert_eq!(bench.server.calls().len(), calls, "{key:?} after {keys:?}");
            draw(&mut bench.app, random.u16(20..140), random.u16(6..40));
            views.insert(bench.app.session.ui.view.title());
        }
        bench.leave();
    }
    assert_eq!(views.len(), View::ALL.len());
}

#[test]
fn a_question_about_cost_that_opens_after_another_key_takes_no_enter() {
    let mut bench = Bench::new();
    let calls = bench.server.calls().len();
    bench.send([key('w'), key('j')].into());
    assert!(bench.screen().contains("to make"), "{}", bench.screen());
    bench.press("\r");
    assert_eq!(bench.server.calls().len(), calls);
}
