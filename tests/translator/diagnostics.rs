//! Each file in `tests/diagnostics` gets the diagnostics that its comments ask for, and no others.
//!
//! `// ^ E0102 WORDS` asks for that code at the caret's column of the line above, with those words
//! in the message, a label or the help. `//<` means the first column.

use std::fs;

use libtest_mimic::{Completion, Trial};
use targetdp_cc::diagnostics::{Code, reference_page};

use crate::case::{Case, in_repository};
use crate::machine::Compiler;
use crate::support::{Project, quoted};
use crate::trial;

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        trial("diagnostics::the_reference_page_is_current", the_reference_page_is_current),
        trial("diagnostics::each_code_has_a_test", each_code_has_a_test),
    ];
    for case in Case::all_in("tests/diagnostics") {
        // Their preprocessors mark lines and lay out macro calls differently.
        for compiler in [Compiler::Gcc, Compiler::Clang].into_iter().filter(|it| case.allows(&[it.name()])) {
            let (name, case) = (format!("{}::{}", case.name(), compiler.name()), case.clone());
            trials.push(Trial::ignorable_test(name, move || Ok(check(&case, compiler))));
        }
    }
    trials
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Report {
    /// As `file:line:column`, or empty.
    place: String,
    code: String,
    words: String,
}

/// What the comments of a case, and of the headers that it includes, ask for.
fn wanted_reports(case: &Case) -> Vec<Report> {
    let report = |place, text: &str| {
        let (code, words) = text.trim().split_once(' ').unwrap();
        Report { place, code: code.into(), words: words.into() }
    };
    let mut reports = Vec::new();
    let mut code_line = 0;
    for (number, line) in (1..).zip(case.text.lines()) {
        let place = |column| format!("{}:{code_line}:{column}", case.path.display());
        match line.trim_start().strip_prefix("//").map(str::trim_start) {
            Some(mark) if mark.starts_with('<') => reports.push(report(place(1), &mark[1..])),
            Some(mark) if mark.starts_with('^') => {
                reports.push(report(place(line.len() - mark.len() + 1), &mark[1..]));
            }
            _ => code_line = number,
        }
        if let Some(header) = line.strip_prefix("#include \"parts/") {
            let path = case.folder().join("parts").join(header.trim_end_matches('"'));
            reports.extend(wanted_reports(&Case::read(path)));
        }
    }
    reports
}

/// The words of each report leave out the quoted source lines.
fn given_reports(messages: &str) -> Vec<Report> {
    let mut reports: Vec<Report> = Vec::new();
    for line in messages.lines() {
        let heading = ["error[", "warning[", "note["].into_iter().find_map(|start| line.strip_prefix(start));
        if let Some((code, message)) = heading.and_then(|heading| heading.split_once("]: ")) {
            reports.push(Report { place: String::new(), code: code.into(), words: message.into() });
        } else if let Some(report) = reports.last_mut() {
            match line.trim_start().strip_prefix("┌─ ") {
                Some(place) if report.place.is_empty() => report.place = place.into(),
                _ if line.trim_start().starts_with(|first: char| first.is_ascii_digit()) => {}
                _ => report.words += line,
            }
        }
    }
    reports
}

fn check(case: &Case, compiler: Compiler) -> Completion {
    let Some(compiler) = compiler.command() else {
        return Completion::ignored_with("the compiler is not installed");
    };
    let project = Project::new();
    // This spares the CUDA cases a compile by nvcc.
    let stage = if case.flags().contains("--target=cuda") { "-fsyntax-only" } else { "-c" };
    let run = project.cc(&format!("--cc={compiler} {stage} {} {}", case.flags(), quoted(&case.path)));
    let mut wanted = wanted_reports(case);
    let host_errors = case.marks("host error");
    let should_fail = wanted.iter().any(|report| report.code.starts_with('E')) || !host_errors.is_empty();

    let mut unwanted = given_reports(&run.stderr);
    wanted.retain(|report| {
        let is_it = |given: &Report| {
            (&given.place, &given.code) == (&report.place, &report.code)
                && given.words.contains(&report.words)
        };
        unwanted.iter().position(is_it).map(|position| unwanted.remove(position)).is_none()
    });
    assert!(wanted.is_empty() && unwanted.is_empty(), "missing: {wanted:#?}\nunwanted: {unwanted:#?}\n{run}");
    for (line, words) in host_errors {
        let place = format!("{}:{line}:", case.path.display());
        assert!(run.stderr.lines().any(|said| said.starts_with(&place) && said.contains(words)), "{run}");
    }
    assert_eq!(run.status.code(), Some(should_fail.into()), "{run}");
    Completion::Completed
}

fn the_reference_page_is_current() {
    let path = in_repository("docs/diagnostics.md");
    if std::env::var("INSTA_UPDATE").as_deref() == Ok("always") {
        fs::write(&path, reference_page()).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == reference_page(), "run this test with INSTA_UPDATE=always");
}

/// The driver's codes need more than a C file, and are asked for by name in its own tests.
/// Those of one target may rest on the examples of their pages, which are run.
/// A fault that is found at run time has at least the example on its page.
fn each_code_has_a_test() {
    let reports: Vec<Report> = Case::all_in("tests/diagnostics").iter().flat_map(wanted_reports).collect();
    let driver_files = fs::read_dir(in_repository("tests/driver")).unwrap();
    let driver_tests: String =
        driver_files.filter_map(|entry| fs::read_to_string(entry.unwrap().path()).ok()).collect();
    let is_tested = |code: &&Code| {
        reports.iter().any(|report| report.code == code.name())
            || (&code.name()[1..3] == "09" && driver_tests.contains(code.name()))
            || code.explanation().lines().any(|line| line.starts_with("// flags: --target="))
    };
    let untested: Vec<&str> =
        Code::ALL.iter().filter(|code| !is_tested(code)).map(|code| code.name()).collect();
    assert_eq!(untested, [""; 0]);
}
