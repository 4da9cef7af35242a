//! What `--emit` prints for each lowering. The output is also compiled by itself, and run.

use libtest_mimic::Trial;

use crate::case::{Case, in_repository};
use crate::machine::{cuda_flags, run_on_cuda, runs_on_cpu};
use crate::programs::check_run;
use crate::support::{Project, Run};
use crate::trial;

const WARNINGS: &str = "-Wall -Wextra -Werror";

pub fn trials() -> Vec<Trial> {
    let forms = [("ir", ir as fn(&Case)), ("cpu", cpu), ("cuda", cuda)];
    let mut trials = vec![trial("snapshots::encodings_and_line_ends", encodings_and_line_ends)];
    for case in Case::all_in("snapshots") {
        for (form, check) in forms {
            let case = case.clone();
            trials.push(trial(format!("{}::{form}", case.name()), move || check(&case)));
        }
    }
    trials
}

/// Runs in the case's folder, so that the output names no path of this machine.
fn emit(project: &Project, case: &Case, flags: &str) -> String {
    let mut command = project.command(&format!("targetdp-cc {flags} {} {}.c", case.flags(), case.stem()));
    Run::of(command.current_dir(case.folder())).succeeds().stdout
}

/// The copies of a kernel for each vector width are particular to x86-64.
fn compare(case: &Case, form: &str, text: &str) {
    if form != "cpu" || cfg!(target_arch = "x86_64") {
        case.assert_snapshot(&format!("{}.{form}", case.stem()), text);
    }
}

fn ir(case: &Case) {
    compare(case, "ir", &emit(&Project::new(), case, "--emit=ir"));
}

fn cpu(case: &Case) {
    let project = Project::new();
    let text = emit(&project, case, "--emit");
    build_for_cpu(project.write("emitted.c", &text));
    runs_on_cpu(&project, "").into_iter().for_each(|run| check_run(case, run));
    compare(case, "cpu", &text);
}

fn build_for_cpu(project: &Project) {
    project.run(&format!("gcc -O2 -fopenmp {WARNINGS} -c emitted.c")).succeeds_quietly();
    project.cc("emitted.o -lm -o program").succeeds_quietly();
}

fn cuda(case: &Case) {
    let project = Project::new();
    let output = crate::support::quoted(project.path("emitted.c"));
    emit(&project, case, &format!("--target=cuda --emit -o {output}"));
    project.run(&format!("gcc -O2 {WARNINGS} -c emitted.c -o host.o")).succeeds_quietly();
    project.cc(&format!("{} host.o emitted.cu -lm -o program", cuda_flags())).succeeds_quietly();
    check_run(case, run_on_cuda(&project, ""));
    compare(case, "cuda", &without_hash(&emit(&project, case, "--target=cuda --emit")));
}

/// The stubs' names hold a hash of the preprocessed text, and so of this machine's headers.
fn without_hash(text: &str) -> String {
    let is_hash = |word: &&str| word.len() == 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let hash = text.split(|next: char| !next.is_ascii_alphanumeric()).find(is_hash);
    hash.map_or(text.into(), |hash| text.replace(hash, "00000000"))
}

/// A byte-order mark and carriage returns change nothing, and bytes that are not UTF-8 are kept.
fn encodings_and_line_ends() {
    let case = Case::read(in_repository("snapshots/lanes.c"));
    let emitted = |source: Vec<u8>| {
        let project = Project::new();
        project.write("a.c", source).cc("-DVVL=4 --emit a.c -o emitted.c").succeeds_quietly();
        build_for_cpu(&project);
        check_run(&case, project.run("./program"));
        std::fs::read(project.path("emitted.c")).unwrap()
    };
    let in_latin_1 =
        |text: &str| text.replace("one lane", "un couloir à part").chars().map(|it| it as u8).collect();
    let plain = String::from_utf8(emitted(case.text.clone().into())).unwrap();
    let from_windows = format!("\u{FEFF}{}", case.text.replace('\n', "\r\n"));
    assert_eq!(String::from_utf8(emitted(from_windows.into())).unwrap(), plain);
    assert!(plain.contains("one lane"));
    assert_eq!(emitted(in_latin_1(&case.text)), in_latin_1(&plain));
}
