//! Lays out the editor: the text beside its preview, and the versions below.

use ratatui::prelude::Rect;
use ratatui::widgets::Widget;

use super::{Editor, PREVIEW, TEXT, Target, VERSIONS, preview, prompts, versions_table};
use crate::trial::{StageName, StageSpec};
use crate::tui::Session;
use crate::tui::widgets::{Canvas, Frame, Hit, halves, plain, split_top, words, wrapped};
use crate::workspace::Editable;

pub fn draw(editor: &mut Editor, session: &Session, canvas: &mut Canvas<'_>, mut area: Rect) {
    if let Some(number) = editor.prompt_number(session) {
        let names = prompts(session).iter().map(|prompt| plain(prompt.name()).into()).collect();
        area = canvas.strip(area, names, number, Hit::Heading);
    }
    let is_narrow = session.ui.shows_one_pane(area.width);
    if is_narrow {
        let names =
            ["Text", "Preview", "Versions"][..editor.pane_count()].iter().map(|&name| name.into()).collect();
        area = canvas.strip(area, names, editor.focus, Hit::Pane);
    }
    if let Some(versions) = &mut editor.versions {
        if editor.focus == VERSIONS {
            return versions_table::draw_with_difference(versions, session, canvas, area);
        }
        if !is_narrow {
            let rows =
                versions_table::height(versions, session, area.width).min(usize::from(area.height / 3));
            let [above, below] = split_top(area, usize::from(area.height) - rows);
            versions_table::draw(versions, session, canvas, below, false);
            area = above;
        }
    }
    match (is_narrow, editor.focus) {
        (true, TEXT) => draw_text(editor, session, canvas, area, true),
        (true, _) => draw_preview(editor, session, canvas, area),
        (false, _) => {
            let [left, right] = halves(area);
            draw_text(editor, session, canvas, left, false);
            draw_preview(editor, session, canvas, right);
        }
    }
}

/// `is_alone` says that the preview is out of sight, so that a mistake in the text is named here.
fn draw_text(editor: &mut Editor, session: &Session, canvas: &mut Canvas<'_>, area: Rect, is_alone: bool) {
    let (theme, text) = (canvas.theme, &editor.text);
    let (title, footer) = title_and_footer(&text.target);
    let status = words(if text.unsaved().is_some() { "unsaved" } else { "" }, theme.warn).into();
    let frame = Frame::titled(title, editor.focus == TEXT);
    let mut inside = canvas.pane(area, Frame { status, footer: words(footer, theme.dim).into(), ..frame });
    canvas.hit(area, Hit::Pane(TEXT));
    if is_alone && let Err(why) = text.target.check(session, &text.get()) {
        inside = canvas.foot(inside, wrapped(&why, inside.width, theme.bad));
    }
    if inside.width > 6 && inside.height > 0 {
        text.area.render(inside, canvas.buffer);
    }
}

fn draw_preview(editor: &mut Editor, session: &Session, canvas: &mut Canvas<'_>, area: Rect) {
    let reader = &mut editor.readers[PREVIEW];
    let passages = preview::passages(session, &editor.text, reader);
    canvas.page(area, Frame::titled("Preview", editor.focus == PREVIEW), PREVIEW, reader, &passages);
}

fn title_and_footer(target: &Target) -> (String, String) {
    match target {
        Target::Editable(Editable::Prompt { stage, .. }) if stage.name == StageName::SYSTEM => {
            ("System message".into(), "empty: none is sent".into())
        }
        Target::Editable(Editable::Prompt { name, stage }) if preview::is_list_of_causes(stage) => {
            (format!("{name}.md"), "a cause on each line, as in - name: what it means".into())
        }
        Target::Editable(Editable::Prompt { name, stage }) => {
            (format!("Prompt: {name}"), format!("placeholders: {}", placeholders(stage).join(" ")))
        }
        Target::Editable(Editable::File(which)) => (which.to_string(), String::new()),
        Target::Text(job, call) => {
            (format!("Text of {}", job.variant.method.call_label(*call)), "it counts in no score".into())
        }
        Target::Sentence(_, point) => {
            (format!("Fork at {}", point.name), "the model writes on from it".into())
        }
        Target::Question => ("Your own question".into(), String::new()),
    }
}

/// Lists one placeholder for each earlier stage. The border is short, so those that the prompt should have come first.
fn placeholders(stage: &StageSpec) -> Vec<&'static str> {
    let is_second_name = |word: &str| {
        stage.inputs.windows(2).any(|pair| pair[0].stage == pair[1].stage && pair[1].placeholder == word)
    };
    let is_stage = |word: &str| stage.inputs.iter().any(|input| input.placeholder == word);
    let expected = |word: &str| stage.rules.expected.iter().position(|&expected| expected == word);
    let mut words = stage.rules.offered.to_vec();
    words.retain(|word| !is_second_name(word));
    words.sort_by_key(|&word| (expected(word).unwrap_or(usize::MAX), !is_stage(word), word != "format"));
    words
}
