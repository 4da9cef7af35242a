//! Shows what the tuner is doing: as a bar on a terminal, and elsewhere as a line for each step.

use std::io::IsTerminal;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::driver::report::print_error;

/// Seldom, so that drawing does not disturb the timings.
const TICK: Duration = Duration::from_secs(1);

pub struct Progress {
    bar: Option<ProgressBar>,
    done: u64,
    total: u64,
}

impl Progress {
    pub fn new() -> Self {
        let bar = std::io::stderr().is_terminal().then(|| {
            let style = ProgressStyle::with_template("{elapsed_precise} [{bar:24}] {pos}/{len} {wide_msg}");
            let style = style.expect("the template is well formed").progress_chars("=> ");
            ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear)
        });
        // A dumb terminal hides it.
        let bar = bar.filter(|bar| !bar.is_hidden());
        bar.iter().for_each(|bar| bar.enable_steady_tick(TICK));
        Self { bar, done: 0, total: 0 }
    }

    /// The total is a guess, which changes as contenders drop out.
    pub fn expect(&mut self, steps: usize) {
        self.total = self.done + steps as u64;
    }

    pub fn step(&mut self, activity: String) {
        self.total = self.total.max(self.done + 1);
        match &self.bar {
            Some(bar) => {
                bar.set_length(self.total);
                bar.set_position(self.done);
                bar.set_message(activity);
                bar.force_draw();
            }
            None => print_error(format!("[{}/{}] {activity}\n", self.done + 1, self.total).as_bytes()),
        }
        self.done += 1;
    }

    pub fn say(&self, line: &str) {
        match &self.bar {
            Some(bar) => bar.println(line),
            None => print_error(format!("{line}\n").as_bytes()),
        }
    }

    pub fn finish(&mut self) {
        self.bar.take().inspect(|bar| bar.finish_and_clear());
    }
}
