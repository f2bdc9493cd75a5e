//! A saved email: its subject, who wrote to whom, the names of its attachments, and its body.

use mail_parser::{MessageParser, MimeHeaders};

/// `source` is `bytes` decoded. The parser takes the bytes, as each part names its own encoding.
pub fn text(source: &str, bytes: &[u8]) -> Option<String> {
    if !is_mail(source) {
        return None;
    }
    let mail = MessageParser::default().parse(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))?;
    let people = [mail.from(), mail.to(), mail.cc()].into_iter().flatten().flat_map(|list| list.iter());
    let mut lines: Vec<String> = mail.subject().into_iter().map(String::from).collect();
    lines.extend(people.map(|who| [who.name(), who.address()].map(Option::unwrap_or_default).join(" ")));
    lines.extend(mail.date().map(|date| date.to_rfc822()));
    lines.extend(mail.attachments().filter_map(|part| part.attachment_name()).map(String::from));
    lines.extend((0..mail.text_body_count()).filter_map(|part| mail.body_text(part)).map(String::from));
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// A memo can open with "From:" too, but lacks the headers that only mail programs write.
fn is_mail(source: &str) -> bool {
    let headers = source.lines().take_while(|line| !line.is_empty());
    let has = |name: &str| {
        headers
            .clone()
            .any(|line| line.split_once(':').is_some_and(|(key, _)| key.eq_ignore_ascii_case(name)))
    };
    has("From") && ["MIME-Version", "Message-ID", "Content-Type", "Received"].into_iter().any(has)
}
