//! One line on a terminal that shows how far long work has got.

use std::io::{IsTerminal, Write};
use std::time::Duration;

use tokio::time::{Instant, interval_at};

use super::App;

/// Work that ends sooner shows nothing.
const QUIET: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);

impl App {
    pub async fn with_progress<T>(&self, work: impl Future<Output = T>) -> T {
        // The line would be drawn over a prompt.
        if !std::io::stderr().is_terminal()
            || self.settings.options.permission_mode == Some(guard::Mode::Prompt)
        {
            return work.await;
        }
        let (mut work, mut ticks, mut width) =
            (std::pin::pin!(work), interval_at(Instant::now() + QUIET, TICK), 0);
        let mut draw = |line: String| {
            if width + line.len() > 0 {
                let _ = write!(std::io::stderr(), "\r{line:width$}\r");
                width = line.len();
            }
        };
        loop {
            tokio::select! {
                done = &mut work => break (done, draw(String::new())).0,
                _ = ticks.tick() => draw(match self.settings.progress.now() {
                    ("", ..) => "Working...".into(),
                    (stage, 0, _) => format!("{stage}..."),
                    (stage, done, Some(total)) => format!("{stage}: {} of {total}", done.min(total)),
                    (stage, done, None) => format!("{stage}: {done}"),
                }),
            }
        }
    }
}
