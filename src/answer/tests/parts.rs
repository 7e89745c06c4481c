//! Replies of which only a part counts: those cut off, and those that solve related problems first.

use super::{check_with, metals, numeric};
use crate::answer::{read_cut_off, read_last_part};
use crate::question::{Kind, Question};

const RELATED: &str = "Here are three related problems, to prepare for the original problem.

**Problem 1:** Which metal rusts?
Answer: A

**Problem 2:** Which metal coats steel? Like the original problem, this is about uses.
Answer: C

**Problem 3:** Which metal tarnishes?
Answer: D

";

#[test]
fn a_cut_off_reply_needs_a_whole_statement() {
    let check = |question: Question, rows| check_with(|reply| read_cut_off(reply, &question), rows);
    check(
        metals(Kind::Single),
        &[
            ("Answer: B\n\nTo see why, consid", "B"),
            ("The answer is (B). The answer is (B). The answer i", "B"),
            ("Answer: B\nAnswer: B\nAnswer:", "B"),
            (r"So $\boxed{B}$ and we", "B"),
            ("Answer: B.", "B"),
            ("Answer: B", "-"),
            (r"\boxed{B", "-"),
            ("Option B is correct. Now option C", "-"),
            ("It is copper.\nB\n", "-"),
            ("If it is pure, the answer is B. But", "-"),
            ("Answer: D. Oops, a sign error. Let", "-"),
            ("Answer: D.\nFinal answer: A", "-"),
            ("<think>The answer is B.\nAnswer: B\nOr is", "-"),
        ],
    );
    check(
        metals(Kind::Multiple),
        &[
            ("Answer: A, C\nBecau", "AC"),
            ("Answer: A, C", "-"),
            ("Answer:\n(A) iron\n(B) copper\n(", "-"),
            ("Answer:\n(A) iron\n(B) copper\nThat is all.\nFor", "AB"),
        ],
    );
    check(
        numeric(),
        &[("Answer: 2.5\nChe", "2.5"), ("Answer: 2", "-"), ("Answer: 2.", "-"), ("So x = 2.\nThen y", "-")],
    );
}

#[test]
fn a_related_problems_answer_is_never_taken() {
    let question = metals(Kind::Single);
    let after_related = |last: &str| read_last_part(&format!("{RELATED}{last}"), &question, false);
    check_with(
        after_related,
        &[
            ("## Solution to the original problem\nIt is red.\nAnswer: B", "B"),
            ("**SOLUTION TO THE ORIGINAL PROBLEM:** it is copper.", "B"),
            ("Solution to the original problem\nProblem 3 was about silver.\nAnswer: B", "B"),
            ("Solution to the original problem\n- Problem 1: rust\n- Problem 2: coats\nAnswer: B", "B"),
            ("Now let's solve the initial problem. The answer is B.", "B"),
            ("### Original Problem\nWhich of these is it?\n\\boxed{B}", "B"),
            ("So the answer to the original question is B.", "B"),
            ("Ours is about colour.\n\nAnswer: B", "B"),
            ("", "-"),
            ("Final answer: D", "-"),
            ("These should help with the original problem.", "-"),
            ("## Solution to the original problem\nIt is hard to say.", "-"),
            ("## Solution to the original problem", "-"),
        ],
    );
}

#[test]
fn parts_in_another_order_or_without_headings() {
    let question = metals(Kind::Single);
    let first = format!("Solution to the original problem:\nAnswer: B\n\n{RELATED}");
    let planned = format!("I will end with the solution to the original problem.\n{RELATED}");
    let outlined = format!("1. Related problems\n2. Solution to the original problem\n\n{RELATED}");
    check_with(
        |reply| read_last_part(reply, &question, false),
        &[
            (&first, "B"),
            (&planned, "-"),
            (&outlined, "-"),
            ("It is red.\nAnswer: B", "B"),
            ("B", "B"),
            ("Problem 1: Which rusts?\nAnswer: A", "-"),
            ("Related problems:\n1. Which rusts? Answer: A\n2. Which coats? Answer: C", "-"),
            ("1. Which rusts?\nAnswer: A\n2. Which coats?\nAnswer: C\n3. Which tarnishes?\nAnswer: D", "-"),
            (
                "1. Which rusts?\nAnswer: A\n2. Which is magnetic?\nAnswer: A\n3. Which is cheap?\nAnswer: A",
                "-",
            ),
            ("Problem 1: x\nAnswer: A\nSolution to the original problem 1\nProblem 2: y\nAnswer: C", "-"),
        ],
    );
}

#[test]
fn the_last_part_may_be_cut_off() {
    let question = metals(Kind::Single);
    let heading = "Solution to the original problem\n";
    let read = |last: &str| read_last_part(&format!("{RELATED}{last}"), &question, true);
    check_with(
        read,
        &[("Now", "-"), (&format!("{heading}It is"), "-"), (&format!("{heading}Answer: B\nSo"), "B")],
    );
}

#[test]
fn the_source_counts_from_the_start_of_the_reply() {
    let reply = format!("<think>π</think>{RELATED}Solution to the original problem\nAnswer: 2.5 m");
    assert_eq!(&reply[read_last_part(&reply, &numeric(), false).unwrap().source], "2.5");
}
