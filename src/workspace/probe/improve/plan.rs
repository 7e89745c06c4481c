//! What a race is about, and which wordings may enter it.

use std::collections::HashSet;
use std::sync::Arc;

use super::copying::Copying;
use crate::method::{Setup, analyst};
use crate::prompt::Template;
use crate::question::Question;
use crate::spelling;
use crate::trial::{Candidate, Job, Pick, StageName, StageSpec, Variant, identity, is_held_out};

#[derive(Clone)]
pub struct RacePlan {
    /// With the present wording.
    pub setup: Setup,
    pub stage: StageSpec,
    pub set: String,
    /// Those that were selected, held out or not.
    pub questions: Vec<Arc<Question>>,
    /// How they were selected.
    pub pick: Pick,
    pub whole_set: Vec<Arc<Question>>,
    pub held_out: f64,
    pub samples: u32,
    /// The most questions to race on.
    pub limit: Option<usize>,
}

impl RacePlan {
    /// The prompts that can be raced: those that the variant sends, and the system message.
    pub fn stages(setup: &Setup) -> Vec<&StageSpec> {
        let sent = setup.variant().prompts;
        let prompts = setup.method.prompts();
        prompts.filter(|stage| stage.name == StageName::SYSTEM || sent.contains_key(&stage.name)).collect()
    }

    /// The one of those that `word` names.
    pub fn stage_named(setup: &Setup, word: &str) -> Result<StageSpec, String> {
        let (stages, name) = (Self::stages(setup), word.strip_suffix(".md").unwrap_or(word));
        let by_name = stages.iter().find(|stage| stage.name.as_str() == name);
        match by_name.or_else(|| stages.iter().find(|stage| stage.label == name)) {
            Some(&stage) => Ok(stage.clone()),
            None if name == StageName::JUDGE.as_str() || analyst::owns(StageName::new(name)) => {
                Err(format!("the prompt {name} changes no score, so there is nothing to race"))
            }
            None => Err(spelling::unknown("prompt", name, stages.iter().map(|stage| stage.name.as_str()))),
        }
    }

    pub fn wording(&self) -> &str {
        self.setup.wording(&self.stage)
    }

    pub fn setup_with(&self, wording: &str) -> Result<Setup, String> {
        let (mut setup, (which, text)) =
            (self.setup.clone(), self.setup.file_with(&self.setup.library, &self.stage, wording)?);
        setup.edit(which, &text);
        Ok(setup)
    }

    /// The scored questions of one share, in an order that owes nothing to how they went. A repeat is left out,
    /// since it would share its twin's calls and so count one lucky roll twice.
    pub fn share(&self, held_out: bool) -> Vec<Arc<Question>> {
        let is_held = |question: &Question| is_held_out(question, self.held_out);
        let mut share: Vec<_> =
            self.questions.iter().filter(|question| question.gold.is_some()).cloned().collect();
        share.sort_by_cached_key(|question| {
            (is_held(question), identity::race_rank(question, self.setup.seed))
        });
        let mut contents = HashSet::new();
        share
            .retain(|question| contents.insert(identity::content(question)) && is_held(question) == held_out);
        share
    }

    /// A variant's plain trials of one question.
    pub fn jobs(
        &self,
        variant: &Arc<Variant>,
        question: &Arc<Question>,
    ) -> impl Iterator<Item = Job> + use<> {
        Job::all(vec![variant.clone()], vec![question.clone()], self.samples)
    }

    /// Enters `new` among `all`, or says why it is rejected. One without a name gets a number.
    pub fn admit(&self, all: &mut Vec<Candidate>, mut new: Candidate) -> Result<(), String> {
        self.check(&new)?;
        // A file that has been rewritten takes its name along.
        for older in all.iter_mut().filter(|one| one.name == new.name && one.wording != new.wording) {
            older.name = format!("{}~{}", older.name, identity::text(&older.wording).short());
        }
        match all.iter_mut().find(|one| one.wording == new.wording) {
            Some(same) if same.is_entered && new.proposer.is_some() => {
                return Err(format!("it is the same as {}", same.name));
            }
            Some(same) => {
                same.is_entered = true;
                // A draft was written before it was first entered, whatever is on show now.
                same.seen.extend(new.seen.into_iter().filter(|_| new.proposer.is_some()));
                if !new.name.is_empty() {
                    same.name = new.name;
                }
            }
            None => {
                let word = if new.proposer.is_some() { "edit" } else { "draft" };
                let mut names = [new.name].into_iter().chain((1..).map(|number| format!("{word}-{number}")));
                let is_free = |name: &String| !name.is_empty() && all.iter().all(|one| one.name != *name);
                new.name = names.find(is_free).unwrap_or_default();
                all.push(Candidate { is_entered: true, ..new });
            }
        }
        Ok(())
    }

    fn check(&self, new: &Candidate) -> Result<(), String> {
        let (rules, present) = (&self.stage.rules, self.wording());
        let template = Template::parse(rules, &new.wording).map_err(|error| error.to_string())?;
        let stage_of = |word: &str| {
            self.stage.inputs.iter().find(|input| input.placeholder == word).map(|input| input.stage)
        };
        let is_kept = |word: &str| {
            let mut inputs = self.stage.inputs.iter();
            template.shows(word)
                || inputs
                    .any(|input| Some(input.stage) == stage_of(word) && template.mentions(input.placeholder))
        };
        let old = Template::parse(rules, present).map_err(|error| format!("the present wording, {error}"))?;
        if let Some(lost) = rules.offered.iter().find(|word| old.mentions(word) && !is_kept(word)) {
            return Err(format!("it loses the placeholder {{{{ {lost} }}}}"));
        }
        let is_respaced =
            new.proposer.is_some() && new.wording.split_whitespace().eq(present.split_whitespace());
        if new.wording == present || is_respaced {
            return Err("it is the present wording".into());
        }
        let copying = Copying::new(present, &new.wording);
        for question in &self.whole_set {
            if let Some(words) = copying.from(question, new.seen.contains(&identity::content(question))) {
                return Err(format!("it copies \"{words}\" from the question {} or its answer", question.id));
            }
        }
        self.setup_with(&new.wording)?.check().map(drop).map_err(|error| error.to_string())
    }
}
