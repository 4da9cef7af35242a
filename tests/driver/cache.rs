//! The unpacked headers and the built runtime.

use std::fs;
use std::process::Stdio;

use crate::support::{Project, Run};
use crate::{USES_API, write_script};

#[test]
fn sixteen_first_links_build_the_runtime_once_even_after_a_kill() {
    let project = Project::new();
    project.write("a.c", USES_API).cc("-c a.c").succeeds();
    let script = "case \"$*\" in *allocation.c*) [ -z \"$KILL\" ] || { kill -9 $PPID; exit 1; }; echo built >> log;; esac\n\
                  exec gcc \"$@\"";
    write_script(&project, "loggingcc", script);
    let link = |number: usize| {
        let mut command = project.command(&format!("targetdp-cc --cc=./loggingcc a.o -o program{number}"));
        command.env("TARGETDP_CACHE_DIR", project.path("cache"));
        command
    };
    assert_eq!(link(0).env("KILL", "yes").stderr(Stdio::null()).status().unwrap().code(), None);

    let links: Vec<_> = (0..16).map(|number| link(number).spawn().unwrap()).collect();
    for (number, mut link) in links.into_iter().enumerate() {
        assert!(link.wait().unwrap().success());
        assert_eq!(project.run(&format!("./program{number}")).stdout, "15 at VVL 1\n");
    }
    assert_eq!(project.read("log"), "built\n");
}

#[test]
fn a_home_that_takes_no_cache_is_no_obstacle() {
    let project = Project::new();
    project.write("a.c", USES_API).write("home", "a file, so that not even root can write beneath it");
    let mut command = project.command("targetdp-cc -c a.c");
    command.env_remove("TARGETDP_CACHE_DIR").env_remove("XDG_CACHE_HOME").env("HOME", project.path("home"));
    Run::of(&mut command).succeeds_quietly();
    Run::of(command.env("TARGETDP_CACHE_DIR", project.path("home")))
        .fails_with(&["E0906", "TARGETDP_CACHE_DIR"]);
}

#[test]
fn a_header_that_was_cleaned_away_comes_back() {
    let project = Project::new();
    let mut command = project.write("a.c", USES_API).command("targetdp-cc -c a.c");
    Run::of(command.env("TARGETDP_CACHE_DIR", "cache")).succeeds_quietly();
    let version = fs::read_dir(project.path("cache")).unwrap().next().unwrap().unwrap().path();
    fs::remove_file(version.join("include/targetdp/api.h")).unwrap();
    Run::of(&mut command).succeeds_quietly();
}

#[test]
fn a_compiler_that_cannot_build_the_runtime_is_quoted() {
    let project = Project::new();
    let script = "case \"$*\" in *allocation.c*) echo 'no omp.h' >&2; exit 1;; esac\nexec gcc \"$@\"";
    write_script(&project, "refusingcc", script);
    project.write("a.c", USES_API).cc("--cc=./refusingcc a.c").fails_with(&["E0907", "no omp.h"]);
}
