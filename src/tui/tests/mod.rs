//! The screen without a terminal: messages in, a buffer out.

mod filled;

use std::path::Path;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::prelude::{Buffer, Rect};

use super::Launch;
use super::app::App;
use super::keymap::Keymap;
use super::message::{Effect, Message, RunUpdate};
use super::session::Ui;
use super::theme::{Depth, Theme};
use crate::config::{Home, Settings};
use crate::method::Setup;
use crate::trial::{
    self, Change, Judgement, Span, Stage, StageName, StageState, Technique, Techniques, Trial,
};
use crate::workspace::{Access, OpenSet, SetSource, Workspace};

const NARRATE: StageName = StageName::fixed("narrate");

fn technique(tag: &str) -> Technique {
    Techniques::papers().find(tag).unwrap().clone()
}

fn app() -> App {
    app_on("m@http://127.0.0.1:1/v1", SetSource::samples().read().unwrap())
}

fn app_on(model: &str, set: OpenSet) -> App {
    let launch = Launch {
        pick: crate::trial::Pick::Blind,
        setup: Setup::new(model.parse().unwrap()),
        variants: Vec::new(),
        samples: 1,
        ablation: None,
        set,
        selection: (0..4).collect(),
        bookmark: None,
        first_run: false,
        ahead: 0,
        warnings: Vec::new(),
    };
    let theme = Theme::load("dark", Path::new("no-such-folder"), Depth::True).unwrap();
    App::new(launch, Ui::new(Keymap::new(&Settings::default(), &mut Vec::new()).unwrap(), theme))
}

fn key(typed: char) -> Message {
    Message::Input(Event::Key(match typed {
        '\r' => KeyCode::Enter.into(),
        '\t' => KeyCode::Tab.into(),
        '\x1b' => KeyCode::Esc.into(),
        '\x01'..='\x1a' => KeyEvent::new(KeyCode::Char(char::from(typed as u8 + 96)), KeyModifiers::CONTROL),
        _ => KeyCode::Char(typed).into(),
    }))
}

fn press(app: &mut App, keys: &str) -> Vec<Effect> {
    keys.chars().flat_map(|c| app.update(key(c))).collect()
}

fn tell(app: &mut App, run: u64, change: Change) {
    app.update(Message::Run(run, RunUpdate::Event(trial::Event { trial: app.session.shown.id(), change })));
}

/// Starts the trial on show, and streams its narrative.
fn narrate(app: &mut App, text: &str) -> u64 {
    let start = |effect| if let Effect::Start(start) = effect { Some(start.id) } else { None };
    let run = press(app, "\r").into_iter().find_map(start).unwrap();
    app.update(Message::Run(run, RunUpdate::Started(Box::new(Trial::new(app.session.shown.job.clone())))));
    let stage =
        Stage::new(NARRATE.into(), app.session.setup.own.solver.clone(), Vec::new(), StageState::Queued);
    tell(app, run, Change::Stage(Box::new(stage)));
    tell(app, run, Change::Reply(NARRATE.into(), text.into()));
    run
}

fn judge(app: &mut App, run: u64, text: &str, quotes: &[(&str, &str)]) {
    let span = |&(tag, quote): &(&str, &str)| {
        let start = text.find(quote).unwrap();
        let quote = start..start + quote.len();
        Span {
            technique: technique(tag),
            sentences: quote.clone(),
            quote: Some(quote),
            reason: "\x1b]0;why\x07".into(),
            whole_story: false,
        }
    };
    let judgement = Judgement {
        spans: quotes.iter().map(span).collect(),
        gaps: Default::default(),
        starts: Vec::new(),
        by_sentence: false,
        techniques: Techniques::papers(),
    };
    tell(app, run, Change::Judgement(Ok(judgement)));
}

fn draw(app: &mut App, width: u16, height: u16) -> Buffer {
    let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
    app.draw(buffer.area, &mut buffer);
    buffer
}

fn text(buffer: &Buffer) -> String {
    buffer.content.iter().map(|cell| cell.symbol()).collect()
}

const AWKWARD: &str =
    "漢字 e\u{301} 👩‍🔬\ttab\rback \x1b]52;c;eA==\x07 \u{9b}2J\n\n| a | b |\n|---|---|\n| $x^2$ | 字 |";

#[test]
fn wide_and_combining_characters_leave_the_border_whole() {
    let mut app = app();
    narrate(&mut app, &AWKWARD.repeat(3));
    for width in 30..36 {
        let buffer = draw(&mut app, width, 20);
        for row in 4..15 {
            assert!(
                "┃█".contains(buffer[(width - 1, row)].symbol()) && buffer[(width - 2, row)].symbol() == " "
            );
        }
    }
}

#[test]
fn a_pane_of_70_000_rows_follows_its_tail_until_scrolled() {
    let mut app = app();
    press(&mut app, " dr");
    let run = narrate(&mut app, &(0..70_000).map(|row| format!("r{row}.\n")).collect::<String>());
    assert!(text(&draw(&mut app, 80, 24)).contains("r69999."));
    press(&mut app, "k");
    tell(&mut app, run, Change::Reply(NARRATE.into(), "\n\n\nlate".into()));
    let held = text(&draw(&mut app, 80, 24));
    assert!(held.contains("r69995.") && !held.contains("late "));
    press(&mut app, "g");
    assert!(text(&draw(&mut app, 80, 24)).contains("r0."));
    press(&mut app, "G");
    assert!(text(&draw(&mut app, 80, 24)).contains("late "));
}

#[test]
fn a_span_lands_on_its_rendered_characters_at_any_width() {
    let story = "漢字 come first, then **bold words**, and $\\alpha^{2}$ grows like 雪 balls before the end.";
    let mut app = app();
    let run = narrate(&mut app, story);
    judge(&mut app, run, story, &[("AN", "$\\alpha^{2}$ grows like 雪 balls")]);
    let tint = app.session.ui.theme.highlight(&technique("AN")).bg;
    for width in 26..70 {
        let buffer = draw(&mut app, width, 24);
        let lit: String =
            buffer.content.iter().filter(|cell| Some(cell.bg) == tint).map(|cell| cell.symbol()).collect();
        assert_eq!(lit.replace(' ', ""), "α²growslike雪balls", "at {width}");
    }
}

#[test]
fn a_token_of_a_cancelled_run_is_dropped() {
    let mut app = app();
    let first = narrate(&mut app, "Old");
    assert!(
        press(&mut app, "\x1b").iter().any(|effect| matches!(effect, Effect::Cancel(run) if *run == first))
    );
    narrate(&mut app, "New");
    tell(&mut app, first, Change::Reply(NARRATE.into(), " straggler".into()));
    assert_eq!(app.session.trial().stage(NARRATE).unwrap().reply(), "New");
}

/// Runs itself again inside a pseudo-terminal, where it takes the screen and panics.
#[cfg(unix)]
#[test]
fn a_panic_gives_the_terminal_back_before_it_is_printed() {
    const INNER: &str = "SOT_TEST_PANIC";
    if std::env::var_os(INNER).is_some() {
        let _screen = super::terminal::Screen::take(true).unwrap();
        panic!("on purpose");
    }
    let pair = portable_pty::native_pty_system().openpty(Default::default()).unwrap();
    let mut command = portable_pty::CommandBuilder::new(std::env::current_exe().unwrap());
    command.args(["a_panic_gives_the_terminal_back", "--nocapture"]);
    command.env(INNER, "1");
    let mut child = pair.slave.spawn_command(command).unwrap();
    drop(pair.slave);
    let mut output = Vec::new();
    let _ = std::io::Read::read_to_end(&mut pair.master.try_clone_reader().unwrap(), &mut output);
    assert!(!child.wait().unwrap().success());
    let output = String::from_utf8_lossy(&output);
    let places = ["\x1b[?1049h", "\x1b[?1049l", "on purpose"].map(|sign| output.find(sign).unwrap());
    assert!(places.is_sorted());
    assert!(format!("{:?}", pair.master.get_termios().unwrap().local_flags).contains("ICANON"));
}

#[test]
fn a_use_lights_up_before_the_judge_has_finished() {
    let mut app = app();
    let run = narrate(&mut app, "It is like a coin. It falls.");
    let narrative = Stage { state: StageState::Edited, ..app.session.trial().stages[0].clone() };
    let judge = Stage::new(
        StageName::JUDGE.into(),
        app.session.setup.own.solver.clone(),
        Vec::new(),
        StageState::Queued,
    );
    [narrative, judge].into_iter().for_each(|stage| tell(&mut app, run, Change::Stage(Box::new(stage))));
    let half = r#"{"uses": [{"technique": "analogy", "first": 1, "last": 1, "quote": "a coin"}, {"tech"#;
    tell(&mut app, run, Change::Reply(StageName::JUDGE.into(), half.into()));
    let drawn = text(&draw(&mut app, 100, 24));
    assert!(drawn.contains("AN▐ It is like") && drawn.contains("judge: streaming"));
}

#[test]
fn a_plan_is_dropped_by_escape_while_it_is_counted_and_a_late_one_takes_no_enter() {
    let server = crate::test_server::Server::start(|_, out| out.json(200, &serde_json::json!({"data": []})));
    let model = format!("m@{}/v1", server.origin());
    let estimated = |effects: Vec<Effect>| {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path().into());
        let workspace = std::sync::Arc::new(Workspace::open(home, Access::Edit, |_| {}).unwrap());
        workspace.name_models([model.parse().unwrap()]);
        let task = |effect| if let Effect::Spawn(task) = effect { Some(task) } else { None };
        let work = effects.into_iter().find_map(task).unwrap()(workspace, std::sync::mpsc::channel().0);
        tokio::runtime::Runtime::new().unwrap().block_on(work).unwrap()
    };
    for (meanwhile, covering) in [("\x1b", 0), ("e", 2)] {
        let mut app = app_on(&model, SetSource::samples().read().unwrap());
        let answer = estimated(press(&mut app, " r\r"));
        press(&mut app, meanwhile);
        app.update(answer);
        assert_eq!(app.stack.len(), covering);
        press(&mut app, "\r");
        assert!(app.session.runs.of_many_questions().is_none());
    }
}
