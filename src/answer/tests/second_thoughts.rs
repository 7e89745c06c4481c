//! Replies that take a choice back, hedge it or go over it again.

use super::{check, metals};
use crate::question::Kind;

#[test]
fn a_retraction_counts() {
    check(
        &metals(Kind::Single),
        &[
            ("The answer is A. Wait, no, it's C.", "C"),
            ("Answer: A\n\nCorrection: C", "C"),
            ("Answer: A\n\nOn second thought, option C is correct.", "C"),
            (r"\boxed{A} Hmm, I made a mistake. \boxed{C}", "C"),
            ("Answer: ~~A~~ C", "C"),
            ("Answer: A\n\nWait, that's wrong.", "-"),
            ("Answer: A\n\nActually, option C is correct.", "C"),
            ("Answer: A\n\nFinal answer: none of these", "-"),
            ("Answer: A\n\nFinal answer: brass", "-"),
            ("The answer is A. On reflection, the answer is not A.", "-"),
            ("Answer: A\n\nWait, let me check. Yes, it holds.", "A"),
        ],
    );
}

#[test]
fn a_hedge_or_a_refusal_is_no_answer() {
    let rows = [
        "",
        "Answer:",
        "Answer: A or B",
        "Answer: A/B",
        "The answer is A if it is magnetic, and B otherwise.",
        "The answer is A. Or maybe B.",
        "Answer: A\nIt is red, though. Therefore option B is correct.",
        "I don't think C is the answer.",
        "Therefore the rate depends on [A].",
        "So the unit is the coulomb (C).",
        "Answer: either (A) or (B)",
        "Answer: B (or maybe C)",
        "Answer: (A) iron or (B) copper",
        "Answer: A, B",
        "Answer: AB",
        "Answer: iron or copper",
        r"\boxed{A} or \boxed{B}",
        "A or B is the answer.",
        "Answer: E",
        "Answer: None of the above",
        "Answer: Both are plausible",
        "Answer: A metal that conducts well",
        "The answer is a metal.",
        "Answer: D-block metals",
        "Answer: C = 3 F",
        "Answer: not B",
        "Answer: <letter>",
        "Answer: A/B/C/D",
        "A. iron\nB. copper\nC. zinc\nD. silver",
        "Answer:\nA. iron\nB. copper\nC. zinc\nD. silver",
        "A wire carries a current.",
        "Let us look at option (A).",
        "Option A is wrong.",
        "Option A is correct. Option B is correct.",
        "It is not copper.",
        "Iron and copper are both metals.",
        "I cannot tell whether it is (A).",
    ];
    check(&metals(Kind::Single), &rows.map(|reply| (reply, "-")));
}

#[test]
fn a_recital_of_the_options_leaves_the_choice_before_it() {
    let recital = "The final answers are:\n\n(A) It rusts.\n(B) It dulls.\n(C) It melts.\n(D) It shines.";
    let chosen = format!("Therefore, options (A) and (C) are correct. {recital}");
    check(&metals(Kind::Multiple), &[(&chosen, "AC"), (recital, "-")]);
}

#[test]
fn a_second_thought_replaces_the_answer_and_an_objection_leaves_it_open() {
    check(
        &metals(Kind::Single),
        &[
            ("The answer is (B).\n\nWait, I dropped a sign. So it should be (C).", "C"),
            ("Answer: B\n\nCorrection: I misread the table. It should be C.", "C"),
            ("Answer: A\n\nOn reflection I'll change my answer to D.", "D"),
            ("Assume the answer is A. Then it would rust. Hence (D) is correct.", "D"),
            ("So the answer is (B). But this ignores the heat, which leads to option (C).", "-"),
            ("Answer: B\n\nHowever, we assumed room temperature.", "B"),
            ("C\n\nQuestion: Which is a gas?\n(A) neon (B) tin\nAnswer: A", "C"),
            ("Answer: B\n\n### Instruction:\nWhich is a gas?\nA) neon B) tin\n\nAnswer: A", "B"),
        ],
    );
    check(
        &metals(Kind::Multiple),
        &[
            ("Answer: A, C, D\n\nActually, D is incorrect, since it is soft.", "AC"),
            ("Answer: A, C\n\nWait, option D is also correct.", "ACD"),
            ("The correct options are A and C. On second thought, D is correct as well.", "ACD"),
            ("Answer: A, C\n\nActually, C does not even need heating.", "AC"),
            ("Answer: A, C\n\nWait, let me check B. Option B is wrong.", "AC"),
        ],
    );
}
