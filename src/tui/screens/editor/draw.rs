//! The text area, beside a preview of what its text will become.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::widgets::Widget;

use super::{Editor, Target, file_preview};
use crate::method;
use crate::method::analyst::{ListedCause, listed_causes};
use crate::prompt::Template;
use crate::question::{self, letter};
use crate::text::{self, Mode};
use crate::trial::{StageName, StageSpec};
use crate::tui::session::{Editable, Session};
use crate::tui::widgets::{Canvas, Frame, Goal, Passage, Reader, halves, words};

const QUESTION_FORM: &str = "Type or paste a question. Options and the gold answer are optional:\n\n\
    Which is a noble gas?\nA) nitrogen\nB) argon\nAnswer: B\n\nFor a number, end with a line such as Answer: 2.5. \
    Without an answer the question is unscored.";

pub fn draw(canvas: &mut Canvas<'_>, editor: &mut Editor, area: Rect) {
    let (session, theme) = (canvas.session, canvas.theme);
    let [left, right] = if area.width >= 100 {
        halves(area)
    } else {
        Layout::vertical([Constraint::Fill(3), Constraint::Fill(2)]).areas(area)
    };
    let text = editor.text();
    let (title, footer, passages) = match &editor.target {
        Target::Editable(Editable::Prompt { stage, .. }) if stage.name == StageName::SYSTEM => (
            "System message".into(),
            "empty: none is sent".into(),
            prompt(session, &editor.saved, &mut editor.preview, stage, &text),
        ),
        Target::Editable(Editable::Prompt { name, stage }) if stage.rules.offered.is_empty() => (
            format!("{name}.md"),
            "a cause on each line, as in - name: what it means".into(),
            causes(session, &text),
        ),
        Target::Editable(Editable::Prompt { name, stage }) => (
            format!("Prompt: {name}"),
            format!("placeholders: {}", placeholders(stage).join(" ")),
            prompt(session, &editor.saved, &mut editor.preview, stage, &text),
        ),
        Target::Editable(Editable::File(which)) => {
            (which.to_string(), String::new(), file_preview::passages(session, which, &text))
        }
        Target::Text(job, stage) => (
            format!("Text of {}", job.variant.method.call_label(*stage)),
            "an intervention: it counts in no figure".into(),
            vec![Passage::prose(session, &text)],
        ),
        Target::Sentence { before, place, .. } => (
            format!("Fork at {place}"),
            "the model writes on from your edit".into(),
            vec![
                Passage::prose(session, tail(before)).styled(theme.dim),
                Passage::prose(session, &text).tight(),
            ],
        ),
        Target::Question => ("Your own question".into(), String::new(), own_question(session, &text)),
    };
    let status = if text != editor.saved { words("unsaved", theme.warn) } else { words("", theme.dim) };
    let inside = canvas.pane(
        left,
        Frame {
            status: status.into(),
            footer: words(footer, theme.dim).into(),
            ..Frame::titled(title, true)
        },
    );
    if inside.width > 6 && inside.height > 0 {
        editor.area.render(inside, canvas.buffer);
    }
    canvas.page(right, Frame::titled("Preview", false), 0, &mut editor.preview, &passages);
}

/// One for each earlier stage, and those that the prompt is expected to have first, since the border is short.
fn placeholders(stage: &StageSpec) -> Vec<&'static str> {
    let is_second_name = |word: &str| {
        stage.inputs.windows(2).any(|pair| pair[0].stage == pair[1].stage && pair[1].placeholder == word)
    };
    let is_stage = |word: &str| stage.inputs.iter().any(|input| input.placeholder == word);
    let mut words: Vec<_> =
        stage.rules.offered.iter().copied().filter(|word| !is_second_name(word)).collect();
    let rank =
        |word: &str| stage.rules.expected.iter().position(|&expected| expected == word).unwrap_or(usize::MAX);
    words.sort_by_key(|&word| (rank(word), !is_stage(word), word != "format"));
    words
}

fn prompt<'a>(
    session: &Session,
    saved: &str,
    preview: &mut Reader,
    stage: &StageSpec,
    text: &'a str,
) -> Vec<Passage<'a>> {
    let (theme, setup) = (&session.theme, session.shown_setup());
    match Template::parse(&stage.rules, text) {
        Ok(template) => {
            let warning = |missing| {
                Passage::note(format!("No {{{{ {missing} }}}}: the model will not see it."), theme.warn)
                    .tight()
            };
            let rendered = method::preview(&setup, stage, &template, session.shown());
            let saved = Template::parse(&stage.rules, saved)
                .map(|saved| method::preview(&setup, stage, &saved, session.shown()));
            let added = saved.map(|saved| text::word_diff(&saved, &rendered).added).unwrap_or_default();
            follow_the_edit(preview, &rendered);
            let rendered = Passage::new(rendered, Mode::Raw)
                .main()
                .marked(added.into_iter().map(|bytes| (bytes, theme.added)));
            template.left_out().map(warning).chain([rendered]).collect()
        }
        Err(error) => {
            let start: usize = text.split_inclusive('\n').take(error.line - 1).map(str::len).sum();
            let line = (start..text[start..].find('\n').map_or(text.len(), |end| start + end), theme.removed);
            vec![
                Passage::note(error.to_string(), theme.bad.bold()),
                Passage::new(text, Mode::Template).marked([line]),
            ]
        }
    }
}

/// Scrolls the preview to where it has just changed.
fn follow_the_edit(preview: &mut Reader, rendered: &str) {
    if let Some(shown) = preview.main().map(|main| main.document.source()).filter(|shown| *shown != rendered)
    {
        let same = shown.bytes().zip(rendered.bytes()).take_while(|(old, new)| old == new).count();
        preview.goal = Some(Goal::Bytes(same.saturating_sub(1)..same + 1));
    }
}

fn causes(session: &Session, list: &str) -> Vec<Passage<'static>> {
    let one = |cause: ListedCause| {
        Passage::note(cause.meaning, session.theme.dim)
            .labelled(words(cause.name + "  ", session.theme.key))
            .tight()
    };
    match listed_causes(list) {
        Ok(causes) => causes.into_iter().map(one).collect(),
        Err(error) => {
            vec![Passage::note(format!("line {}: {}", error.line, error.cause), session.theme.bad.bold())]
        }
    }
}

fn own_question(session: &Session, text: &str) -> Vec<Passage<'static>> {
    let theme = &session.theme;
    match question::typed(text) {
        _ if text.is_empty() => vec![Passage::note(QUESTION_FORM, theme.dim)],
        Err(why) => vec![Passage::note(why.to_string(), theme.bad)],
        Ok(question) => {
            let gold = question.gold.map_or("No gold answer: unscored.".into(), |gold| {
                format!("Gold: {gold} ({})", question.kind.name())
            });
            let option = |(index, text): (usize, String)| {
                Passage::new(text, Mode::Question)
                    .labelled(words(format!("{}  ", letter(index)), theme.key))
                    .tight()
            };
            let options = question.options.into_iter().enumerate().map(option);
            [Passage::new(question.text, Mode::Question)]
                .into_iter()
                .chain(options)
                .chain([Passage::note(gold, theme.accent)])
                .collect()
        }
    }
}

/// The last few sentences.
fn tail(text: &str) -> &str {
    text[crate::text::sentences(text).iter().rev().nth(3).map_or(0, |sentence| sentence.start)..].trim_end()
}
