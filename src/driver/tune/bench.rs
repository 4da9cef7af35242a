//! Runs the user's program, times it and checks its output.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::child::Ended;
use super::outputs::{Reference, Rules, Stream, printed_time};
use super::progress::Progress;
use super::search::{Bench, Fault, Timing, Trial};
use super::settings::Settings;
use super::workshop::Workshop;
use super::{cannot_tune, ending, last_words, table};
use crate::driver::arguments::TuneOptions;
use crate::driver::cleanup;
use crate::driver::report::{Failure, Result};

pub const DIFFERS: &str = "its output differs";

/// They show what varies in the output by itself, and warm the caches.
pub const LEARNING_RUNS: usize = 3;

pub struct Runner<'a, 'w> {
    pub options: &'a TuneOptions,
    pub workshop: &'a mut Workshop<'w>,
    pub progress: &'a mut Progress,
    pub input: &'a Path,
    pub time_limit: Option<Duration>,
}

struct Run {
    /// By the clock, and as it is compared.
    duration: Duration,
    time: f64,
    streams: Vec<Stream>,
}

impl<'a, 'w> Runner<'a, 'w> {
    /// Runs the default to learn what it prints, and how long it takes.
    pub fn learn(mut self, warning: &'a str) -> Result<RealBench<'a, 'w>> {
        let (default, mut runs, mut longest) = (Settings::default(), Vec::new(), Duration::ZERO);
        for _ in 0..LEARNING_RUNS {
            self.progress.step("learning the output of the default".into());
            let run = self.run(&default)?.map_err(default_fails)?;
            longest = longest.max(run.duration);
            runs.push(run.streams);
        }
        self.time_limit = self.time_limit.or(Some(10 * longest + Duration::from_secs(5)));
        let rules = Rules {
            tolerance: self.options.tune_tolerance,
            ignored: &self.options.tune_ignore,
            has_ranks: self.options.tune_run.as_deref().is_some_and(starts_ranks),
        };
        let reference = Reference::learn(&runs, rules).map_err(default_varies)?;
        Ok(RealBench { runner: self, reference, warning })
    }

    fn run(&mut self, settings: &Settings) -> Result<std::result::Result<Run, Fault>> {
        // A file that is left from the run before must not pass for this one's.
        let files = &self.options.tune_compare;
        let dates: Vec<_> = files.iter().map(|path| set_date(path, SystemTime::UNIX_EPOCH)).collect();
        let ended = self.workshop.run(settings, self.input, self.time_limit);
        let mut written = Vec::new();
        for (path, before) in files.iter().zip(dates) {
            let is_stale = date(path) == Some(SystemTime::UNIX_EPOCH);
            before.filter(|_| is_stale).map(|before| set_date(path, before));
            written.push((format!("`{}`", path.display()), fs::read(path).ok().filter(|_| !is_stale)));
        }
        Ok(self.examine(ended?, written))
    }

    fn examine(
        &self,
        ended: Ended,
        files: Vec<(String, Option<Vec<u8>>)>,
    ) -> std::result::Result<Run, Fault> {
        if let Some(ending) = ending(&ended) {
            let what = if ended.status.is_some() { "fails" } else { "takes too long" };
            let words = last_words(if ended.stderr.is_empty() { &ended.stdout } else { &ended.stderr });
            return Err(Fault::Failed(what, format!("the program {ending}{words}")));
        }
        let printed = [("standard output", ended.stdout), ("standard error", ended.stderr)];
        let mut streams =
            Vec::from(printed.map(|(name, bytes)| Stream { name: name.into(), bytes, is_file: false }));
        let time = match &self.options.tune_time {
            None => ended.time.as_secs_f64(),
            Some(label) => printed_time(&streams, label)
                .filter(|time| time.is_normal() && *time > 0.0)
                .ok_or_else(|| {
                    Fault::Failed(
                        "prints no time",
                        format!("the program printed no number above zero after `{label}`"),
                    )
                })?,
        };
        for (name, bytes) in files {
            let bytes =
                bytes.ok_or_else(|| Fault::Failed(DIFFERS, format!("the program did not write {name}")))?;
            streams.push(Stream { name, bytes, is_file: true });
        }
        Ok(Run { duration: ended.time, time, streams })
    }
}

fn starts_ranks(command: &OsStr) -> bool {
    let launchers = ["mpirun", "mpiexec", "srun", "aprun", "jsrun"];
    command.to_string_lossy().split(|it: char| !it.is_alphanumeric()).any(|word| launchers.contains(&word))
}

fn date(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).ok().filter(|data| data.is_file())?.modified().ok()
}

/// Gives the date that it had.
fn set_date(path: &Path, new: SystemTime) -> Option<SystemTime> {
    date(path).filter(|_| File::open(path).and_then(|file| file.set_modified(new)).is_ok())
}

fn default_fails(fault: Fault) -> Failure {
    let why = match fault {
        Fault::Failed(_, why) => why,
        Fault::SameAs(_) => unreachable!("the default is the first build"),
    };
    let help = "the default must run to its end each time and give the same output, up to --tune-tolerance and --tune-ignore";
    cannot_tune(format!("with no setting changed, {why}"), help).into()
}

fn default_varies(reason: String) -> Failure {
    cannot_tune(reason, "leave out what varies with --tune-ignore, or give the program a fixed seed").into()
}

pub struct RealBench<'a, 'w> {
    runner: Runner<'a, 'w>,
    pub reference: Reference<'a>,
    /// Of the state in which an interrupt leaves the user's files.
    warning: &'a str,
}

impl RealBench<'_, '_> {
    /// A command that runs a copy of the program, or links it anew, would not notice builds being swapped.
    pub fn check_swapping(&mut self) -> Result<()> {
        let runner = &mut self.runner;
        if runner.workshop.swaps {
            runner.progress.step("checking that the run command uses what was linked".into());
            runner.workshop.uninstall();
            let run = runner.run(&Settings::default());
            let is_unchanged = matches!(&run, Ok(Ok(run)) if self.reference.compare(&run.streams).is_ok());
            runner.workshop.install(&Default::default())?;
            runner.workshop.swaps = !is_unchanged;
        }
        if !runner.workshop.swaps {
            runner.progress.say(
                "The run command does not need the very file that was linked, so each turn builds again.",
            );
        }
        Ok(())
    }

    fn install_and_run(&mut self, settings: &Settings) -> Result<std::result::Result<Run, Fault>> {
        match self.runner.workshop.install(&settings.build)? {
            Some(fault) => Ok(Err(fault)),
            None => self.runner.run(settings),
        }
    }

    /// The default's own output may have moved on since it was learnt, as a date does.
    fn learn_again(&mut self, settings: &Settings, run: &Run) -> Result<()> {
        let default = Settings::default();
        if *settings == default {
            return self.reference.learn_more(&run.streams).map_err(default_varies);
        }
        self.runner.progress.step("checking that the default's output is as before".into());
        let run = self.install_and_run(&default)?.map_err(default_fails)?;
        self.learn_again(&default, &run)
    }

    pub fn unit(&self) -> &'static str {
        if self.runner.options.tune_time.is_some() { "" } else { " s" }
    }
}

impl Bench for RealBench<'_, '_> {
    fn build(&mut self, settings: &Settings) -> Result<Option<Fault>> {
        if self.runner.workshop.has(&settings.build) {
            return Ok(None);
        }
        self.runner.progress.step(format!("building {settings}"));
        self.runner.workshop.build(&settings.build)
    }

    fn time(&mut self, settings: &Settings) -> Result<std::result::Result<Timing, Fault>> {
        self.runner.progress.step(format!("running {settings}"));
        let run = self.install_and_run(settings)?;
        if let Ok(run) = &run
            && self.reference.compare(&run.streams).is_err()
        {
            self.learn_again(settings, run)?;
        }
        let timing = run.and_then(|Run { time, streams, .. }| {
            let rounding = self.reference.compare(&streams).map_err(|why| Fault::Failed(DIFFERS, why))?;
            Ok(Timing { time, rounding })
        });
        match timing {
            Err(fault) if *settings == Settings::default() => Err(default_fails(fault)),
            timing => Ok(timing),
        }
    }

    fn expect(&mut self, steps: usize, trials: &[Trial]) {
        self.runner.progress.expect(steps);
        let so_far = table::table(trials, self.unit());
        cleanup::say_if_interrupted(format!(
            "\nInterrupted. None of this is confirmed:\n{so_far}{}",
            self.warning
        ));
    }
}
