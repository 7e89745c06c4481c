//! Replies of which only a part counts: those cut off, those that run on, and those that solve
//! related problems first.

use super::{check, check_with, metals, numeric};
use crate::answer::{ReplyEnd, read_cut_off, read_last_part};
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
fn a_question_that_the_model_sets_itself_is_not_read() {
    let own = "A crate holds 7 jars. How many are in 3 crates?\n7 × 3 = 21\nAnswer: 21";
    for heading in
        ["Question: ", "**Question 2:** ", "Q2. ", "### Next problem\n", "[Question]\n", "User: ", ""]
    {
        let run_on = |first: &str| format!("{first}\n\n{heading}{own}");
        check(&numeric(), &[(&run_on("Answer: 12"), "12")]);
        check(&metals(Kind::Single), &[(&run_on("Answer: B"), "B")]);
    }
    let with_options = "B. copper\n\nWhich is a gas?\nA. neon\nB. tin\n\nAnswer: A";
    check(&metals(Kind::Single), &[(with_options, "B")]);
    check(
        &numeric(),
        &[
            (&format!("The answer is 12. Question: {own}"), "12"),
            (&format!("So there are 12 jars.\n\nQ: {own}"), "12"),
            (&format!("Question: Which of these is it?\nAnswer: 12\nQuestion: {own}"), "12"),
            ("Answer: 12\n\nProblem: Count the sides of a square.\nAnswer: 4", "12"),
            ("Answer: 12\n\nA crate holds 7 jars.\nHow many are in 3?\nAnswer: 21", "12"),
            ("Answer: 12\n\n---\n\nOne more:\n\nWhat is 9 - 4?\n\nAnswer: 5", "12"),
            ("The answer is 12.\n\nA crate holds 7 jars. How many are in 3?\nThe answer is 21.", "12"),
            ("Answer: 12User: What is 9 - 4?\nAnswer: 5", "12"),
            ("The answer is 3.\nLet's count again.\nHow many rows are there?\nThe answer is 12.", "12"),
            // Steps, a restatement and a check are all about the question asked.
            ("Question 1: How many rows?\nAnswer: 3\nQuestion 2: How many in all?\nAnswer: 12", "12"),
            ("How many rows?\nAnswer: 3\nHow many in all?\nAnswer: 12", "12"),
            ("We have n = 3.\nQuestion: How many are in 3 rows?\nAnswer: 12", "12"),
            ("Answer: 3\n\nQuestion: Is that all?\nNo, there are 4 rows.\nAnswer: 12", "12"),
            ("Answer: 3\n\nBut what of the other rows?\nAnswer: 12", "12"),
        ],
    );
}

#[test]
fn an_end_token_ends_the_reply() {
    for token in ["<|im_end|>", "<|eot_id|>", "</s>", "<end_of_turn>", "<｜end▁of▁sentence｜>"] {
        let (ended, run_on) = (format!("So x = 12{token}"), format!("Answer: 12{token}user\nAnswer: 5"));
        check(&numeric(), &[(&ended, "12"), (&run_on, "12")]);
        check_with(|reply| read_cut_off(reply, &numeric()), &[(&run_on, "12")]);
        check(&metals(Kind::Single), &[(&format!("B{token}"), "B")]);
    }
    check(
        &numeric(),
        &[("<|begin_of_solution|>Answer: 12<|end_of_solution|>", "12"), ("Answer: 12<pad>", "12")],
    );
}

#[test]
fn a_related_problems_answer_is_never_taken() {
    let question = metals(Kind::Single);
    let after_related =
        |last: &str| read_last_part(&format!("{RELATED}{last}"), &question, ReplyEnd::Complete);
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
        |reply| read_last_part(reply, &question, ReplyEnd::Complete),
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
    let read = |last: &str| read_last_part(&format!("{RELATED}{last}"), &question, ReplyEnd::CutOff);
    check_with(
        read,
        &[("Now", "-"), (&format!("{heading}It is"), "-"), (&format!("{heading}Answer: B\nSo"), "B")],
    );
}

#[test]
fn the_source_counts_from_the_start_of_the_reply() {
    let reply = format!("<think>π</think>{RELATED}Solution to the original problem\nAnswer: 2.5 m");
    assert_eq!(&reply[read_last_part(&reply, &numeric(), ReplyEnd::Complete).unwrap().source], "2.5");
}
