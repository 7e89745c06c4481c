//! Holds `READER_VERSION` to what the reader does: without a new version, stored trials keep their old scores.

use sha2::{Digest, Sha256};

use super::properties::PIECES;
use super::{free_form, metals, question};
use crate::answer::{Answer, READER_VERSION, ReplyEnd, grade, read, read_cut_off, read_last_part};
use crate::question::Kind;

/// Each version's digest of the readings below. Add a row; change one only when the sample itself changes.
const DIGESTS: &[(u32, &str)] =
    &[(5, "cf22fb33bf2eac3b"), (6, "67274143e38ee56c"), (7, "205d21ea69e64f8f"), (8, "205d21ea69e64f8f")];

const LEADS: &str = "¦Answer: ¦**Final answer:**\n¦The answer is ¦So it is ¦It would be:\n\n¦It is nearest to ¦\
    If so, the answer would be ¦Answer: A is grey, so it is ¦Therefore x = ¦答案是¦<think>Answer: A</think>¦\
    Problem 1: Which?\nAnswer: A\nSolution to the original problem\nAnswer: ¦None fits, but ¦A. iron\nIt is grey.\n";
const RESULTS: &str = "B¦(B)¦b¦B. copper¦option B¦copper¦A, C¦A or B¦B is correct¦B is false¦all except B¦\
    \\boxed{B}¦12¦2.5 m¦1,620¦\\frac{1}{4}¦3:2¦2x + 1¦3 or 4¦1 + ... + 4 = 10¦\\boxed{2.5} × 10^3¦6.9, which rounds to 7";
const ENDINGS: &str = "¦.¦, because it is red.¦\n\nIron is grey.¦<|im_end|>¦. Wait, that's wrong.¦ if it is pure.¦\
    . Actually, D is also correct.¦\n\nQuestion: What is 3 + 4?\nAnswer: 7¦\nTherefore option C is correct.¦\nAnswer: 5¦\
    \n\nExplanation:\nA. iron is grey.\nC. zinc is dull.¦\nor\nC. zinc¦<pad>¦, the red one.";

/// Every lead with every result, and runs of random pieces.
fn sample() -> Vec<String> {
    // A library's generator may change between its releases.
    let mut state = 1_u64;
    let mut pick = |list: &'static str| {
        state = state * 48_271 % 0x7fff_ffff;
        list.split('¦').nth(state as usize % list.split('¦').count()).unwrap()
    };
    let mut replies = Vec::new();
    for lead in LEADS.split('¦') {
        for result in RESULTS.split('¦') {
            replies.push(format!("{lead}{result}"));
            replies.extend((0..2).map(|_| format!("{lead}{result}{}", pick(ENDINGS))));
            replies.push((0..8).map(|_| pick(PIECES)).collect());
        }
    }
    replies
}

#[test]
fn readings_change_only_with_the_reader_version() {
    let questions = [
        metals(Kind::Single),
        metals(Kind::Multiple),
        question(Kind::Integer, &[]),
        question(Kind::Numeric, &[]),
        free_form("How much?", "2.5 m"),
        free_form("Which?", "x + 1"),
    ];
    let mut hash = Sha256::new();
    for reply in sample() {
        for asked in &questions {
            for reading in [
                read(&reply, asked),
                read_cut_off(&reply, asked),
                read_last_part(&reply, asked, ReplyEnd::Complete),
            ] {
                let grade = reading.as_ref().and_then(|reading| grade(&reading.answer, asked));
                hash.update(format!("{:?}", grade.map(|grade| grade.score)));
                hash.update(match reading.map(|reading| reading.answer) {
                    // The last digits of a root or a power depend on the platform.
                    Some(Answer::Number(number)) => format!("{:.9e} {};", number.value(), number.unit),
                    Some(letters) => format!("{letters};"),
                    None => ";".into(),
                });
            }
        }
    }
    let digest: String = hash.finalize().iter().take(8).map(|byte| format!("{byte:02x}")).collect();
    assert!(DIGESTS.is_sorted_by(|a, b| a.0 < b.0), "each row of DIGESTS needs a higher version");
    assert_eq!(
        DIGESTS.last(),
        Some(&(READER_VERSION, digest.as_str())),
        "if readings have changed, raise READER_VERSION; add the new version and this digest to DIGESTS"
    );
}
