//! Diagnostics for editors and CI: one line each, JSON and SARIF.

use serde_json::{Value, json};

use crate::support::{Project, Run, clang, quoted};
use crate::{PLAIN, write_script};

/// `feild` is at byte 12, character 9 and, with the tab expanded, column 17.
const MISSPELT: &str = "__targetEntry__ void clear(double *field) {\n\t/*é語*/ feild[0] = 0;\n}\n";

/// So is `unused`.
const UNUSED: &str = "void f(void) { int\n\t/*é語*/ unused;\n}\n";

fn project() -> Project {
    let project = Project::new();
    project.write("a b.c", MISSPELT).write("host.c", UNUSED).write("plain.c", PLAIN);
    project
}

/// All of standard error must be one document.
#[track_caller]
fn document(run: &Run) -> Value {
    serde_json::from_str(&run.stderr).unwrap_or_else(|error| panic!("{error}: {run}"))
}

fn compilers() -> impl Iterator<Item = String> {
    ["gcc".into()].into_iter().chain(clang().map(quoted))
}

#[test]
fn each_line_has_gccs_form() {
    for compiler in compilers() {
        let run = project().cc(&format!("--cc={compiler} --diagnostics-format=line -Wall -c 'a b.c' host.c"));
        let lines: Vec<&str> = run.stderr.lines().collect();
        assert!(
            lines[0].starts_with("a b.c:2:12: error: `feild`") && lines[0].ends_with(" [E0102]"),
            "{run}"
        );
        assert_eq!(lines[1], "a b.c:2:12: note: did you mean `field`?");
        assert!(lines.iter().any(|line| line.starts_with("host.c:2:12: warning: unused")), "{run}");
        assert!(!run.stderr.contains('^') && !run.stderr.contains("--explain"), "{run}");
    }
    project().cc("--diagnostics-format=line missing.c").fails_with(&["targetdp-cc: error: cannot read"]);
}

#[test]
fn gccs_own_flags_give_gccs_own_forms() {
    let project = project();
    project
        .cc("-fdiagnostics-plain-output -Wall -c 'a b.c' host.c")
        .fails_with(&["a b.c:2:17: error: ", "host.c:2:17: warning: "]);

    let ours = document(&project.cc("-fdiagnostics-format=json -Wall -c 'a b.c' host.c"));
    let caret = json!({ "file": "host.c", "line": 2, "column": 17, "display-column": 17, "byte-column": 12 });
    assert_eq!((&ours[0]["kind"], &ours[0]["option"]), (&json!("error"), &json!("E0102")));
    assert_eq!(ours[0]["locations"][0]["finish"]["byte-column"], 16);
    assert_eq!(ours[1]["locations"][0]["caret"], caret);

    project.cc("-fdiagnostics-format=sarif-file -c plain.c").succeeds_quietly();
    assert!(project.read("plain.c.sarif").contains(r#""results":[]"#));
}

#[test]
fn json_holds_our_diagnostics_and_the_compilers() {
    for compiler in compilers() {
        let line =
            format!("--cc={compiler} --diagnostics-format=json -fdiagnostics-color -Wall -c 'a b.c' host.c");
        let all = document(&project().cc(&line).fails_with(&[]));
        assert_eq!((&all["version"], &all["success"]), (&json!(1), &json!(false)));
        let [ours, theirs] = &all["diagnostics"].as_array().unwrap()[..] else { panic!("{all}") };
        let location = json!({
            "file": "a b.c", "line": 2, "column": 9, "byte_column": 12,
            "end_line": 2, "end_column": 14, "end_byte_column": 17,
        });
        assert_eq!((&ours["code"], &ours["location"]), (&json!("E0102"), &location));
        assert_eq!(ours["help"], "did you mean `field`?");
        assert_eq!((&theirs["code"], &theirs["source"]), (&json!("-Wunused-variable"), &json!("compiler")));
        assert_eq!((&theirs["location"]["column"], &theirs["severity"]), (&json!(9), &json!("warning")));
    }
}

#[test]
fn sarif_has_rules_places_and_escaped_names() {
    let project = project();
    let mut command = project.command("targetdp-cc -Wall -c 'a b.c' host.c");
    let log = document(&Run::of(command.env("TARGETDP_DIAGNOSTICS_FORMAT", "sarif")));
    assert_eq!(log["version"], "2.1.0");
    let [run] = &log["runs"].as_array().unwrap()[..] else { panic!("{log}") };
    assert_eq!(run["columnKind"], "unicodeCodePoints");
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
    let place = json!({
        "artifactLocation": { "uri": "a%20b.c", "uriBaseId": "PWD" },
        "region": { "startLine": 2, "startColumn": 9, "endLine": 2, "endColumn": 14 },
    });
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"], place);
    assert!(run["originalUriBaseIds"]["PWD"]["uri"].as_str().unwrap().ends_with('/'));
    for (index, id) in ["E0102", "-Wunused-variable"].into_iter().enumerate() {
        assert_eq!(
            (&run["results"][index]["ruleId"], &run["results"][index]["ruleIndex"]),
            (&json!(id), &json!(index))
        );
        assert_eq!(run["tool"]["driver"]["rules"][index]["id"], id);
    }
}

#[test]
fn every_way_to_fail_gives_a_document_with_an_error() {
    let project = project();
    project.write("calls.c", "void gone(void);\nint main(void) { gone(); }\n").write("loop", "@loop");
    project.write("includes.c", "#include \"targetDP.h\"\n#include \"gone.h\"\n");
    project
        .write("beside.c", "__targetEntry__ void k(int n) { __targetTLP__(int i, n) {} }\nint h = gone;\n");
    write_script(&project, "mutecc", "echo out of order >&2; exit 3");
    for (line, words) in [
        ("--vvl=0 plain.c", "VVL must be"),
        ("", "no input files"),
        ("@loop", "response files"),
        ("--cc=gone plain.c", "cannot find the host compiler"),
        ("-fno-such-flag plain.c", "-fno-such-flag"),
        ("-c includes.c", "gone.h"),
        ("-c beside.c", "gone"),
        ("calls.c", "undefined reference to `gone'"),
        ("plain.c -lgone", "cannot find -lgone"),
        ("--cc=./mutecc plain.c", "out of order"),
    ] {
        let all = document(&project.cc(&format!("--diagnostics-format=json {line}")).fails_with(&[]));
        let first = &all["diagnostics"][0];
        assert!(first["severity"] == "error" && first["message"].as_str().unwrap().contains(words), "{all}");
    }
}

#[test]
fn a_clean_build_gives_an_empty_document_before_the_program_runs() {
    let project = project();
    let run = project.cc("--diagnostics-format=json --run plain.c").succeeds();
    assert_eq!(document(&run), json!({ "version": 1, "success": true, "diagnostics": [], "output": "" }));
    assert_eq!(run.stdout, "plain\n");

    project.write("fails.c", "int main(void) { return 3; }\n");
    let run = project.cc("--diagnostics-format=json --run fails.c");
    assert_eq!((run.status.code(), &document(&run)["success"]), (Some(3), &json!(true)));
}

#[test]
fn a_folder_gets_a_file_for_each_command() {
    let project = project();
    for _ in 0..2 {
        project.cc("--diagnostics-file=reports/ -c 'a b.c'").fails_with(&["a b.c:2:12: error: "]);
        project
            .cc("--diagnostics-file=reports/ -Wall -c host.c")
            .succeeds()
            .says(&["host.c:2:12: warning: "]);
    }
    let names = project.run("ls reports").stdout;
    let [ours, theirs] = names.lines().collect::<Vec<_>>()[..] else { panic!("{names}") };
    assert!(project.read(format!("reports/{ours}")).contains(r#""ruleId":"E0102""#));
    assert!(project.read(format!("reports/{theirs}")).contains(r#""ruleId":"-Wunused-variable""#));

    project.cc("--diagnostics-file=nowhere/a.json -c plain.c").fails_with(&["E0904", "nowhere/a.json"]);
    project.cc("--diagnostics-file=plain.c -c plain.c").fails_with(&["E0904", "also an input"]);
    assert_eq!(project.read("plain.c"), PLAIN);
}
