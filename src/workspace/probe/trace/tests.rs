use std::sync::Arc;

use super::*;
use crate::model::Request;
use crate::trial::{Belief, BeliefSource, Part, Point, Turn};
use crate::workspace::run::scripted::{Bench, Scripted, job, prompt, setup};

const D: usize = 3;

fn given() -> Answer {
    Answer::Options(vec![D])
}

fn most_calls(tracer: &Tracer) -> usize {
    let likely = tracer.likely_calls();
    likely.at_points.len() + likely.whole_solves
}

/// Sentence `planted`, counted from 1 through the story and on through the reasoning, has the word "trap".
async fn trial(story: usize, reasoning: usize, planted: usize) -> Trial {
    let told = move |numbers: std::ops::RangeInclusive<usize>| {
        numbers
            .map(|n| format!("Here is {} {n}. ", if n == planted { "trap" } else { "step" }))
            .collect::<String>()
    };
    let reply = move |request: &Request| match prompt(request) {
        text if text.contains("Answer:") => told(story + 1..=story + reasoning - 1) + "\nAnswer: D",
        text if text.contains("Retell") => told(1..=story),
        _ => "Background.".into(),
    };
    Bench::new(Scripted::saying(reply)).run(&job(&setup("story-of-thought"))).await
}

/// With a solver that answers D once it has read of the trap. Returns the number of calls too.
fn trace(trial: Trial, gives_probabilities: bool) -> (Trace, usize) {
    let mut tracer =
        Tracer::new(Arc::new(trial), &Note::default(), true, false, TraceOptions::default()).unwrap();
    let answer = |call: &Call| {
        let letter =
            if call.messages.iter().any(|message| message.content.contains("trap")) { "D" } else { "C" };
        let top_tokens =
            (call.probabilities && gives_probabilities).then(|| (letter.into(), 0.9)).into_iter().collect();
        Ok(Arc::new(Completion { reply: letter.into(), top_tokens, ..Completion::default() }))
    };
    let most = most_calls(&tracer);
    while let Some(step) = tracer.next_measurement() {
        tracer.take(&step, step.calls.iter().map(answer).collect()).unwrap();
    }
    let calls = tracer.trace.calls.len();
    assert!(calls <= most || !gives_probabilities);
    (tracer.trace, calls)
}

#[tokio::test]
async fn a_story_of_thirty_sentences_keeps_to_its_calls_and_finds_the_turn_wherever_it_is() {
    for planted in [1, 2, 17, 30, 31, 44, 79] {
        let trial = trial(30, 50, planted).await;
        for (gives_probabilities, most) in [(true, 40), (false, 70)] {
            let (trace, calls) = trace(trial.clone(), gives_probabilities);
            assert_eq!(trace.turn(&given()), Turn::At { from: planted - 1, to: planted });
            assert_eq!(trace.source == BeliefSource::Probabilities, gives_probabilities);
            assert!(calls <= most, "{calls} calls");
        }
    }
}

#[tokio::test]
async fn a_short_trial_is_asked_at_every_sentence() {
    assert_eq!(trace(trial(6, 20, 3).await, true).1, 27);
}

#[tokio::test]
async fn whole_solves_find_a_sentence_that_acts_only_once_the_solver_reasons() {
    for (story, planted, every_sentence) in
        [(1, 1, false), (6, 1, false), (6, 6, false), (20, 13, false), (36, 7, true)]
    {
        let trial = Arc::new(trial(story, 3, planted).await);
        let mut tracer = Tracer::new(
            trial.clone(),
            &Note::default(),
            true,
            false,
            TraceOptions { every_sentence, no_solves: false },
        )
        .unwrap();
        let most = most_calls(&tracer);
        while let Some(step) = tracer.next_measurement() {
            let call = &step.calls[0];
            let has_reasoned = call.messages.len() > 2 || !call.probabilities;
            let is_misled =
                has_reasoned && call.messages.iter().any(|message| message.content.contains("trap"));
            let letter = if is_misled { "D" } else { "C" };
            let (reply, top_tokens) = (format!("Answer: {letter}"), vec![(letter.into(), 0.9)]);
            tracer
                .take(&step, vec![Ok(Arc::new(Completion { reply, top_tokens, ..Completion::default() }))])
                .unwrap();
        }
        let finding = TraceFinding {
            trace: &tracer.trace,
            question: &trial.question,
            given: Some(&given()),
            is_given_right: false,
        };
        assert_eq!((finding.turning_point(), finding.suspects()), (Some(story + 1), vec![planted]));
        assert!(
            finding
                .summary(&[])
                .ends_with(&format!("answers D with sentence {planted} of the story, and C without it."))
        );
        assert!(tracer.trace.calls.len() <= most);
    }
}

#[tokio::test]
async fn a_sentence_at_which_an_unsure_solver_tips_gives_way_to_one_that_it_needs() {
    let trial = Arc::new(trial(6, 3, 5).await);
    let mut tracer =
        Tracer::new(trial.clone(), &Note::default(), true, false, TraceOptions::default()).unwrap();
    while let Some(step) = tracer.next_measurement() {
        let (call, has) = (&step.calls[0], |words| step.calls[0].messages[0].content.contains(words));
        let is_misled = has("trap") || has("step 1") && !has("step 6");
        let forced = if call.messages.len() > 2 { 0.9 } else { 0.1 + 0.2 * f64::from(has("trap")) };
        let top_tokens = vec![("D".into(), forced), ("C".into(), 1.0 - forced)];
        let reply = format!("Answer: {}", if is_misled { "D" } else { "C" });
        tracer
            .take(&step, vec![Ok(Arc::new(Completion { reply, top_tokens, ..Completion::default() }))])
            .unwrap();
    }
    let finding = TraceFinding {
        trace: &tracer.trace,
        question: &trial.question,
        given: Some(&given()),
        is_given_right: false,
    };
    assert_eq!((tracer.trace.tipping(&given()), finding.tipping_point()), (Some((0, 1)), Some(5)));
}

#[tokio::test]
async fn a_trace_begins_again_with_samples_when_probabilities_stop_coming() {
    let mut tracer =
        Tracer::new(Arc::new(trial(6, 2, 3).await), &Note::default(), true, false, TraceOptions::default())
            .unwrap();
    let mut top_tokens = vec![("D".to_owned(), 0.9)];
    while let Some(step) = tracer.next_measurement() {
        let reply = Arc::new(Completion {
            reply: "C".into(),
            top_tokens: std::mem::take(&mut top_tokens),
            ..Completion::default()
        });
        tracer.take(&step, vec![Ok(reply); step.calls.len()]).unwrap();
    }
    assert_eq!((tracer.trace.source, tracer.trace.turn(&given())), (BeliefSource::Samples, Turn::Never));
}

/// The start, then a story with these beliefs in the given answer.
fn made_up(shares: &[f64]) -> Trace {
    let point = |&share: &f64| {
        let other = |index| (Answer::Options(vec![index]), (1.0 - share) / 3.0);
        let shares = vec![(given(), share), other(0), other(1), other(2)];
        Point { belief: Some(Belief { shares, held: 1.0 }), ..Point::new(Part::Story, 0..0) }
    };
    let (source, mut points) = (BeliefSource::Probabilities, Vec::from_iter(shares.iter().map(point)));
    points[0].part = Part::Start;
    Trace {
        skips_thinking: false,
        source,
        points,
        story: None,
        stated_first: None,
        also_read: Vec::new(),
        calls: Vec::new(),
        tokens: 0,
    }
}

#[test]
fn a_turn_in_the_reasoning_comes_with_the_largest_rise_in_the_story() {
    let mut trace = made_up(&[0.0, 0.1, 0.45, 0.2, 1.0]);
    trace.points[4].part = Part::Reasoning;
    trace.points[3].belief.as_mut().unwrap().held = 0.3;
    let finding = TraceFinding {
        is_given_right: false,
        trace: &trace,
        question: &crate::workspace::run::scripted::question(),
        given: Some(&given()),
    };
    assert_eq!(
        finding.summary(&[]),
        "D took over at sentence 1 of the reasoning: from 20% to 100%. In the story D rose most at sentence 2: from 10% to 45%."
    );
    assert!(finding.warning().unwrap().contains("unsure at 1 of 5 points"));
}

#[test]
fn the_turn_is_the_largest_step_of_the_climb_that_lasts() {
    let turn = |shares: &[f64]| made_up(shares).turn(&given());
    for (shares, expected) in [
        (&[0.1, 0.1, 0.9, 0.9][..], 2),
        (&[0.0, 0.45, 0.55, 1.0], 1),
        (&[0.0, 0.3, 0.52, 0.6], 1),
        (&[0.1, 0.9, 0.45, 0.9], 1),
        (&[0.1, 0.99, 0.1, 0.1, 0.8], 4),
        (&[0.9, 0.1, 0.9], 2),
        (&[0.26, 0.3, 0.3, 0.99], 3),
        (&[0.1, 0.1, 0.4], 2),
    ] {
        assert_eq!(turn(shares).point(), Some(expected), "{shares:?}");
    }
    assert_eq!([turn(&[0.9, 0.48, 0.9]), turn(&[0.9, 0.9, 0.2])], [Turn::Before, Turn::Never]);
}

#[test]
fn tokens_that_spell_a_letter_are_summed_and_normalised() {
    let question = crate::workspace::run::scripted::question();
    let reply = |tokens: &[(&str, f64)]| {
        let top_tokens = tokens.iter().map(|&(token, probability)| (token.into(), probability)).collect();
        Completion { top_tokens, ..Completion::default() }
    };
    let tokens = [
        ("The", 0.5),
        ("D", 0.125),
        (" D", 0.0625),
        ("▁d", 0.0625),
        ("**A", 0.25),
        ("E", 0.01),
        ("Dog", 0.01),
    ];
    let belief = belief::of_tokens(&reply(&tokens), &question);
    assert_eq!((belief.held, belief.share_of(&given()), belief.shares.len()), (0.5, 0.5, 2));
    assert!(belief::has_letters(&reply(&tokens), &question));
    assert!(!belief::has_letters(&reply(&[("<think>", 0.9), ("D", 0.1)]), &question));
    assert!(!belief::has_letters(&reply(&[("Let", 0.999), ("D", 0.001)]), &question));
}
