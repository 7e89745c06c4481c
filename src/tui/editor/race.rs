//! The race of some versions of a prompt against the current one, and the analyst's proposals for it.

use std::sync::Arc;

use super::versions::{Versions, with_versions};
use super::{Editor, VERSIONS};
use crate::analysis::{LaneState, counted};
use crate::trial::{Candidate, Pick, identity};
use crate::tui::commands::{confirm, run};
use crate::tui::dialogs::{Item, LineInput, Menu, models, test_edit};
use crate::tui::session::{Plan, RunId};
use crate::tui::views::read::compare::ComparePage;
use crate::tui::worker::probes::ShowFinding;
use crate::tui::{Action, Lane, Session};
use crate::workspace::probe::RaceCell;
use crate::workspace::probe::improve::{Proposal, ProposalOptions, Race, RacePlan, USUAL_PROPOSALS};
use crate::workspace::{Editable, Priority, Workspace};

#[derive(Default)]
pub struct RaceState {
    pub latest: Option<Race>,
    pub run: Option<RunId>,
    /// The run is the analyst's, and not the race itself.
    pub is_proposing: bool,
    /// The analyst proposes edits from the failures of this cause only.
    pub cause: Option<String>,
}

/// What to do to the list of versions in a race, before the race is made from the store.
#[derive(Clone)]
enum Change {
    None,
    /// Races this text alone.
    Only(String),
    /// Enters this text beside the others, or takes it out.
    Toggle(String),
}

type TakeRace = fn(&mut Session, Race);

impl RaceState {
    pub fn is_running(&self, session: &Session) -> bool {
        session.runs.get(self.run).is_some()
    }

    /// The place of a version among those that are entered.
    pub fn entry_of(&self, text: &str) -> Option<usize> {
        let race = self.latest.as_ref()?;
        race.entries.iter().position(|entry| race.candidates[entry.candidate].wording == text)
    }

    pub fn state_of(&self, text: &str) -> Option<LaneState> {
        Some(self.latest.as_ref()?.board.contest.lanes[self.entry_of(text)?].state)
    }

    /// Reads the stored race of the variant on show. A race is of one variant, so any other ends here.
    pub fn load(&mut self, session: &mut Session, of: &Editable) {
        run::cancel(session, |run| Some(run.id) == self.run);
        self.latest = None;
        if !session.is_recorded()
            && let Ok(plan) = plan(session, of, None)
        {
            make_race(session, of.clone(), plan, Change::None, |_, _| {});
        }
    }
}

fn plan(session: &Session, of: &Editable, limit: Option<usize>) -> Result<RacePlan, String> {
    let Editable::Prompt { stage, .. } = of else { return Err("Only a prompt can be raced.".into()) };
    let (setup, selection) = (session.shown_setup(), &session.selection);
    setup.check().map_err(|why| why.to_string())?;
    // Questions that were picked by how they went would make any verdict one about those alone.
    let (chosen, pick) = match selection.pick_of_rows(&session.shown.job.variant) {
        Pick::Outcome(_) => (&selection.given, selection.given_pick),
        pick => (&selection.rows, pick),
    };
    Ok(RacePlan {
        stage: RacePlan::stage_named(&setup, stage.name.as_str()).map_err(|why| why.to_string())?,
        noise: RacePlan::noise_of(&selection.results, &setup.variant()),
        setup,
        set: selection.set.name.clone(),
        questions: chosen.iter().map(|&index| selection.set.questions[index].clone()).collect(),
        pick,
        whole_set: selection.set.questions.to_vec(),
        held_out: selection.results.held_out.clone(),
        samples: session.setup.samples,
        limit,
    })
}

/// Makes the race from the store, shows it, and passes it to `then`.
fn make_race(session: &mut Session, of: Editable, plan: RacePlan, change: Change, then: TakeRace) {
    // The preview shows this question, so an edit was written with it in sight.
    let seen = [identity::content(&session.shown.job.question)].into();
    let work = move |workspace: &Workspace| {
        let mut all = workspace.candidates(&plan)?;
        if let Change::Only(_) = change {
            all.iter_mut().for_each(|candidate| candidate.is_entered = false);
        }
        if let Change::Only(text) | Change::Toggle(text) = &change {
            match all.iter_mut().find(|candidate| candidate.wording == *text && candidate.is_entered) {
                Some(entered) => entered.is_entered = false,
                None => {
                    let (name, wording) = (of.name_of_version(text), text.clone());
                    let candidate = Candidate { name, wording, seen, ..Candidate::default() };
                    plan.admit(&mut all, candidate)
                        .map_err(|why| anyhow::anyhow!("This version cannot race: {why}."))?;
                }
            }
        }
        let race = Race::load(workspace, Arc::new(plan), all)?;
        // When one version races alone, the others are out only once that race has begun.
        if let Change::Toggle(_) = change {
            workspace.save_candidates(&race)?;
        }
        anyhow::Ok(race)
    };
    session.tasks.ask(Lane::Write, work, move |session, race| {
        show(session, race.clone());
        then(session, race);
    });
}

fn show(session: &mut Session, race: Race) {
    with_versions(session, move |versions, session| {
        if matches!(&versions.of, Editable::Prompt { stage, .. } if stage.name == race.plan.stage.name)
            && race.plan.set == session.selection.set.name
        {
            versions.race.latest = Some(race);
        }
    });
}

fn watch(race: &Race) -> ShowFinding {
    let race = race.clone();
    Box::new(move |session, _| show(session, race))
}

fn change_race(session: &mut Session, of: Editable, change: Change, then: TakeRace) {
    models::with_live_model(session, move |session| {
        // Leaving the recording makes the editor load its race, which must not come after this one.
        session.screens.with(move |editor: &mut Editor, session| {
            if let Some(versions) = &mut editor.versions {
                versions.settle(session, editor.text.unsaved());
            }
            match plan(session, &of, None) {
                Ok(plan) => make_race(session, of, plan, change, then),
                Err(why) => session.fail(why),
            }
        });
    });
}

/// Starts a race or asks for proposals, as `action` says. From the text, the unsaved edit races alone.
pub fn start(editor: &mut Editor, session: &mut Session, action: Action) {
    let Some(versions) = &mut editor.versions else { return session.say("Only a prompt can be raced.") };
    if versions.race.is_running(session) {
        return session.say("The race is still running; esc stops it.");
    }
    if action == Action::Propose {
        return change_race(session, versions.of.clone(), Change::None, propose_edits);
    }
    let has_entries = versions.race.latest.as_ref().is_some_and(|race| !race.entries.is_empty());
    let alone = match versions.rows.get(versions.cursor) {
        _ if editor.focus != VERSIONS => editor.text.unsaved(),
        Some(row) if !has_entries && row.text != versions.current => Some(row.text.clone()),
        _ => None,
    };
    if alone.is_none() && !has_entries {
        // Any edit has been saved already, so it is the variant on show that is in question.
        let before = versions.rows.iter().find(|row| row.text != versions.current);
        let before = before.and_then(|row| versions.of.variant_with(&session.shown_setup(), &row.text));
        return test_edit::test_saved(session, before);
    }
    versions.to_select.clone_from(&alone);
    change_race(session, versions.of.clone(), alone.map_or(Change::None, Change::Only), propose_race);
}

fn propose(session: &mut Session, plan: Plan, is_proposing: bool) {
    let on_start = move |session: &mut Session, run| {
        session.screens.with(move |editor: &mut Editor, _| {
            editor.focus = VERSIONS;
            if let Some(versions) = &mut editor.versions {
                versions.race.run = Some(run);
                versions.race.is_proposing = is_proposing;
            }
        });
    };
    confirm::propose(session, Plan { on_start: Some(Arc::new(on_start)), ..plan });
}

fn propose_race(session: &mut Session, race: Race) {
    let (plan, all) = (race.plan.clone(), race.candidates.clone());
    let resize = move |session: &mut Session| {
        let (plan, all) = (plan.clone(), all.clone());
        let take = move |session: &mut Session, limit| {
            let (plan, all) = (Arc::new(RacePlan { limit, ..RacePlan::clone(&plan) }), all.clone());
            session.tasks.ask(Lane::Write, move |workspace| Race::load(workspace, plan, all), propose_race);
        };
        session.screens.open(LineInput::number("how many questions", 1..=1_000_000, take));
    };
    let questions = counted(race.board.contest.questions, "question");
    let title =
        format!("Race {} against the current one on {questions}", counted(race.entries.len(), "version"));
    let note =
        Some(format!("Both sides are solved afresh until the verdict is clear. {}", race.power_words()));
    let plan = Plan { note, ..Plan::of_probe(title, race, watch) };
    propose(session, Plan { resize: Some(Arc::new(resize)), priority: Priority::Background, ..plan }, false);
}

fn propose_edits(session: &mut Session, race: Race) {
    with_versions(session, |versions, session| {
        propose_edits_from(session, race, versions.race.cause.clone())
    });
}

fn propose_edits_from(session: &mut Session, race: Race, cause: Option<String>) {
    let setup = session.shown_setup();
    let options = ProposalOptions { edits: USUAL_PROPOSALS, cause, again: true };
    session.tasks.ask(
        Lane::Any,
        move |workspace| Proposal::new(workspace, race, &setup, &options),
        |session, proposal| {
            if proposal.failures_shown() == 0 {
                let key = session.key(Action::RunMany);
                return session
                    .say(format!("There is no failure to propose from. Esc, then {key}, runs some."));
            }
            let failures = counted(proposal.failures_shown(), "failure");
            let title = format!("Have {} propose edits from {failures}", proposal.analyst().short());
            let plan = Plan::of_probe(title, proposal, |proposal| watch(&proposal.race));
            let note = Some("That is for proposing. The race shows its own cost first.".into());
            propose(session, Plan { note, ..plan }, true);
        },
    );
}

/// What the race offers for the version with this text.
pub fn items(versions: &Versions, session: &Session, text: &str) -> Vec<Item> {
    let item = |label: &str, change: Change, then: TakeRace| {
        let of = versions.of.clone();
        Item::new(label, "", move |session| change_race(session, of, change, then))
    };
    let (entry, mut items) = (versions.race.entry_of(text), Vec::new());
    if !versions.race.is_running(session) {
        items.push(item("Race it alone against the current one", Change::Only(text.into()), propose_race));
        let toggle =
            if entry.is_some() { "Take it out of the race" } else { "Enter it in the race, beside others" };
        items.push(item(toggle, Change::Toggle(text.into()), |_, _| {}));
    }
    if let Some((race, entry)) = versions.race.latest.clone().zip(entry) {
        let list = move |session: &mut Session| list_changes(session, &race, entry);
        items.push(Item::new("See the questions that it changed…", "", list));
    }
    items
}

fn list_changes(session: &mut Session, race: &Race, entry: usize) {
    let mut items = Vec::new();
    for question in 0..race.board.contest.questions {
        let Some((old, new)) = race.board.pair(entry, question).filter(|(old, new)| old != new) else {
            continue;
        };
        let [before, after] =
            [None, Some(entry)].map(|entry| race.jobs(RaceCell { question, entry }).into_iter().next());
        let Some(before) = before else { continue };
        let compare = |session: &mut Session| session.screens.open(ComparePage::new(before, after));
        let change = if new > old { "fixed" } else { "broken" };
        items.push(Item::new(&race.questions[question].id, change, compare));
    }
    if items.is_empty() {
        return session.say("No question has changed its score yet.");
    }
    session.screens.open(Menu::new("Fixed and broken", items).searchable());
}
