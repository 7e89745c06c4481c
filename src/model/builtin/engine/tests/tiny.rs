//! A real, very small model with random weights and a token for each byte.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use ndarray::ArrayD;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const WINDOW: u32 = 320;
pub const END: u32 = 256;
/// What the chat template adds to one message.
pub const TEMPLATE_TOKENS: u32 = 3;

pub struct Tiny(TempDir);

impl Tiny {
    pub fn new() -> Self {
        let tiny = Self(TempDir::new().unwrap());
        std::fs::create_dir(tiny.file("")).unwrap();
        tiny.configure(json!({}));
        tiny.write("tokenizer.json", &tokenizer());
        let template = "{% for m in messages %}[{{ m.content }}{{ eos_token }}{% endfor %}]";
        tiny.write("tokenizer_config.json", &json!({"eos_token": "<|end|>", "chat_template": template}));
        tiny.save("model.safetensors", &weights(1));
        tiny
    }

    pub fn home(&self) -> &Path {
        self.0.path()
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.home().join("tiny").join(name)
    }

    pub fn folder(&self) -> String {
        self.file("").to_str().unwrap().into()
    }

    pub fn write(&self, name: &str, json: &Value) {
        std::fs::write(self.file(name), json.to_string()).unwrap();
    }

    pub fn save(&self, name: &str, weights: &HashMap<String, ArrayD<f32>>) {
        let (mut header, mut data) = (json!({}), Vec::new());
        for (name, tensor) in weights {
            let start = data.len();
            data.extend(tensor.iter().flat_map(|&number| half::bf16::from_f32(number).to_le_bytes()));
            header[name] =
                json!({"dtype": "BF16", "shape": tensor.shape(), "data_offsets": [start, data.len()]});
        }
        let header = header.to_string().into_bytes();
        std::fs::write(self.file(name), [&(header.len() as u64).to_le_bytes()[..], &header, &data].concat())
            .unwrap();
    }

    /// Writes `config.json` with some values changed.
    pub fn configure(&self, changes: Value) {
        let mut config = json!({
            "model_type": "llama", "hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2,
            "num_attention_heads": 4, "num_key_value_heads": 2, "vocab_size": 260,
            "max_position_embeddings": WINDOW,
        });
        config.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        self.write("config.json", &config);
    }
}

fn tokenizer() -> Value {
    // Byte-level tokenizers write the bytes that do not print as the characters from U+0100 on.
    let mut stand_ins = '\u{100}'..;
    let vocab: serde_json::Map<_, _> = (0..=255u8)
        .map(|byte| match char::from(byte) {
            printed @ ('!'..='~' | '¡'..='¬' | '®'..='ÿ') => (printed.into(), byte.into()),
            _ => (stand_ins.next().unwrap().into(), byte.into()),
        })
        .collect();
    let byte_level = json!({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": false});
    json!({
        "added_tokens": [{
            "id": END, "content": "<|end|>", "special": true,
            "single_word": false, "lstrip": false, "rstrip": false, "normalized": false,
        }],
        "pre_tokenizer": byte_level,
        "decoder": byte_level,
        "model": {"type": "BPE", "vocab": vocab, "merges": []},
    })
}

pub fn weights(seed: u64) -> HashMap<String, ArrayD<f32>> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut all = HashMap::new();
    let mut add = |name: &str, shape: &[usize]| {
        let centre = if shape.len() == 1 { 1.0 } else { 0.0 };
        let tensor = ArrayD::from_shape_simple_fn(shape, || centre + (random.f32() - 0.5) * 0.6);
        all.insert(format!("{name}.weight"), tensor);
    };
    add("model.embed_tokens", &[260, 64]);
    add("lm_head", &[260, 64]);
    add("model.norm", &[64]);
    for layer in 0..2 {
        let parts: [(&str, &[usize]); 9] = [
            ("input_layernorm", &[64]),
            ("post_attention_layernorm", &[64]),
            ("self_attn.q_proj", &[64, 64]),
            ("self_attn.k_proj", &[32, 64]),
            ("self_attn.v_proj", &[32, 64]),
            ("self_attn.o_proj", &[64, 64]),
            ("mlp.gate_proj", &[96, 64]),
            ("mlp.up_proj", &[96, 64]),
            ("mlp.down_proj", &[64, 96]),
        ];
        for (name, shape) in parts {
            add(&format!("model.layers.{layer}.{name}"), shape);
        }
    }
    all
}
