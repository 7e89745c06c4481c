//! The HTML report: one page with the tables, every trial and the variants. The page has no script, and its policy
//! forbids every request.

pub(super) mod passage;
mod question;
mod table;
mod variants;

use std::io::Write;

use anyhow::Result;
use minijinja::{Value, context};

use super::{Contents, GENERATOR, templates};
use crate::analysis::{BorrowedStories, ScopedResults, TrialSource};
use crate::trial::{MAX_TECHNIQUES, Summary, Techniques};
use question::QuestionRenderer;

/// The red, green and blue of each technique's highlights, by the technique's position.
const COLOURS: [&str; MAX_TECHNIQUES] = [
    "50 130 220",
    "40 170 110",
    "235 170 20",
    "165 100 230",
    "230 90 120",
    "20 185 200",
    "240 110 40",
    "150 190 30",
    "220 70 210",
    "90 90 245",
    "165 120 85",
    "125 135 150",
];

/// Each thread holds the texts of one question, and all read the store through one connection.
const MOST_THREADS: usize = 4;

/// Writes the page a few questions at a time, so that the texts of the other questions are not in memory.
pub fn write(
    contents: &Contents,
    study: &[ScopedResults],
    source: &dyn TrialSource,
    trials_by_set: Vec<Vec<&Summary>>,
    out: &mut dyn Write,
) -> Result<()> {
    let templates = templates::load()?;
    let mut renderers = Vec::new();
    let mut notes = Vec::new();
    let mut questions_before = 0;
    for ScopedResults { results, scope } in study {
        let borrowed = BorrowedStories::find(results, scope, source)?;
        notes.extend(scope.notes(results).into_iter().chain(borrowed.note_on_texts()));
        let names_set = study.len() > 1;
        renderers.push(QuestionRenderer {
            templates: &templates,
            results,
            source,
            borrowed,
            questions_before,
            names_set,
        });
        questions_before += results.questions.len();
    }
    let top = context! {
        set => &contents.set,
        answers => Vec::from_iter(contents.answers().iter().map(|answer| answer.replace('`', ""))),
        reminder => contents.reminder,
        reports => reports(contents),
        techniques => techniques(contents),
        notes,
    };
    // Each part is rendered before it is written, so that a closed pipe is an `io::Error` and not a template's.
    out.write_all(templates.get_template("reports.html")?.render(top)?.as_bytes())?;
    for (renderer, trials) in renderers.iter().zip(trials_by_set) {
        write_questions(renderer, trials, out)?;
    }
    let variants = Value::from_iter(contents.variants.iter().map(|named| variants::variant(named)));
    let bottom = context! { variants, generator => GENERATOR };
    Ok(out.write_all(templates.get_template("variants.html")?.render(bottom)?.as_bytes())?)
}

fn write_questions(
    renderer: &QuestionRenderer,
    mut trials: Vec<&Summary>,
    out: &mut dyn Write,
) -> Result<()> {
    trials.sort_by_key(|trial| trial.question);
    let by_question = Vec::from_iter(trials.chunk_by(|a, b| a.question == b.question));
    let thread_count = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    for questions in by_question.chunks(thread_count) {
        std::thread::scope(|threads| {
            let started =
                Vec::from_iter(questions.iter().map(|trials| threads.spawn(|| renderer.render(trials))));
            for thread in started {
                let html = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                out.write_all(html.as_bytes())?;
            }
            anyhow::Ok(())
        })?;
    }
    Ok(())
}

fn reports(contents: &Contents) -> Vec<Value> {
    let mut reports = Vec::new();
    for tables in contents.tables.chunk_by(|a, b| a.report == b.report) {
        let name = tables[0].report.name();
        reports.push(context! { name, tables => Value::from_iter(tables.iter().map(|one| table::table(one, &contents.title(one)))) });
    }
    reports
}

fn techniques(contents: &Contents) -> Vec<Value> {
    let asked_for = contents.variants.iter().flat_map(|named| &named.variant.techniques);
    let mut techniques = Vec::new();
    for technique in Techniques::papers_and(asked_for).iter() {
        let colour = COLOURS[technique.position() % MAX_TECHNIQUES];
        techniques.push(context! { tag => technique.tag(), words => technique.words(), colour });
    }
    techniques
}
