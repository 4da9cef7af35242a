//! The environment's variables.

use std::process::Stdio;

use crate::support::Run;
use crate::{MAIN, built, command, json, totals};

#[test]
fn nothing_is_written_unless_it_is_asked_for() {
    let project = built(MAIN, "");
    for value in ["", "0"] {
        Run::of(command(&project, "./program").env("TARGETDP_PROFILE", value).env("TARGETDP_TRACE", value))
            .succeeds_quietly();
    }
    assert_eq!(project.files(), ["program", "program.c"]);
}

#[test]
fn bad_values_stop_the_program_before_it_starts() {
    let project = built(MAIN, "");
    for (variable, value, words) in [
        (
            "TARGETDP_PROFILE",
            "yes",
            "unknown value 'yes'; use 1 to print a table, or a file name that ends in .json",
        ),
        ("TARGETDP_PROFILE", "program.c", "ends in .json"),
        ("TARGETDP_PROFILE", "p-%q.json", "unknown '%q' in 'p-%q.json'; use %p"),
        ("TARGETDP_PROFILE", "absent/p.json", "absent/p.json': No such file or directory"),
        ("TARGETDP_TRACE", "1", "unknown value '1'; use a file name, such as trace.json"),
        ("TARGETDP_TRACE", "Yes", "unknown value 'Yes'"),
        ("TARGETDP_TRACE", "program.c", "program.c' exists and is not a trace"),
        ("TARGETDP_TRACE", "trace%", "unknown '%' in 'trace%'"),
        ("TARGETDP_TRACE", "./p.json", "is also TARGETDP_PROFILE"),
        ("TARGETDP_TRACE_EVENTS", "-5", "'-5' is not a number of events"),
        ("TARGETDP_PEAKS", "fast", "unknown value 'fast'; use the memory's GB/s"),
        ("TARGETDP_PEAKS", "1,2,3,4", "unknown value"),
        ("TARGETDP_PEAKS", "10,nan", "unknown value"),
    ] {
        let run =
            Run::of(command(&project, "./program").env("TARGETDP_PROFILE", "p.json").env(variable, value));
        assert_eq!(run.fails_with(&[&format!("{variable}: "), words]).stdout, "");
    }
}

#[test]
fn a_file_name_may_hold_the_process_and_the_rank() {
    let project = built(MAIN, "");
    for (variable, rank) in [("OMPI_COMM_WORLD_RANK", 3), ("PMI_RANK", 4), ("SLURM_PROCID", 5)] {
        let mut run = command(&project, "./program");
        Run::of(run.env("TARGETDP_PROFILE", "%r-100%%.json").env(variable, rank.to_string()))
            .succeeds_quietly();
        assert_eq!(json(&project, &format!("{rank}-100%.json"))["rank"], rank);
    }
    let mut child = command(&project, "./program")
        .env("TARGETDP_PROFILE", "%p-%r.json")
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    assert!(child.wait().unwrap().success());
    let profile = json(&project, &format!("{}-0.json", child.id()));
    assert_eq!((&profile["process"], profile.get("rank")), (&child.id().into(), None));
    assert_eq!((&profile["format"], &profile["version"]), (&"targetdp-profile".into(), &1.into()));
}

#[test]
fn ranks_never_share_a_file_and_a_trace_may_have_any_name() {
    let project = built(MAIN, "");
    for (rank, launches) in [(0, 9), (1, 2), (0, 1)] {
        let mut run = command(&project, &format!("./program {launches}"));
        run.env("TARGETDP_PROFILE", "p.json").env("TARGETDP_TRACE", "./timeline");
        Run::of(run.env("PMI_RANK", rank.to_string())).succeeds_quietly();
    }
    for (profile, trace, launches) in [("p.json", "timeline", 1), ("p-1.json", "timeline-1", 2)] {
        assert_eq!(totals(&json(&project, profile), "scale_sites")[0], launches);
        assert_eq!(crate::trace::slices(&json(&project, trace)).len() as u64, 1 + launches);
    }
}

#[test]
fn files_stay_where_the_program_started() {
    let main = "#include <unistd.h>
        int main(void) { double field[1] = {0}; if (chdir(\"inner\")) return 1; for (int file = 3; file < 99; file++) close(file); scale(field, 1); }";
    let project = built(main, "");
    project.write("inner/file", "");
    Run::of(command(&project, "./program").env("TARGETDP_PROFILE", "p.json").env("TARGETDP_TRACE", "t.json"))
        .succeeds_quietly();
    assert_eq!(totals(&json(&project, "p.json"), "scale_sites"), [1, 16]);
    assert!(json(&project, "t.json").to_string().contains("scale_sites"));
}

#[test]
fn peaks_are_measured_unless_they_are_given() {
    let project = built(MAIN, "");
    let given =
        crate::profile_of(&project, command(&project, "./program").env("TARGETDP_PEAKS", "12.5,300,4"));
    assert_eq!(
        given["peaks"].to_string(),
        r#"{"memory":12500000000,"link":4000000000,"flops":300000000000,"are_measured":false}"#
    );
    let measured = crate::profile_of(&project, command(&project, "./program").env_remove("TARGETDP_PEAKS"));
    assert_eq!(measured["peaks"]["are_measured"], true);
    assert!(["memory", "flops"].iter().all(|it| measured["peaks"][it].as_u64() > Some(0)), "{measured}");
}
