//! The saved wordings of a prompt, and how each differs from the one in force.

use indicatif::HumanDuration;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::canvas::{Canvas, Frame, halves, padded, split_top, words};
use super::passage::Passage;
use crate::store::Version;
use crate::text::Mode;
use crate::trial::identity;
use crate::tui::keymap::Action;
use crate::tui::state::{Editable, Goal, Hit, Page};

pub fn draw(canvas: &mut Canvas<'_>, page: &Page, of: &Editable, versions: &[Version], area: Rect) {
    let (app, theme) = (canvas.app, canvas.theme);
    let setup = app.shown_setup();
    let (prompt, in_force) = (of.name(), of.text(&setup));
    let [top, bottom] = split_top(area, (versions.len() + 2).min(usize::from(area.height * 2 / 5)));
    let hint = if versions.len() == 1 {
        format!("{} edits it; each saved wording is kept here", app.key(Action::Edit))
    } else {
        String::new()
    };
    let inside = canvas.pane(
        top,
        Frame {
            footer: words(hint, theme.dim).into(),
            ..Frame::titled(format!("Versions of {prompt}"), true)
        },
    );
    canvas.rows(inside, &page.top, page.cursor, versions.len(), |index| {
        let version = &versions[index];
        let (id, age) = match Some(&*version.text) == of.built_in() {
            true => ("built-in".into(), String::new()),
            false => (
                format!("{prompt}~{}", identity::text(&version.text).short()),
                format!("{} ago", HumanDuration(version.age)),
            ),
        };
        let sign = words(if version.text == in_force { "● " } else { "  " }, theme.accent);
        vec![
            sign,
            words(padded(&id, prompt.len() + 9), Style::new()),
            words(padded(&age, 16), theme.dim),
            words(version.name.as_deref().unwrap_or(""), theme.warn),
        ]
        .into()
    });
    let Some(selected) = versions.get(page.cursor) else { return };
    let (diff, is_new) = page.diff(0, in_force, &selected.text);
    let sides = [
        ("In force", in_force, &diff.removed, theme.removed),
        ("Selected", &selected.text, &diff.added, theme.added),
    ];
    for (side, ((title, text, bytes, style), area)) in sides.into_iter().zip(halves(bottom)).enumerate() {
        let inside = canvas.pane(area, Frame::titled(title, false));
        if is_new {
            page.readers[side].borrow_mut().goal = bytes.first().cloned().map(Goal::Bytes);
        }
        canvas.hit(area, Hit::Pane(side));
        canvas.read(
            &page.readers[side],
            inside,
            &[Passage::new(text, Mode::Raw).main().marked(bytes.iter().map(|bytes| (bytes.clone(), style)))],
            false,
        );
    }
}
