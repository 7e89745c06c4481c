//! The bottom row: the keys that matter here, from the keymap, or a line being typed.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;

use super::canvas::{Canvas, words};
use crate::tui::keymap::Action as A;
use crate::tui::state::{App, Editable, Hit, Menu, Overlay, Slot, Tab, Target, Topic, View};

pub fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let (app, theme) = (canvas.app, canvas.theme);
    canvas.buffer.set_style(area, theme.bar);
    let entries = match app.overlays.last() {
        Some(Overlay::Line(line)) => {
            let label = words(format!(" {}: ", line.field.label()), theme.key);
            let [left, right] =
                Layout::horizontal([Constraint::Max(label.width() as u16), Constraint::Min(12)]).areas(area);
            canvas.line(left, label);
            return line.area.render(right, canvas.buffer);
        }
        Some(Overlay::Menu(menu)) => {
            menu_keys(menu).into_iter().map(|(key, label)| (key.to_owned(), label, None)).collect()
        }
        _ => actions(app).into_iter().map(|action| entry(app, action)).collect::<Vec<_>>(),
    };
    let text = |(key, label, _): &(String, &str, _)| {
        Line::from(vec![Span::styled(format!(" {key}"), theme.key), Span::raw(format!(" {label} "))])
    };
    // The last entry, which leads to all the rest, always has its place.
    let Some((last, others)) = entries.split_last() else { return };
    let mut room = usize::from(area.width).saturating_sub(text(last).width());
    let fitting = others
        .iter()
        .take_while(|entry| room.checked_sub(text(entry).width()).inspect(|&left| room = left).is_some());
    let mut x = area.x;
    for entry in fitting.chain([last]) {
        let place = Rect { x, width: text(entry).width() as u16, ..area }.intersection(area);
        canvas.line(place, text(entry));
        entry.2.into_iter().for_each(|action| canvas.hit(place, Hit::Action(action)));
        x = place.right();
    }
}

fn menu_keys(menu: &Menu) -> Vec<(&'static str, &'static str)> {
    match menu.topic {
        Topic::Techniques => vec![("1-9", "toggle"), ("↑↓", "move"), ("space", "toggle"), ("esc", "done")],
        Topic::Models(_) => vec![
            ("enter", "choose"),
            ("tab", "role"),
            ("↑↓", "move"),
            ("type", "to search"),
            ("esc", "close"),
        ],
        _ if menu.query.is_some() => {
            vec![("enter", "choose"), ("↑↓", "move"), ("type", "to search"), ("esc", "close")]
        }
        _ => vec![("enter", "choose"), ("↑↓", "move"), ("esc", "close")],
    }
}

fn entry(app: &App, action: A) -> (String, &'static str, Option<A>) {
    let view = app.page().map(|page| &page.view);
    let pair = |other| format!("{}/{}", app.key(action), app.key(other));
    let (key, label) = match (action, view) {
        (A::Next, _) => (pair(A::Previous), "question"),
        (A::Left, _) => (pair(A::Right), "stage"),
        (A::Run, Some(View::Versions { .. })) => (app.key(action), "restore"),
        (A::Run, Some(View::Check { .. })) => (app.key(action), "compare"),
        (A::Run, None) if app.tab != Tab::Explorer => (app.key(action), "open"),
        (A::Roll, Some(View::Judgement)) => (app.key(action), "retry"),
        (A::Back, None) if app.tab == Tab::Explorer && app.can_cancel() => (app.key(action), "cancel"),
        (A::NextPane, None) if app.tab == Tab::Results => (app.key(action), "report"),
        (A::NextPane, None) if app.tab == Tab::Ablation => (app.key(action), "kind"),
        (A::Save, _) if app.editor().is_some_and(|editor| editor.target == Target::Question) => {
            (app.key(action), "keep")
        }
        (A::Save, _)
            if app
                .editor()
                .is_some_and(|editor| matches!(editor.target, Target::Editable(Editable::File(_)))) =>
        {
            (app.key(action), "save")
        }
        _ => (app.key(action), action.entry().label),
    };
    (key, label, Some(action))
}

fn actions(app: &App) -> Vec<A> {
    let own: &[A] = match app.overlays.last() {
        Some(Overlay::Editor(editor))
            if matches!(editor.target, Target::Editable(Editable::Prompt { .. })) =>
        {
            return vec![
                A::Save,
                A::TryEdit,
                A::Outside,
                A::History,
                A::Find,
                A::Undo,
                A::Redo,
                A::Revert,
                A::Close,
            ];
        }
        Some(Overlay::Editor(editor)) if matches!(editor.target, Target::Editable(_)) => {
            return vec![A::Save, A::Outside, A::History, A::Find, A::Undo, A::Redo, A::Revert, A::Close];
        }
        Some(Overlay::Editor(_)) => {
            return vec![A::Save, A::Outside, A::Find, A::Undo, A::Redo, A::Revert, A::Close];
        }
        Some(Overlay::Page(page)) => match page.view {
            View::Help => return vec![A::Search, A::Palette, A::Back],
            View::Sent(_) => &[A::Back, A::Edit, A::Copy, A::Search, A::Next],
            View::Judgement => &[A::Back, A::Edit, A::Roll, A::NextSpan, A::Sent, A::Next, A::Model],
            View::Inspect => &[
                A::Back,
                A::NextFailure,
                A::Blame,
                A::Correct,
                A::Star,
                A::Note,
                A::Tags,
                A::NextPane,
                A::Next,
            ],
            View::Compare { .. } => &[A::Back, A::Left, A::NextPane, A::Next, A::Run, A::Raw],
            View::Versions { .. } => &[A::Back, A::Run, A::NameVersion, A::ExportVersion],
            View::Blame { .. } => &[A::Back, A::Raw, A::Search],
            View::Check { .. } => &[A::Back, A::Run],
        },
        _ => match app.tab {
            Tab::Explorer if app.is_running() => {
                &[A::Back, A::Next, A::NextPane, A::Zoom, A::Edit, A::Sent, A::List, A::NextTab]
            }
            Tab::Explorer if app.selected_span().is_some() => &[
                A::NextSpan,
                A::CutSpan,
                A::CutTechnique,
                A::OneTechnique,
                A::Judgement,
                A::BlameSpans,
                A::Back,
            ],
            Tab::Explorer if matches!(app.focused_slot(), Slot::Narrative(_)) && !app.spans().is_empty() => {
                &[
                    A::Run,
                    A::Next,
                    A::NextSpan,
                    A::Edit,
                    A::Techniques,
                    A::Ablate,
                    A::Compare,
                    A::NextFailure,
                    A::Model,
                    A::Roll,
                    A::Judgement,
                    A::EditText,
                    A::Blame,
                    A::NextTab,
                    A::Quit,
                ]
            }
            Tab::Explorer => &[
                A::Run,
                A::Next,
                A::Edit,
                A::Techniques,
                A::Model,
                A::Ablate,
                A::Compare,
                A::NextFailure,
                A::Roll,
                A::Variant,
                A::Zoom,
                A::Inspect,
                A::List,
                A::NextTab,
                A::Quit,
            ],
            Tab::List => &[
                A::Run,
                A::Search,
                A::Filter,
                A::RunMany,
                A::NextFailure,
                A::Open,
                A::OwnQuestion,
                A::NextTab,
                A::Back,
            ],
            Tab::Ablation => &[A::Ablate, A::Run, A::NextPane, A::Next, A::RunMany, A::NextTab, A::Back],
            Tab::Grid => &[A::RunMany, A::Run, A::Search, A::Filter, A::NextTab, A::Back],
            Tab::Results => &[A::NextPane, A::Run, A::Baseline, A::Export, A::RunMany, A::NextTab, A::Back],
        },
    };
    [own, &[A::Help]].concat()
}
