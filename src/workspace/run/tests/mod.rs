//! The engine on scripted models.

mod budget;

use std::sync::Arc;

use futures_util::FutureExt;
use tokio::sync::{Barrier, Notify};

use super::scripted::{Bench, Scripted, job, prompt, setup, usual};
use super::{CallCount, Estimate};
use crate::method::{Setup, Text};
use crate::model::ModelError;
use crate::trial::{Job, Outcome, StageId, StageName, Trial};

fn own(file: &str) -> Setup {
    let mut setup = setup("zero-shot");
    setup.edit(Text::Method("own".into()), file);
    assert_eq!((setup.check().map(drop), setup.method.name.as_str()), (Ok(()), "own"));
    setup
}

fn call(name: &str, draw: u32) -> StageId {
    StageId { name: StageName::new(name), draw }
}

async fn estimate(bench: &Bench, job: Job, setup: &Setup) -> Estimate {
    let mut calls = CallCount::new(&bench.engine);
    let judge = setup.judge_of_job(&job);
    calls.add_job(job, judge.as_ref(), Default::default()).unwrap();
    calls.price().await.unwrap()
}

fn names(trial: &Trial) -> Vec<&str> {
    trial.stages.iter().map(|stage| stage.id.name.as_str()).collect()
}

const TWO_BRANCHES: &str = "stage = [
    { name = 'slow', prompt = 'slow' }, { name = 'after', prompt = 'after {{ slow }}' },
    { name = 'quick', prompt = 'quick' }, { name = 'end', prompt = '{{ after }} {{ quick }}' },
]";

#[tokio::test]
async fn stages_that_do_not_read_each_other_run_side_by_side_and_are_recorded_in_the_files_order() {
    let both = Arc::new(Barrier::new(2));
    let bench = Bench::new(Scripted::new(Box::new(move |request| {
        let (both, waits, reply) =
            (both.clone(), ["slow", "quick"].contains(&prompt(request)), usual(request));
        async move {
            if waits {
                both.wait().await;
            }
            Ok(reply)
        }
        .boxed()
    })));
    let trial = bench.run(&job(&own(TWO_BRANCHES))).await;
    assert_eq!(
        (names(&trial), trial.outcome()),
        (vec!["slow", "after", "quick", "end"], Some(Outcome::Correct))
    );
}

#[tokio::test]
async fn a_failed_stage_lets_the_calls_beside_it_end_and_starts_no_other() {
    let failed = Arc::new(Notify::new());
    let bench = Bench::new(Scripted::new(Box::new(move |request| {
        let (failed, fails) = (failed.clone(), prompt(request) == "quick");
        async move {
            if fails {
                failed.notify_one();
                return Err(ModelError::call("no"));
            }
            failed.notified().await;
            Ok("Late.".into())
        }
        .boxed()
    })));
    let trial = bench.run(&job(&own(TWO_BRANCHES))).await;
    assert_eq!((names(&trial), trial.outcome()), (vec!["slow", "quick"], Some(Outcome::Error)));
    assert!(trial.stages[0].is_finished());
}

#[tokio::test]
async fn draws_are_numbered_for_later_stages_or_paired_with_theirs() {
    let bench = Bench::usual();
    let trial = bench
        .run(&job(&own("stage = [
            { name = 'idea', draws = 2, prompt = 'idea' }, { name = 'check', each = 'idea', prompt = '{{ idea }}' },
            { name = 'mend', each = 'check', prompt = '{{ idea }}|{{ check }}' }, { name = 'end', prompt = '{{ mend }}' },
        ]")))
        .await;
    let reply = |name, draw| trial.stage(call(name, draw)).unwrap().reply();
    let sent = |name, draw| trial.stage(call(name, draw)).unwrap().prompt();
    assert_ne!(reply("idea", 0), reply("idea", 1));
    assert_eq!(sent("mend", 1), format!("{}|{}", reply("idea", 1), reply("check", 1)));
    assert!(sent("end", 0).starts_with(&format!(
        "Mend 1:\n{}\n\nMend 2:\n{}\n\nEnd your",
        reply("mend", 0),
        reply("mend", 1)
    )));
}

#[tokio::test]
async fn stories_that_vote_share_the_first_with_story_of_thought() {
    let bench = Bench::usual();
    bench.run(&job(&setup("story-of-thought"))).await;
    assert_eq!(bench.calls(), 3);
    let vote = setup("story-vote");
    let estimate = estimate(&bench, job(&vote), &vote).await;
    let trial = bench.run(&job(&vote)).await;
    // The estimate has the judge's call too.
    assert_eq!((estimate.calls_stored, estimate.calls_to_make, bench.calls()), (3, 4 + 1, 4));
    assert_eq!(trial.outcome(), Some(Outcome::Correct));
}

#[tokio::test]
async fn rolling_a_stage_leaves_those_that_do_not_depend_on_it() {
    let (bench, job) = (Bench::usual(), job(&own(TWO_BRANCHES)));
    bench.run(&job).await;
    bench.calls();
    let edited = job.edited(call("quick", 0), "Mine.".into(), "edited".into());
    let trial = bench.run(&edited.rolled(call("slow", 0), 1)).await;
    assert_eq!((bench.calls(), trial.stage(call("quick", 0)).unwrap().reply()), (3, "Mine."));
}

#[tokio::test]
async fn rolling_one_vote_makes_that_call_and_its_estimate_is_the_most_it_can_take() {
    let (bench, tree) = (Bench::usual(), setup("tree-of-thoughts"));
    bench.run(&job(&tree)).await;
    assert_eq!(bench.calls(), 20);
    let mut made = Vec::new();
    for roll in 1..=12 {
        let rolled = job(&tree).rolled(call("tree-vote", roll % 5), roll);
        let estimate = estimate(&bench, rolled.clone(), &tree).await;
        bench.run(&rolled).await;
        made.push(bench.calls());
        assert_eq!(estimate.calls_to_make, 11);
    }
    assert!(made.contains(&1) && made.iter().all(|calls| [1, 11].contains(calls)), "{made:?}");
    bench.run(&job(&tree).rolled(call("tree-vote", 9), 1)).await;
    assert_eq!(bench.calls(), 1);
}

#[tokio::test]
async fn scoring_again_makes_no_call_even_where_the_method_would_now_make_another() {
    let (bench, job) = (Bench::usual(), job(&setup("story-of-thought")));
    bench.run(&job).await;
    bench.calls();
    let misread =
        "UPDATE trials SET reader = 0, verdict = json_set(verdict, '$.outcome', 'wrong', '$.score', 0);";
    // The second stands for a release that worded its calls differently.
    let moved = "UPDATE trials SET stages = replace(stages, (SELECT lower(hex(key)) FROM calls LIMIT 1), hex(zeroblob(16)));
                 UPDATE calls SET key = zeroblob(16) WHERE key = (SELECT key FROM calls LIMIT 1);";
    for damage in [misread.into(), format!("{misread}{moved}")] {
        bench.sql(&damage);
        let (engine, store) = (&bench.engine, &bench.engine.store);
        engine.rescore(&store.outdated_trials().unwrap()).unwrap();
        assert_eq!(store.trial(job.clone(), &[]).unwrap().unwrap().outcome(), Some(Outcome::Correct));
        assert_eq!((store.outdated_trials().unwrap().len(), bench.calls()), (0, 0));
    }
    assert!(!bench.engine.is_stored(job).unwrap());
}
