//! What each action does, wherever it was asked for.

use crate::analysis::Report;
use crate::tui::keymap::{Action, ENTRIES, Entry, Scope};
use crate::tui::message::{Effect, TerminalEffect};
use crate::tui::state::{App, Choice, Field, Item, Menu, Overlay, Role, Tab, Target, View};

const PAGE: isize = 15;

impl App {
    pub(super) fn act(&mut self, action: Action) {
        use Action as A;
        match action {
            A::Run => self.enter(),
            A::Back | A::Close => self.back(),
            A::Roll => self.roll(),
            A::Ablate => self.open_ablations(),
            A::RunMany => self.open_many(),
            A::Pause => self.pause(),
            A::StopMany => self.stop_many(),

            A::Next => self.step(1),
            A::Previous => self.step(-1),
            A::NextFailure => self.step_to_failure(true),
            A::LastFailure => self.step_to_failure(false),
            A::NextSample => self.step_sample(1),
            A::LastSample => self.step_sample(-1),
            A::NextPane => self.cycle_pane(1),
            A::LastPane => self.cycle_pane(-1),
            A::Pane1 | A::Pane2 | A::Pane3 | A::Pane4 => self.press_pane(action as usize - A::Pane1 as usize),
            A::Down => self.move_by(1),
            A::Up => self.move_by(-1),
            A::Left => self.move_sideways(-1),
            A::Right => self.move_sideways(1),
            A::PageDown => self.move_by(self.page_rows().unwrap_or(PAGE)),
            A::PageUp => self.move_by(-self.page_rows().unwrap_or(PAGE)),
            A::Top => self.move_by(isize::MIN),
            A::Bottom => self.move_by(isize::MAX),
            A::NextTab => self.go_to_tab(Tab::ALL[(self.tab as usize + 1) % Tab::ALL.len()]),
            A::LastTab => self.go_to_tab(Tab::ALL[(self.tab as usize + Tab::ALL.len() - 1) % Tab::ALL.len()]),
            A::List => self.go_to_tab(Tab::List),
            A::Results => self.go_to_tab(Tab::Results),

            A::Zoom => self.explorer.zoomed ^= true,
            A::NextSpan => self.step_span(1),
            A::LastSpan => self.step_span(-1),
            A::OneTechnique => self.cycle_technique(),
            A::Judgement => self.open_page(View::Judgement),
            A::Sent => self.open_sent(),
            A::Gold => self.explorer.gold_disclosed ^= true,
            A::Raw => self.explorer.raw ^= true,
            A::Fold => self.explorer.reasoning_folded ^= true,
            A::Search if self.overlays.is_empty() && matches!(self.tab, Tab::List | Tab::Grid) => {
                self.ask(Field::Query)
            }
            A::Search => self.ask(Field::Search),
            A::NextMatch => self.jump_to_match(true),
            A::LastMatch => self.jump_to_match(false),
            A::Copy => self.copy_pane(),
            A::CopyTrial => self.copy_trial(),

            A::Edit => self.open_editor(Target::Editable(self.focused_prompt())),
            A::Versions => self.open_versions(self.focused_prompt()),
            A::Techniques => self.open_techniques(),
            A::Model => self.open_models(Role::Both),
            A::Method => self.open_methods(),
            A::Variant => self.open_variant(),
            A::EditText => self.edit_text(),
            A::CutSpan => self.cut_span(),
            A::CutTechnique => self.open_cuts(),
            A::Interventions => self.open_interventions(),

            A::Compare => self.compare(),
            A::Pin => self.pin(),
            A::Inspect => self.open_page(View::Inspect),
            A::Blame => self.blame(false),
            A::BlameSpans => self.blame(true),
            A::Filter => self.open_filters(),
            A::Star => self.annotate(|note| note.starred ^= true),
            A::Note => self.ask(Field::Note),
            A::Tags => self.ask(Field::Tags),
            A::Correct => self.ask(Field::Correction),

            A::Open => self.open_places(),
            A::OwnQuestion => self.open_editor(Target::Question),
            A::Theme => self.effects.push(Effect::ListThemes),
            A::Palette => self.open_palette(),
            A::Help => self.open_page(View::Help),
            A::Redraw => self.terminal(TerminalEffect::Redraw),
            A::Suspend => self.terminal(TerminalEffect::Suspend),
            A::Quit => self.terminal(TerminalEffect::Quit(0)),

            A::Baseline => self.open_baselines(),
            A::Export => self.ask(Field::Export),

            A::Save => self.save_edit(),
            A::TryEdit => self.try_edit(),
            A::Outside => self.edit_outside(),
            A::History => self.open_history(),
            A::Find => self.ask(Field::Find),
            A::FindNext => self.edit_with(|editor| _ = editor.area.search_forward(false)),
            A::Undo => self.edit_with(|editor| _ = editor.area.undo()),
            A::Redo => self.edit_with(|editor| _ = editor.area.redo()),
            A::Revert => self.edit_with(|editor| editor.replace(&editor.saved.clone())),
            A::PreviewDown => self.edit_with(|editor| editor.preview.get_mut().scroll(3)),
            A::PreviewUp => self.edit_with(|editor| editor.preview.get_mut().scroll(-3)),

            A::NameVersion => self.ask(Field::VersionName),
            A::ExportVersion => self.export_version(),
        }
    }

    fn enter(&mut self) {
        match (self.page().map(|page| &page.view), self.tab) {
            (Some(View::Versions { .. }), _) => self.restore_version(),
            (Some(View::Check { .. }), _) => self.compare_checked(),
            (Some(View::Help | View::Blame { .. } | View::Compare { right: Some(_), .. }), _) => {}
            (Some(_), _) | (None, Tab::Explorer) => self.run_shown(None),
            (None, Tab::List) => self.visit(self.job.clone()),
            (None, Tab::Ablation) => self
                .ablation_jobs()
                .into_iter()
                .nth(self.ablation.row)
                .into_iter()
                .for_each(|job| self.visit(job)),
            (None, Tab::Grid) => self.open_grid_cell(),
            (None, Tab::Results)
                if self.report.report == Report::Similarity && self.report.tables.is_empty() =>
            {
                self.measure_similarity()
            }
            (None, Tab::Results) => self.open_report_cell(),
        }
    }

    /// Undoes the latest thing that is still in force.
    fn back(&mut self) {
        match self.overlays.pop() {
            Some(Overlay::Editor(editor)) => return self.close_editor(editor),
            Some(_) => return,
            None => {}
        }
        if self.cancel_here() {
            return;
        }
        let explorer = &mut self.explorer;
        let reader = explorer.panes[explorer.focus].get_mut();
        if self.tab == Tab::List && !self.list.query.is_empty() {
            self.set_query(String::new());
        } else if self.tab != Tab::Explorer {
            self.go_to_tab(Tab::Explorer);
        } else if !reader.needle.is_empty() {
            reader.needle.clear();
        } else if explorer.span.is_some() || explorer.only.is_some() {
            (explorer.span, explorer.only) = (None, None);
        } else if explorer.zoomed {
            explorer.zoomed = false;
        } else if self.job.intervention.is_some() {
            self.show(self.job.parent());
        } else {
            self.show_variant();
            self.tab = self.came_from.take().unwrap_or(self.tab);
        }
    }

    fn open_palette(&mut self) {
        let item = |entry: &Entry| {
            let place = if entry.scope == Scope::Main {
                String::new()
            } else {
                format!(" ({})", entry.group.to_lowercase())
            };
            Item::new(
                format!("{}{place}", entry.description),
                self.keymap.keys(entry.action).join(" "),
                Choice::Action(entry.action),
            )
        };
        self.open_menu(Menu::new("Commands", ENTRIES.iter().map(item).collect()).searchable());
    }

    /// An action from a menu may belong to a view that is not open.
    pub(super) fn act_from_menu(&mut self, action: Action) {
        match action.entry().scope {
            Scope::Results => self.go_to_tab(Tab::Results),
            Scope::Editor => {
                return self
                    .say(format!("That works in the editor, which {} opens.", self.key(Action::Edit)));
            }
            Scope::Versions if self.scope() != Scope::Versions => {
                return self.say(format!(
                    "That works among the versions, which {} opens.",
                    self.key(Action::Versions)
                ));
            }
            Scope::Main | Scope::Versions => {}
        }
        self.act(action);
    }
}
