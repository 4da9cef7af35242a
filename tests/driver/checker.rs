//! Building for `--target=check`, and the variables that a checked program reads.

use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::support::{Project, Run};

const TWO_FAULTS: &str = r#"#include "targetDP.h"
__targetEntry__ void shift(double *x) { __targetTLP__(int i, 8) x[i + 1] = i; }
__targetEntry__ void count(double *x) { __targetTLP__(int i, 8) *x += i; }
int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, 8 * sizeof *t_x);
  for (int step = 0; step < 3; step++) shift __targetLaunch__(8)(t_x);
  count __targetLaunch__(8)(t_x);
  targetFree(t_x);
  puts("the end");
}
"#;

fn built(source: &str) -> Project {
    let project = Project::new();
    project.write("a.c", source).cc("--target=check a.c -o program").succeeds_quietly();
    project
}

fn run_with(project: &Project, variables: &[(&str, &str)]) -> Run {
    Run::of(project.command("./program").envs(variables.iter().copied()))
}

fn codes(run: &Run) -> Vec<&str> {
    run.stderr.lines().filter_map(|line| Some(line.strip_suffix(']')?.rsplit_once('[')?.1)).collect()
}

#[test]
fn it_stops_at_the_first_fault_or_reports_each_once() {
    let project = built(TWO_FAULTS);
    let stopped = run_with(&project, &[]);
    assert_eq!((codes(&stopped), &*stopped.stdout, stopped.status.code()), (vec!["E0604"], "", Some(1)));
    let whole = run_with(&project, &[("TARGETDP_CHECK", "continue")]);
    assert_eq!((codes(&whole), &*whole.stdout), (vec!["E0604", "E0608"], "the end\n"));
    whole.fails_with(&["found 2 faults and 0 warnings"]);
    assert_eq!(run_with(&project, &[("TARGETDP_CHECK", "abort")]).status.code(), None);
}

#[test]
fn rules_silence_what_they_name_and_no_more() {
    let project = built(TWO_FAULTS);
    let cases: [(&str, &[&str]); 7] = [
        ("bounds", &["E0608"]),
        ("E0608@a.c:3", &["E0604"]),
        ("race@a.c:2, bounds@b.c, all@.c", &["E0604", "E0608"]),
        ("all@shift", &["E0608"]),
        ("all@a.c:8", &["E0604"]),
        ("all@a.c:6", &[]),
        ("bounds@a.c  # known, and harmless\n race\n", &[]),
    ];
    for (rules, wanted) in cases {
        let run = run_with(&project, &[("TARGETDP_CHECK", "continue"), ("TARGETDP_CHECK_IGNORE", rules)]);
        assert_eq!((&codes(&run)[..], run.status.success()), (wanted, wanted.is_empty()), "{rules}: {run}");
    }
    run_with(&project, &[("TARGETDP_CHECK_IGNORE", "races")]).fails_with(&["no kind 'races'"]);
    run_with(&project, &[("TARGETDP_CHECK_IGNORE", "race@a.c:x")]).fails_with(&["a line's number"]);
    run_with(&project, &[("TARGETDP_CHECK", "on")]).fails_with(&["use stop, continue or abort"]);
}

#[test]
fn plain_files_are_checked_and_link_with_no_flag() {
    let project = Project::new();
    project.write("read.c", "double first(double *x) { return *x; }\n").write(
        "main.c",
        "#include \"targetDP.h\"\ndouble first(double *);\n\
         int main(void) { double *t; targetCalloc((void **)&t, 8); return first(t); }\n",
    );
    project.cc("--target=check -Wall -Wextra -Werror -MD -c read.c main.c").succeeds_quietly();
    assert!(!project.read("read.d").contains("intercept.h"));
    project.cc("read.o main.o -o program").succeeds_quietly();
    project.run("./program").fails_with(&["read.c:1: error", "[E0602]", "main.c:3: note: called from here"]);

    project.cc("--target=check -fPIC -shared read.c -o libread.so").succeeds_quietly();
    project.cc("main.o -L. -lread -Wl,-rpath,. -o program").succeeds_quietly();
    project.run("./program").fails_with(&["read.c:1: error", "[E0602]"]);

    project.cc("-c main.c").succeeds_quietly();
    project.cc("read.o main.o").fails_with(&["E0908"]);
}

#[test]
fn memory_that_cpp_deletes_is_paired_no_longer() {
    let project = Project::new();
    project.write(
        "target.c",
        r#"#include "targetDP.h"
static double *t_x;
__targetEntry__ void bump(double *x) { __targetTLPNoStride__(int i, 100) x[i] += 1; }
void upload(const double *x) { targetMalloc((void **)&t_x, 800), copyToTarget(t_x, x, 800); }
double step(void) { bump __targetLaunch__(100)(t_x); return targetDoubleSum(t_x, 100); }
void finish(void) { targetFree(t_x); }
"#,
    );
    project.write(
        "main.cpp",
        r#"#include <vector>
extern "C" { void upload(const double *), finish(); double step(); }
int main() {
  upload(std::vector<double>(100, 1).data());
  std::vector<double> history(100);
  for (int i = 0; i < 3; i++) history[i] = step();
  finish();
  return history[2] != 400;
}
"#,
    );
    project.cc("--target=check main.cpp target.c -lstdc++ -o program").succeeds_quietly();
    project.run("./program").succeeds_quietly();
}

#[test]
fn a_file_has_one_name_wherever_the_program_runs() {
    let project = built(
        "#include <unistd.h>\n#include \"targetDP.h\"\nint main(void) {\n  double *t_x;\n  \
         targetCalloc((void **)&t_x, 8);\n  return chdir(\"/\") + *t_x;\n}\n",
    );
    let run = project.run("./program");
    assert!(run.stderr.starts_with("a.c:6: error"), "{run}");
    run.fails_with(&["\na.c:5: note", "5 |   targetCalloc"]);
    project.write("elsewhere/empty", "");
    let moved = project.run("sh -c 'cd elsewhere && ../program'");
    moved.fails_with(&["/a.c:6: error", "/a.c:5: note", "5 |   targetCalloc"]);
}

#[test]
fn it_overrides_a_device_and_refuses_a_sanitizer() {
    let project = Project::new();
    project.write("a.c", TWO_FAULTS).cc("-ta=nvidia --target=check --run a.c").fails_with(&["[E0604]"]);
    project.cc("--target=check -fsanitize=address a.c").fails_with(&["cannot go with --target=check"]);
}

/// Site `i` reads and then writes some bytes of one allocation, at places that the arguments give.
const STRIDED: &str = r#"#include "targetDP.h"
typedef struct { int start, step, size; } walk;
__targetEntry__ void move(char *x, int sites, walk from, walk to) {
  __targetTLPNoStride__(int i, sites) {
    char *source = x + (from.start + i * from.step) * from.size, *place = x + (to.start + i * to.step) * to.size;
    const long value = from.size == 1 ? *source : from.size == 4 ? *(int *)source : *(long *)source;
    if (to.size == 1) *place = value;
    if (to.size == 4) *(int *)place = value;
    if (to.size == 8) *(long *)place = value;
  }
}
int main(int count, char **words) {
  int n[7];
  char *t_x;
  for (int i = 1; i < count; i++) n[i - 1] = atoi(words[i]);
  targetCalloc((void **)&t_x, 96);
  move __targetLaunch__(n[0])(t_x, n[0], (walk){n[1], n[2], n[3]}, (walk){n[4], n[5], n[6]});
  targetFree(t_x);
}
"#;

/// A start, a step and an element's size.
type Walk = (i32, i32, i32);

/// Keeps each byte's whole history, as the checker does not.
fn first_fault(sites: i32, from: Walk, to: Walk) -> Option<(&'static str, i32)> {
    let mut history: Vec<(i32, i32, bool)> = Vec::new();
    for site in 0..sites {
        for ((start, step, size), is_write) in [(from, false), (to, true)] {
            let bytes = (start + site * step) * size..(start + site * step + 1) * size;
            if bytes.start < 0 || bytes.end > 96 {
                return Some(("E0604", site));
            }
            if history
                .iter()
                .any(|&(byte, other, wrote)| bytes.contains(&byte) && other != site && (wrote || is_write))
            {
                return Some(("E0608", site));
            }
            history.extend(bytes.map(|byte| (byte, site, is_write)));
        }
    }
    None
}

#[test]
fn random_strides_are_accused_exactly_when_a_full_history_shows_a_fault() {
    let project = built(STRIDED);
    let walk = || (0..12, -2..4, select(&[1, 4, 8][..]));
    let config = Config { cases: 100, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&(1..7, walk(), walk()), |(sites, from, to)| {
        let run = project
            .run(&format!("./program {sites} {} {} {} {} {} {}", from.0, from.1, from.2, to.0, to.1, to.2));
        let wanted = first_fault(sites, from, to);
        assert_eq!(codes(&run), Vec::from_iter(wanted.map(|it| it.0)), "{run}");
        assert!(
            wanted.is_none_or(|(_, site)| run.stderr.contains(&format!("`move`, at site {site},"))),
            "{run}"
        );
        Ok(())
    });
    outcome.unwrap();
}
