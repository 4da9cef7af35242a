//! C in, syntax out.

use libtest_mimic::Trial;

use crate::case::Case;
use crate::support::{Project, quoted};
use crate::trial;

pub fn trials() -> Vec<Trial> {
    Case::all_in("grammar-tests").into_iter().map(|case| trial(case.name(), move || check(&case))).collect()
}

fn check(case: &Case) {
    let (project, path) = (Project::new(), quoted(&case.path));
    let syntax = targetdp_cc::dump_syntax(&project.run(&format!("gcc -E {path}")).succeeds().stdout);
    let is_valid = project.cc(&format!("-fsyntax-only -w {path}")).status.success();
    assert_eq!(is_valid, !syntax.contains("error at line"), "the compiler disagrees with:\n{syntax}");
    case.assert_snapshot(case.stem(), &syntax);
}
