//! Downloads from scripted hubs on loopback.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};

use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::*;
use crate::test_server::{Received, Responder, Server};

const SET: Repo<'static> = Repo::Dataset("owner/set");
const COMMIT: &str = "c0ffee0000000000000000000000000000000001";
const BODY: &str = "question,answer\nWhat is 2 + 2?,4\n";
const SIZE: Option<u64> = Some(BODY.len() as u64);
const TOKEN: &str = "hf_secret";

fn checksum() -> String {
    download::hex(Sha256::new_with_prefix(BODY))
}

fn configured(variables: &[(&str, &str)], home: &Path) -> Hub {
    Hub::from_variables(|name| variables.iter().find(|(key, _)| *key == name).map(|(_, v)| (*v).into()), home)
}

fn hub_at(server: &Server) -> (Hub, TempDir) {
    let home = TempDir::new().unwrap();
    (configured(&[("HF_ENDPOINT", &server.origin()), ("HF_TOKEN", TOKEN)], home.path()), home)
}

/// Sends the headers for `BODY`, from where the request asks, and returns the bytes they promise.
fn promise(request: &Received, responder: &mut Responder) -> &'static str {
    let from = request.header("range").map(|range| range[6..range.len() - 1].parse::<usize>().unwrap());
    let rest = &BODY[from.unwrap_or(0)..];
    responder.head(
        if from.is_some() { 206 } else { 200 },
        &[
            ("Content-Length", &rest.len().to_string()),
            ("Content-Range", &format!("bytes {}-{}/{}", from.unwrap_or(0), BODY.len() - 1, BODY.len())),
            ("ETag", &format!("\"{}\"", checksum())),
            ("X-Repo-Commit", COMMIT),
        ],
    );
    rest
}

fn serve(request: &Received, responder: &mut Responder) {
    let rest = promise(request, responder);
    responder.write(rest);
}

async fn read(hub: &Hub) -> Result<String, HubError> {
    Ok(std::fs::read_to_string(hub.fetch(SET, "data/test.csv", &mut |_, _| ()).await?).unwrap())
}

fn leave_partial(hub: &Hub, text: &str) {
    let path = RepoCache::new(hub.cache_dir(), SET).partial(&checksum());
    cache::create_parent(&path).unwrap();
    std::fs::write(path, text).unwrap();
}

#[test]
fn variables_choose_the_cache_and_the_token() {
    let home = TempDir::new().unwrap();
    let hub = |variables: &[(&str, &str)]| configured(variables, home.path());
    assert_eq!(hub(&[]).cache_dir(), home.path().join(".cache/huggingface/hub"));
    assert_eq!(hub(&[("XDG_CACHE_HOME", "x")]).cache_dir(), Path::new("x/huggingface/hub"));
    assert_eq!(hub(&[("XDG_CACHE_HOME", "x"), ("HF_HOME", "~/h")]).cache_dir(), home.path().join("h/hub"));
    assert_eq!(hub(&[("HF_HOME", "h"), ("HF_HUB_CACHE", "c")]).cache_dir(), Path::new("c"));

    assert!(!hub(&[("HF_TOKEN", " ")]).has_token());
    std::fs::write(home.path().join("token"), "filed\n").unwrap();
    assert_eq!(hub(&[("HF_HOME", "~")]).token.as_deref(), Some("filed"));
    assert_eq!(hub(&[("HF_HOME", "~"), ("HUGGING_FACE_HUB_TOKEN", "old")]).token.as_deref(), Some("old"));
    assert_eq!(hub(&[("HF_TOKEN", "new"), ("HUGGING_FACE_HUB_TOKEN", "old")]).token.as_deref(), Some("new"));
    assert!(hub(&[("HF_HUB_OFFLINE", "yes")]).offline && !hub(&[("HF_HUB_OFFLINE", "0")]).offline);
}

#[tokio::test]
async fn a_file_lands_in_the_standard_layout_and_is_fetched_once() {
    let server = Server::start(serve);
    let (mut hub, _home) = hub_at(&server);
    let mut heard = Vec::new();
    let path = hub.fetch(SET, "data/test.csv", &mut |done, size| heard.push((done, size))).await.unwrap();

    let folder = hub.cache_dir().join("datasets--owner--set");
    assert_eq!(path, folder.join("snapshots").join(COMMIT).join("data/test.csv"));
    assert_eq!(std::fs::read_to_string(folder.join("refs/main")).unwrap(), COMMIT);
    assert_eq!((heard[0], heard[heard.len() - 1]), ((0, SIZE), (SIZE.unwrap(), SIZE)));
    assert_eq!(hub.cached(SET, "data/test.csv"), Some(path));

    hub.offline = true;
    assert_eq!(read(&hub).await.unwrap(), BODY);
    assert!(matches!(hub.fetch(SET, "other.csv", &mut |_, _| ()).await, Err(HubError::Offline { .. })));
    let paths: Vec<_> = server.received().into_iter().map(|request| request.path).collect();
    assert_eq!(paths, ["/datasets/owner/set/resolve/main/data/test.csv"]);
}

#[tokio::test]
async fn the_token_follows_a_redirect_only_within_the_hub() {
    let storage = Server::start(|_, responder| {
        responder.head(200, &[("ETag", &"a".repeat(64))]);
        responder.write(BODY);
    });
    let elsewhere = format!("{}/signed", storage.origin());
    let server = Server::start(move |request, responder| match request.path.as_str() {
        "/moved" => responder.head(302, &[("Location", &elsewhere), ("X-Linked-Etag", &checksum())]),
        _ => responder.head(307, &[("Location", "/moved"), ("X-Repo-Commit", COMMIT)]),
    });
    let (hub, _home) = hub_at(&server);
    assert_eq!(read(&hub).await.unwrap(), BODY);
    assert_eq!(server.received()[1].header("authorization"), Some("Bearer hf_secret"));
    assert_eq!(storage.received()[0].header("authorization"), None);
}

#[tokio::test]
async fn a_connection_that_keeps_breaking_still_brings_the_file() {
    let server = Server::start(|request, responder| {
        let rest = promise(request, responder);
        responder.write(&rest[..rest.len().min(7)]);
    });
    let (hub, _home) = hub_at(&server);
    assert_eq!(read(&hub).await.unwrap(), BODY);
    assert_eq!(server.received().last().unwrap().header("range"), Some("bytes=28-"));
    assert_eq!(hub.partial_bytes(SET), 0);
}

#[tokio::test]
async fn a_server_without_ranges_starts_the_file_again() {
    let server = Server::start(|request, responder| {
        serve(&Received { headers: vec![], ..request.clone() }, responder)
    });
    let (hub, _home) = hub_at(&server);
    leave_partial(&hub, &BODY[..9]);
    assert_eq!(read(&hub).await.unwrap(), BODY);
}

#[tokio::test]
async fn a_mirror_that_names_the_file_only_to_head_is_resumed_from() {
    let server =
        Server::start(|request, responder| match (request.method.as_str(), request.header("range")) {
            ("HEAD", _) => _ = promise(request, responder),
            (_, None) => responder.head(200, &[("Content-Length", "33")]),
            (_, Some(_)) => {
                responder.head(206, &[("Content-Range", "bytes 9-32/33"), ("Content-Length", "24")]);
                responder.write(&BODY[9..]);
            }
        });
    let (hub, _home) = hub_at(&server);
    leave_partial(&hub, &BODY[..9]);
    assert_eq!(read(&hub).await.unwrap(), BODY);
    assert_eq!(RepoCache::new(hub.cache_dir(), SET).commit().as_deref(), Some(COMMIT));
}

#[tokio::test]
async fn a_file_that_fails_its_checksum_is_discarded() {
    let server = Server::start(serve);
    let (hub, _home) = hub_at(&server);
    leave_partial(&hub, "damaged");
    assert!(matches!(read(&hub).await, Err(HubError::Corrupt { .. })));
    assert_eq!(hub.cached(SET, "data/test.csv"), None);
    assert_eq!(read(&hub).await.unwrap(), BODY);
}

#[tokio::test]
async fn a_second_client_waits_for_the_first_and_takes_its_file() {
    let (both_asked, asked) = (Arc::new(Barrier::new(2)), AtomicUsize::new(0));
    let server = Server::start(move |request, responder| {
        let rest = promise(request, responder);
        if asked.fetch_add(1, Ordering::SeqCst) < 2 {
            both_asked.wait();
        }
        responder.write(rest);
    });
    let (hub, _home) = hub_at(&server);
    let (first, second) = tokio::join!(read(&hub), read(&hub));
    assert_eq!([first.unwrap(), second.unwrap()], [BODY, BODY]);
    assert_eq!(server.received().len(), 2);
}

#[tokio::test]
async fn a_rate_limit_and_a_server_error_are_waited_out() {
    let asked = AtomicUsize::new(0);
    let server = Server::start(move |request, responder| match asked.fetch_add(1, Ordering::SeqCst) {
        0 => responder.head(429, &[("RateLimit", "\"resolvers\";r=0;t=0")]),
        1 => responder.head(503, &[]),
        _ => serve(request, responder),
    });
    assert_eq!(read(&hub_at(&server).0).await.unwrap(), BODY);
}

#[tokio::test]
async fn a_stale_token_does_not_bar_a_public_file() {
    let server = Server::start(|request, out| match request.header("authorization") {
        Some(_) => out.head(401, &[("Content-Length", "0")]),
        None => serve(request, out),
    });
    let (hub, _home) = hub_at(&server);
    assert_eq!(read(&hub).await.unwrap(), BODY);
}

#[tokio::test]
async fn each_refusal_says_what_to_do() {
    let cases = [
        (
            403,
            ("X-Error-Code", "GatedRepo"),
            "/datasets/owner/set and accept the terms; (2) make a read token",
        ),
        (401, ("X-Error-Code", "GatedRepo"), "did not accept your token"),
        (401, ("X-Error-Code", "RepoNotFound"), "check the name"),
        (404, ("X-Error-Code", "EntryNotFound"), "owner/set/data/test.csv was not found"),
        (429, ("RateLimit", "\"resolvers\";r=0;t=240"), "try again in 240 s"),
        (502, ("Server", "proxy"), "502 Bad Gateway"),
        (302, ("Location", "/again"), "in a circle"),
        (200, ("Content-Type", "text/html"), "a web page"),
    ];
    for (status, header, expected) in cases {
        let server = Server::start(move |_, responder| responder.head(status, &[header]));
        let message = read(&hub_at(&server).0).await.unwrap_err().to_string();
        assert!(message.contains(expected) && !message.contains(TOKEN), "{status}: {message}");
    }
}

#[tokio::test]
async fn names_and_headers_cannot_lead_out_of_the_cache() {
    let server = Server::start(|_, responder| {
        responder.head(200, &[("ETag", "../../../blob"), ("X-Repo-Commit", "../../../commit")]);
        responder.write(BODY);
    });
    let (hub, _home) = hub_at(&server);
    for (repo, file) in [(Repo::Model("../up"), "f"), (Repo::Model("a/b/c"), "f"), (SET, "../f"), (SET, "/f")]
    {
        assert!(matches!(hub.fetch(repo, file, &mut |_, _| ()).await, Err(HubError::BadName { .. })));
    }
    let path = hub.fetch(SET, "f", &mut |_, _| ()).await.unwrap().canonicalize().unwrap();
    assert!(path.starts_with(hub.cache_dir().join("datasets--owner--set").canonicalize().unwrap()));
}

#[test]
fn a_full_disk_is_named_as_such() {
    let error = HubError::at(Path::new("blob"))(std::io::ErrorKind::StorageFull.into());
    assert!(error.to_string().starts_with("blob: the disk is full"));
}
