//! Replies that choose among options.

use super::{check, metals, question};
use crate::answer::{format_line, read};
use crate::question::{Kind, Question};

#[test]
fn faults_reported_against_other_harnesses() {
    let single = metals(Kind::Single);
    let echo = format!("{}\n</think>\nAnswer: D", format_line(&single));
    check(
        &single,
        &[
            ("So my answer: $C$", "C"),
            ("**C**", "C"),
            ("Answer: Cannot be decided", "-"),
            ("Answer: D. Oops, a sign error. Answer: A", "A"),
            (r"\boxed{\text{B: copper}}", "B"),
            (&echo, "D"),
            ("<think>It must be copper.\nAnswer: B\nBut then again", "-"),
            ("zinc", "C"),
        ],
    );
    check(&metals(Kind::Multiple), &[("Answer: B, C, and D", "BCD")]);
}

#[test]
fn dress_does_not_matter() {
    let rows = [
        "Answer: B",
        "answer: b",
        "ANSWER: (b).",
        "Answer:B",
        "**Answer:** B",
        "**Answer**: **B**",
        "**Final Answer: B) copper**",
        "__Answer__: _B_",
        "### Final Answer\n\nB",
        "## ✅ Answer\n\n> **B. Copper**",
        "Answer:\n\n- B",
        "Answer - B",
        "Answer: `B`",
        "Answer: \"B\"",
        "Answer: [B]",
        "Answer: <B>",
        "Answer: Option B",
        "Ans. B",
        "Answer: B\r\n",
        "Answer: B<|im_end|>",
        "<b>Answer:</b> B",
        "<answer>B</answer>",
        "<answer>\nThe metal is copper.\n</answer>",
        "<|begin_of_box|>B<|end_of_box|>",
        r"The final answer is $\boxed{B}$. I hope it is correct.",
        "\\[\n\\boxed{\\textbf{(B)}\\ \\text{copper}}\n\\]",
        r"\(\boxed{\mathrm{B}}\)",
        r"$\text{Answer: } \mathbf{B}$",
        r#"{"answer": "B"}"#,
        r#"{"reasoning": "A is tempting.", "final_answer": "b", "confidence": 0.9}"#,
        "```json\n{\n  \"answer\": \"copper\",\n  \"why\": \"Option A rusts.\"\n}\n```",
        r#"{"answer": {"letter": "B", "text": "copper"}}"#,
        "{'answer': 'B'}",
        r#"{"choice": "B"}"#,
        "| Answer | B |",
        "Ａｎｓｗｅｒ：Ｂ",
        "答案：B",
        "所以答案是（Ｂ）。",
        "故选B。",
        "答えはBです。",
        "정답은 B입니다.",
        "Ответ: B",
        "उत्तर: B",
        "الإجابة الصحيحة هي B",
        "La risposta corretta è B.",
        "Het antwoord is B.",
        "Odpowiedź: B",
        "Cevap: B",
        "Jawaban: B",
        "La respuesta correcta es la B.",
        "La bonne réponse est B.",
        "Die richtige Antwort ist B.",
        "A resposta correta é a letra B.",
    ];
    check(&metals(Kind::Single), &rows.map(|reply| (reply, "B")));
}

#[test]
fn wording_does_not_matter() {
    let rows = [
        "B",
        "(b).",
        "b",
        "B.",
        "B) copper",
        "Option B",
        "It's B.",
        "B, because it conducts best.",
        "B. Copper\n\nIt conducts best, and is cheap.",
        "It conducts best.\n\n**B**",
        "It conducts best.\n\nB. copper",
        "The answer is B because iron rusts.",
        "The answer to this question is most likely B.",
        "The best choice is (B).",
        "The correct option, given the colour, would be B.",
        "I would go with B.",
        "If I had to choose, the answer is B.",
        "If the wire is pure, the answer is B.",
        "Hence (B) is the correct answer.",
        "Therefore, option B is correct.",
        "It is red, which matches option (B).",
        "That leaves option B.",
        "A is wrong. B is correct. C is wrong.",
        "The answer is copper.",
        "Answer: Copper (B)",
        "So the metal is copper.",
        "Copper is the answer.",
        "Answer: B, I think.",
        "Choice: B",
        "Answer: B. zinc",
        "So the metal is B.",
        "The narrative supports option B.",
        "None of them fits exactly, but the closest is (B).",
        "At first glance the answer is A. A closer look shows that B is correct.",
        "A. Incorrect: it rusts.\nB. Correct: it is red.\nC. Incorrect.\nD. Incorrect.",
        "Answer:\n(A) Iron is grey.\n(B) This one is red.\n(C) Grey.\n(D) Grey.\nSo it is option B.",
    ];
    check(&metals(Kind::Single), &rows.map(|reply| (reply, "B")));
}

#[test]
fn discussion_of_the_wrong_options_is_not_the_answer() {
    let rows = [
        "Answer: B\n\nA is wrong because it rusts. C is too dull, and (D) costs too much.",
        "The answer is (B).\n\nWhy not the others:\n(A) iron rusts\n(C) zinc is dull\n(D) silver is dear",
        "Answer: B. copper\n\nA. iron: rusts\nC. zinc: dull\nD. silver: dear",
        "Answer: B, not C.",
        "Answer: B (not C)",
        "Answer: B, A is wrong.",
        "Answer: (B), since (A) and (C) corrode.",
        "Answer: B\nThe answer is not D.",
        "Answer: B\nIncorrect answers: A, C, D",
        "Answer: B\nYou might think the answer is D, as it conducts better.",
        "Answer: B\nIf cost were no object, the answer would be D.",
        "Answer: B\nThe answer would be D if cost were no object.",
        "Answer: B\nOption D is the correct answer only if cost is no object.",
        "Answer: B\nSome sources say the answer is D.",
        "Answer: B\nWhy this answer: it is red.",
        "Answer: B\nGoing through the answer choices:\n(A) rusts\n(C) is dull",
        "The answer is (B).\n\\boxed{59.6 \\text{ MS/m}}",
        "<|channel|>analysis<|message|>The answer is A.<|end|><|channel|>final<|message|>B",
        "Answer: B\nA common wrong answer is A.",
        "Answer: B\nThis answer is based on conductivity.",
        "Answer: B\nAnswer A is wrong. Answer choice C is wrong.",
        "Answer choices:\nA. iron\nB. copper\nC. zinc\nD. silver\n\nIt is red, so option B is correct.",
        "Is the answer A? No. The answer is B.",
        "The answer is B. Could the answer be C? No.",
        "The answer is not A but B.",
        "<think>The answer is A.</think>B",
        "Answer: B\n\nQuestion: Which gas is lightest?\nA. neon\nB. argon\nC. helium\nD. xenon\nAnswer: C",
    ];
    check(&metals(Kind::Single), &rows.map(|reply| (reply, "B")));
}

#[test]
fn answers_given_one_by_one_add_up_once_every_option_is_ruled_on() {
    let steps = "It rusts, so the answer is (A). It is red, so the answer is (B).";
    let ruled = format!("{steps} It is dull, so the answer is not (C). Option (D) is false.");
    let (open, retracted) =
        (format!("{steps} Option (D) is false."), ruled.replace("It is red", "Oops, it is red"));
    check(&metals(Kind::Multiple), &[(&ruled, "AB"), (steps, "-"), (&open, "-"), (&retracted, "B")]);
}

#[test]
fn a_letter_with_its_text_may_follow_a_lead_in_and_precede_an_explanation() {
    let chosen = [
        "From its colour, the wire would be:\n\nB. copper\n\nIron is grey, and so is zinc.",
        "From its colour, the wire is:\n\n**B**\n\nIron is grey.",
        "The wire is most likely made of:\nB) Copper\nThe grey one is iron.",
        "The wire is:\n\nB. copper - a red metal\n\nA. iron is grey\nC. zinc is grey",
        "Colour settles this.\n\n**(B) copper**\n\nNeither iron nor zinc is red.",
        "Colour settles this.\n\nB. copper: it is red.\n\nThat makes it easy to spot.",
        "The red metal is B. copper. It also conducts well.",
        "From the colour we get B. copper. That is a common wire.",
        "The red metal is copper (B).",
        "The red metal is (B) copper, as any plumber knows.\n\nIt also conducts well.",
        "B. copper\n\nExplanation:\nA. iron is grey.\nC. zinc is dull.\nD. silver is white.",
        "B. copper\n\nNone of the other options is red.",
        "A. iron\nB. copper\nC. zinc\nD. silver\n\nThe red one is:\nB. copper\nIt conducts well.",
        "Of the four, B) copper fits best. Iron is grey.",
        "It would be:\nB. copper\n\nThe others are (A) iron and (C) zinc.",
        "The cheapest is (A) iron. But the red metal is copper.",
    ];
    check(&metals(Kind::Single), &chosen.map(|reply| (reply, "B")));
    let open = [
        "The options are:\nA. iron\nB. copper\nC. zinc\nD. silver\nAll conduct.",
        "Take each in turn.\nA. iron\nIt is grey.\nB. copper\nIt is red.",
        "Take each in turn.\nA. iron\nIt is grey.\nB. Copper has a red sheen.",
        "Let us consider:\nB. copper\nIt conducts well.",
        "The first option is (A) iron. It is grey.",
        "It would be:\nB. copper\nor\nC. zinc\nBoth conduct.",
        "It would be:\nB. copper\n\nWait, that's wrong.",
        "Start here.\nB. copper\nThis option is incorrect.",
        "It would be:\nB. copper\n\nHowever, none of the options fits.",
        "The red one is (B) copper. The grey one is (A) iron. Both conduct.",
    ];
    check(&metals(Kind::Single), &open.map(|reply| (reply, "-")));
}

#[test]
fn an_answer_line_may_first_set_other_options_aside() {
    let rows = [
        "Answer: Option A rusts and D is dear, so it is B.",
        "Answer: A is grey. C is dull. So it must be B.",
        "Answer: A and C are grey, which leaves (B).",
        "Answer: A can be ruled out, leaving option B.",
        "Answer: Neither A nor C is red, so B.",
        "Answer: Not A, not C; B.",
        "Answer: It cannot be A or D, therefore it's B, the red one.",
        "Answer: (A) iron is grey, so B is correct.",
        "Answer: Iron rusts and zinc is dull, so it is copper.",
        "Answer: A is grey, so we are left with B.",
        "Answer: A is grey, so the red metal is B.",
        "Answer: A is grey, so B is the red one.",
        "Answer: B is red, and so (A), being grey, is out.",
        "Answer: B is red, leaving A, C and D as the grey ones.",
        "Answer: B is red, so it is not A.",
        "Answer: B is red, so A and C are out.",
        "Answer: B is red, so it is a coinage metal.",
        "Answer: B is red. If it were grey, it is A.",
    ];
    check(&metals(Kind::Single), &rows.map(|reply| (reply, "B")));
    check(
        &metals(Kind::Single),
        &[("Answer: A is grey, so it is B or C.", "-"), ("Answer: not A, B or C", "-")],
    );
    check(&metals(Kind::Multiple), &[("Answer: A is magnetic, which leaves B and D.", "BD")]);
}

#[test]
fn the_nearest_option_is_chosen() {
    let rows = [
        "My value is a little off, yet it comes nearest to option (B).",
        "Although none of the options fits, the value is closest to B.",
        "The value is closer to (B) than to (C).",
        "The value is nearest to (B). The gap comes from rounding.",
        "The nearest option is B.",
        "Option B is the nearest.",
        "Answer: closest to B",
        "Answer: none fits exactly, but (B) is nearest.",
    ];
    check(&metals(Kind::Single), &rows.map(|reply| (reply, "B")));
    check(
        &metals(Kind::Single),
        &[("I cannot tell whether it is nearest to (B).", "-"), ("It is not close to (B).", "-")],
    );
}

#[test]
fn each_chosen_option_may_bring_its_reason() {
    check(
        &metals(Kind::Multiple),
        &[
            ("The correct options are (B), since it is red, and (D), since it shines.", "BD"),
            ("The correct option is (B), since (A) is grey, and (D) is white.", "B"),
            ("Answer:\nA. iron\nIt rusts in air.\n\nC. zinc\nIt dulls in air.", "AC"),
            ("Answer:\nA. iron\nIt rusts in air.\n\nC. zinc\nThis is wrong.", "A"),
            ("Answer:\nA. iron\nIt rusts in air.\n\nThe rest:\nC. zinc\nIt dulls.", "A"),
            ("| A | ✅ Correct |\n| B | ❌ Wrong |\n| C | ✅ Correct |\n| D | ❌ Wrong |", "AC"),
            (r#"{"A": false, "B": true, "C": false, "D": true}"#, "BD"),
            ("All options except (C) are correct.", "ABD"),
            ("All options except (C) are wrong.", "-"),
            ("Las respuestas correctas son A y C.", "AC"),
            ("Die richtigen Antworten sind B und D.", "BD"),
            ("Ответ: A и С", "AC"),
        ],
    );
}

#[test]
fn a_letter_inside_an_options_text_names_no_other_option() {
    let vitamins = question(Kind::Single, &["Vitamin K", "Vitamin C", "Vitamin D", "Vitamin A"]);
    check(&vitamins, &[("Thus, vitamin C is the correct answer.", "B"), ("Vitamin A is correct.", "D")]);
    let verdict = question(Kind::Single, &["yes", "no", "maybe"]);
    check(&verdict, &[("Answer: No, it cannot.", "B"), ("No, the trial shows no effect.", "B")]);
    let claim = question(Kind::Single, &["True", "False"]);
    check(&claim, &[("False. Sound needs a medium.", "B"), ("True.\nFalse.\nIt is hard to say.", "-")]);
}

#[test]
fn several_correct() {
    check(
        &metals(Kind::Multiple),
        &[
            ("Answer: BCD", "BCD"),
            ("Answer: d, b", "BD"),
            ("acd", "ACD"),
            ("A, C", "AC"),
            ("(A)(C)", "AC"),
            ("Answer: A C D", "ACD"),
            ("Answer: A & C", "AC"),
            ("Answer: A; C", "AC"),
            ("Answer: A-C", "ABC"),
            ("Answer: Both A and C", "AC"),
            ("Answer: B only", "B"),
            ("Answer: A) the first, C) the third", "AC"),
            ("Answer:\n1. A\n2. C", "AC"),
            ("Correct: A, C\nIncorrect: B, D", "AC"),
            ("Statement A: \\boxed{True}\nStatement B: \\boxed{False}\nStatement C: \\boxed{True}", "AC"),
            ("Answer: A, C, E", "-"),
            ("Answer: A. Also C.", "-"),
            ("Answer: A\nAnswer: C", "-"),
            ("So (A) is correct.\nSo (B) and (C) are correct.", "-"),
            ("答案：A、C", "AC"),
            (r#"{"answer": ["A", "C"]}"#, "AC"),
            (r"\boxed{A}, \boxed{C} and \boxed{D}", "ACD"),
            ("\\boxed{A}\n\\boxed{C}", "AC"),
            (r"\boxed{\{A, C\}}", "AC"),
            ("Answer: (A) iron and (C) zinc", "AC"),
            ("Answer: iron and zinc", "AC"),
            ("Answer: A and C are true, while B and D are false.", "AC"),
            ("Answer: A and C, because (B) and (D) are coinage metals.", "AC"),
            ("Answer: A, C\n\n(B) is a coinage metal.\n(D) is too.", "AC"),
            ("The correct options are:\n\n- **A.** iron\n- **C.** zinc\n\nB is a coinage metal.", "AC"),
            ("Final answer:\n(A) True\n(B) False\n(C) True\n(D) False", "AC"),
            (
                "(A) It rusts. This statement is true.\n(B) It does not. So option (B) is false.\n(C) is correct.",
                "AC",
            ),
            ("So all four statements are true.", "ABCD"),
            ("Answer: all except B", "ACD"),
            ("Answer: A and possibly C", "-"),
            ("Answer: A or C", "-"),
            ("Answer: bad", "-"),
            ("None of the options (A), (B), (C) or (D) is correct.", "-"),
        ],
    );
}

#[test]
fn an_option_is_known_by_its_text_or_value() {
    let texts = [
        "B cells",
        "E. coli",
        "copper",
        "copper sulfate",
        "None of the above",
        "A and B",
        "CO",
        "Co",
        "I and II",
    ];
    check(
        &question(Kind::Single, &texts),
        &[
            ("Answer: B cells", "A"),
            ("Answer: E. coli", "B"),
            ("Answer: copper sulfate", "D"),
            ("Answer: copper oxide", "-"),
            ("Answer: none of the above", "E"),
            ("Answer: A and B", "F"),
            ("Answer: (F) A and B", "F"),
            ("Answer: Co", "H"),
            ("Answer: I and II", "I"),
            ("Answer: I and III", "-"),
            ("Answer: I", "I"),
            ("Answer: I am not sure", "-"),
        ],
    );
    check(
        &question(Kind::Single, &[r"$\frac{1}{2}$", "2", "2.5 m", "-2"]),
        &[
            ("Answer: 0.5", "A"),
            (r"So $p = \boxed{\dfrac12}$.", "A"),
            ("Answer: 2", "B"),
            ("Answer: 2.50 m", "C"),
            ("Answer: 2.5 km", "-"),
            ("Answer: −2", "D"),
            ("Answer: 25", "-"),
            ("Answer: 2 × 10^3", "-"),
            ("Answer: 2 or 3", "-"),
            ("Answer: 1", "-"),
        ],
    );
    check(&question(Kind::Single, &["same", "same", "other"]), &[("Answer: same", "-")]);
    check(&question(Kind::Single, &["C", "A", "B"]), &[("Answer: A", "A")]);
}

#[test]
fn calling_an_option_true_does_not_choose_it_when_the_false_one_is_wanted() {
    let question = Question { text: "Which statement is NOT correct?".into(), ..metals(Kind::Single) };
    check(
        &question,
        &[
            ("Option A is correct. The rest I cannot recall", "-"),
            ("A is true. B is false. C is true. D is true.", "B"),
            ("Answer: B is false", "B"),
            ("Answer: B\n\nThe correct statements are A, C and D.", "B"),
        ],
    );
}

#[test]
fn letters_that_name_compounds_are_not_options() {
    let options = ["A = ethene, B = ethane", "A = ethane, B = ethene", "A and B are the same"];
    let question =
        Question { text: "Compound A gives B. Name them.".into(), ..question(Kind::Single, &options) };
    check(
        &question,
        &[
            ("Answer: A = ethane, B = ethene", "B"),
            ("Answer: B. A = ethane, B = ethene", "B"),
            ("The answer is (C) A and B are the same.", "C"),
            ("So the alkene is B.", "-"),
        ],
    );
}

#[test]
fn the_source_is_the_bytes_that_give_the_answer() {
    for (kind, reply, source) in [
        (Kind::Single, "π ≈ 3\nAnswer: B", "B"),
        (Kind::Single, "<think>é</think>答案：Ｂ。", "Ｂ"),
        (Kind::Single, "So the answer is **copper**.", "copper"),
        (Kind::Multiple, "Answer: **(A)** and **(C)**.", "(A)** and **(C)"),
        (Kind::Numeric, r"So $x = \boxed{\frac{1}{4}}$ m.", r"\frac{1}{4}"),
    ] {
        assert_eq!(&reply[read(reply, &metals(kind)).unwrap().source], source);
    }
}

#[test]
fn nothing_is_read_for_a_free_question() {
    check(&question(Kind::Single, &[]), &[("Answer: A", "-"), ("Answer: 4", "-")]);
}
