//! A progress bar on standard error, for reading that takes long enough to need one.

use std::sync::Once;
use std::time::Duration;

use crate::formats::Progress;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(400);

pub struct Bar(ProgressBar, Once);

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("reading {bar:30} {bytes} of {total_bytes}, {eta} left");
        Self(ProgressBar::hidden().with_style(style.expect("the template is valid")), Once::new())
    }
}

impl Progress for Bar {
    fn start(&self, bytes: u64) {
        self.0.set_length(bytes);
    }

    fn advance(&self, bytes: u64) {
        self.0.inc(bytes);
        if !self.1.is_completed() && self.0.elapsed() > PATIENCE {
            // This target stays hidden unless standard error is a terminal.
            self.1.call_once(|| self.0.set_draw_target(ProgressDrawTarget::stderr()));
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
