//! Keeps a run's spans until they go into its log.
//!
//! Invariant: what is kept hangs on the run's own spans and is bounded, so it goes when the run does and a run
//! that lasts for months holds no more than a short one.

use std::fmt::Debug;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tracing::field::{Field, Visit};
use tracing::span::{Attributes, Id, Record};
use tracing::{Span, Subscriber};
use tracing_subscriber::layer::Context;
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::{Layer, Registry};

/// A run keeps this many spans from its start.
const MAX_SPANS: usize = 1000;
/// After those, it keeps this many more failures, restarts and re-logins.
const MAX_LATE_SPANS: usize = 200;

/// The fields of a `spans` event. These types are stored.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Spans {
    /// The root is first.
    pub spans: Vec<Timing>,
    pub dropped: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Timing {
    pub name: String,
    /// The index of the nearest ancestor that was kept, which is always lower than the span's own.
    pub parent: Option<usize>,
    /// From the start of the run.
    pub start_us: u64,
    pub duration_us: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip)]
    open: bool,
}

impl Timing {
    /// Whether it tells of trouble, or of the recovery from it.
    pub fn is_notable(&self) -> bool {
        self.error.is_some() || self.name == "relogin" || self.name.starts_with("restart ")
    }

    fn end(&mut self, now_us: u64) {
        (self.duration_us, self.open) = (now_us.saturating_sub(self.start_us), false);
    }
}

impl Visit for Timing {
    fn record_str(&mut self, field: &Field, value: &str) {
        self.record_debug(field, &format_args!("{value}"));
    }

    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        match field.name() {
            "otel.name" => self.name = format!("{value:?}"),
            "error.type" => self.error = Some(format!("{value:?}")),
            _ => {}
        }
    }
}

impl Spans {
    /// The spans so far of the run that `span` belongs to, or `None` if this process keeps none.
    pub fn of(span: &Span) -> Option<Self> {
        let book = span.with_subscriber(|(id, dispatch)| {
            let span = dispatch.downcast_ref::<Registry>()?.span(id)?;
            span.extensions().get::<Slot>().map(|slot| slot.book.clone())
        })??;
        let (mut kept, now) = (book.kept.lock().clone(), book.now_us());
        kept.spans.iter_mut().filter(|timing| timing.open).for_each(|timing| timing.end(now));
        Some(kept)
    }
}

struct Book {
    started: Instant,
    kept: Mutex<Spans>,
    _open: Recorder,
}

impl Book {
    fn now_us(&self) -> u64 {
        self.started.elapsed().as_micros() as u64
    }
}

struct Slot {
    book: Arc<Book>,
    /// The span's index, or that of its nearest kept ancestor if it is `late`.
    index: usize,
    /// A span past the limit waits here until its end shows whether it is notable.
    late: Option<Timing>,
}

impl Slot {
    fn edit(&mut self, change: impl FnOnce(&mut Timing)) {
        if let Some(timing) = self.late.as_mut().or(self.book.kept.lock().spans.get_mut(self.index)) {
            change(timing);
        }
    }
}

/// The tracing layer. Each trace holds a clone until its last span has closed.
#[derive(Clone, Default)]
pub(crate) struct Recorder(Arc<()>);

impl Recorder {
    pub fn holders(&self) -> usize {
        Arc::strong_count(&self.0)
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Recorder {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        let Some(span) = context.span(id) else { return };
        let above = span.parent().and_then(|parent| {
            parent.extensions().get::<Slot>().map(|slot| (slot.book.clone(), Some(slot.index)))
        });
        let (book, parent) = above.unwrap_or_else(|| {
            (Arc::new(Book { started: Instant::now(), kept: Mutex::default(), _open: self.clone() }), None)
        });
        let (name, start_us) = (span.name().into(), book.now_us());
        let mut timing = Timing { name, parent, start_us, open: true, ..Timing::default() };
        attributes.record(&mut timing);
        let (index, late) = match &mut *book.kept.lock() {
            Spans { spans, .. } if spans.len() < MAX_SPANS => {
                spans.push(timing);
                (spans.len() - 1, None)
            }
            Spans { dropped, .. } => {
                *dropped += 1;
                (parent.unwrap_or(0), Some(timing))
            }
        };
        span.extensions_mut().insert(Slot { book, index, late });
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, context: Context<'_, S>) {
        if let Some(span) = context.span(id)
            && let Some(slot) = span.extensions_mut().get_mut::<Slot>()
        {
            slot.edit(|timing| values.record(timing));
        }
    }

    fn on_close(&self, id: Id, context: Context<'_, S>) {
        let Some(mut slot) = context.span(&id).and_then(|span| span.extensions_mut().remove::<Slot>()) else {
            return;
        };
        let now = slot.book.now_us();
        slot.edit(|timing| timing.end(now));
        if let Some(timing) = slot.late.filter(Timing::is_notable) {
            let mut kept = slot.book.kept.lock();
            if kept.spans.len() < MAX_SPANS + MAX_LATE_SPANS {
                kept.spans.push(timing);
                kept.dropped -= 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use tracing::info_span;
    use tracing_subscriber::layer::SubscriberExt;

    use super::*;

    #[test]
    fn a_long_run_keeps_its_start_and_its_trouble_and_a_finished_one_keeps_nothing() {
        let recorder = Recorder::default();
        let _default = tracing::subscriber::set_default(Registry::default().with(recorder.clone()));
        let idle = recorder.holders();
        let root = info_span!("run");
        for number in 0..5000 {
            let call = info_span!(parent: &root, "call");
            let inner = info_span!(parent: &call, "inner", error.type = tracing::field::Empty);
            inner.record("error.type", (number >= 4000).then_some("broken"));
        }
        let Spans { spans, dropped } = Spans::of(&root).unwrap();
        assert_eq!((spans.len(), spans.len() as u64 + dropped), (MAX_SPANS + MAX_LATE_SPANS, 10_001));
        assert_eq!((spans[2].name.as_str(), spans[2].parent), ("inner", Some(1)));
        assert!(spans[MAX_SPANS..].iter().all(|late| late.error.is_some() && late.parent == Some(0)));
        assert_eq!(recorder.holders(), idle + 1);
        drop(root);
        assert_eq!(recorder.holders(), idle);
    }
}
