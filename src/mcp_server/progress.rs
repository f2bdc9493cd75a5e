//! Telling a client how far a long call has got.

use std::time::Duration;

use drive::Progress;
use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;

const EVERY: Duration = Duration::from_millis(500);
/// The protocol wants each report above the last, and a client that hears none gives up, even during one slow scan.
const LEAST_STEP: f64 = 0.001;

/// For one request.
pub struct Reporter<'a> {
    pub context: &'a RequestContext<RoleServer>,
    reported: f64,
}

impl<'a> Reporter<'a> {
    pub fn new(context: &'a RequestContext<RoleServer>) -> Self {
        Self { context, reported: 0.0 }
    }

    /// Never ends. The count is of files, over all the stages so far.
    pub async fn report(&mut self, progress: &Progress) -> std::convert::Infallible {
        let Some(token) = self.context.meta.get_progress_token() else { return std::future::pending().await };
        let (mut stage, mut earlier) = ("", self.reported.floor());
        loop {
            tokio::time::sleep(EVERY).await;
            let (now, done, total) = progress.now();
            if std::mem::replace(&mut stage, now) != now {
                earlier = self.reported.floor();
            }
            self.reported = (earlier + done as f64).max(self.reported + LEAST_STEP);
            let mut report = ProgressNotificationParam::new(token.clone(), self.reported);
            report.total = total.map(|total| (earlier + total as f64).max(self.reported));
            report.message = Some(match total {
                Some(total) => format!("{stage}: {done} of {total}"),
                None if stage.is_empty() => "Working".into(),
                None => format!("{stage}: {done}"),
            });
            // A client that has gone cancels the call by other means.
            let _ = self.context.peer.notify_progress(report).await;
        }
    }
}
