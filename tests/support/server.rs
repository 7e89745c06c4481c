//! A scripted HTTP server on loopback, shared by unit tests and tests of the binary.

// Each test binary uses its own part of this.
#![allow(dead_code)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Received {
    pub method: String,
    pub path: String,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    /// Null when there is no JSON body.
    pub body: Value,
}

impl Received {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// The last message of a chat request.
    pub fn prompt(&self) -> &str {
        self.body["messages"].as_array().and_then(|all| all.last()?["content"].as_str()).unwrap_or("")
    }
}

/// The connection of one request. It closes when the script returns.
pub struct Responder(pub TcpStream);

impl Responder {
    /// Returns false once the client has gone.
    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> bool {
        self.0.write_all(bytes.as_ref()).is_ok()
    }

    pub fn head(&mut self, status: u16, headers: &[(&str, &str)]) {
        let lines: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        self.write(format!("HTTP/1.1 {status} Scripted\r\nConnection: close\r\n{lines}\r\n"));
    }

    pub fn json(&mut self, status: u16, body: &Value) {
        let body = body.to_string();
        self.head(
            status,
            &[("Content-Type", "application/json"), ("Content-Length", &body.len().to_string())],
        );
        self.write(body);
    }

    pub fn start_stream(&mut self) {
        self.head(200, &[("Content-Type", "text/event-stream")]);
    }

    pub fn token(&mut self, text: &str) -> bool {
        self.write(format!(
            "data: {}\n\n",
            json!({"model": "scripted", "choices": [{"delta": {"content": text}}]})
        ))
    }

    pub fn finish(&mut self, reason: &str) {
        let last = json!({
            "choices": [{"delta": {}, "finish_reason": reason}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 20},
        });
        self.write(format!("data: {last}\n\ndata: [DONE]\n\n"));
    }

    /// Streams a whole chat reply, a word at a time.
    pub fn say(&mut self, text: &str) {
        self.start_stream();
        for word in text.split_inclusive(' ') {
            self.token(word);
        }
        self.finish("stop");
    }

    /// Blocks until the client closes the connection.
    pub fn wait_for_close(&mut self) {
        let _ = self.0.read_to_end(&mut Vec::new());
    }
}

pub struct Server {
    port: u16,
    received: Arc<Mutex<Vec<Received>>>,
    stopped: Arc<AtomicBool>,
}

impl Server {
    /// Runs `script` for each request, on a thread of its own.
    pub fn start(script: impl Fn(&Received, &mut Responder) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let server = Self { port, received: Arc::default(), stopped: Arc::default() };
        let (received, stopped, script) = (server.received.clone(), server.stopped.clone(), Arc::new(script));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !stopped.load(Ordering::SeqCst)) {
                let (received, script) = (received.clone(), script.clone());
                std::thread::spawn(move || {
                    let _ = stream.set_nodelay(true);
                    if let Some(request) = read_request(&stream) {
                        received.lock().unwrap().push(request.clone());
                        script(&request, &mut Responder(stream));
                    }
                });
            }
        });
        server
    }

    /// `http://127.0.0.1:PORT`.
    pub fn origin(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    /// The requests that asked for a completion.
    pub fn calls(&self) -> Vec<Received> {
        self.received().into_iter().filter(|request| request.body.get("messages").is_some()).collect()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        // Wakes the accepting thread so that it sees the flag.
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

fn read_request(stream: &TcpStream) -> Option<Received> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut first = head.first()?.split(' ');
    let headers = head[1..].iter().filter_map(|line| line.split_once(':'));
    let mut request = Received {
        method: first.next()?.into(),
        path: first.next()?.into(),
        headers: headers.map(|(name, value)| (name.to_lowercase(), value.trim().into())).collect(),
        body: Value::Null,
    };
    let mut body = vec![0; request.header("content-length").and_then(|n| n.parse().ok()).unwrap_or(0)];
    reader.read_exact(&mut body).ok()?;
    request.body = serde_json::from_slice(&body).unwrap_or_default();
    Some(request)
}
