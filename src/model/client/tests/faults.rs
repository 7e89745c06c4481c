//! What is retried, what is waited for and what is not.

use std::sync::mpsc;
use std::time::Duration;

use super::*;

fn retries(statuses: &[Status]) -> usize {
    statuses.iter().filter(|status| matches!(status, Status::Retrying { .. })).count()
}

#[tokio::test]
async fn what_can_pass_is_retried_from_the_start() {
    let server = serve(|n, _, out| match n {
        0 => refuse(out, 503, "busy"),
        1 => {}
        2 => out.wait_for_close(),
        3..=5 => {
            out.start_stream();
            out.token("Half");
            match n {
                3 => drop(out.write("data: {\"error\": {\"code\": 500, \"message\": \"boom\"}}\n\n")),
                4 => out.wait_for_close(),
                _ => {}
            }
        }
        _ => out.say("The whole."),
    });
    let watched = Caller::new(&server, "timeout = 0.5\nretries = 9").watch(&request()).await;
    assert_eq!((watched.result.unwrap().reply.as_str(), watched.text.as_str()), ("The whole.", "The whole."));
    assert!(retries(&watched.statuses) >= 6);
}

#[tokio::test]
async fn what_cannot_pass_is_asked_once() {
    for (status, message, kind, step) in [
        (401, "bad key", ErrorKind::Fatal, "key-env"),
        (402, "pay", ErrorKind::Fatal, "add credit"),
        (429, "You exceeded your current quota", ErrorKind::Fatal, "add credit"),
        (400, "no", ErrorKind::Call, "check the options"),
        (413, "big", ErrorKind::Call, "--max-tokens"),
        (404, "Not Found", ErrorKind::Fatal, "/v1"),
    ] {
        let server = serve(move |_, _, out| refuse(out, status, message));
        assert_fails(Caller::new(&server, "").ask().await, kind, &["box:m", message, step]);
        assert_eq!(server.calls().len(), 1);
    }
}

#[tokio::test]
async fn retries_run_out_with_the_last_cause() {
    let server = serve(|_, _, out| refuse(out, 500, "boom\u{1b}[2J\nagain"));
    assert_fails(
        Caller::new(&server, "retries = 2").ask().await,
        ErrorKind::Call,
        &["boom [2J again", "3 tries"],
    );
    assert_eq!(server.calls().len(), 3);
}

#[tokio::test]
async fn a_rate_limit_is_waited_out_and_lowers_concurrency_for_a_while() {
    let server =
        serve(|n, _, out| if n == 0 { out.head(429, &[("Retry-After", "0.05")]) } else { out.say("Hi") });
    let client = Caller::new(&server, "concurrency = 3");
    let start = std::time::Instant::now();
    let watched = client.watch(&request()).await;
    let due = start + Duration::from_millis(50);
    let Status::Retrying { at, attempt: 1, cause } = &watched.statuses[1] else { panic!("no countdown") };
    assert!(*at >= due && cause.contains("429"));
    assert_eq!(client.models.concurrency(&client.spec), 2);
    for _ in 0..3 {
        client.ask().await.unwrap();
    }
    assert_eq!(client.models.concurrency(&client.spec), 3);
}

#[tokio::test]
async fn ten_failed_calls_in_a_row_stop_the_run() {
    let server = serve(|n, _, out| if n == 9 { out.say("Hi") } else { refuse(out, 500, "boom") });
    let client = Caller::new(&server, "retries = 0");
    for n in 0..20 {
        let fatal = client.ask().await.is_err_and(|error| error.kind == ErrorKind::Fatal);
        assert_eq!(fatal, n == 19, "call {n}");
    }
}

#[tokio::test]
async fn a_wait_of_hours_stops_the_run() {
    let server = serve(|_, _, out| out.head(429, &[("Retry-After", "7200")]));
    assert_fails(Caller::new(&server, "").ask().await, ErrorKind::Fatal, &["120 minutes"]);
}

#[tokio::test]
async fn a_loading_model_is_waited_for_outside_the_retries_but_not_for_ever() {
    let server = serve(|n, _, out| if n < 4 { refuse(out, 503, "Loading model") } else { out.say("Hi") });
    let watched = Caller::new(&server, "retries = 0").watch(&request()).await;
    assert!(watched.result.is_ok() && matches!(watched.statuses.last(), Some(Status::Loading(_))));
    let server = serve(|_, _, out| refuse(out, 503, "Loading model"));
    assert_fails(
        Caller::new(&server, "load-timeout = 0.02").ask().await,
        ErrorKind::Fatal,
        &["load-timeout"],
    );
}

#[tokio::test]
async fn keep_alives_do_not_hold_a_call_for_ever() {
    for text in ["", "Begun"] {
        let server = serve(move |_, _, out| {
            out.start_stream();
            out.token(text);
            while out.write(":\n\n") {
                std::thread::sleep(Duration::from_millis(5));
            }
        });
        assert_fails(
            Caller::new(&server, "timeout = 0.1\nretries = 0").ask().await,
            ErrorKind::Call,
            &["timed out", "`timeout`"],
        );
    }
}

#[tokio::test]
async fn a_call_in_a_moving_queue_outlasts_the_time_out() {
    let turn = Mutex::new(());
    let server = serve(move |n, _, out| {
        let _turn = turn.lock().unwrap();
        out.start_stream();
        for _ in 0..if n == 0 { 75 } else { 1 } {
            out.token("a");
            std::thread::sleep(Duration::from_millis(20));
        }
        out.finish("stop");
    });
    let client = Caller::new(&server, "timeout = 1\nretries = 0\nqueues = true");
    let (first, second) = tokio::join!(client.ask(), client.ask());
    assert_eq!(first.unwrap().reply.len() + second.unwrap().reply.len(), 76);
}

#[tokio::test]
async fn a_refused_connection_is_retried_only_if_the_server_has_answered() {
    let server = serve(|_, _, out| out.say("Hi"));
    let (old, new) = (Caller::new(&server, "retries = 3"), Caller::new(&server, "retries = 3"));
    old.ask().await.unwrap();
    let address = server.origin().replace("http://", "");
    drop(server);
    while std::net::TcpStream::connect(&address).is_ok() {
        std::thread::yield_now();
    }
    for (client, expected) in [(old, 3), (new, 0)] {
        let watched = client.watch(&request()).await;
        assert_eq!(retries(&watched.statuses), expected);
        assert_fails(watched.result, ErrorKind::Fatal, &["cannot connect", "start the server"]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn cancelling_closes_the_connection() {
    let (closed, heard) = mpsc::channel();
    let server = serve(move |_, _, out| {
        out.start_stream();
        out.token("Begun");
        out.wait_for_close();
        closed.send(()).unwrap();
    });
    let (client, request, begun) = (Caller::new(&server, ""), request(), tokio::sync::Notify::new());
    let charges = Charges::default();
    let mut show = |event: Progress<'_>| {
        if event == Progress::Reply("Begun") {
            begun.notify_one();
        }
    };
    tokio::select! {
        result = client.models.complete(&client.spec, &request, &charges, &mut show) => panic!("{result:?}"),
        () = begun.notified() => {}
    }
    heard.recv_timeout(Duration::from_secs(30)).unwrap();
}

#[tokio::test]
async fn a_reply_without_text_is_kept_with_how_it_ended() {
    for (text, reason, finish) in [
        (" \n", "stop", Finish::Complete),
        ("<think>Hm</think>", "stop", Finish::Complete),
        ("<think>Hm", "length", Finish::CutOff),
    ] {
        let server = serve(move |_, _, out| {
            out.start_stream();
            out.token(text);
            out.finish(reason);
        });
        let completion = Caller::new(&server, "").ask().await.unwrap();
        assert!(completion.is_blank() && completion.finish == finish, "{text}");
    }
}

#[tokio::test]
async fn a_misspelt_model_gets_the_nearest_listed_name() {
    let list = json!({"data": [{"id": "llama3:8b"}, {"id": "llama3:70b"}]});
    let server = serve_listing(list, |_, _, out| refuse(out, 404, "model not found"));
    let client = Caller { spec: "box:lama3:70b".parse().unwrap(), ..Caller::new(&server, "") };
    assert_fails(client.ask().await, ErrorKind::Fatal, &["did you mean `box:llama3:70b`?"]);
}
