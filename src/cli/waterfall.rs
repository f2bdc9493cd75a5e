//! A run's spans as a waterfall in the terminal.

use drive::text;
use serde::Deserialize;
use serde_json::Value;
use trace::{Spans, Timing};
use unicode_width::UnicodeWidthStr;

use super::output::{BAD, DIM, GOOD, WARN};

const BAR_WIDTH: u64 = 40;
const MAX_INDENT: usize = 12;
const LONGEST_NAME: usize = 48;

/// The spans of each run in a log.
pub fn recorded(events: &[Value]) -> Vec<Spans> {
    let events = events.iter().filter(|event| event["kind"] == "spans");
    events.filter_map(|event| Spans::deserialize(event).ok()).collect()
}

/// One waterfall for each run in the log.
pub fn draw(events: &[Value]) -> String {
    match recorded(events).iter().map(one_run).collect::<Vec<_>>() {
        drawn if drawn.is_empty() => "This log has no spans: they are written when a run ends. \
            `files-agent runs replay` retells what it did until then."
            .into(),
        drawn => drawn.join("\n"),
    }
}

fn one_run(Spans { spans, dropped }: &Spans) -> String {
    let total = spans.iter().map(end).max().unwrap_or(0).max(1);
    let label = |(depth, span): (usize, &'_ Timing)| {
        format!("{}{}", " ".repeat(depth.min(MAX_INDENT)), text::line(&span.name, LONGEST_NAME))
    };
    let rows = depth_first(spans);
    let width = rows.iter().map(|row| label(*row).width()).max().unwrap_or(0);
    let line = |&(depth, span): &(usize, &Timing)| {
        let style = match &span.error {
            Some(_) => BAD,
            None if span.is_notable() => WARN,
            None => GOOD,
        };
        let error = span.error.as_ref().map(|error| format!("  {BAD}{}{BAD:#}", text::name(error)));
        format!(
            "{:width$}  {style}{}{style:#} {:>9}{}\n",
            label((depth, span)),
            bar(span, total),
            duration(span.duration_us),
            error.unwrap_or_default()
        )
    };
    let mut drawn: String = rows.iter().map(line).collect();
    if *dropped > 0 {
        drawn += &format!("{DIM}Later spans that were not kept: {dropped}.{DIM:#}\n");
    }
    drawn
}

/// Each span under its parent, with its depth. One whose parent is not before it is drawn as a root.
fn depth_first(spans: &[Timing]) -> Vec<(usize, &Timing)> {
    let (mut children, mut stack) = (vec![Vec::new(); spans.len()], Vec::new());
    for (index, span) in spans.iter().enumerate().rev() {
        match span.parent.filter(|parent| *parent < index) {
            Some(parent) => children[parent].push(index),
            None => stack.push((0, index)),
        }
    }
    let mut rows = Vec::new();
    while let Some((depth, index)) = stack.pop() {
        rows.push((depth, &spans[index]));
        stack.extend(children[index].iter().map(|child| (depth + 1, *child)));
    }
    rows
}

fn end(span: &Timing) -> u64 {
    span.start_us.saturating_add(span.duration_us)
}

fn bar(span: &Timing, total: u64) -> String {
    let cell = |at: u64| (u128::from(at) * u128::from(BAR_WIDTH) / u128::from(total)) as u64;
    let first = cell(span.start_us).min(BAR_WIDTH - 1);
    let filled = first..cell(end(span)).max(first + 1);
    (0..BAR_WIDTH).map(|at| if filled.contains(&at) { '█' } else { ' ' }).collect()
}

fn duration(micros: u64) -> String {
    match micros as f64 / 1000.0 {
        millis if millis < 1000.0 => format!("{millis:.1} ms"),
        millis => format!("{:.2} s", millis / 1000.0),
    }
}
