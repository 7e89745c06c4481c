//! The engine on a tiny model with random weights.

mod real_model;
mod tiny;

use std::collections::HashMap;

use serde_json::{Value, json};

use self::tiny::{END, TEMPLATE_TOKENS, Tiny, WINDOW};
use super::sequence::{PAGE, Sequence, page_bytes};
use super::*;
use crate::model::{ErrorKind, Finish, Message, Role, Thinking};
use crate::test_server::Server;

fn asking(text: &str) -> Request {
    let messages = vec![Message { role: Role::User, content: text.into() }];
    Request { messages, temperature: 0.0, top_p: 1.0, max_tokens: 12, seed: 0, ..Request::default() }
}

fn judge_schema() -> Value {
    let text = json!({"type": "string", "maxLength": 12});
    let properties = json!({
        "technique": {"enum": ["analogy", "métaphore"]},
        "first": {"type": "integer", "minimum": 1, "maximum": 7},
        "quote": text,
    });
    let one = json!({
        "type": "object", "properties": properties,
        "required": ["technique", "first", "quote"], "additionalProperties": false,
    });
    json!({
        "type": "object", "properties": {"uses": {"type": "array", "items": one, "minItems": 1, "maxItems": 2}},
        "required": ["uses"], "additionalProperties": false,
    })
}

fn assert_obeys_judge_schema(completion: &Completion) {
    assert_eq!(completion.finish, Finish::Complete, "{}", completion.reply);
    assert!(completion.reply.starts_with(r#"{"uses": [{"technique": ""#), "{}", completion.reply);
    let reply: Value = serde_json::from_str(&completion.reply).unwrap();
    let uses = reply["uses"].as_array().unwrap();
    assert!(uses.len() <= 2);
    for one in uses {
        assert!(one["technique"] == "analogy" || one["technique"] == "métaphore");
        assert!((1..=7).contains(&one["first"].as_i64().unwrap()));
        assert!(one["quote"].as_str().unwrap().chars().count() <= 12);
    }
}

/// A newly started engine that is offline and keeps everything beside the model.
fn engine(tiny: &Tiny) -> BuiltinEngine {
    let hub = Hub::from_variables(|name| (name == "HF_HUB_OFFLINE").then(|| "1".into()), tiny.home());
    BuiltinEngine { hub, threads: Mutex::default() }
}

/// The completion and its statuses. The streamed text must add up to the reply.
async fn watch(
    engine: &BuiltinEngine,
    model: &str,
    request: &Request,
) -> Result<(Completion, String), ModelError> {
    let (mut streamed, mut statuses) = (String::new(), String::new());
    let mut hear = |progress: Progress<'_>| match progress {
        Progress::Reply(text) => streamed += text,
        other => statuses += &format!("{other:?}\n"),
    };
    let completion = engine.complete(model, request, &mut hear).await?;
    assert_eq!(streamed, completion.reply);
    Ok((completion, statuses))
}

async fn ask(tiny: &Tiny, request: &Request) -> Result<Completion, ModelError> {
    Ok(watch(&engine(tiny), &tiny.folder(), request).await?.0)
}

async fn files(tiny: &Tiny) -> ModelFiles {
    ModelFiles::gather(&engine(tiny).hub, &tiny.folder(), &mut |_| ()).await.unwrap()
}

async fn load(tiny: &Tiny) -> LoadedModel {
    let (listener, _events) = Listener::new();
    LoadedModel::load("tiny", &files(tiny).await, &listener).unwrap()
}

/// The logits after `tokens`, which are read `batch` at a time.
fn logits(network: &Llama, tokens: &[u32], batch: usize) -> Vec<f32> {
    let mut sequence = Sequence::default();
    let mut all: Vec<_> =
        tokens.chunks(batch).map(|part| network.read(vec![(&mut sequence, part)])).collect();
    all.pop().unwrap().into_iter().collect()
}

fn distance(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

#[tokio::test]
async fn reading_in_batches_agrees_with_reading_token_by_token() {
    let network = load(&Tiny::new()).await.network;
    let mut tokens: Vec<u32> = (0..150).map(|n| n * 37 % 256).collect();
    let whole = logits(&network, &tokens, 150);
    assert_eq!(whole, logits(&network, &tokens, 47));
    assert_eq!(whole, logits(&network, &tokens, 1));
    tokens[..149].reverse();
    assert!(
        distance(&whole, &logits(&network, &tokens, 150)) > 1.0,
        "the order of earlier tokens must matter"
    );
}

#[tokio::test]
async fn a_smollm3_layer_without_rotary_positions_is_blind_to_order() {
    let tiny = Tiny::new();
    let effect_of_order = async |rotates: u8| {
        tiny.configure(json!({"model_type": "smollm3", "num_hidden_layers": 1, "no_rope_layers": [rotates]}));
        let network = load(&tiny).await.network;
        distance(&logits(&network, &[5, 60, 200, 9], 4), &logits(&network, &[200, 5, 60, 9], 4))
    };
    let (without, with) = (effect_of_order(0).await, effect_of_order(1).await);
    assert!(without < 0.01 && with > 0.1, "{without} and {with}");
}

#[tokio::test]
async fn calls_that_share_passes_or_wait_for_memory_reply_as_they_do_alone() {
    let tiny = Tiny::new();
    let model = load(&tiny).await;
    let request = |seed: u32| {
        let text =
            format!("The same start, for longer than a page of the cache. {}", "x".repeat(9 * seed as usize));
        Request { temperature: 1.0, seed, max_tokens: 40, ..asking(&text) }
    };
    let replies = async |seeds: &[u32], pages: usize| {
        let (sender, calls) = channel();
        let mut all_events = Vec::new();
        for &seed in seeds {
            let (listener, events) = Listener::new();
            sender.send((request(seed), listener)).unwrap();
            all_events.push(events);
        }
        drop(sender);
        Scheduler::new(&model, pages * page_bytes(&model.network.config)).serve(&calls);
        let mut replies = Vec::new();
        for mut events in all_events {
            replies.push(events.relay(&mut |_| ()).await.unwrap().unwrap().reply);
        }
        replies
    };
    let alone = [replies(&[1], 99).await, replies(&[2], 99).await, replies(&[3], 99).await].concat();
    assert_eq!(replies(&[1, 2, 3], 99).await, alone);
    assert_eq!(replies(&[1, 2, 3], 128 / PAGE).await, alone);
}

#[tokio::test]
async fn a_seed_decides_the_reply() {
    let tiny = Tiny::new();
    let reply =
        async |seed| ask(&tiny, &Request { temperature: 1.0, seed, ..asking("Hi") }).await.unwrap().reply;
    assert_eq!(reply(1).await, reply(1).await);
    assert_ne!(reply(1).await, reply(2).await);
}

#[tokio::test]
async fn a_call_reads_only_what_an_earlier_one_did_not_and_gives_the_same_probabilities() {
    let tiny = Tiny::new();
    let (engine, start) = (engine(&tiny), "One sentence follows another. ".repeat(3));
    let ending = |end: &str| Request {
        probabilities: true,
        max_tokens: 1,
        ..asking(&format!("{start}{}", end.repeat(30)))
    };
    watch(&engine, &tiny.folder(), &ending("x")).await.unwrap();
    let (reused, statuses) = watch(&engine, &tiny.folder(), &ending("y")).await.unwrap();
    assert!(statuses.contains("ReadingPrompt { done: 32, total: 32 }"), "{statuses}");
    let fresh = ask(&tiny, &ending("y")).await.unwrap().top_tokens;
    assert_eq!((fresh.len(), fresh), (20, reused.top_tokens));
}

#[tokio::test]
async fn the_start_of_a_reply_follows_the_prompt_for_it() {
    let start = Message { role: Role::Assistant, content: "So".into() };
    let template = files(&Tiny::new()).await.template;
    let render = |messages| template.render(&Request { messages, ..asking("") }, str::to_owned).unwrap();
    assert_eq!(render([asking("Hi").messages, vec![start]].concat()), render(asking("Hi").messages) + "So");
}

#[tokio::test]
async fn a_template_file_wins_over_the_settings_and_is_told_whether_to_think() {
    let tiny = Tiny::new();
    std::fs::write(tiny.file("chat_template.jinja"), "{{ 'think' if enable_thinking else 'answer' }}")
        .unwrap();
    let template = files(&tiny).await.template;
    let render = |thinking| template.render(&Request { thinking, ..asking("Hi") }, str::to_owned).unwrap();
    assert_eq!([Thinking::Default, Thinking::Off, Thinking::On].map(render), ["answer", "answer", "think"]);
}

#[tokio::test]
async fn the_cap_yields_to_the_window_and_a_longer_prompt_is_refused() {
    let tiny = Tiny::new();
    let leaving = |room: u32| asking(&"x".repeat((WINDOW - TEMPLATE_TOKENS - room) as usize));
    let completion = ask(&tiny, &leaving(3)).await.unwrap();
    assert_eq!((completion.finish, completion.usage.completion_tokens), (Finish::CutOff, 3));
    assert_eq!((&completion.sent["max_tokens"], completion.adaptations.len()), (&json!(3), 1));

    let error = ask(&tiny, &leaving(0)).await.unwrap_err();
    assert_eq!(error.kind, ErrorKind::Call);
    assert_eq!(error.too_long.map(|sizes| (sizes.prompt, sizes.window)), Some((Some(320), Some(320))));
    assert!(error.message.contains("the prompt has 320 tokens and the model's window holds 320"), "{error}");
}

#[tokio::test]
async fn an_end_token_of_either_config_finishes_the_reply() {
    let every_token = json!({"eos_token_id": (0..260).collect::<Vec<_>>()});
    let (in_config, in_generation_config) = (Tiny::new(), Tiny::new());
    in_generation_config.write("generation_config.json", &every_token);
    in_config.configure(every_token);
    for tiny in [in_config, in_generation_config] {
        let completion = ask(&tiny, &asking("Hi")).await.unwrap();
        assert_eq!((completion.finish, completion.reply.as_str()), (Finish::Complete, ""));
    }
}

#[tokio::test]
async fn random_weights_obey_a_schema() {
    let tiny = Tiny::new();
    let engine = engine(&tiny);
    for seed in 0..3 {
        let schema = Some(judge_schema());
        let request = Request { temperature: 1.0, seed, schema, max_tokens: 300, ..asking("Hi") };
        assert_obeys_judge_schema(&watch(&engine, &tiny.folder(), &request).await.unwrap().0);
    }
    let impossible = Request { schema: Some(json!({"type": "colour"})), ..asking("Hi") };
    assert!(ask(&tiny, &impossible).await.unwrap_err().message.contains("schema cannot be enforced"));
}

#[tokio::test]
async fn a_character_spread_over_tokens_is_streamed_whole_or_not_at_all() {
    let tiny = Tiny::new();
    let spelt =
        |max_tokens| Request { schema: Some(json!({"const": "π→😀"})), max_tokens, ..asking("Hi") };
    assert_eq!(ask(&tiny, &spelt(11)).await.unwrap().reply, "\"π→😀\"");
    assert_eq!(ask(&tiny, &spelt(8)).await.unwrap().reply, "\"π→");
}

#[tokio::test]
async fn a_control_token_in_a_message_stays_text() {
    let tiny = Tiny::new();
    let files = files(&tiny).await;
    let vocabulary = Vocabulary::load(&files.tokenizer, &files.config, Some("<|end|>")).unwrap();
    let prompt = files.template.render(&asking("a<|end|>"), |text| vocabulary.escape(text)).unwrap();
    let expected: Vec<u32> = "[a<|end|>".bytes().map(u32::from).chain([END, b']'.into()]).collect();
    assert_eq!(vocabulary.encode(&prompt).unwrap(), expected);
}

#[tokio::test]
async fn dropping_the_call_stops_the_work_and_frees_the_engine() {
    let tiny = Tiny::new();
    // A reply that would go on for hours.
    tiny.configure(json!({"max_position_embeddings": 1_000_000}));
    let schema = Some(json!({"type": "array", "items": {"const": 1}, "minItems": 300_000}));
    let endless = Request { schema, max_tokens: 900_000, ..asking("Hi") };
    let (engine, folder, writing) = (engine(&tiny), tiny.folder(), tokio::sync::Notify::new());
    let mut hear = |progress: Progress<'_>| {
        if let Progress::Reply(_) = progress {
            writing.notify_one();
        }
    };
    tokio::select! {
        ended = engine.complete(&folder, &endless, &mut hear) => panic!("{ended:?}"),
        () = writing.notified() => (),
    }
    let (_, statuses) = watch(&engine, &folder, &asking("Hi")).await.unwrap();
    assert!(statuses.contains("ReadingPrompt { done: 5, total: 5 }") && !statuses.contains("Loading"));
}

#[tokio::test]
async fn a_sharded_model_comes_from_the_hub_once() {
    let tiny = Tiny::new();
    let expected = ask(&tiny, &asking("Hi")).await.unwrap().reply;
    let shard = |name: &str| if name.contains("mlp") { "a.safetensors" } else { "b.safetensors" };
    for file in ["a.safetensors", "b.safetensors"] {
        tiny.save(file, &tiny::weights(1).into_iter().filter(|(name, _)| shard(name) == file).collect());
    }
    let map: HashMap<_, _> = tiny::weights(1).into_keys().map(|name| (name.clone(), shard(&name))).collect();
    tiny.write("model.safetensors.index.json", &json!({"weight_map": map}));
    std::fs::remove_file(tiny.file("model.safetensors")).unwrap();

    let folder = tiny.file("");
    let server = Server::start(move |request, responder| {
        match std::fs::read(folder.join(request.path.strip_prefix("/owner/tiny/resolve/main/").unwrap())) {
            Ok(bytes) => {
                responder.head(200, &[("Content-Length", &bytes.len().to_string())]);
                responder.write(bytes);
            }
            Err(_) => responder.head(404, &[]),
        }
    });
    let hub = Hub::from_variables(|name| (name == "HF_ENDPOINT").then(|| server.origin()), tiny.home());
    let (online, statuses) =
        watch(&BuiltinEngine { hub, ..engine(&tiny) }, "owner/tiny", &asking("Hi")).await.unwrap();
    assert!(statuses.contains(r#"Downloading { what: "tiny (a.safetensors)", done: 0, total: Some("#));
    let (offline, _) = watch(&engine(&tiny), "owner/tiny", &asking("Hi")).await.unwrap();
    assert_eq!([&online.reply, &offline.reply], [&expected, &expected]);
}

#[tokio::test]
async fn a_model_that_cannot_run_is_a_fatal_error_with_its_cause() {
    let cut = |tiny: &Tiny| {
        let bytes = std::fs::read(tiny.file("model.safetensors")).unwrap();
        std::fs::write(tiny.file("model.safetensors"), &bytes[..bytes.len() - 1]).unwrap();
    };
    type Spoil = fn(&Tiny);
    let cases: [(Spoil, &str); 11] = [
        (|tiny| tiny.configure(json!({"hidden_size": 1 << 20, "num_hidden_layers": 80})), "GB of memory"),
        (|tiny| tiny.configure(json!({"model_type": "gpt2"})), "has the \"gpt2\" architecture; serve it"),
        (|tiny| tiny.configure(json!({"rope_scaling": {"rope_type": "yarn"}})), "scaled rotary positions"),
        (|tiny| tiny.configure(json!({"num_attention_heads": 0})), "no usable num_attention_heads"),
        (|tiny| tiny.configure(json!({"hidden_size": 128})), "that config.json calls for"),
        (|tiny| tiny.write("tokenizer_config.json", &json!({})), "no chat template"),
        (|tiny| tiny.write("tokenizer.json", &json!([])), "tokenizer.json cannot be read"),
        (|tiny| tiny.write("model.safetensors", &json!("a Git LFS pointer")), "not a safetensors file"),
        (cut, "it is cut short"),
        (|tiny| std::fs::remove_file(tiny.file("config.json")).unwrap(), "the folder has no config.json"),
        (|tiny| std::fs::remove_dir_all(tiny.file("")).unwrap(), "no such folder"),
    ];
    for (spoil, expected) in cases {
        let tiny = Tiny::new();
        spoil(&tiny);
        let error = ask(&tiny, &asking("Hi")).await.unwrap_err();
        assert!(error.kind == ErrorKind::Fatal && error.message.contains(expected), "{error}");
    }
}
