//! Builds many kernels into one program, runs it, and traces each failure to a kernel.

use std::fmt;
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::options::{Options, Target};
use crate::{generator, print};

/// The sequential form traps on undefined behaviour, which would be the generator's fault.
const SEQUENTIAL_FLAGS: &[&str] = &[
    "-O0",
    "-w",
    "-fPIC",
    "-ffp-contract=off",
    "-fsanitize=signed-integer-overflow,integer-divide-by-zero,shift,bounds,float-cast-overflow",
    "-fsanitize-undefined-trap-on-error",
];

const LINES_SHOWN: usize = 30;

pub struct Failure {
    pub seed: u64,
    pub vvl: u32,
    /// What the compiler or the program said.
    pub evidence: String,
    pub folder: PathBuf,
    pub replay: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(formatter, "{}", crate::listing(self.seed))?;
        writeln!(formatter, "FAILED: seed {} at VVL {}", self.seed, self.vvl)?;
        self.evidence.lines().take(LINES_SHOWN).try_for_each(|line| writeln!(formatter, "  {line}"))?;
        writeln!(formatter, "files: {}\nreplay: {}", self.folder.display(), self.replay)
    }
}

/// An error is a fault of the tools, and says nothing of any kernel.
pub fn check(options: &Options, seeds: &[u64], vvl: u32) -> Result<Vec<Failure>, String> {
    let parent = options.keep_in.clone().unwrap_or_else(std::env::temp_dir);
    let describe = |error| format!("cannot write in {}: {error}", parent.display());
    fs::create_dir_all(&parent).map_err(describe)?;
    let folder = tempfile::Builder::new().prefix("differential-").tempdir_in(&parent).map_err(describe)?;
    let kernels: Vec<_> = seeds.iter().map(|&seed| generator::generate(seed)).collect();
    for (name, text) in print::sources(&kernels) {
        fs::write(folder.path().join(name), text).map_err(describe)?;
    }

    let batch = Batch { options, vvl, folder: &std::path::absolute(folder.path()).map_err(describe)? };
    let failures = match (batch.build()?, seeds) {
        (None, _) => batch.run_with_each_thread_count(seeds)?,
        (Some(complaint), []) => {
            return Err(format!("a program with no kernels does not build: {complaint}"));
        }
        (Some(complaint), &[seed]) => {
            check(options, &[], vvl)?;
            vec![batch.failure(seed, NonZeroUsize::MIN, complaint)]
        }
        (Some(complaint), _) => {
            let (first, second) = seeds.split_at(seeds.len() / 2);
            let mut failures = check(options, first, vvl)?;
            failures.extend(check(options, second, vvl)?);
            if !failures.is_empty() {
                return Ok(failures);
            }
            let evidence = format!("seeds {seeds:?} fail to build together, but not apart\n{complaint}");
            vec![batch.failure(seeds[0], NonZeroUsize::MIN, evidence)]
        }
    };
    if !failures.is_empty() {
        let _ = folder.keep();
    }
    Ok(failures)
}

struct Batch<'a> {
    options: &'a Options,
    vvl: u32,
    folder: &'a Path,
}

impl Batch<'_> {
    fn failure(&self, seed: u64, threads: NonZeroUsize, evidence: String) -> Failure {
        let replay = self.options.replay(seed, self.vvl, threads);
        Failure { seed, vvl: self.vvl, evidence, folder: self.folder.into(), replay }
    }

    fn output(&self, command: &mut Command) -> Result<Output, String> {
        let output = command.current_dir(self.folder).envs(self.options.environment.clone()).output();
        output.map_err(|error| format!("cannot run {}: {error}", command.get_program().display()))
    }

    /// Returns a compiler's complaint, if there is one.
    fn build(&self) -> Result<Option<String>, String> {
        let vvl = format!("-DVVL={}", self.vvl);
        let mut sequential = Command::new("gcc");
        sequential.args(SEQUENTIAL_FLAGS).args([&vvl, "-c", "sequential.c"]);
        let mut translated = Command::new(self.options.compiler());
        translated.args(match self.options.target {
            Target::Cpu => &["--target=cpu"][..],
            Target::Cuda => &["--target=cuda", "--cudart=shared"],
        });
        translated.args([&vvl, "-O2", "-w", "-ffp-contract=off"]).args(&self.options.flag);
        translated.args(["harness.c", "kernels.c", "helpers.c", "sequential.o", "-lm", "-o", "program"]);
        for mut command in [sequential, translated] {
            let output = self.output(&mut command)?;
            if !output.status.success() {
                return Ok(Some(format!("{command:?}\n{}", String::from_utf8_lossy(&output.stderr))));
            }
        }
        Ok(None)
    }

    fn run_with_each_thread_count(&self, seeds: &[u64]) -> Result<Vec<Failure>, String> {
        let counts = if self.options.target == Target::Cuda {
            &[NonZeroUsize::MIN]
        } else {
            &self.options.threads[..]
        };
        let mut failures: Vec<Failure> = Vec::new();
        for &threads in counts {
            let has_passed = |seed: &u64| failures.iter().all(|failure| failure.seed != *seed);
            let passing: Vec<u64> = seeds.iter().copied().filter(has_passed).collect();
            failures.extend(self.run(&passing, threads)?);
        }
        Ok(failures)
    }

    /// After a crash, the program starts again with the next kernel.
    fn run(&self, seeds: &[u64], threads: NonZeroUsize) -> Result<Vec<Failure>, String> {
        let Some(&last) = seeds.last() else { return Ok(Vec::new()) };
        let under = shlex::split(self.options.under.as_deref().unwrap_or_default());
        let mut words = under.ok_or("--under has an open quote")?;
        words.push(self.folder.join("program").to_string_lossy().into());
        words.extend(seeds.iter().map(u64::to_string));
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .env("OMP_NUM_THREADS", threads.to_string())
            .env("OMP_WAIT_POLICY", "passive");
        if let Some(executor) = &self.options.executor {
            executor.prepare(self.folder.join("program")).map_err(|error| error.to_string())?;
            command.envs(executor.environment());
        }
        let output = self.output(&mut command)?;
        let stdout = String::from_utf8_lossy(&output.stdout);
        let ending = format!("{}\n{}", output.status, String::from_utf8_lossy(&output.stderr));

        let mut failures = Vec::new();
        for (position, &seed) in seeds.iter().enumerate() {
            let Some((_, rest)) = stdout.split_once(&format!("start {seed}\n")) else {
                return Err(format!("the program did not reach seed {seed}: {ending}{stdout}"));
            };
            if let Some((differences, _)) = rest.split_once(&format!("different {seed}\n")) {
                failures.push(self.failure(seed, threads, differences.into()));
            } else if !rest.contains(&format!("same {seed}\n")) {
                failures.push(self.failure(seed, threads, format!("{ending}{rest}")));
                failures.extend(self.run(&seeds[position + 1..], threads)?);
                break;
            }
        }
        if failures.is_empty() && !output.status.success() {
            failures.push(self.failure(
                last,
                threads,
                format!("after all of seeds {seeds:?}: {ending}{stdout}"),
            ));
        }
        Ok(failures)
    }
}
