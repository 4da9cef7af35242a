//! The quick run of the differential test. The `differential` command makes long ones.

#[path = "../support/mod.rs"]
mod support;

use differential::{Failure, Options};
use executor::Executor;
use support::{BINARY, Project, build_folder, quoted};

const COMMAND: &str = "cargo run -p differential --";

fn options(line: &str) -> Options {
    let mut options = Options::from_line(&format!("--jobs=1 --compiler={} {line}", quoted(BINARY)));
    options.keep_in = Some(build_folder("differential"));
    options.environment.push(("TARGETDP_CACHE_DIR", build_folder("cache")));
    options.invocation = COMMAND.into();
    options
}

fn failures(options: &Options) -> Vec<Failure> {
    differential::run(options, |_, _| {}).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn assert_all_match(options: &Options) {
    let failures = failures(options);
    assert!(failures.is_empty(), "{}", failures.iter().map(Failure::to_string).collect::<String>());
}

fn cuda(line: &str) -> Options {
    let nvcc = quoted(support::nvcc());
    let mut options = options(&format!("--target=cuda --flag=--nvcc={nvcc} {line}"));
    if !support::has_gpu() {
        options.flag.push("--gpu-arch=sm_90".into());
        options.executor = Some(Executor::new(support::nvcc()).unwrap());
        options.invocation = format!("TARGETDP_NVCC={nvcc} cargo run -p executor -- run {COMMAND}");
    }
    options
}

#[test]
fn gcc_at_vvl_1_and_4() {
    assert_all_match(&options("--seed=1 --count=20 --vvl=1,4"));
}

#[test]
fn gcc_at_vvl_3_and_8() {
    assert_all_match(&options("--seed=101 --count=12 --vvl=3,8 --threads=2,5 --flag=-O3"));
}

#[test]
fn clang_at_vvl_1_and_4() {
    let Some(clang) = support::clang() else { return };
    assert_all_match(&options(&format!("--seed=201 --count=12 --vvl=1,4 --flag=--cc={}", quoted(clang))));
}

#[test]
fn cuda_at_vvl_1() {
    assert_all_match(&cuda("--seed=301 --count=12 --vvl=1"));
}

#[test]
fn cuda_at_vvl_3_and_4() {
    assert_all_match(&cuda("--seed=401 --count=16 --vvl=3,4"));
}

#[test]
fn an_unmasked_last_chunk_is_caught() {
    let project = Project::new();
    let mut options = options("--count=3 --vvl=4 --threads=1 --flag=--tail=unmasked");
    options.keep_in = Some(project.path("kept"));
    let failures = failures(&options);
    let failure = failures.iter().find(|failure| failure.evidence.contains("translated: buffer")).unwrap();

    let seed = failure.seed;
    let report = failure.to_string();
    assert!(report.contains(&format!("__targetEntry__ void kernel_{seed}(")), "{report}");
    assert!(failure.folder.join("sequential.c").exists());
    let replayed = self::failures(&Options {
        keep_in: options.keep_in,
        environment: options.environment,
        ..Options::from_line(failure.replay.strip_prefix(COMMAND).unwrap())
    });
    assert_eq!(replayed.iter().map(|again| again.seed).collect::<Vec<_>>(), [seed]);
}

#[test]
fn a_refused_kernel_is_found_in_its_batch() {
    let project = Project::new();
    let mut options = options("--count=2 --vvl=1 --threads=1 --flag=-Dkernel_2=2");
    options.keep_in = Some(project.path("kept"));
    assert_eq!(failures(&options).iter().map(|failure| failure.seed).collect::<Vec<_>>(), [2]);
}

#[test]
fn a_crash_is_blamed_on_its_kernel_and_the_rest_still_run() {
    let project = Project::new();
    let mut options = options("--count=3 --vvl=1 --threads=1");
    // This stands for a program that dies in its second kernel.
    options.under = Some(
        r#"sh -c 'for seed; do echo "start $seed"; [ "$seed" = 2 ] && exit 9; echo "same $seed"; done'"#
            .into(),
    );
    options.keep_in = Some(project.path("kept"));
    let failures = failures(&options);
    assert_eq!(failures.iter().map(|failure| failure.seed).collect::<Vec<_>>(), [2]);
    assert!(failures[0].evidence.contains("exit status: 9"));
}
