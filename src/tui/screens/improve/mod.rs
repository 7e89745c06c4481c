//! Candidates for one prompt, and their race against the present wording.

mod draw;

use std::sync::Arc;

use ratatui::layout::Rect;

use super::compare::Compare;
use crate::analysis::{LaneState, counted};
use crate::trial::{Candidate, Job, Pick, StageId, StageName, identity};
use crate::tui::keymap::{Action, Scope};
use crate::tui::message::Lane;
use crate::tui::screen::{Hint, Screen, cycled, hints, moved};
use crate::tui::session::{Editable, Plan, Purpose, RunId, Session};
use crate::tui::widgets::{Canvas, Item, KeptDiff, LineInput, Menu, Reader};
use crate::tui::worker::probes::ShowFinding;
use crate::workspace::Priority;
use crate::workspace::probe::RaceCell;
use crate::workspace::probe::improve::{Proposal, ProposalOptions, Race, RacePlan, USUAL_PROPOSALS};

pub const ONLY_PROMPTS: &str = "Only a prompt can be raced.";

#[derive(Clone, Default)]
pub struct Opening {
    /// The user's own wording, which joins the candidates.
    pub draft: Option<String>,
    /// The draft races by itself, at once.
    pub is_alone: bool,
    /// Edits are proposed from the failures of this cause.
    pub cause: Option<String>,
}

/// It shows `Session::race`.
#[derive(Default)]
pub struct ImprovePage {
    cause: Option<String>,
    run: Option<RunId>,
    is_proposing: bool,
    cursor: usize,
    top: usize,
    stage: Option<StageName>,
    readers: [Reader; 2],
    diff: KeptDiff,
}

pub fn open(session: &mut Session, editable: Editable, opening: Opening) {
    if session.refuses_as_read_only() {
        return;
    }
    let Editable::Prompt { stage, .. } = editable else { return session.say(ONLY_PROMPTS) };
    let plan = match plan(session, stage.name) {
        Ok(plan) => Arc::new(plan),
        Err(why) => return session.fail(why),
    };
    // The preview shows this question, so a draft was written with it in sight.
    let seen = [identity::content(&session.job.question)].into();
    let draft = opening.draft.filter(|draft| opening.is_alone || draft != plan.wording());
    let draft = draft.map(|wording| Candidate { wording, seen, ..Candidate::default() });
    let wording = draft.as_ref().map(|draft| draft.wording.clone());
    session.ask(
        Lane::Write,
        move |workspace| {
            let mut all = workspace.candidates(&plan)?;
            all.iter_mut().for_each(|one| one.is_entered &= !opening.is_alone);
            if let Some(draft) = draft {
                plan.admit(&mut all, draft)
                    .map_err(|why| anyhow::anyhow!("This wording cannot race: {why}."))?;
            }
            let race = Race::load(workspace, plan, all)?;
            // The others are out only once a draft has raced alone.
            if !opening.is_alone {
                workspace.save_candidates(&race)?;
            }
            anyhow::Ok(race)
        },
        move |session, race| {
            let drafted = race.candidates.iter().position(|one| Some(&one.wording) == wording.as_ref());
            let cursor = drafted.or(race.winner().map(|entry| race.entries[entry].candidate)).unwrap_or(0);
            let page = ImprovePage {
                cause: opening.cause,
                cursor,
                stage: Some(race.plan.stage.name),
                ..Default::default()
            };
            session.request(|app| app.stack.retain(|screen| screen.scope() != Scope::Improve));
            session.open(page);
            // A race that was going ends here, so that its updates cannot land in this one.
            session.cancel(|run| run.purpose == Purpose::Probe);
            session.race = Some(race.clone());
            if opening.is_alone {
                propose_race(session, race);
            }
        },
    );
}

fn plan(session: &Session, stage: StageName) -> Result<RacePlan, String> {
    let (setup, selection) = (session.shown_setup(), &session.selection);
    setup.check().map_err(|why| why.to_string())?;
    // Questions that were picked by how they went would make any verdict one about those alone.
    let (chosen, pick) = match session.pick_of_rows() {
        Pick::Outcome(_) => (&selection.given, selection.given_pick),
        pick => (&selection.rows, pick),
    };
    Ok(RacePlan {
        stage: RacePlan::stage_named(&setup, stage.as_str()).map_err(|why| why.to_string())?,
        noise: RacePlan::noise_of(&session.results, &setup.variant()),
        setup,
        set: session.set.name.clone(),
        questions: chosen.iter().map(|&index| session.set.questions[index].clone()).collect(),
        pick,
        whole_set: session.set.questions.to_vec(),
        held_out: session.results.held_out,
        samples: session.samples,
        limit: None,
    })
}

/// Has the race made again from the store with these candidates, and shown.
fn reload(session: &mut Session, plan: Arc<RacePlan>, all: Vec<Candidate>, then: fn(&mut Session, Race)) {
    session.ask(
        Lane::Write,
        move |workspace| Race::load(workspace, plan, all),
        move |session, race| {
            session.race = Some(race.clone());
            then(session, race)
        },
    );
}

fn start(session: &mut Session, plan: Plan, is_proposing: bool) {
    let note_run = move |session: &mut Session, run| {
        session.with(move |page: &mut ImprovePage, _| {
            (page.run, page.is_proposing) = (Some(run), is_proposing);
        })
    };
    session.propose(Plan { on_start: Some(Arc::new(note_run)), ..plan });
}

fn show_race(race: &Race) -> ShowFinding {
    let race = race.clone();
    Box::new(move |session, _| session.race = Some(race))
}

fn propose_race(session: &mut Session, race: Race) {
    let (plan, all) = (race.plan.clone(), race.candidates.clone());
    let resize = move |session: &mut Session| {
        let (plan, all) = (plan.clone(), all.clone());
        session.open(LineInput::number("how many questions", 1..=1_000_000, move |session, limit| {
            reload(session, Arc::new(RacePlan { limit, ..RacePlan::clone(&plan) }), all.clone(), propose_race)
        }));
    };
    let (candidates, questions) =
        (counted(race.entries.len(), "candidate"), counted(race.board.contest.questions, "question"));
    let title = format!("Race {candidates} on {questions}, fresh against fresh");
    start(
        session,
        Plan {
            resize: Some(Arc::new(resize)),
            priority: Priority::Background,
            ..Plan::of_probe(title, race, show_race)
        },
        false,
    );
}

fn accept(session: &mut Session, editable: Editable, wording: String) {
    session.request(|app| app.stack.clear());
    if let Err(why) = session.rewrite(&editable, &wording, None) {
        session.fail(why);
    }
}

impl ImprovePage {
    fn is_going(&self, session: &Session) -> bool {
        self.run.is_some_and(|run| session.is_going(run))
    }

    /// The selected candidate's place in the race, if it is entered.
    fn entry(&self, race: &Race) -> Option<usize> {
        race.entries.iter().position(|entry| entry.candidate == self.cursor)
    }

    fn propose_edits(&self, session: &mut Session, race: Race) {
        let setup = session.shown_setup();
        let options = ProposalOptions { edits: USUAL_PROPOSALS, cause: self.cause.clone(), again: true };
        session.ask(
            Lane::Any,
            move |workspace| Proposal::new(workspace, race, &setup, &options),
            |session, proposal| {
                if proposal.failures_shown() == 0 {
                    return session.say(format!(
                        "There is no failure to propose from. {} runs this variant over many questions.",
                        session.key(Action::RunMany)
                    ));
                }
                let title = format!(
                    "Have {} propose edits from {}",
                    proposal.analyst().short(),
                    counted(proposal.failures_shown(), "failure")
                );
                let plan = Plan::of_probe(title, proposal, |proposal| show_race(&proposal.race));
                start(
                    session,
                    Plan { note: Some("That is for proposing. The race shows its own cost first."), ..plan },
                    true,
                )
            },
        );
    }

    fn offer_to_accept(&self, session: &mut Session, race: &Race) {
        let editable = Editable::prompt(&race.present.method, &race.plan.stage);
        let Candidate { name, wording, .. } = race.candidates[self.cursor].clone();
        let is_better =
            self.entry(race).is_some_and(|entry| race.board.contest.lanes[entry].state == LaneState::Better);
        let doubt = (!is_better).then(|| "It has not been shown to be better.".to_owned());
        let title = format!("Make {name} your {} prompt", editable.name());
        let items = vec![
            Item::new("Accept", "", |session| accept(session, editable, wording)),
            Item::new("Cancel", "", |_| {}),
        ];
        session.open(Menu {
            cursor: usize::from(!is_better),
            ..Menu::new(title, items).introduced(doubt.into_iter().collect())
        });
    }

    /// The questions on which the selected candidate and the present wording differ, to compare.
    fn open_changes(&self, session: &mut Session, race: &Race) {
        let Some(entry) = self.entry(race) else { return session.say("This candidate is not in the race.") };
        let stage = race.present.method.calls().position(|id| id.name == race.plan.stage.name).unwrap_or(0);
        let item = |question: usize| {
            let (old, new) = race.board.pair(entry, question).filter(|(old, new)| old != new)?;
            let [before, after] =
                [None, Some(entry)].map(|entry| race.jobs(RaceCell { question, entry }).into_iter().next());
            let before = before?;
            let compare = move |session: &mut Session| {
                session.show(before.parent());
                session.open(Compare::new(before, after, stage))
            };
            Some(Item::new(&race.questions[question].id, if new > old { "fixed" } else { "broken" }, compare))
        };
        match Vec::from_iter((0..race.board.contest.questions).filter_map(item)) {
            items if items.is_empty() => session.say("No question has changed its score yet."),
            items => session.open(Menu::new("Fixed and broken", items).searchable()),
        }
    }

    fn turn_to(&self, session: &mut Session, race: &Race, by: isize) {
        let setup = session.shown_setup();
        let stages = RacePlan::stages(&setup);
        let at =
            stages.iter().position(|stage| stage.name == race.plan.stage.name).unwrap_or(stages.len() - 1);
        let editable = Editable::prompt(&setup.method, stages[cycled(at, by, stages.len())]);
        open(session, editable, Opening { cause: self.cause.clone(), ..Opening::default() });
    }
}

impl Screen for ImprovePage {
    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect) {
        draw::draw(canvas, self, area);
    }

    fn hints(&self, session: &Session) -> Vec<Hint> {
        match &session.race {
            _ if self.is_going(session) => hints![Back "stop", Down "candidate", Compare "changes", Help],
            Some(race) if race.candidates.is_empty() => {
                hints![Back, Propose, Edit "write one", Left "prompt", Model "analyst", Help]
            }
            Some(race) if race.is_over() => {
                hints![Back, AcceptEdit, Compare "changes", Propose, Edit "write one", Withdraw, Left "prompt", Help]
            }
            _ => {
                hints![Back, Run "race", Propose, Edit "write one", Withdraw, Compare "changes", AcceptEdit, Left "prompt", Help]
            }
        }
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        use Action as A;
        let is_own = action.entry().scope == Scope::Improve
            || matches!(action, A::Run | A::Compare | A::Left | A::Right | A::Model | A::Improve);
        let Some(mut race) = session.race.clone().filter(|_| is_own) else { return false };
        match action {
            A::Improve => session.close(),
            A::Model => super::models::open_analysts(session),
            A::Compare => self.open_changes(session, &race),
            _ if self.is_going(session) => {
                session.say(format!("It is still running; {} stops it.", session.key(A::Back)))
            }
            A::Left | A::Right => self.turn_to(session, &race, action.direction()),
            A::Propose => self.propose_edits(session, race),
            _ if race.candidates.is_empty() => {
                session.say(format!("There is no candidate yet. {} proposes some.", session.key(A::Propose)))
            }
            A::AcceptEdit => self.offer_to_accept(session, &race),
            A::Withdraw => {
                race.candidates[self.cursor].is_entered ^= true;
                reload(session, race.plan, race.candidates, |session, race| {
                    session.write(move |workspace| workspace.save_candidates(&race))
                });
            }
            _ => reload(session, race.plan, race.candidates, propose_race),
        }
        true
    }

    fn back(&mut self, session: &mut Session) -> bool {
        self.run.is_some_and(|own| session.cancel_any(|run| run.id == own))
    }

    /// A race is about one variant on one set, so it is left when they change.
    fn settle(&mut self, session: &mut Session) -> Vec<Job> {
        let is_stale =
            |race: &mut Race| race.present != session.job.variant || race.plan.set != session.set.name;
        if let Some(race) = session.race.take_if(is_stale) {
            session.cancel(|run| Some(run.id) == self.run);
            session.request(|app| app.stack.retain(|screen| screen.scope() != Scope::Improve));
            session.say(format!(
                "The variant has changed, so the race of {} is left. Its calls are kept.",
                race.plan.stage.name
            ));
        }
        self.cursor = moved(self.cursor, 0, session.race.as_ref().map_or(0, |race| race.candidates.len()));
        Vec::new()
    }

    fn scope(&self) -> Scope {
        Scope::Improve
    }

    fn call(&self) -> Option<StageId> {
        self.stage.map(Into::into)
    }

    fn probe(&self) -> Option<RunId> {
        self.run
    }

    fn readers(&mut self) -> &mut [Reader] {
        &mut self.readers
    }

    fn focus(&self, _: &Session) -> usize {
        1
    }

    fn rows(&self, session: &Session) -> Option<(usize, usize)> {
        Some((self.cursor, session.race.as_ref()?.candidates.len()))
    }

    fn select(&mut self, _: &mut Session, row: usize) {
        self.cursor = row;
    }
}
