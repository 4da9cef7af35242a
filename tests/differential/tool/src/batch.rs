//! Builds many kernels into one program, runs it, and traces each failure to a kernel.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::options::{Options, Run, Target};
use crate::remarks::Remarks;

/// The sequential form traps on undefined behaviour, which would be the generator's fault.
const SEQUENTIAL_FLAGS: &[&str] = &[
    "-O0",
    "-w",
    "-fPIC",
    "-ffp-contract=off",
    "-fsanitize=signed-integer-overflow,integer-divide-by-zero,shift,bounds,vla-bound,float-cast-overflow",
    "-fsanitize-undefined-trap-on-error",
];

const LINES_SHOWN: usize = 30;

pub struct Failure {
    pub seed: u64,
    /// A nest has none.
    pub vvl: Option<u32>,
    pub listing: String,
    /// What the compiler or the program said.
    pub evidence: String,
    pub folder: PathBuf,
    pub replay: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(formatter, "{}", self.listing)?;
        let vvl = self.vvl.map(|vvl| format!(" at VVL {vvl}"));
        writeln!(formatter, "FAILED: seed {}{}", self.seed, vvl.unwrap_or_default())?;
        self.evidence.lines().take(LINES_SHOWN).try_for_each(|line| writeln!(formatter, "  {line}"))?;
        writeln!(formatter, "files: {}\nreplay: {}", self.folder.display(), self.replay)
    }
}

/// An error is a fault of the tools, and says nothing of any kernel.
pub fn check(options: &Options, seeds: &[u64], vvl: u32, remarks: &Remarks) -> Result<Vec<Failure>, String> {
    let parent = options.keep_in.clone().unwrap_or_else(std::env::temp_dir);
    let describe = |error| format!("cannot write in {}: {error}", parent.display());
    fs::create_dir_all(&parent).map_err(describe)?;
    let folder = tempfile::Builder::new().prefix("differential-").tempdir_in(&parent).map_err(describe)?;
    for (name, text) in crate::sources(options, seeds) {
        fs::write(folder.path().join(name), text).map_err(describe)?;
    }

    let batch = Batch { options, vvl, folder: &std::path::absolute(folder.path()).map_err(describe)? };
    let failures = match (batch.build(remarks)?, seeds) {
        (None, _) => batch.run_in_each_way(seeds)?,
        (Some(complaint), []) => {
            return Err(format!("a program with no kernels does not build: {complaint}"));
        }
        (Some(complaint), &[seed]) => {
            check(options, &[], vvl, remarks)?;
            vec![batch.failure(seed, Run::PLAIN, complaint)]
        }
        (Some(complaint), _) => {
            let (first, second) = seeds.split_at(seeds.len() / 2);
            let mut failures = check(options, first, vvl, remarks)?;
            failures.extend(check(options, second, vvl, remarks)?);
            if !failures.is_empty() {
                return Ok(failures);
            }
            let evidence = format!("seeds {seeds:?} fail to build together, but not apart\n{complaint}");
            vec![batch.failure(seeds[0], Run::PLAIN, evidence)]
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
    fn failure(&self, seed: u64, run: Run, evidence: String) -> Failure {
        let replay = self.options.replay(seed, self.vvl, run);
        let vvl = Some(self.vvl).filter(|_| !self.options.has_nests());
        Failure {
            seed,
            vvl,
            listing: crate::listing(self.options, seed),
            evidence,
            folder: self.folder.into(),
            replay,
        }
    }

    fn output(&self, command: &mut Command) -> Result<Output, String> {
        let output = command.current_dir(self.folder).envs(self.options.environment.clone()).output();
        output.map_err(|error| format!("cannot run {}: {error}", command.get_program().display()))
    }

    /// Returns a compiler's complaint, if there is one.
    fn build(&self, remarks: &Remarks) -> Result<Option<String>, String> {
        let mut macros = vec![format!("-DVVL={}", self.vvl)];
        macros.extend((self.options.target == Target::Cuda).then(|| "-DEXACT_MATHS_ONLY".into()));
        let mut sequential = Command::new("gcc");
        sequential.args(SEQUENTIAL_FLAGS).args(&macros).args(["-c", "sequential.c"]);
        let mut translated = Command::new(self.options.compiler());
        translated.args(match self.options.target {
            Target::Cpu => &["--target=cpu"][..],
            Target::Cuda => &["--target=cuda", "--cudart=shared"],
        });
        let has_nests = self.options.has_nests();
        // `-w` hides remarks too.
        translated.args((!self.options.remarks && !has_nests).then_some("-w"));
        translated.args(&macros).args(["-O2", "-ffp-contract=off"]).args(&self.options.flag);
        translated.args(match has_nests {
            true => ["-Minfo=accel", "nest-harness.c", "nests.c"],
            false => ["harness.c", "kernels.c", "helpers.c"],
        });
        translated.args(["sequential.o", "-lm", "-o", "program"]);
        for mut command in [sequential, translated] {
            let output = self.output(&mut command)?;
            let messages = String::from_utf8_lossy(&output.stderr);
            if !output.status.success() {
                // Feedback and warnings may come before the error.
                let start = messages.find("\nerror").map_or(0, |newline| newline + 1);
                return Ok(Some(format!("{command:?}\n{}", &messages[start..])));
            }
            if has_nests {
                remarks.count_parallel_nests(&messages);
            }
            if self.options.remarks {
                let source = fs::read_to_string(self.folder.join("kernels.c")).unwrap_or_default();
                remarks.count(&messages, &source);
            }
        }
        Ok(None)
    }

    fn run_in_each_way(&self, seeds: &[u64]) -> Result<Vec<Failure>, String> {
        let mut failures: Vec<Failure> = Vec::new();
        for run in self.options.runs() {
            let has_passed = |seed: &u64| failures.iter().all(|failure| failure.seed != *seed);
            let passing: Vec<u64> = seeds.iter().copied().filter(has_passed).collect();
            failures.extend(self.run(&passing, run)?);
        }
        Ok(failures)
    }

    /// After a crash, the program starts again with the next kernel.
    fn run(&self, seeds: &[u64], run: Run) -> Result<Vec<Failure>, String> {
        let Some(&last) = seeds.last() else { return Ok(Vec::new()) };
        let under = shlex::split(self.options.under.as_deref().unwrap_or_default());
        let mut words = under.ok_or("--under has an open quote")?;
        words.push(self.folder.join("program").to_string_lossy().into());
        words.extend(seeds.iter().map(u64::to_string));
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .env("OMP_NUM_THREADS", run.threads.to_string())
            .envs(run.setting.split_whitespace().filter_map(|word| word.split_once('=')))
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
                failures.push(self.failure(seed, run, differences.into()));
            } else if !rest.contains(&format!("same {seed}\n")) {
                failures.push(self.failure(seed, run, format!("{ending}{rest}")));
                failures.extend(self.run(&seeds[position + 1..], run)?);
                break;
            }
        }
        if failures.is_empty() && !output.status.success() {
            failures.push(self.failure(last, run, format!("after all of seeds {seeds:?}: {ending}{stdout}")));
        }
        Ok(failures)
    }
}
