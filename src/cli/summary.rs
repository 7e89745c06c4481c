//! The summary that is printed after a run: a score for each variant, and what a reader must know of them.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;

use super::output;
use crate::analysis::{counted, samples_words};
use crate::trial::{Digest, HeldOut, Note, Outcome, StageName, StageState, Trial, Verdict, identity};
use crate::workspace::{SetRun, Spending, Stop, Workspace, dollars_label};

#[derive(Clone, Default)]
struct OutcomeCounts {
    /// The number of trials with each outcome.
    outcomes: [u32; Outcome::ALL.len()],
    /// The sum and the number of each question's scores. Rows that repeat a question count as one, as in reports.
    by_question: HashMap<Digest, (f64, f64)>,
    /// The sum of the questions' mean scores.
    points: f64,
}

impl OutcomeCounts {
    fn add(&mut self, question: Digest, outcome: Outcome, score: Option<f64>) {
        self.outcomes[outcome as usize] += 1;
        let Some(score) = score else { return };
        let (sum, count) = self.by_question.entry(question).or_default();
        let mean_before = *sum / count.max(1.0);
        (*sum, *count) = (*sum + score, *count + 1.0);
        self.points += *sum / *count - mean_before;
    }

    fn trials(&self) -> u32 {
        self.outcomes.iter().sum()
    }

    fn score(&self) -> String {
        match self.by_question.len() {
            0 => "-".into(),
            // Rounding can leave the sum just under zero.
            questions => format!("{:.3}", self.points.abs() / questions as f64),
        }
    }
}

/// The counts for each share of a set. No score mixes the held-out questions with the rest.
#[derive(Clone, Default)]
struct Shares {
    tuning: OutcomeCounts,
    held_out: OutcomeCounts,
}

/// One variant on one set.
pub struct SummaryRow {
    pub set: String,
    pub label: String,
    pub held_out: HeldOut,
}

#[derive(Default)]
pub struct RunSummary {
    /// The number of trials that were asked for.
    pub total: usize,
    /// Why the run ended early, if it did.
    pub stop: Option<Stop>,
    rows: Vec<SummaryRow>,
    by_row: Vec<Shares>,
    all: Shares,
    judged: u32,
    partly_judged: u32,
    judged_with_other_prompt: u32,
    pub not_judged: u32,
    corrected: u32,
    graded_by_model: u32,
    grader_failed: bool,
    /// The grader replied about an answer that is still ungraded.
    grader_gave_no_verdict: bool,
    cut_off_early: u32,
    story_unchanged: u32,
    /// How many trials had each adaptation, such as a parameter that their server refused.
    adaptations: BTreeMap<String, u32>,
}

impl RunSummary {
    pub fn new(total: usize, rows: Vec<SummaryRow>) -> Self {
        Self { total, by_row: vec![Shares::default(); rows.len()], rows, ..Self::default() }
    }

    /// Counts a trial in the row with this index, as the user's `note` corrects it.
    pub fn add(&mut self, row: usize, trial: &Trial, note: &Note) {
        let Some(verdict) = &trial.verdict else { return };
        let corrected = trial.corrected(note);
        let &Verdict { outcome, score, .. } = corrected.as_ref().unwrap_or(verdict);
        let is_held_out = self.rows[row].held_out.has(&trial.question);
        let question = identity::content(&trial.question);
        for shares in [&mut self.by_row[row], &mut self.all] {
            let share = if is_held_out { &mut shares.held_out } else { &mut shares.tuning };
            share.add(question, outcome, score);
        }
        self.corrected += u32::from(corrected.is_some());
        self.graded_by_model += u32::from(corrected.is_none() && verdict.model_grade.is_some());
        self.grader_failed |=
            trial.stage(StageName::GRADER).is_some_and(|call| matches!(call.state, StageState::Failed(_)));
        self.grader_gave_no_verdict |= outcome == Outcome::Ungraded
            && trial.stage(StageName::GRADER).is_some_and(|call| call.is_finished());
        self.cut_off_early += u32::from(verdict.cut_off_early);
        self.story_unchanged += u32::from(verdict.story_unchanged);
        match &trial.judgement {
            Some(Ok(judgement)) => {
                self.judged += 1;
                self.partly_judged += u32::from(judgement.gaps.any());
                self.judged_with_other_prompt += u32::from(trial.judged_with_other_prompt);
            }
            Some(Err(_)) => self.not_judged += 1,
            None => {}
        }
        for adaptation in &verdict.adaptations {
            *self.adaptations.entry(adaptation.clone()).or_default() += 1;
        }
        if let Some(call) = trial.judge_call() {
            for adaptation in call.completion.kinds_of_adaptation() {
                *self.adaptations.entry(format!("for the judge, {adaptation}")).or_default() += 1;
            }
        }
    }

    /// The score on the questions that are not held out.
    pub fn score(&self) -> String {
        self.all.tuning.score()
    }

    fn count(&self, outcome: Outcome) -> u32 {
        self.all.tuning.outcomes[outcome as usize] + self.all.held_out.outcomes[outcome as usize]
    }

    pub fn has_errors(&self) -> bool {
        self.count(Outcome::Error) > 0 || self.grader_failed
    }

    fn table(&self) -> String {
        let outcomes: Vec<Outcome> =
            Outcome::ALL.into_iter().filter(|&outcome| self.count(outcome) > 0).collect();
        let cells = |row: &SummaryRow, suffix: &str, counts: &OutcomeCounts| {
            let mut cells = vec![row.set.clone(), format!("{}{suffix}", row.label), counts.score()];
            cells.extend(outcomes.iter().map(|&outcome| counts.outcomes[outcome as usize].to_string()));
            cells
        };
        let mut header = ["set", "variant", "score"].map(String::from).to_vec();
        header.extend(outcomes.iter().map(|outcome| outcome.name().to_owned()));
        let mut rows = vec![header];
        for (row, shares) in self.rows.iter().zip(&self.by_row) {
            rows.push(cells(row, if row.held_out.share > 0.0 { " (tuning)" } else { "" }, &shares.tuning));
        }
        for (row, shares) in self.rows.iter().zip(&self.by_row) {
            if shares.held_out.trials() > 0 {
                rows.push(cells(row, " (held out)", &shares.held_out));
            }
        }
        if self.rows.iter().all(|row| row.set == self.rows[0].set) {
            for row in &mut rows {
                row.remove(0);
            }
        }
        output::columns(&rows)
    }

    pub fn text(&self, spending: Spending) -> String {
        let ended = self.all.tuning.trials() + self.all.held_out.trials();
        let mut text = format!("{}\n{ended} of {} trials", self.table(), self.total);
        for (count, what) in [
            (self.judged, "judged"),
            (self.partly_judged, "of them partly"),
            (self.not_judged, "not judged"),
            (self.graded_by_model, "graded by a model"),
            (self.corrected, "as you corrected them"),
            (self.cut_off_early, "with a stage cut off before the answer"),
            (self.story_unchanged, "whose control found nothing to change"),
        ] {
            if count > 0 {
                text += &format!(", {count} {what}");
            }
        }
        text += &format!("; {} new calls, {}", spending.calls, spending.label());
        if spending.judge_dollars > 0.0 {
            text += &format!(", of which the judge took {}", dollars_label(spending.judge_dollars));
        }
        if spending.grader_dollars > 0.0 {
            let lead = if spending.judge_dollars > 0.0 { " and" } else { ", of which" };
            text += &format!("{lead} the grader took {}", dollars_label(spending.grader_dollars));
        }
        text += ". `sot report` has the intervals.";
        if self.count(Outcome::Ungraded) > 0 {
            let next_step = if self.grader_failed {
                "The grader failed; run it again"
            } else if self.grader_gave_no_verdict {
                "The grader gave no verdict; try another with `sot judge --grader MODEL`"
            } else {
                "`sot judge --grader MODEL` grades them"
            };
            text += &format!(
                "\nThe rules cannot grade {}, which score 0. {next_step}.",
                counted(self.count(Outcome::Ungraded) as usize, "answer")
            );
        }
        for (adaptation, trials) in &self.adaptations {
            text += &format!("\nIn {trials} of these trials: {adaptation}.");
        }
        if self.judged_with_other_prompt > 0 {
            text += &format!(
                "\nKept as judged with another built-in prompt: {}. `sot judge --again` judges those afresh.",
                self.judged_with_other_prompt
            );
        }
        text
    }
}

/// After a run of several samples, says how many trials count in no score, and what a single question's samples show.
pub fn note_samples(workspace: &Workspace, SetRun { spec: run, jobs }: &SetRun) -> Result<()> {
    if run.only_judges || jobs.iter().all(|job| job.sample == 0 || job.is_rerun()) {
        return Ok(());
    }
    let results = workspace.results(&run.set)?;
    let ids: HashSet<&String> = jobs.iter().map(|job| &job.question.id).collect();
    let asked: Vec<usize> =
        (0..results.questions.len()).filter(|&at| ids.contains(&results.questions[at].id)).collect();
    for variant in run.variants.iter().filter_map(|variant| results.index_of(variant.id())) {
        let label = &results.variants[variant].label;
        let trials = asked.iter().flat_map(|&question| results.cell(variant, question));
        let uncounted = trials.filter(|trial| !trial.is_counted).count();
        if uncounted > 0 {
            output::note(&format!(
                "reports on {} leave out {} of {label}, since only some of its questions have that many samples",
                run.set,
                counted(uncounted, "further trial")
            ));
        }
        if let [question] = asked[..]
            && let Some(words) = samples_words(results.cell(variant, question))
        {
            output::note(&format!("{label} is {words}"));
        }
    }
    Ok(())
}
