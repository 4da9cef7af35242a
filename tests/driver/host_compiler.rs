//! Choosing the host compiler.

use std::os::unix::fs::symlink;

use crate::support::{BINARY, Project, Run, clang, quoted};
use crate::{USES_API, write_script};

#[test]
fn the_compiler_may_be_several_words_or_come_first() {
    let project = Project::new();
    project.write("a.c", "#include \"targetDP.h\"\nint main(void) { return STATUS; }\n");
    assert_eq!(project.cc("--run a.c --cc='gcc -DSTATUS=4'").status.code(), Some(4));
    write_script(&project, "mpicc", "exec gcc -DSTATUS=5 \"$@\"");
    assert_eq!(project.cc("./mpicc --run a.c").status.code(), Some(5));
}

#[test]
fn it_never_calls_itself() {
    let project = Project::new();
    project.write("a.c", USES_API).write("bin/empty", "");
    symlink(BINARY, project.path("bin/gcc")).unwrap();
    let path = format!("{}:{}", project.path("bin").display(), std::env::var("PATH").unwrap());
    write_script(&project, "wrapper", &format!("exec {} \"$@\"", quoted(BINARY)));
    for compiler in ["gcc", BINARY, "./wrapper"] {
        let mut command = project.command("./bin/gcc --run a.c");
        let run = Run::of(command.env("PATH", &path).env("CC", BINARY).env("TARGETDP_CC", compiler));
        assert_eq!(run.succeeds_quietly().stdout, "15 at VVL 1\n");
    }
}

#[test]
fn a_compiler_without_openmp_builds_plain_c_and_refuses_the_rest() {
    let project = Project::new();
    write_script(
        &project,
        "oldcc",
        "case \"$*\" in *-fopenmp*) echo no OpenMP >&2; exit 9;; esac\nexec gcc \"$@\"",
    );
    project.write("plain.c", crate::PLAIN).cc("--cc=./oldcc -c plain.c").succeeds_quietly();
    project.write("targetDP.h", "#define __targetEntry__\n");
    project.write("a.c", "#include \"targetDP.h\"\n__targetEntry__ void kernel(void) {}\n");
    assert_eq!(project.cc("--cc=./oldcc -c a.c").fails_with(&["no OpenMP"]).status.code(), Some(9));
}

#[test]
fn clang_works_and_gets_its_own_target_option() {
    let Some(clang) = clang() else { return };
    let project = Project::new();
    let triple = project.run(&format!("{} -dumpmachine", quoted(&clang))).stdout;
    let arguments = format!("--cc={} --target={} -Wall -Werror -MMD a.c -lm", quoted(&clang), triple.trim());
    project.write("a.c", USES_API).cc(&arguments).succeeds_quietly();
    assert_eq!(project.run("./a.out").succeeds().stdout, "15 at VVL 1\n");
    assert_eq!(project.read("a.d"), "a.o: a.c\n");
}
