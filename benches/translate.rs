//! The time and peak memory of our own work on each C file in a folder: all but the compilers we call.
//!
//! `cargo bench --bench translate -- [FOLDER [FLAG...]]`. The flags are targetdp-cc's, such as `-I`,
//! `-D` and `--target=cuda`. Paths are relative to the crate, and the default folder is `examples`.

use std::error::Error;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;
use std::{env, fs};

use targetdp_cc::{Options, Outcome, Target, survey, translate};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Each file is measured in this many fresh processes, as a build would start them, and the median counts.
const RUNS: usize = 3;

/// Starts such a process. Its peak memory includes tree-sitter's, which Rust's allocator never sees.
const MEASURE: &str = "--measure-one-file";

struct Row {
    file: PathBuf,
    kilobytes: usize,
    milliseconds: f64,
    megabytes: f64,
    outcome: String,
}

/// As in the binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let words: Vec<_> = env::args_os().skip(1).filter(|word| word != "--bench").collect();
    let outcome = match &words[..] {
        [] => measure_folder(Path::new("examples"), &[]),
        [mode, file, flags @ ..] if mode == MEASURE => measure_here(file.as_ref(), flags),
        [folder, flags @ ..] => measure_folder(folder.as_ref(), flags),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn measure_folder(folder: &Path, flags: &[OsString]) -> Result<()> {
    let entries = fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|suffix| suffix == "c"));
    files.sort();

    let mut rows = Vec::new();
    for file in files {
        match measure_file(&file, flags)? {
            Some(row) => rows.push(row),
            None => println!("skipped, as it does not preprocess with these flags: {}", file.display()),
        }
    }
    rows.sort_by(|one, other| one.milliseconds.total_cmp(&other.milliseconds));
    let (Some(slowest), Some(largest)) =
        (rows.last(), rows.iter().max_by(|one, other| one.megabytes.total_cmp(&other.megabytes)))
    else {
        return Err(format!("no C file to measure in {}", folder.display()).into());
    };
    println!("{:>8} {:>8} {:>9}  {:<10} file", "ms", "peak MB", "input kB", "outcome");
    for Row { file, kilobytes, milliseconds, megabytes, outcome } in &rows {
        println!("{milliseconds:8.1} {megabytes:8.1} {kilobytes:9}  {outcome:<10} {}", file.display());
    }
    println!("\n{} files, {:.0} ms in all", rows.len(), rows.iter().map(|row| row.milliseconds).sum::<f64>());
    println!("most memory: {:.1} MB, {}", largest.megabytes, largest.file.display());
    println!("most time: {:.1} ms, {}", slowest.milliseconds, slowest.file.display());
    Ok(())
}

fn measure_file(file: &Path, flags: &[OsString]) -> Result<Option<Row>> {
    let preprocessed = tempfile::NamedTempFile::new()?;
    let mut preprocess = Command::new(env!("CARGO_BIN_EXE_targetdp-cc"));
    preprocess.args(flags).args(["-E", "-dD"]).arg(file).stdout(preprocessed.reopen()?).stderr(Stdio::null());
    if !preprocess.status()?.success() {
        return Ok(None);
    }
    let mut rows = Vec::new();
    for _ in 0..RUNS {
        let mut child = Command::new(env::current_exe()?);
        let output =
            child.arg(MEASURE).arg(preprocessed.path()).args(flags).stderr(Stdio::inherit()).output()?;
        let report = String::from_utf8(output.stdout)?;
        let [milliseconds, megabytes, outcome] = report.split_whitespace().collect::<Vec<_>>()[..] else {
            return Err(format!("the translator stopped on {}", file.display()).into());
        };
        rows.push(Row {
            file: file.to_owned(),
            kilobytes: usize::try_from(preprocessed.as_file().metadata()?.len())? / 1000,
            milliseconds: milliseconds.parse()?,
            megabytes: megabytes.parse()?,
            outcome: outcome.to_owned(),
        });
    }
    rows.sort_by(|one, other| one.milliseconds.total_cmp(&other.milliseconds));
    Ok(Some(rows.swap_remove(RUNS / 2)))
}

fn measure_here(preprocessed: &Path, flags: &[OsString]) -> Result<()> {
    let is_cuda = flags.iter().any(|flag| flag == "--target=cuda");
    let options = Options { target: if is_cuda { Target::Cuda } else { Target::Cpu }, ..Options::default() };
    let start = Instant::now();
    let text = fs::read(preprocessed)?;
    let outcome =
        match survey(&text).uses_targetdp.then(|| translate(&text, &options, &|path| fs::read(path).ok())) {
            None => "plain",
            Some(translation) => match translation.outcome {
                Outcome::Unchanged => "unchanged",
                Outcome::RawCuda(_) => "raw CUDA",
                Outcome::Lowered(_) => "lowered",
                Outcome::Failed { .. } => "errors",
            },
        };
    let milliseconds = start.elapsed().as_secs_f64() * 1e3;
    let status = fs::read_to_string("/proc/self/status")?;
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("no peak memory in /proc")?;
    let kibibytes: f64 = peak.trim_end_matches("kB").trim().parse()?;
    println!("{milliseconds} {} {outcome}", kibibytes * 1024.0 / 1e6);
    Ok(())
}
