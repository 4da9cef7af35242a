//! The command line, which is also how the tests describe a run.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Parser, ValueEnum, value_parser};
use executor::Executor;

use crate::Family;
use crate::generator::MOST_LANES;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Target {
    Cpu,
    Cuda,
}

/// One way to run a program.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub threads: NonZeroUsize,
    /// As `--also` takes it.
    pub setting: &'a str,
}

impl Run<'_> {
    pub const PLAIN: Self = Run { threads: NonZeroUsize::MIN, setting: "" };
}

/// Compares random targetDP kernels, or loop nests under directives, with the same code in sequential C.
///
/// Without a GPU, run `--target cuda` under `executor run`.
#[derive(Parser)]
#[command(name = "differential")]
pub struct Options {
    /// How many kernels to check
    #[arg(long, default_value_t = 100)]
    pub count: usize,
    /// The first kernel's seed; the others follow it
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u64).range(..1 << 62))]
    pub seed: u64,
    /// One family alone [default: clean and general]
    #[arg(long, value_enum)]
    pub family: Option<Family>,
    /// Where the kernels run
    #[arg(long, value_enum, default_value = "cpu")]
    pub target: Target,
    /// Each kernel is built at each of these
    #[arg(long, value_delimiter = ',', default_value = "1,3,4,8", value_parser = value_parser!(u32).range(1..=MOST_LANES as i64))]
    pub vvl: Vec<u32>,
    /// Build each program at just one VVL, taking those of --vvl in turn
    #[arg(long)]
    pub spread: bool,
    /// On the CPU, each kernel runs with each of these thread counts
    #[arg(long, value_delimiter = ',', default_value = "1,3")]
    pub threads: Vec<NonZeroUsize>,
    /// On the CPU, each kernel runs again under each of these settings, with the last thread count. A setting is
    /// any number of NAME=VALUE, with spaces between them
    #[arg(long, value_delimiter = ',', default_value = "TARGETDP_ISA=baseline,TARGETDP_CACHE_BYTES=1", value_parser = setting)]
    pub also: Vec<String>,
    /// Count the compiler's remarks, and print the totals
    #[arg(long)]
    pub remarks: bool,
    /// A flag for targetdp-cc, such as --flag=--cc=clang or --flag=-O3; may be repeated
    #[arg(long, allow_hyphen_values = true)]
    pub flag: Vec<String>,
    /// The compiler under test [default: the targetdp-cc beside this program]
    #[arg(long)]
    pub compiler: Option<PathBuf>,
    /// A command to run each program under, such as compute-sanitizer with its options
    #[arg(long)]
    pub under: Option<String>,
    /// Kernels in one program
    #[arg(long, default_value = "20")]
    pub batch: NonZeroUsize,
    /// Programs to build and run at a time [default: one for each core]
    #[arg(long, short)]
    pub jobs: Option<NonZeroUsize>,
    /// Where the files of failures are kept [default: the temporary folder]
    #[arg(long)]
    pub keep_in: Option<PathBuf>,
    /// Print the kernels, and check nothing
    #[arg(long)]
    pub print: bool,
    /// Variables for the compiler
    #[arg(skip)]
    pub environment: Vec<(&'static str, PathBuf)>,
    /// Runs the programs, where there is no GPU and no `executor run`
    #[arg(skip)]
    pub executor: Option<Executor>,
    /// The words that start this tool, for the command that replays a failure
    #[arg(skip)]
    pub invocation: String,
}

impl Options {
    /// Panics on a bad line.
    pub fn from_line(line: &str) -> Self {
        let words = shlex::split(&format!("differential {line}")).expect("the quotes are balanced");
        Self::try_parse_from(words).unwrap()
    }

    pub fn has_nests(&self) -> bool {
        self.family == Some(Family::Nests)
    }

    /// Directives have no VVL.
    pub fn vvls(&self) -> &[u32] {
        if self.has_nests() { &[1] } else { &self.vvl }
    }

    pub fn seeds(&self) -> impl Iterator<Item = u64> {
        let is_wanted =
            |seed: &u64| self.has_nests() || self.family.is_none_or(|family| family == Family::of(*seed));
        (self.seed..).filter(is_wanted).take(self.count)
    }

    /// How many times a kernel is built, over all kernels.
    pub fn checks(&self) -> usize {
        self.count * if self.spread { 1 } else { self.vvls().len() }
    }

    /// The ways in which each program is run.
    pub fn runs(&self) -> Vec<Run<'_>> {
        if self.target == Target::Cuda {
            return vec![Run::PLAIN];
        }
        let plain = self.threads.iter().map(|&threads| Run { threads, setting: "" });
        let threads = self.threads.last().copied().unwrap_or(NonZeroUsize::MIN);
        let settings = self.also.iter().filter(|setting| !setting.is_empty());
        plain.chain(settings.map(|setting| Run { threads, setting })).collect()
    }

    pub fn jobs(&self) -> NonZeroUsize {
        self.jobs.or(std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN)
    }

    pub fn compiler(&self) -> PathBuf {
        match &self.compiler {
            Some(name) if name.components().count() == 1 => name.clone(),
            Some(path) => std::path::absolute(path).unwrap_or(path.clone()),
            None => std::env::current_exe().unwrap_or_default().with_file_name("targetdp-cc"),
        }
    }

    /// The command that checks one kernel alone, as this run did.
    pub fn replay(&self, seed: u64, vvl: u32, run: Run) -> String {
        let kind = if self.has_nests() { "--family=nests".into() } else { format!("--vvl={vvl}") };
        let mut words = vec![format!("--seed={seed}"), "--count=1".into(), kind];
        match self.target {
            Target::Cuda => words.push("--target=cuda".into()),
            Target::Cpu => words
                .extend([format!("--threads={}", run.threads), format!("--also={}", quoted(run.setting))]),
        }
        words.extend(self.flag.iter().map(|flag| format!("--flag={}", quoted(flag))));
        words.extend(self.under.iter().map(|command| format!("--under={}", quoted(command))));
        words.extend(
            self.compiler.iter().map(|path| format!("--compiler={}", quoted(&path.to_string_lossy()))),
        );
        format!("{} {}", self.invocation, words.join(" "))
    }
}

fn setting(text: &str) -> Result<String, String> {
    match text.split_whitespace().find(|word| word.find('=').is_none_or(|at| at == 0)) {
        Some(word) => Err(format!("`{word}` is not NAME=VALUE")),
        None => Ok(text.into()),
    }
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).map_or(word.into(), String::from)
}
