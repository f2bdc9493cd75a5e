//! TLS, proxies, and requests that are too large, malformed or too many.

use std::io::{Read, Write};
use std::time::{Duration, Instant};

use super::client::{Desk, has, office};
use crate::support::{PASSWORD, files_below, text};

#[test]
fn it_speaks_tls_with_its_own_certificate_or_the_offices() {
    let share = office();
    let sign_in = |desk: &Desk, certificate: &str| {
        let trusted = [reqwest::Certificate::from_pem(certificate.as_bytes()).unwrap()];
        let http = reqwest::blocking::Client::builder()
            .no_proxy()
            .tls_certs_only(trusted)
            .redirect(reqwest::redirect::Policy::none());
        let request =
            http.build().unwrap().post(format!("{}/login", desk.origin)).header("origin", &desk.origin);
        let reply = request.body(format!("name=vera&password={PASSWORD}")).send().unwrap();
        has(reply.headers()["set-cookie"].to_str().unwrap(), "Secure");
    };
    let desk = Desk::start(&share, &["--tls"]);
    let path = files_below(&share.user.path("state/certificates")).remove(0);
    let read = || serde_json::from_slice::<serde_json::Value>(&std::fs::read(&path).unwrap()).unwrap();
    let kept = read();
    sign_in(&desk, text(&kept["certificate"]));
    sign_in(&Desk::start(&share, &["--tls"]), text(&kept["certificate"]));

    let [certificate, key] =
        ["certificate", "key"].map(|part| share.user.save(&format!("{part}.pem"), text(&kept[part])));
    sign_in(
        &Desk::start(&share, &["--tls-cert", &certificate, "--tls-key", &key]),
        text(&kept["certificate"]),
    );
    let swapped = share.user.json(&["serve", "--tls-cert", &key, "--tls-key", &certificate], 64);
    has(text(&swapped["error"]["hint"]), "must be PEM");

    let mut damaged = kept;
    damaged["key"] = "no key".into();
    std::fs::write(&path, damaged.to_string()).unwrap();
    let desk = Desk::start(&share, &["--tls"]);
    sign_in(&desk, text(&read()["certificate"]));
}

#[test]
fn behind_a_proxy_it_answers_to_the_proxys_name_and_throttles_each_computer_apart() {
    let share = office();
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut desk = Desk::start(
        &share,
        &["--behind-proxy", "--allow-host", "desk.example", "--listen", &format!("127.0.0.1:{port}")],
    );
    assert_eq!(desk.url, "https://desk.example/");
    desk.origin = format!("http://127.0.0.1:{port}");
    let attempt = |password: &str, from: &str| {
        let request = desk.nobody().post("/login", &[("name", "finn"), ("password", password)]);
        request
            .header("origin", "https://desk.example")
            .header("x-forwarded-for", from)
            .send()
            .unwrap()
            .status()
            .as_u16()
    };
    (0..5).for_each(|_| assert_eq!(attempt("a wrong guess", "192.0.2.1"), 401));
    assert_eq!((attempt(PASSWORD, "192.0.2.2, 192.0.2.1"), attempt(PASSWORD, "192.0.2.2")), (429, 303));
}

#[test]
fn what_is_oversized_malformed_or_too_frequent_is_refused_at_once() {
    let share = office();
    let desk = Desk::start(&share, &[]);
    let (finn, host) = (desk.sign_in("finn"), desk.origin.trim_start_matches("http://"));
    let head = |line: &str, more: &str| {
        format!("{line} HTTP/1.1\r\nHost: {host}\r\nCookie: {}\r\n{more}\r\n", finn.cookie)
    };
    for (request, status) in [
        (head("POST /questions/file", "Content-Length: 9000000000\r\n"), "413"),
        (
            head("POST /login", "Transfer-Encoding: chunked\r\n")
                + "11000\r\n"
                + &"x".repeat(0x11000)
                + "\r\n",
            "413",
        ),
        (head("GET /", &format!("X: {}\r\n", "x".repeat(33_000))), "431"),
        (head("GET /file/%ff%fe", ""), "400"),
        (head(&format!("GET /?part={}", "x".repeat(5000)), ""), "400"),
        (head("GET /file/a%00b", ""), "404"),
        (head("GET /questions?from=18446744073709551615", ""), "200"),
        (head("GET /activity?from=18446744073709551615", ""), "200"),
        (head("GET /picture/Drawings/AB-100_RevB.pdf?page=99", ""), "200"),
        (head("DELETE /file/Accounts/INV-1.txt", ""), "404"),
        ("not a request\r\n\r\n".into(), "400"),
    ] {
        let (mut stream, mut reply) = (std::net::TcpStream::connect(host).unwrap(), [0; 12]);
        stream.set_read_timeout(Some(Duration::from_secs(9))).unwrap();
        stream.write_all(request.as_bytes()).and_then(|()| stream.read_exact(&mut reply)).unwrap();
        assert_eq!(str::from_utf8(&reply[9..]).unwrap(), status, "{:.60}", request);
    }

    // Sent without waiting for answers, so that even a slow build is asked faster than it allows.
    let (mut flood, began) = (std::net::TcpStream::connect(host).unwrap(), Instant::now());
    let (mut sender, request) =
        (flood.try_clone().unwrap(), format!("GET /pulse HTTP/1.1\r\nHost: {host}\r\n\r\n"));
    std::thread::spawn(move || sender.write_all(request.repeat(20_000).as_bytes()));
    let mut replies = Vec::new();
    while !String::from_utf8_lossy(&replies).contains("too many requests") {
        assert!(began.elapsed() < Duration::from_secs(60), "the flood was never refused");
        replies.drain(..replies.len().saturating_sub(100));
        (&mut flood).take(4096).read_to_end(&mut replies).unwrap();
    }
    assert_eq!(finn.status("/part/AB-100"), 200);
}
