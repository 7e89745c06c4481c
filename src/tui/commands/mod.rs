//! What an action does where the screen on top leaves it. Each file here changes several parts of the session.

pub mod ahead;
pub mod analyst;
pub mod annotate;
pub mod change_setup;
pub mod confirm;
pub mod copy;
pub mod intervene;
pub mod look_up;
pub mod navigate;
pub mod prompt_files;
pub mod query;
pub mod recording;
pub mod run;

use super::dialogs::{actions, open, run_many, setup, themes, variants};
use super::editor;
use super::keymap::{Action, Scope};
use super::message::TerminalEffect;
use super::session::{Session, View};
use super::views::read::{compare, judgement, labels, sent, sides, text_page};
use super::views::results::ablation;
use crate::trial::{StageId, StageName};

/// Carries out an action. `call` is the call in focus.
pub fn act(session: &mut Session, action: Action, call: StageId) {
    use Action as A;
    let by = action.direction();
    match action {
        A::Star | A::Note | A::Tags | A::Correct | A::Label | A::Review if recording::refuses(session) => {}
        A::Resample | A::EditText | A::CopyCommand if recording::refuses(session) => {}

        A::Run => ahead::run_and_go_ahead(session),
        A::Resample => intervene::resample(session, call),
        A::RunMany => run_many::open(session),
        A::Ablate => ablation::choose(session),
        A::Pause => run::toggle_pause(session),
        A::StopAll => run::stop_all(session),

        A::Next | A::Previous => navigate::step(session, by),
        A::NextFailure | A::PreviousFailure => navigate::step_to_failure(session, by),
        A::NextSample | A::PreviousSample => navigate::step_sample(session, by),
        A::Filter => query::offer_filters(session),
        A::Variants => variants::open(session),
        A::Open => open::open(session),
        A::OwnQuestion => editor::write_question(session),

        A::Results => navigate::go_to_view(session, View::Results),
        A::OneTechnique | A::RightAnswer | A::Fold => pass_to_view(session, View::Read, action),
        A::Why | A::Trace | A::Blame | A::Samples => pass_to_view(session, View::Why, action),
        A::Export | A::Baseline | A::ChooseJudge | A::Sort => pass_to_view(session, View::Results, action),
        A::Explain => analyst::explain(session, None),
        A::Ask => analyst::ask(session),
        A::CorrectCause => analyst::correct(session),
        A::EditCauses => analyst::edit(session),

        A::Edit => editor::edit_prompt_of(session, call),
        A::EditText => editor::edit_text_of(session, call),
        A::Techniques | A::Model => setup::open(session, action),
        A::Interventions => intervene::list(session),

        A::Compare => compare::open(session),
        A::Pin => navigate::toggle_pin(session),
        A::Sent => text_page::open(session, call, sent::content),
        A::Judgement => text_page::open(session, StageName::JUDGE.into(), judgement::content),
        A::Label => labels::open(session, None),
        A::Review => labels::offer_review(session),
        A::Sides => sides::open(session),

        A::Star => annotate::change_note(session, |note| note.starred = !note.starred),
        A::Note => annotate::ask_for_note(session),
        A::Tags => annotate::ask_for_tags(session),
        A::Correct => annotate::ask_for_correction(session),
        A::CopyTrial => copy::trial(session),
        A::CopyCommand => copy::command(session, session.shown.job.variant.clone()),

        A::Raw => session.ui.is_raw = !session.ui.is_raw,
        A::Zoom => session.ui.is_zoomed = !session.ui.is_zoomed,
        A::Theme => themes::open(session),
        A::Menu => actions::open_menu(session),
        A::Palette => actions::open_search(session),
        A::Redraw => session.tasks.terminal(TerminalEffect::Redraw),
        A::Suspend => session.tasks.terminal(TerminalEffect::Suspend),
        A::Quit => session.tasks.terminal(TerminalEffect::Quit(0)),
        _ if action.entry().group.scope == Scope::Labelling => {
            session.say(format!("That works while labelling, which {} begins.", session.key(A::Label)));
        }
        _ => {}
    }
}

/// Goes to the view that takes `action`, and gives it the action.
fn pass_to_view(session: &mut Session, view: View, action: Action) {
    if session.ui.view != view || session.ui.is_covered {
        navigate::go_to_view(session, view);
        session.screens.act(action);
    }
}
