//! The options of `--tune`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};

/// Each is one word that starts with `--tune`, so the rest of the command line is the command that builds.
#[derive(Debug, Args)]
#[command(next_help_heading = "Tuning")]
pub struct TuneOptions {
    /// Time the program under each choice, or those listed, and say which flags to keep
    #[arg(long = "tune", id = "tune", value_name = "LIST", num_args = 0..=1, require_equals = true,
        value_delimiter = ',', action = clap::ArgAction::Set, conflicts_with_all = ["emit", "run"])]
    pub axes: Option<Vec<Axis>>,
    /// A shell command that builds with targetdp-cc, as 'make CC=targetdp-cc', in place of files
    #[arg(long, value_name = "COMMAND", require_equals = true, requires_all = ["tune", "tune_run"])]
    pub tune_build: Option<OsString>,
    /// A shell command that runs what it built
    #[arg(long, value_name = "COMMAND", require_equals = true, requires = "tune")]
    pub tune_run: Option<OsString>,
    /// A shell command to run before each build [default: make is told to rebuild all]
    #[arg(long, value_name = "COMMAND", require_equals = true, requires = "tune_build")]
    pub tune_clean: Option<OsString>,
    /// Runs of each close contender
    #[arg(long, value_name = "N", require_equals = true, requires = "tune", default_value = "5",
        value_parser = clap::value_parser!(u8).range(5..=30))]
    pub tune_runs: u8,
    /// Take the number after this text in the output for the time [default: the whole run's]
    #[arg(long, value_name = "TEXT", require_equals = true, requires = "tune",
        value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub tune_time: Option<String>,
    /// Stop a run after this long [default: ten times the default's time, and five seconds]
    #[arg(long, value_name = "SECONDS", require_equals = true, requires = "tune", value_parser = parse_seconds)]
    pub tune_timeout: Option<Duration>,
    /// How far printed numbers may differ: relatively, or else absolutely
    #[arg(long, value_name = "REL[,ABS]", require_equals = true, requires = "tune", default_value = "1e-6",
        value_parser = parse_tolerance)]
    pub tune_tolerance: Tolerance,
    /// Leave out of the comparison the lines that hold this text; may be repeated
    #[arg(long, value_name = "TEXT", require_equals = true, requires = "tune",
        value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub tune_ignore: Vec<String>,
    /// Also compare this file that the program writes; may be repeated
    #[arg(long, value_name = "FILE", require_equals = true, requires = "tune")]
    pub tune_compare: Vec<PathBuf>,
}

/// One thing that can be chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Axis {
    Vvl,
    Vectors,
    Native,
    Pairs,
    Stages,
    Streaming,
    Prefetch,
    Cache,
    Tiles,
    Isa,
    Threads,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    pub relative: f64,
    pub absolute: f64,
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|time| !time.is_zero()).ok_or("give a number of seconds above zero")
}

fn parse_tolerance(text: &str) -> Result<Tolerance, &'static str> {
    let number = |text: &str| {
        let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
        number.ok_or("give a relative tolerance, as 1e-6, or that and an absolute one, as 1e-6,1e-12")
    };
    let (relative, absolute) = text.split_once(',').unwrap_or((text, "0"));
    Ok(Tolerance { relative: number(relative)?, absolute: number(absolute)? })
}
