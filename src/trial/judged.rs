//! What judges and the user have made of a set's narratives, and whose counts a variant shows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Counts, Digest, Gaps, JudgeName, Judgement, Results, Review, Summary, Techniques};

/// A judgement in brief.
#[derive(Clone, Debug, PartialEq)]
pub struct Judged {
    pub judge: JudgeName,
    pub counts: Counts,
    pub gaps: Gaps,
    /// In dollars; `None` where the price is unknown.
    pub cost: Option<f64>,
    pub adaptations: Vec<String>,
    /// When the judgement was made.
    pub made: i64,
    /// The whole judgement, where the narrative has another judgement, a review or a trace to compare it with.
    pub whole: Option<Judgement>,
}

/// All that judges and the user have said of one narrative.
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

/// How much of one variant a judge has read, under any built-in prompt.
struct Coverage<'a> {
    judge: &'a JudgeName,
    narratives: BTreeSet<Option<Digest>>,
    first_made: i64,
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
        for variant in 0..self.variants.len() {
            self.show_judge_of(variant, Some(word));
        }
    }

    /// Gives each variant's trials the counts of one judge, since two judges' counts are not comparable.
    pub fn show_usual_judges(&mut self, favoured: Option<&str>) {
        for variant in 0..self.variants.len() {
            let family = self.usual_judge(variant, favoured);
            self.show_judge_of(variant, family.as_deref());
        }
    }

    /// Chooses a judge's family among those that have read at least half as many of the variant's narratives as any
    /// has: `favoured`, or else one that is not the narrator, or else the earliest. So a run that names no judge
    /// displaces none.
    fn usual_judge(&self, variant: usize, favoured: Option<&str>) -> Option<String> {
        let techniques = self.looked_for(variant);
        let mut by_family: BTreeMap<String, Coverage<'_>> = BTreeMap::new();
        for trial in self.of_variant(variant) {
            for judged in self.judgements(trial, &techniques) {
                let new =
                    Coverage { judge: &judged.judge, narratives: BTreeSet::new(), first_made: judged.made };
                let coverage = by_family.entry(judged.judge.family()).or_insert(new);
                coverage.narratives.insert(trial.narrative);
                coverage.first_made = coverage.first_made.min(judged.made);
            }
        }
        let most = by_family.values().map(|coverage| coverage.narratives.len()).max()?;
        by_family.retain(|_, coverage| 2 * coverage.narratives.len() >= most);
        let chosen = by_family.values().max_by_key(|coverage| {
            let is_favoured = favoured.is_some_and(|word| coverage.judge.is_called(word));
            let is_narrator = self.variants[variant].is_narrated_by(coverage.judge);
            (is_favoured, !is_narrator, Reverse(coverage.first_made))
        })?;
        Some(chosen.judge.family())
    }

    /// The techniques that a judge of this variant looks for.
    fn looked_for(&self, variant: usize) -> Techniques {
        Techniques::papers_and(&self.variants[variant].variant.techniques)
    }

    /// The judgements of a trial's narrative that counted exactly these techniques.
    fn judgements<'a>(
        &'a self,
        trial: &Summary,
        techniques: &Techniques,
    ) -> impl Iterator<Item = &'a Arc<Judged>> {
        let all = self.narrative(trial).into_iter().flat_map(|narrative| &narrative.judged);
        all.filter(move |judged| judged.counts.techniques == *techniques)
    }

    /// Gives one variant's trials the counts of the judge that is called `word`, or no counts.
    fn show_judge_of(&mut self, variant: usize, word: Option<&str>) {
        let techniques = self.looked_for(variant);
        let all = self.of_variant(variant).iter().flat_map(|trial| self.judgements(trial, &techniques));
        let mut names: BTreeSet<&JudgeName> = all.map(|judged| &judged.judge).collect();
        names.retain(|name| word.is_some_and(|word| name.is_called(word)));
        // A word without the further techniques can fit two definitions of them.
        let family = names.first().map(|name| name.family());
        names.retain(|name| Some(name.family()) == family);
        let mut shown = Vec::new();
        for trial in self.of_variant(variant) {
            let by_family =
                self.judgements(trial, &techniques).filter(|judged| names.contains(&judged.judge));
            shown.push(by_family.min_by_key(|judged| judged.judge.prompt()).cloned());
        }
        let first = self.trials.partition_point(|trial| trial.variant < variant);
        for (trial, judged) in self.trials[first..].iter_mut().zip(shown) {
            trial.judged = judged;
        }
        self.variants[variant].judge = family;
    }
}
