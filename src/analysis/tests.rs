//! Short names, score summaries, and the remarks that depend on the set.

use super::test_results::{add, column, method, report, results, says};
use super::{Report, Scope, Slice, score_summary, tables};
use crate::method::Setup;
use crate::trial::HeldOut;

#[test]
fn short_labels_keep_what_differs_among_the_variants_on_show() {
    let mut results = results(1);
    add(&mut results, |_| {}, "1");
    add(&mut results, |setup| setup.seed = 1, "1");
    add(&mut results, |setup| setup.seed = 2, "1");
    add(&mut results, method("zero-shot"), "1");
    results.variants[2].alias = Some("best".into());
    results.variants[2].label = "best".into();
    assert_eq!(results.short_labels(), ["story-of-thought", "seed=1", "best", "zero-shot"]);
    results.variants[3].hidden = true;
    assert_eq!(results.short_labels(), ["default", "seed=1", "best", "zero-shot"]);

    let table = &tables(&results, Report::Accuracy, &Scope { short_names: true, ..Scope::default() })[0];
    assert_eq!(column(table, "variant"), ["default", "seed=1", "best"]);
    assert_eq!(table.records().next().unwrap()["variant"], "story-of-thought/m");
}

#[test]
fn short_labels_tell_namesakes_apart_by_their_servers() {
    let mut results = results(1);
    for model in ["ollama:m", "vllm:m", "m@http://127.0.0.1:8091/v1", "vllm:owner/m"] {
        add(&mut results, |setup| *setup = Setup::new(model.parse().unwrap()), "1");
    }
    for named in &mut results.variants[1..] {
        named.name += &format!("/{}", named.id.short());
        named.label = named.name.clone();
    }
    let same_server = format!("vllm:m/{}", results.variants[3].id.short());
    assert_eq!(results.short_labels(), ["ollama:m", "vllm:m", "m@127.0.0.1:8091", &same_server]);
}

#[test]
fn a_score_summary_has_the_figures_of_the_reports() {
    let mut results = results(6);
    add(&mut results, |_| {}, "1 0 0 0 1 -");
    add(&mut results, |setup| setup.seed = 1, "1 1 1 1 0 1");
    let (accuracy, compare) = (&report(&results, Report::Accuracy)[0], &report(&results, Report::Compare)[0]);
    results.variants[1].hidden = true;
    let whole = score_summary(&results, &Scope::default(), 1, Some(0)).unwrap();
    assert_eq!((whole.n, &*whole.score, &*whole.interval), (6, "83.3%", column(accuracy, "95% interval")[1]));
    assert_eq!(
        whole.difference.unwrap(),
        format!("no clear difference: +40.0 {} p 0.6250, n 5", column(compare, "95% interval")[0])
    );

    let slice = Slice { questions: vec![5], label: "q5".into(), picked: None };
    let last = Scope { slice: Some(slice), ..Scope::default() };
    assert_eq!(score_summary(&results, &last, 0, None), None);
    assert_eq!(
        score_summary(&results, &last, 1, Some(0)).map(|one| (one.n, one.difference)),
        Some((1, None))
    );
    results.held_out = HeldOut::of(&results.questions, 1.0);
    assert_eq!(score_summary(&results, &Scope::default(), 1, None), None);
}

#[test]
fn remarks_on_gpqa_are_made_only_of_gpqa() {
    let mut results = results(2);
    add(&mut results, |_| {}, "1 0");
    for is_gpqa in [false, true] {
        results.is_gpqa = is_gpqa;
        let [accuracy, order] =
            [Report::Accuracy, Report::Order].map(|which| report(&results, which).remove(0));
        assert_eq!([says(&accuracy, "GPQA"), says(&accuracy, "198"), says(&order, "GPQA")], [is_gpqa; 3]);
    }
}

#[test]
fn the_accuracy_headline_ranks_only_variants_with_as_many_questions() {
    let mut results = results(4);
    let headline = |results: &_| report(results, Report::Accuracy).remove(0).answer.unwrap();
    add(&mut results, |_| {}, "1 0 0 0");
    assert!(headline(&results).ends_with("on 4 questions."));
    add(&mut results, |setup| setup.seed = 1, "1 - - -");
    assert!(headline(&results).starts_with("story-of-thought/m scores 25.0%"));
    assert!(headline(&results).ends_with("their scores are not comparable."));
    add(&mut results, |setup| setup.seed = 2, "1 1 0 0");
    assert!(headline(&results).contains("scores 50.0%"));
    assert!(headline(&results).ends_with("No other variant with as many questions scores higher."));
}
