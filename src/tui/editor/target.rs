//! What the editor can hold, and what saving does with each kind of text.

use crate::method::{Text, analyst};
use crate::question;
use crate::trial::{Job, StageId, identity};
use crate::tui::commands::intervene::{self, ForkPoint};
use crate::tui::commands::{navigate, prompt_files, run};
use crate::tui::session::View;
use crate::tui::views::read::ReadView;
use crate::tui::{Action, Lane, Session};
use crate::workspace::{Editable, SetSource};

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Editable(Editable),
    /// What a call of this trial wrote.
    Text(Job, StageId),
    /// A sentence of this trial, from which its call is to go on.
    Sentence(Job, ForkPoint),
    Question,
}

impl Target {
    /// The name under which the unsaved text is kept.
    pub fn draft_name(&self) -> String {
        match self {
            Self::Editable(editable) => editable.name(),
            Self::Text(job, call) => identity::draft(job.id(), job.part(*call)),
            Self::Sentence(job, point) => {
                let thinking = if point.part.is_reply() { "" } else { " thinking" };
                let of_call = identity::draft(job.id(), job.part(point.call));
                format!("{of_call} {}{thinking}", point.before.len())
            }
            Self::Question => "question".into(),
        }
    }

    /// Whether this is a prompt that the trial on show sends, so that saving it runs the trial.
    pub fn is_prompt_of_method(&self) -> bool {
        matches!(self, Self::Editable(Editable::Prompt { stage, .. }) if !analyst::owns(stage.name))
    }

    /// The text that the target's file has now, to notice another program's change.
    pub fn text_on_disk(&self, session: &Session) -> String {
        let Self::Editable(editable) = self else { return String::new() };
        let mut setup = session.shown_setup();
        setup.use_library(session.setup.on_disk.clone());
        editable.text(&setup).into()
    }

    /// Finds what would keep `text` from being saved.
    pub fn check(&self, session: &Session, text: &str) -> Result<(), String> {
        match self {
            Self::Editable(editable) => editable.tried_in(session.shown_setup(), text).map(drop),
            Self::Question => question::typed(text).map(drop).map_err(|error| error.to_string()),
            Self::Text(..) | Self::Sentence(..) => Ok(()),
        }
    }

    /// Saves a text that has passed [`Self::check`], and closes the editor.
    pub fn save(&self, session: &mut Session, text: String) -> Result<(), String> {
        let draft = self.draft_name();
        match self {
            Self::Editable(editable) => {
                prompt_files::save(session, editable, &text, Some(draft))?;
                session.screens.close();
                if let Editable::Prompt { stage, .. } = editable
                    && self.is_prompt_of_method()
                {
                    session.ui.view = View::Read;
                    let stage = stage.name;
                    session.screens.with::<ReadView>(move |read, session| read.focus_stage(session, stage));
                    // A judge's prompt is no part of the variant, so the trial that was read may look finished.
                    session.shown.stored.trials.clear();
                    run::run_one(session, run::plan_of_shown(session));
                } else if let Editable::File(which) = editable {
                    let path = session.setup.own.library.path(which);
                    session.say(format!("Saved as {}, which is watched.", path.display()));
                    if *which == Text::Techniques {
                        session.screens.act(Action::Techniques);
                    }
                }
            }
            Self::Text(job, call) => {
                // The unsaved text is kept, since a cancelled experiment is stored nowhere else.
                let what = job.variant.method.call_title(*call).to_lowercase();
                intervene::run_experiment(session, job.edited(*call, text, format!("{what} edited")));
            }
            Self::Sentence(_, point) => {
                session.tasks.write(move |workspace| workspace.save_draft(&draft, None));
                point.run(session, &text, &format!("{} edited", point.name));
            }
            Self::Question => {
                let question = question::typed(&text).map_err(|error| error.to_string())?;
                session.screens.close_all();
                session.tasks.ask(
                    Lane::Write,
                    move |workspace| {
                        let position = workspace.add_own_question(question)?;
                        workspace.save_draft(&draft, None)?;
                        anyhow::Ok((workspace.open_set(&SetSource::own())?, position))
                    },
                    |session, (set, position)| navigate::show_set(session, set, position),
                );
            }
        }
        Ok(())
    }
}
