//! Streams as servers send them, cut at every byte.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::model::server::protocol::ollama::Ollama;
use crate::model::server::protocol::openai::OpenAi;
use crate::model::{Finish, Progress};

const END: &str = "data: [DONE]\n\n";

fn delta(delta: Value) -> String {
    format!("data: {}\n\n", json!({"choices": [{"delta": delta}]}))
}

fn token(text: &str) -> String {
    delta(json!({"content": text}))
}

fn finish(reason: &str) -> String {
    format!("data: {}\n\n", json!({"choices": [{"delta": {}, "finish_reason": reason}]}))
}

#[derive(Debug, Default, PartialEq)]
struct Read {
    reasoning: String,
    reply: String,
    finish: Finish,
    tokens: (Option<u32>, Option<u32>),
}

fn reply(text: &str) -> Read {
    Read { reply: text.into(), ..Read::default() }
}

fn reasoned(reasoning: &str, text: &str) -> Read {
    Read { reasoning: reasoning.into(), ..reply(text) }
}

/// Also holds that what was shown along the way adds up to the result.
fn decode<'a>(
    protocol: &'static dyn Protocol,
    chunks: impl IntoIterator<Item = &'a [u8]>,
) -> Result<Read, StreamError> {
    let mut shown = (String::new(), String::new());
    let mut show = |event: Progress<'_>| match event {
        Progress::Reasoning(text) => shown.0.push_str(text),
        Progress::Reply(text) => shown.1.push_str(text),
        _ => shown = Default::default(),
    };
    let mut decoder = Decoder::new(protocol, &Request { max_tokens: 8000, ..Request::default() });
    for chunk in chunks {
        decoder.feed(chunk)?;
        decoder.reply.report(&mut show);
    }
    let FinishedReply { mut text, finish, .. } = decoder.end()?;
    let counts = decoder.reply.usage;
    text.report(&mut show);
    assert_eq!((&shown.0, &shown.1), (&text.reasoning, &text.reply));
    let tokens = (counts.prompt_tokens, counts.written_tokens());
    Ok(Read { reasoning: text.reasoning, reply: text.reply, finish, tokens })
}

/// The result, which must be the same wherever the network cuts the stream.
fn read(protocol: &'static dyn Protocol, stream: &str) -> Result<Read, StreamError> {
    let bytes = stream.as_bytes();
    let whole = decode(protocol, [bytes]);
    assert_eq!(decode(protocol, bytes.chunks(1)), whole, "a byte at a time: {stream:?}");
    for at in 0..bytes.len() {
        assert_eq!(decode(protocol, [&bytes[..at], &bytes[at..]]), whole, "cut at {at}: {stream:?}");
    }
    whole
}

#[test]
fn every_framing_gives_the_same_text() {
    let plain = token("π") + &token("\n") + END;
    for stream in [
        plain.clone(),
        plain.replace('\n', "\r\n"),
        plain.replace('\n', "\r"),
        plain.replace("data: ", "data:"),
        plain.replace("\"delta\"", "\ndata: \"delta\""),
        plain.replace("data: ", ":\n\n: OPENROUTER PROCESSING\n\ndata:\n\nid: 1\nevent: message\ndata: "),
        format!("\u{feff}{plain}"),
        format!("event: ping\ndata: 1\n\n{plain}data: nonsense after the end\n\n"),
        plain.trim_end().into(),
        plain.replace(END, &finish("stop")),
        plain.replace(END, &finish("eos")),
        plain.replace(END, &(finish("stop") + "data: {\"usage\": {\"pro")),
        delta(json!({"role": "assistant", "content": null, "obfuscation": "x"})) + "data: {}\n\n" + &plain,
        format!("{:#}", json!({"choices": [{"message": {"content": "π\n"}, "finish_reason": "stop"}]})),
    ] {
        assert_eq!(read(&OpenAi, &stream), Ok(reply("π\n")), "{stream:?}");
    }
}

#[test]
fn usage_is_found_wherever_a_server_puts_it() {
    let usage = json!({"prompt_tokens": 3, "completion_tokens": 1, "cost": {"total": 1}});
    for last in [
        json!({"choices": [], "usage": usage}),
        json!({"choices": null, "usage": usage}),
        json!({"choices": [{"delta": {}, "finish_reason": null}], "x_groq": {"usage": usage}}),
    ] {
        let zeros = "data: {\"usage\": {\"prompt_tokens\": 0, \"completion_tokens\": 0}}\n\n";
        let stream = format!("{}{}data: {last}\n\n{zeros}{END}", token("a"), finish("length"));
        let expected = Read { finish: Finish::CutOff, tokens: (Some(3), Some(1)), ..reply("a") };
        assert_eq!(read(&OpenAi, &stream), Ok(expected));
    }
}

#[test]
fn reasoning_is_kept_apart_in_every_form() {
    let tokens = |texts: &[&str]| texts.iter().map(|text| token(text)).collect::<String>();
    for (stream, expected) in [
        (
            delta(json!({"reasoning": "r", "reasoning_details": [{"text": "r"}]})) + &token("B"),
            reasoned("r", "B"),
        ),
        (delta(json!({"reasoning": "r", "reasoning_content": "r"})) + &token("B"), reasoned("r", "B")),
        (delta(json!({"reasoning_content": "r", "content": "B"})), reasoned("r", "B")),
        (tokens(&["<think>r</t", "hink>B"]), reasoned("r", "B")),
        (tokens(&["\n", "<", "think>", "r", "</think>", "\n\n", "B"]), reasoned("r", "B")),
        (tokens(&["r", "</", "think>B"]), reasoned("r", "B")),
        (tokens(&["<think>r</think>B", "</think>"]), reasoned("r", "B")),
        (tokens(&["<think>r"]) + &finish("length"), Read { finish: Finish::CutOff, ..reasoned("r", "") }),
        (tokens(&["a <", "< b <thin", "g> <th"]), reply("a << b <thing> <th")),
        (tokens(&["The tag <think>", " opens. B"]), reply("The tag <think> opens. B")),
    ] {
        assert_eq!(read(&OpenAi, &(stream + END)), Ok(expected));
    }
}

#[test]
fn an_error_inside_the_stream_fails_it() {
    for failure in [
        r#"data: {"error":{"code":500,"message":"boom"}}"#,
        r#"data: {"error":"boom"}"#,
        r#"data: {"choices":[{"delta":{},"finish_reason":"error"}],"error":{"message":"boom"}}"#,
        r#"data: {"choices":[{"finish_reason":"error","error":{"message":"boom"}}]}"#,
        r#"data: {"choices":[],"x_groq":{"error":"boom"}}"#,
        r#"data: {"object":"error","message":"boom","code":400}"#,
        r#"error: {"code":400,"message":"boom"}"#,
        "event: error\ndata: boom",
        r#"{"error":{"message":"boom"}}"#,
    ] {
        let result = read(&OpenAi, &format!("{}{failure}\n\n{END}", token("a")));
        assert!(
            matches!(&result, Err(StreamError::Reported(body)) if body.to_string().contains("boom")),
            "{result:?}"
        );
    }
    assert!(matches!(read(&OpenAi, &(token("a") + &finish("error") + END)), Err(StreamError::Reported(_))));
    assert!(matches!(
        read(&OpenAi, &(token("a") + &finish("content_filter"))),
        Err(StreamError::Unusable(_))
    ));
}

#[test]
fn half_a_stream_is_never_a_reply() {
    for stream in [
        String::new(),
        token("a"),
        token("a") + &token(""),
        token("a") + &finish(""),
        token("a") + "data: {\"choi",
        token("a") + "data: {\"choi\n\n" + END,
        "<html>Bad gateway</html>".into(),
    ] {
        assert!(
            matches!(read(&OpenAi, &stream), Err(StreamError::Broken(_) | StreamError::Empty)),
            "{stream:?}"
        );
    }
}

#[test]
fn ollamas_lines_are_read_likewise() {
    let text = format!(
        "{}\n{}\n",
        json!({"message": {"role": "assistant", "content": "", "thinking": "r"}, "done": false}),
        json!({"message": {"content": "π"}, "done": false})
    );
    let last = json!({"done": true, "done_reason": "length", "prompt_eval_count": 3, "eval_count": 2});
    let expected = Read { finish: Finish::CutOff, tokens: (Some(3), Some(2)), ..reasoned("r", "π") };
    assert_eq!(read(&Ollama, &format!("{text}{last}")), Ok(expected));
    assert!(matches!(read(&Ollama, &text), Err(StreamError::Broken(_))));
    assert_eq!(
        read(&Ollama, &(text + "{\"error\":\"boom\"}\n")),
        Err(StreamError::Reported(json!({"error": "boom"})))
    );
    let of_a_gateway = json!({"message": "invalid api key"});
    assert_eq!(read(&Ollama, &format!("{of_a_gateway}\n")), Err(StreamError::Reported(of_a_gateway)));
}

#[test]
fn an_endless_line_event_or_reply_meets_the_limit() {
    let word = "a".repeat(1 << 16);
    for piece in [word.clone(), format!("data: {word}\n"), format!("{word}\n"), token(&word)] {
        let result = decode(&OpenAi, std::iter::repeat(piece.as_bytes()));
        assert!(matches!(&result, Err(StreamError::Unusable(why)) if why.contains("2 MiB")), "{result:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn neither_tokens_nor_network_chunks_change_the_text(
        reasoning in "[a<>/π😀\n\"]{1,6}",
        text in "B[a<>/tπ😀 \r\n\"\\\\]{0,8}",
        opener in "(<think>)?",
        ending in "\n|\r\n|\r",
        token_size in 1..12usize,
    ) {
        let all: Vec<char> = format!("{opener}{reasoning}</think>{text}").chars().collect();
        let events: String = all.chunks(token_size).map(|part| token(&String::from_iter(part))).collect();
        let stream = (events + END).replace('\n', &ending);
        prop_assert_eq!(read(&OpenAi, &stream), Ok(reasoned(&reasoning, &text)));
    }

    #[test]
    fn arbitrary_bytes_read_the_same_whole_or_singly(
        bytes in prop::string::bytes_regex(r"(?-u)(data:|error:|\{\}|\[DONE\]|\r|\n|\n\n|.){0,24}").unwrap(),
    ) {
        prop_assert_eq!(decode(&OpenAi, [&bytes[..]]), decode(&OpenAi, bytes.chunks(1)));
    }
}

#[test]
fn a_chunk_that_only_looks_like_the_last_is_read_in_full() {
    let both = |text| delta(json!({"content": text, "reasoning": "r"}));
    let tokens = ["a", "b", "\"", "\n", "", "é\\"].map(token).concat();
    let stream = [tokens, both("c"), both("d"), token("e"), END.into()].concat();
    assert_eq!(read(&OpenAi, &stream), Ok(reasoned("rr", "ab\"\né\\cde")));
    let with_control = [token("a"), token("b").replace('b', "\u{1}"), END.into()].concat();
    assert!(matches!(read(&OpenAi, &with_control), Err(StreamError::Broken(_))));
}

#[test]
fn a_token_that_also_stands_elsewhere_in_its_chunk_is_not_taken_from_there() {
    let chunk = |id: &str, text: &str| {
        format!("data: {{\"id\":\"{id}\",\"choices\":[{{\"delta\":{{\"content\":\"{text}\"}}}}]}}\n\n")
    };
    for text in ["a", r"\u0061"] {
        let stream = [chunk("a", text), chunk("b", text), END.into()].concat();
        assert_eq!(read(&OpenAi, &stream), Ok(reply("aa")));
    }
}

/// Each character is a token of its own.
fn spelt(text: &str) -> String {
    text.chars().map(|c| token(&c.to_string())).collect::<String>() + END
}

#[test]
fn thinking_is_split_off_in_every_kind_of_marker() {
    for markers in &markers::MARKERS {
        assert!([markers.open].iter().chain(markers.close).all(|mark| mark.starts_with(markers::STARTS)));
        for (close, open) in markers.close.iter().flat_map(|close| [(close, markers.open), (close, "")]) {
            let text = format!("{open}Lead, [1] <b>?{close}\nA [tale].");
            for stream in [token(&text) + END, spelt(&text)] {
                assert_eq!(
                    decode(&OpenAi, [stream.as_bytes()]),
                    Ok(reasoned("Lead, [1] <b>?", "A [tale].")),
                    "{text}"
                );
            }
        }
    }
    assert_eq!(
        read(&OpenAi, &(token("analysisLead.assistantfinalA tale.") + END)),
        Ok(reasoned("Lead.", "A tale."))
    );
}

#[test]
fn a_story_may_use_a_markers_words() {
    for text in ["She stopped. <thought>Why?</thought> Then she ran.", "analysis shows it.<|end|>"] {
        assert_eq!(decode(&OpenAi, [spelt(text).as_bytes()]), Ok(reply(text)));
    }
}

#[test]
fn thinking_can_come_as_parts_or_after_a_stray_opening_mark() {
    let parts = json!([{"type": "thinking", "thinking": [{"type": "text", "text": "Lead."}]}, {"type": "text", "text": "A "}]);
    let stray = token("<think>") + &delta(json!({"reasoning_content": "Lead."})) + &token("A ");
    for start in [delta(json!({"content": parts})), stray] {
        assert_eq!(read(&OpenAi, &(start + &token("tale.") + END)), Ok(reasoned("Lead.", "A tale.")));
    }
}
