//! The command line, which is also how the tests describe a run.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Parser, ValueEnum, value_parser};
use executor::Executor;

use crate::generator::MOST_LANES;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Target {
    Cpu,
    Cuda,
}

/// Compares random targetDP kernels with the same kernels in sequential C.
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
    /// Where the kernels run
    #[arg(long, value_enum, default_value = "cpu")]
    pub target: Target,
    /// Each kernel is built at each of these
    #[arg(long, value_delimiter = ',', default_value = "1,3,4,8", value_parser = value_parser!(u32).range(1..=MOST_LANES as i64))]
    pub vvl: Vec<u32>,
    /// On the CPU, each kernel runs with each of these thread counts
    #[arg(long, value_delimiter = ',', default_value = "1,3")]
    pub threads: Vec<NonZeroUsize>,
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
    pub fn replay(&self, seed: u64, vvl: u32, threads: NonZeroUsize) -> String {
        let mut words = vec![format!("--seed={seed}"), "--count=1".into(), format!("--vvl={vvl}")];
        words.push(if self.target == Target::Cuda {
            "--target=cuda".into()
        } else {
            format!("--threads={threads}")
        });
        words.extend(self.flag.iter().map(|flag| format!("--flag={}", quoted(flag))));
        words.extend(self.under.iter().map(|command| format!("--under={}", quoted(command))));
        words.extend(
            self.compiler.iter().map(|path| format!("--compiler={}", quoted(&path.to_string_lossy()))),
        );
        format!("{} {}", self.invocation, words.join(" "))
    }
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).map_or(word.into(), String::from)
}
