//! The advice of `--info` is true. `tests/diagnostics/advice` has a case for each kind.

use std::collections::BTreeSet;
use std::fmt::Write;

use libtest_mimic::Trial;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::Value;

use crate::case::in_repository;
use crate::support::{Project, quoted};
use crate::trial;

const TARGETS: [&str; 4] = ["", "--vvl=4", "--target=cuda", "--target=cuda --vvl=4"];

pub fn trials() -> Vec<Trial> {
    if !cfg!(target_arch = "x86_64") {
        return Vec::new();
    }
    vec![
        trial("advice::clean_kernels_get_none", clean_kernels_get_none),
        trial("advice::each_slow_access_is_found_and_no_other", each_slow_access_is_found_and_no_other),
        trial("advice::an_obstacle_is_shown_at_its_own_line", an_obstacle_is_shown_at_its_own_line),
        trial("advice::it_changes_no_code", it_changes_no_code),
        trial("advice::topics_choose_it", topics_choose_it),
    ]
}

fn remarks(project: &Project, arguments: &str) -> Vec<Value> {
    let run = project.cc(&format!("-fsyntax-only --diagnostics-format=json {arguments}")).succeeds();
    serde_json::from_str::<Value>(&run.stderr).unwrap()["diagnostics"].as_array().unwrap().clone()
}

fn is_description(remark: &Value) -> bool {
    remark["code"] == "R0401" || remark["code"] == "R0302"
}

fn clean_kernels_get_none() {
    let files =
        ["benches/lattice/kernels.c", "examples/lattice-boltzmann.c"].map(|it| quoted(in_repository(it)));
    for flags in TARGETS {
        let said = remarks(&Project::new(), &format!("-Minfo {flags} {}", files.join(" ")));
        assert!(said.len() == 10 && said.iter().all(is_description), "{flags}: {said:#?}");
    }
}

/// A subscript of an array of doubles, and the words of its remark.
fn subscript() -> impl Strategy<Value = (String, Option<String>)> {
    let offset = || prop::sample::select(&["0", "1", "-2", "n", "3 * n", "m"][..]);
    prop_oneof![
        offset().prop_map(|offset| (format!("i + {offset}"), None)),
        offset().prop_map(|offset| (format!("{offset} + 2"), None)),
        (2..20, offset()).prop_map(|(stride, offset)| {
            (format!("{stride} * i + {offset}"), Some(format!("{} bytes apart", 8 * stride)))
        }),
        offset().prop_map(|offset| (format!("m * i + {offset}"), Some("a stride apart".into()))),
        offset().prop_map(|offset| (format!("table[i] + {offset}"), Some("comes from memory".into()))),
    ]
}

fn each_slow_access_is_found_and_no_other() {
    let mut runner = TestRunner::deterministic();
    let (mut text, mut wanted) = (String::new(), Vec::new());
    for kernel in 0..40 {
        let subscripts = prop::collection::vec(subscript(), 1..5).new_tree(&mut runner).unwrap().current();
        let arrays: String =
            (0..subscripts.len()).map(|array| format!("const double *in{array}, ")).collect();
        writeln!(
            text,
            "__targetEntry__ void k{kernel}(double *out, {arrays}const int *table, int m, int n) {{"
        )
        .unwrap();
        text += "  __targetTLP__(int base, n) __targetILP__(int v) { const int i = base + v; out[i] = 1\n";
        for (array, (subscript, words)) in subscripts.into_iter().enumerate() {
            writeln!(text, "    * in{array}[{subscript}]").unwrap();
            wanted.extend(words.map(|words| (text.lines().count() as u64, words)));
        }
        text += "  ; }\n}\n";
    }
    let project = Project::new();
    project.write("a.c", &text);
    for flags in TARGETS {
        let mut said = remarks(&project, &format!("--info {flags} a.c"));
        said.retain(|remark| !is_description(remark) && remark["code"] != "R0402");
        assert_eq!(said.len(), wanted.len(), "{flags}: {said:#?}\n{text}");
        for (remark, (line, words)) in said.iter().zip(&wanted) {
            let is_there = remark["location"]["line"] == *line && remark["location"]["column"] == 7;
            assert!(
                is_there && remark["message"].as_str().unwrap().contains(words),
                "{flags}: {remark}\n{text}"
            );
        }
    }
}

fn an_obstacle_is_shown_at_its_own_line() {
    let project = Project::new();
    project.write(
        "a.c",
        "__targetEntry__ void k(double *x, volatile int *flag, int n) {
           __targetTLPNoStride__(int i, n) {
             x[i] = 1 +
                    flag[0];
             x[i] += 2;
             flag[1] = 0;
           }
         }",
    );
    let [remark] = &remarks(&project, "--info a.c")[..] else { panic!("not one remark") };
    let lines: Vec<&Value> =
        remark["notes"].as_array().unwrap().iter().map(|note| &note["location"]["line"]).collect();
    assert_eq!(lines, [4, 6]);
    assert!(remark["help"].as_str().unwrap().contains("drop `volatile`"), "{remark}");
}

fn it_changes_no_code() {
    let project = Project::new();
    for (name, flags) in
        [("memory", ""), ("work", ""), ("directives", ""), ("on-a-gpu", "--target=cuda --vvl=4")]
    {
        let line =
            format!("--emit {flags} {}", quoted(in_repository(format!("tests/diagnostics/advice/{name}.c"))));
        let advised = project.cc(&format!("--info {line}")).succeeds().says(&["[R04"]);
        assert!(advised.stdout == project.cc(&line).succeeds().stdout, "{name}");
    }
}

fn topics_choose_it() {
    let project = Project::new();
    project.write(
        "a.c",
        "__targetEntry__ void k(double *x, int n) { __targetTLPNoStride__(int i, n) x[i] *= 2; }
         void f(double *x, int n) {
         #pragma acc parallel loop
           for (int i = 0; i < n; i++) x[i] *= 2;
         }",
    );
    for (flag, lines) in
        [("", &[][..]), ("-Minfo=accel", &[1]), ("-Minfo=vect", &[1, 4]), ("-Minfo", &[1, 4])]
    {
        let said = remarks(&project, &format!("{flag} a.c"));
        let given: BTreeSet<u64> =
            said.iter().filter_map(|remark| remark["location"]["line"].as_u64()).collect();
        assert_eq!(Vec::from_iter(given), lines, "{flag}");
    }
}
