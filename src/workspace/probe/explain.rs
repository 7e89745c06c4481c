//! Putting many trials to the analyst: the failures for their causes, or every question for a hunch.

use crate::analysis::Scope;
use crate::method::analyst::{self, Analyst};
use crate::model::Completion;
use crate::trial::{Call, Claim, OTHER_CAUSE, Opinion, Results, Summary, Trial, is_held_out};
use crate::workspace::run::UNWRITTEN;

/// The failures that fit no cause are grouped so many at a time, and only if there are two.
const GROUPED_AT_ONCE: usize = 40;

#[derive(Clone)]
pub struct Case {
    pub trial: Trial,
    pub call: Call,
    /// `None` while the analyst has yet to be asked. The error says why there is no opinion.
    pub opinion: Option<Result<Opinion, String>>,
}

#[derive(Clone)]
pub struct Inquiry {
    pub analyst: Analyst,
    /// The user's yes-or-no question. Without one, it asks for causes.
    pub ask: Option<String>,
    pub cases: Vec<Case>,
}

/// A call for new causes, with the cases that it lists.
pub struct Grouping {
    pub call: Call,
    cases: Vec<usize>,
}

impl Inquiry {
    /// The trials in `scope` that it is for. A hunch takes one of each variant and question, as its test does.
    pub fn choose<'a>(&self, results: &'a Results, scope: &Scope) -> Vec<&'a Summary> {
        let is_open = |trial: &&Summary| !is_held_out(&results.questions[trial.question], results.held_out);
        let counted = scope.counted(results).into_iter().map(|index| &results.trials[index]);
        let mut chosen: Vec<_> = counted.filter(is_open).collect();
        if self.ask.is_some() {
            chosen.retain(|trial| trial.score.is_some());
            chosen.dedup_by_key(|trial| (trial.variant, trial.question));
        } else {
            chosen.retain(|trial| trial.needs_cause());
        }
        chosen
    }

    /// With the stored opinion, if that came from the same request.
    pub fn case(&self, trial: Trial, summary: &Summary) -> Case {
        let call = match &self.ask {
            Some(ask) => self.analyst.hunch_call(&trial, ask),
            None => self.analyst.cause_call(&trial, summary.answer.as_ref()),
        };
        let stored =
            summary.opinion(self.ask.as_deref()).filter(|stored| stored.asked == analyst::asked(&call));
        Case { trial, call, opinion: stored.cloned().map(Ok) }
    }

    pub fn read(&self, case: &Case, reply: &Completion) -> Result<Opinion, String> {
        match &self.ask {
            Some(ask) => self.analyst.read_hunch(&case.trial, ask, &case.call, reply),
            None => self.analyst.read_cause(&case.trial, &case.call, reply),
        }
    }

    /// Indices into `cases`, shuffled, so that those that are read before a stop stand for all.
    pub fn unasked(&self) -> Vec<usize> {
        let mut unasked: Vec<usize> =
            (0..self.cases.len()).filter(|&index| self.cases[index].opinion.is_none()).collect();
        unasked.sort_by_cached_key(|&index| self.cases[index].trial.job.start_rank());
        unasked
    }

    pub fn opinion(&self, case: usize) -> Option<&Opinion> {
        self.cases[case].opinion.as_ref()?.as_ref().ok()
    }

    /// Why each case that was asked about has no opinion.
    pub fn errors(&self) -> impl Iterator<Item = &String> {
        self.cases.iter().filter_map(|case| case.opinion.as_ref()?.as_ref().err())
    }

    /// Those with a proposed cause are listed again, so that the same failures make the same call.
    pub fn groupings(&self) -> Vec<Grouping> {
        let fits_none =
            |opinion: &Opinion| opinion.cause() == Some(OTHER_CAUSE) || opinion.proposed().is_some();
        let cases = (0..self.cases.len()).filter(|&index| self.opinion(index).is_some_and(fits_none));
        let grouping = |cases: &[usize]| {
            let reasons: Vec<&str> =
                cases.iter().filter_map(|&index| Some(&*self.opinion(index)?.reason)).collect();
            Grouping { call: self.analyst.new_causes_call(&reasons), cases: cases.into() }
        };
        Vec::from_iter(cases).chunks(GROUPED_AT_ONCE).filter(|cases| cases.len() > 1).map(grouping).collect()
    }

    /// The calls that are left. Where the groupings are not known yet, it has as many as there can be.
    pub fn most_calls(&self) -> Vec<Call> {
        let mut calls: Vec<Call> =
            self.unasked().into_iter().map(|index| self.cases[index].call.clone()).collect();
        if calls.is_empty() {
            calls.extend(self.groupings().into_iter().map(|grouping| grouping.call));
        } else if self.ask.is_none() {
            let reason = format!("{}⟨{UNWRITTEN}", "reason ".repeat(27));
            let reasons = vec![reason.as_str(); self.cases.len()];
            let chunks = (0..).zip(reasons.chunks(GROUPED_AT_ONCE).filter(|chunk| chunk.len() > 1));
            calls.extend(chunks.map(|(draw, chunk)| Call { draw, ..self.analyst.new_causes_call(chunk) }));
        }
        calls
    }

    /// Gives its cases the causes that `reply` proposes, and returns those that have changed.
    pub fn take_grouping(&mut self, grouping: &Grouping, reply: &Completion) -> Vec<usize> {
        let found = self.analyst.read_new_causes(&grouping.call, reply, grouping.cases.len());
        let mut changed = Vec::new();
        for (&index, new) in grouping.cases.iter().zip(found) {
            if let (Some(new), Some(Ok(Opinion { claim: Claim::Cause { name, proposed, .. }, .. }))) =
                (new, &mut self.cases[index].opinion)
                && *name != new.name
            {
                (*name, *proposed) = (new.name, Some(new.meaning));
                changed.push(index);
            }
        }
        changed
    }
}
