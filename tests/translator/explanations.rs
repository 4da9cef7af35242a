//! On each code's page, the wrong example draws that code, and the right one builds with no complaint.
//!
//! `src/diagnostics/explain.rs` describes the pages.

use std::path::Path;

use libtest_mimic::Trial;
use targetdp_cc::diagnostics::Code;

use crate::support::{BINARY, Project, Run, nvcc};
use crate::trial;

/// Nothing is wrong with the first two, and no program is known to cause the last.
const WITHOUT_EXAMPLES: [Code; 3] = [Code::Vectorised, Code::RunsOnGpu, Code::TranslatorBug];

const FLOW: &str = "\
__targetEntry__ void clear(double *x) { *x = 0; }
int main(void) { return targetSynchronize(), 0; }
";

const PART: &str = "__targetEntry__ void fill(double *x) { *x = 1; }\n";

pub fn trials() -> Vec<Trial> {
    // The vectoriser, whose remarks these are, knows x86-64 alone.
    let applies = |code: &&Code| cfg!(target_arch = "x86_64") || !code.name().starts_with("R04");
    let codes = Code::ALL.iter().filter(applies).filter(|code| !WITHOUT_EXAMPLES.contains(code));
    let mut trials: Vec<Trial> =
        codes.map(|&code| trial(format!("explanations::{}", code.name()), move || check(code))).collect();
    trials.push(trial("explanations::the_option_prints_them", the_option_prints_them));
    trials.push(trial("explanations::a_command_mentions_them_once", a_command_mentions_them_once));
    trials
}

fn check(code: Code) {
    let (prose, examples) = code.explanation().split_once("\nWrong:\n").expect("a wrong example");
    let (wrong, right) = examples.split_once("\nRight:\n").expect("a right example");
    assert!(prose.trim().contains("\n\n"), "the page needs a paragraph that says why");

    let run = run_example(wrong);
    assert!(run.stderr.contains(&format!("[{}]", code.name())), "{run}");
    let run = run_example(right).succeeds();
    let mut others = Code::ALL.iter().filter(|other| !WITHOUT_EXAMPLES.contains(other));
    assert!(!others.any(|other| run.stderr.contains(other.name())), "{run}");
}

fn run_example(example: &str) -> Run {
    let project = Project::new();
    project.write("flow.c", FLOW).write("part.c", PART);
    let mut script = String::new();
    for block in example.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        let comment = text.lines().next().and_then(|line| line.strip_prefix("// ")).unwrap_or_default();
        if language == "sh" {
            script = text.into();
        } else if comment.ends_with(".c") {
            project.write(comment, text);
        } else {
            project.write("example.c", text);
            let flags = comment.strip_prefix("flags: ").unwrap_or_default();
            let stage = if flags.contains("--run") { "" } else { "-fsyntax-only" };
            script = format!("targetdp-cc {stage} example.c {flags}");
        }
    }
    let mut command = project.command("sh -ec");
    let folders = std::env::var("PATH").unwrap();
    command.arg(&script).env("PATH", format!("{}:{folders}", Path::new(BINARY).parent().unwrap().display()));
    if script.contains("cuda") && !script.contains("-fsyntax-only") {
        command.env("TARGETDP_NVCC", nvcc()).env("TARGETDP_GPU_ARCH", "sm_90");
    }
    Run::of(&mut command)
}

fn the_option_prints_them() {
    let project = Project::new();
    let page = project.cc("--explain E0102").succeeds_quietly().stdout;
    assert!(page.contains("not declared") && page.contains("\nRight:\n") && !page.contains("```"), "{page}");
    assert_eq!(project.cc("--explain=e0102").succeeds_quietly().stdout, page);

    let list = project.cc("--explain").succeeds_quietly().stdout;
    assert!(Code::ALL.iter().all(|code| list.contains(&format!("{}  {}\n", code.name(), code.meaning()))));
    project.cc("--explain W0102").fails_with(&["no diagnostic `W0102`", "did you mean E0102?"]);
}

fn a_command_mentions_them_once() {
    let project = Project::new();
    let wrong = "__targetEntry__ void clear(double *x) { *y = 0; *z = 0; }\n";
    let run = project.write("a.c", wrong).write("b.c", wrong).cc("-c a.c b.c").fails_with(&["b.c"]);
    assert_eq!(run.stderr.matches("targetdp-cc --explain E0102").count(), 1, "{run}");
}
