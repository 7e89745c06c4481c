//! The expected figures are rouge-score's, sacreBLEU's and bert-score's, from `tests/fixtures/reference/make.py`.

use serde_json::Value;

use super::*;
use crate::analysis::trial_source::NoTrials;

/// Candidates and references. The last pair is longer than roberta-base reads.
fn pairs() -> Vec<(String, String)> {
    let texts: Vec<Value> =
        serde_json::from_str(include_str!("../../../tests/fixtures/reference/texts.json")).unwrap();
    let side = |name: &str| {
        let mut side: Vec<String> =
            texts.iter().map(|pair| pair[name].as_str().unwrap().to_owned()).collect();
        side.push(vec![side.join(" "); 3].join(" "));
        side
    };
    side("candidate").into_iter().zip(side("reference")).collect()
}

#[track_caller]
fn assert_agrees(name: &str, found: impl IntoIterator<Item = f64>, within: f64) {
    let all: Value =
        serde_json::from_str(include_str!("../../../tests/fixtures/reference/similarity.json")).unwrap();
    let expected = all[name].as_array().cloned().unwrap_or_else(|| vec![all[name].clone()]);
    let found: Vec<f64> = found.into_iter().collect();
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            (found - expected.as_f64().unwrap()).abs() <= within,
            "{name} {index}: {found}, not {expected}"
        );
    }
}

#[test]
fn rouge_l_agrees() {
    assert_agrees("rouge_l", pairs().iter().map(|(ours, theirs)| rouge::rouge_l(ours, theirs)), 1e-9);
}

#[test]
fn bleu_agrees() {
    let overlaps: Vec<Overlap> = pairs().iter().map(|(ours, theirs)| Overlap::of(ours, theirs)).collect();
    assert_agrees("sentence_bleu", overlaps.iter().map(Overlap::sentence_bleu), 1e-9);
    assert_agrees("bleu_alone", overlaps.iter().map(Overlap::corpus_bleu), 1e-9);
    let corpus = overlaps.iter().fold(Overlap::default(), |sum, overlap| sum.plus(overlap, 1.0));
    assert_agrees("bleu", [corpus.corpus_bleu()], 1e-9);
}

#[cfg(feature = "builtin")]
async fn bert_scores(encoder: &str) -> Vec<BertScore> {
    let encoder = Arc::new(Encoder::open(encoder, &mut drop).await.unwrap());
    let score = |(ours, theirs): (String, String)| {
        Reference::new(theirs, Some(encoder.clone())).unwrap().measure(&ours).unwrap().bert.unwrap()
    };
    pairs().into_iter().map(score).collect()
}

#[cfg(feature = "builtin")]
#[tokio::test]
async fn bertscore_agrees_on_a_tiny_encoder() {
    let scores =
        bert_scores(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/reference/tiny-encoder")).await;
    assert_agrees("tiny_bertscore", scores.iter().map(|score| score.raw), 1e-5);
    assert!(scores.iter().all(|score| score.rescaled.is_none()));
    assert_eq!((scores[4].is_cut, scores[9].is_cut), (false, true));
}

#[cfg(feature = "builtin")]
#[tokio::test]
#[ignore = "downloads roberta-base"]
async fn real_model_bertscore_agrees() {
    let scores = bert_scores(DEFAULT_ENCODER).await;
    assert_agrees("bertscore", scores.iter().map(|score| score.raw), 1e-5);
    assert_agrees("rescaled", scores.iter().map(|score| score.rescaled.unwrap()), 1e-4);
    assert_eq!(scores.iter().filter(|score| score.is_cut).count(), 1);
    assert!(scores[9].is_cut);
}

#[tokio::test]
async fn an_encoder_that_was_asked_for_and_cannot_be_used_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let name = folder.path().to_str().unwrap();
    let error = format!("{:#}", open(name, &mut drop).await.err().unwrap());
    let cause = if cfg!(feature = "builtin") { "config.json" } else { "default features" };
    assert!(error.contains(name) && error.contains(cause), "{error}");
}

#[tokio::test]
async fn without_explanations_no_encoder_is_fetched() {
    let mut results = crate::analysis::test_results::results(1);
    crate::analysis::test_results::add(&mut results, |_| (), "1");
    // Spawned, as the explorer does.
    let work =
        async move { similarity(&results, &Scope::default(), &NoTrials, "not an encoder", &mut drop).await };
    assert_eq!(tokio::spawn(work).await.unwrap().unwrap(), []);
}
