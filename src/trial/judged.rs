//! What judges and the user have made of a set's narratives, and whose counts a variant shows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Counts, Gaps, JudgeName, Judgement, Results, Review, Summary, Techniques};

/// A judgement in brief.
#[derive(Clone, Debug, PartialEq)]
pub struct Judged {
    pub judge: JudgeName,
    pub counts: Counts,
    pub gaps: Gaps,
    /// In dollars; `None` where the price is unknown.
    pub cost: Option<f64>,
    pub adaptations: Vec<String>,
    /// When it was made.
    pub made: i64,
    /// The whole of it, where the narrative has another judgement, a review or a trace to compare it with.
    pub whole: Option<Judgement>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Narrative {
    pub judged: Vec<Arc<Judged>>,
    pub review: Option<Review>,
}

/// Someone who marks narratives.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Marker {
    User,
    Judge(JudgeName),
}

impl Results {
    pub fn narrative(&self, trial: &Summary) -> Option<&Narrative> {
        self.narratives.get(&trial.narrative?)
    }

    /// Every judge of this set's narratives.
    pub fn judges(&self) -> BTreeSet<&JudgeName> {
        self.narratives.values().flat_map(|narrative| &narrative.judged).map(|judged| &judged.judge).collect()
    }

    /// Gives every trial the counts of the judge that is [called](JudgeName::is_called) `word`.
    pub fn show_judge(&mut self, word: &str) {
        self.show(|_, _| Some(word.into()));
    }

    /// Gives each variant's trials the counts of one judge, since two judges' are not comparable. It is one
    /// of those who have read at least half as many of its narratives as any has: `favoured`, or else one
    /// who is not the narrator, or else the earliest. So a run that names no judge displaces none.
    pub fn show_usual_judges(&mut self, favoured: Option<&str>) {
        self.show(|results, variant| {
            let mut standing: BTreeMap<String, (BTreeSet<_>, i64, &JudgeName)> = BTreeMap::new();
            for trial in results.of_variant(variant) {
                for judged in results.judgements(trial, &results.looked_for(variant)) {
                    let new = (BTreeSet::new(), judged.made, &judged.judge);
                    let (read, since, _) = standing.entry(judged.judge.family()).or_insert(new);
                    read.insert(trial.narrative);
                    *since = judged.made.min(*since);
                }
            }
            let most = standing.values().map(|(read, ..)| read.len()).max()?;
            let candidates = standing.into_iter().filter(|(_, (read, ..))| 2 * read.len() >= most);
            let chosen = candidates.max_by_key(|(_, (_, since, name))| {
                let is_favoured = favoured.is_some_and(|word| name.is_called(word));
                (is_favoured, !results.variants[variant].is_narrated_by(name), Reverse(*since))
            });
            chosen.map(|(family, _)| family)
        });
    }

    fn looked_for(&self, variant: usize) -> Techniques {
        Techniques::papers_and(&self.variants[variant].variant.techniques)
    }

    fn judgements<'a>(
        &'a self,
        trial: &Summary,
        wanted: &Techniques,
    ) -> impl Iterator<Item = &'a Arc<Judged>> {
        let all = self.narrative(trial).into_iter().flat_map(|narrative| &narrative.judged);
        all.filter(move |judged| judged.counts.techniques == *wanted)
    }

    fn show(&mut self, choose: impl Fn(&Self, usize) -> Option<String>) {
        let mut shown = Vec::with_capacity(self.trials.len());
        for variant in 0..self.variants.len() {
            let (word, wanted) = (choose(self, variant), self.looked_for(variant));
            let names = self.of_variant(variant).iter().flat_map(|trial| self.judgements(trial, &wanted));
            let mut names: BTreeSet<&JudgeName> = names.map(|judged| &judged.judge).collect();
            names.retain(|name| word.as_ref().is_some_and(|word| name.is_called(word)));
            // A word without the further techniques can fit two definitions of them.
            let family = names.first().map(|name| name.family());
            names.retain(|name| Some(name.family()) == family);
            shown.extend(self.of_variant(variant).iter().map(|trial| {
                let by_them = self.judgements(trial, &wanted).filter(|judged| names.contains(&judged.judge));
                by_them.min_by_key(|judged| judged.judge.has_quote_list_prompt()).cloned()
            }));
            self.variants[variant].judge = family;
        }
        for (trial, judged) in self.trials.iter_mut().zip(shown) {
            trial.judged = judged;
        }
    }
}
