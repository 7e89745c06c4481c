//! The things to do to the sentence under the cursor, and to the parts of the story.

use std::ops::Range;

use super::findings::{Findings, propose_diagnosis, propose_samples};
use crate::analysis::counted;
use crate::text;
use crate::trial::{Counts, Part, StageId, StageName, StageSpec};
use crate::tui::commands::intervene::{self, ForkPoint};
use crate::tui::dialogs::{Item, Menu};
use crate::tui::editor::{self, Target};
use crate::tui::session::highlights;
use crate::tui::{Action, Session};
use crate::workspace::probe::blame::{Blame, StoryPart};
use crate::workspace::probe::trace::TraceFinding;

pub fn offer_for_sentence(session: &mut Session, findings: &Findings, cursor: usize) {
    let Some(finding) = findings.trace(session) else { return };
    let (trial, point, place) = (session.trial(), &finding.trace.points[cursor], finding.place(cursor));
    let (mut items, mut sentence) = (Vec::new(), "");
    if findings.lacks_diagnosis(session) && !findings.is_running(session) {
        let diagnose = |session: &mut Session| propose_diagnosis(session, false);
        items.push(Item::new("Find out why the trial failed", "", diagnose));
    }
    if let Some(stage) = point.part.stage(trial)
        && point.part != Part::Start
        && let Some(before) = stage.text(point.part.text_part()).get(..point.bytes.start)
    {
        sentence = stage.text(point.part.text_part()).get(point.bytes.clone()).unwrap_or("");
        if point.part == Part::Story {
            items.extend(cuts(session, stage.id, sentence_part(&finding, cursor), &place));
        }
        // A control's text may have no model that could go on with it.
        if stage.id.name != StageName::CONTROL || !stage.messages.is_empty() {
            let can_continue = session.shown.stored.context.continuable_thinking.contains(&stage.id);
            let keeps_thinking = can_continue && !finding.trace.skips_thinking;
            let part = point.part.text_part();
            let (call, before, name) = (stage.id, before.into(), place.clone());
            items.extend(forks(ForkPoint { call, part, before, keeps_thinking, name }, sentence));
        }
    }
    for (label, action) in [("Cut other parts…", Action::Blame), ("Measure the belief bars", Action::Trace)]
    {
        items.push(Item::new(label, "", move |session| session.screens.act(action)));
    }
    let mut menu = Menu::new(StageSpec::heading(&place), items);
    if !sentence.is_empty() {
        menu = menu.introduced(text::clip(&text::inline(sentence), 200));
    }
    session.screens.open(menu);
}

fn cut(label: String, call: StageId, cuts: Vec<Range<usize>>, name: String) -> Item {
    Item::new(label, "and solve once", move |session| intervene::cut(session, call, &cuts, name))
}

fn sentence_part(finding: &TraceFinding<'_>, point: usize) -> StoryPart {
    let name = format!("sentence {}", finding.trace.number(point));
    StoryPart { name, bytes: finding.trace.points[point].bytes.clone() }
}

fn cuts(session: &Session, call: StageId, part: StoryPart, place: &str) -> Vec<Item> {
    let (bytes, parts) = (part.bytes.clone(), vec![part]);
    let what = place.to_owned();
    let mut items = vec![
        cut("Cut it".into(), call, vec![bytes.clone()], format!("{place} cut")),
        Item::new("Sample without it", "many solves, beside the whole story", move |session| {
            propose_samples(session, Blame::of_parts(session.trial(), &what, parts));
        }),
    ];
    for span in highlights::all(session) {
        let is_longer = span.covers(bytes.start) && !span.whole_story && span.sentences != bytes;
        if call.name != StageName::CONTROL && is_longer {
            let technique = span.technique.words();
            let (label, name) = (format!("Cut its whole {technique}"), format!("one {technique} cut"));
            items.push(cut(label, call, vec![span.sentences.clone()], name));
        }
    }
    items
}

fn forks(point: ForkPoint, sentence: &str) -> [Item; 3] {
    let label = format!("written anew from {}", point.name);
    let (once, often, sentence) =
        ((point.clone(), label.clone()), (point.clone(), label), sentence.to_owned());
    [
        Item::new("Fork here", "the model writes anew", move |session| once.0.run(session, "", &once.1)),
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
        let part = |point: usize| sentence_part(&finding, point);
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
            let blame = Blame::of_highlights(session.trial(), highlights::all(session).into_iter());
            propose_samples(session, blame);
        }));
        let counts = Counts::of_spans(spans.iter().copied(), &all.techniques);
        for (technique, count) in counts.iter().filter(|(_, count)| *count > 0) {
            let own = spans.iter().filter(|span| span.technique == *technique);
            let cuts = own.map(|span| span.sentences.clone()).collect();
            let name = technique.words();
            items.push(cut(
                format!("Cut all {name} ({count} found)"),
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
