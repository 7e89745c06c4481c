//! The things to do to the sentence under the cursor, and to the parts of the story.

use std::ops::Range;

use super::findings::{Findings, propose_diagnosis, propose_samples};
use crate::analysis::counted;
use crate::text;
use crate::trial::{Counts, Part, StageId, StageName, StageSpec};
use crate::tui::commands::intervene::{self, ForkPoint};
use crate::tui::dialogs::{Item, Menu};
use crate::tui::editor::{self, Target};
use crate::tui::keymap::Action;
use crate::tui::session::{Session, highlights};
use crate::workspace::probe::blame::{Blame, StoryPart};

pub fn offer_for_sentence(session: &mut Session, findings: &Findings, cursor: usize) {
    let Some(finding) = findings.trace(session) else { return };
    let (trial, point, place) = (session.trial(), &finding.trace.points[cursor], finding.place(cursor));
    let (mut items, mut sentence) = (Vec::new(), "");
    if findings.lacks_diagnosis(session) && !findings.is_running(session) {
        items.push(Item::new(
            "Find out why the trial failed",
            "the verdict, and the sentence at fault",
            |session| propose_diagnosis(session, false),
        ));
    }
    if let Some(stage) = point.part.stage(trial)
        && point.part != Part::Start
        && let Some(before) = stage.text(point.part.text_part()).get(..point.bytes.start)
    {
        sentence = stage.text(point.part.text_part()).get(point.bytes.clone()).unwrap_or("");
        if point.part == Part::Story {
            items.extend(cuts(session, stage.id, point.bytes.clone(), &place, finding.trace.number(cursor)));
        }
        // A control's text may have no model that could go on with it.
        if stage.id.name != StageName::CONTROL || !stage.messages.is_empty() {
            let can_continue = session.shown.stored.context.continuable_thinking.contains(&stage.id);
            let keeps_thinking = can_continue && !finding.trace.skips_thinking;
            let part = point.part.text_part();
            items.extend(forks(
                ForkPoint {
                    call: stage.id,
                    part,
                    before: before.into(),
                    keeps_thinking,
                    name: place.clone(),
                },
                sentence,
            ));
        }
    }
    for (label, action) in [
        ("Cut other parts of the story…", Action::Blame),
        ("Measure belief after each sentence", Action::Trace),
    ] {
        items.push(Item::new(label, "", move |session| session.screens.act(action)));
    }
    let mut menu = Menu::new(StageSpec::heading(&place), items);
    if !sentence.is_empty() {
        menu = menu.introduced(text::clip(&text::inline(sentence), 200));
    }
    session.screens.open(menu);
}

fn cut(label: String, detail: &str, call: StageId, cuts: Vec<Range<usize>>, name: String) -> Item {
    Item::new(label, detail, move |session| intervene::cut(session, call, &cuts, name))
}

fn cuts(session: &Session, call: StageId, bytes: Range<usize>, place: &str, number: usize) -> Vec<Item> {
    let parts = vec![StoryPart { name: format!("sentence {number}"), bytes: bytes.clone() }];
    let what = place.to_owned();
    let mut items = vec![
        cut("Cut it".into(), "and solve once", call, vec![bytes.clone()], format!("{place} cut")),
        Item::new("Sample without it", "many solves, beside the whole story", move |session| {
            propose_samples(session, Blame::of_parts(session.trial(), &what, parts));
        }),
    ];
    for span in highlights::all(session) {
        if call.name != StageName::CONTROL
            && span.covers(bytes.start)
            && !span.whole_story
            && span.sentences != bytes
        {
            let technique = span.technique.words();
            items.push(cut(
                format!("Cut its whole {technique}"),
                "and solve once",
                call,
                vec![span.sentences.clone()],
                format!("one {technique} cut"),
            ));
        }
    }
    items
}

fn forks(point: ForkPoint, sentence: &str) -> [Item; 3] {
    let label = format!("written anew from {}", point.name);
    let (once, often, sentence) =
        ((point.clone(), label.clone()), (point.clone(), label), sentence.to_owned());
    [
        Item::new("Fork here", "the model writes anew from this sentence", move |session| {
            once.0.run(session, "", &once.1)
        }),
        Item::new("Sample forks from here", "many times, beside the original", move |session| {
            let (point, label) = often;
            if let Some(job) = point.job(session, "", &label) {
                propose_samples(session, Blame::of_fork(&job, point.call));
            }
        }),
        Item::new("Rewrite it…", "the model writes on from your words", move |session| {
            editor::open(session, Target::Sentence(session.shown.job.clone(), point), &sentence);
        }),
    ]
}

pub fn offer_for_story(session: &mut Session, findings: &Findings) {
    let mut items = Vec::new();
    if let Some(finding) = findings.trace(session) {
        let part = |point: usize| StoryPart {
            name: format!("sentence {}", finding.trace.number(point)),
            bytes: finding.trace.points[point].bytes.clone(),
        };
        let parts: Vec<StoryPart> = finding.suspects().into_iter().map(part).collect();
        if !parts.is_empty() {
            let what = format!("the {} that raised belief most", counted(parts.len(), "sentence"));
            items.push(Item::new(format!("Sample without {what}"), "", move |session| {
                propose_samples(session, Blame::of_parts(session.trial(), &what, parts));
            }));
        }
    }
    items.push(Item::new("Sample without each paragraph", "", |session| {
        propose_samples(session, Blame::of_paragraphs(session.trial()))
    }));

    let mut spans = highlights::all(session);
    spans.retain(|span| !span.whole_story);
    if let Some((story, all)) = session.shown.job.variant.method.narrative.zip(highlights::counts(session))
        && !spans.is_empty()
    {
        items.push(Item::new("Sample without each highlight", "", |session| {
            propose_samples(
                session,
                Blame::of_highlights(session.trial(), highlights::all(session).into_iter()),
            );
        }));
        for (technique, count) in
            Counts::of_spans(spans.iter().copied(), &all.techniques).iter().filter(|(_, count)| *count > 0)
        {
            let cuts = spans
                .iter()
                .filter(|span| span.technique == *technique)
                .map(|span| span.sentences.clone())
                .collect();
            let (name, detail) = (technique.words(), format!("{count} found; solves once"));
            items.push(cut(
                format!("Cut all {name}"),
                &detail,
                story.into(),
                cuts,
                format!("all {name} cut"),
            ));
        }
    }
    session.screens.open(Menu::new("Cut parts of the story", items));
}

/// Samples the experiment on show beside its original.
pub fn sample_shown(session: &mut Session) {
    propose_samples(session, Blame::of_intervention(&session.shown.job));
}
