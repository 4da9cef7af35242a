//! Link lines carry no options of ours: the objects say what they need.

use crate::support::{Project, clang, quoted};
use crate::{PLAIN, USES_API, part};

const CALLS_PART: &str = "int part(void);\nint main(void) { return part(); }\n";

#[test]
fn a_library_behind_l_brings_the_runtime_and_the_old_library_may_be_absent() {
    let project = Project::new();
    project
        .write("part.c", USES_API.replace("main", "part"))
        .write("main.c", CALLS_PART)
        .write("lib/empty", "");
    project.cc("-c part.c main.c").succeeds_quietly();
    project.run("ar rc lib/libpart.a part.o").succeeds();
    project.run("ar rcT lib/libthin.a part.o").succeeds();
    for libraries in
        ["-Llib -lpart -ltarget -ltargetDP_C", "lib/libthin.a", "-Wl,-Llib,-Bstatic,-l:libpart.a,-Bdynamic"]
    {
        assert_eq!(
            project.cc(&format!("--run main.o {libraries}")).succeeds_quietly().stdout,
            "15 at VVL 1\n"
        );
    }
}

#[test]
fn an_archive_that_is_not_used_changes_nothing() {
    let project = Project::new();
    project
        .write("part.c", USES_API.replace("main", "part"))
        .write("main.c", PLAIN)
        .cc("-c part.c main.c")
        .succeeds();
    project.run("ar rc libpart.a part.o").succeeds();
    project.run("gcc main.o libpart.a -o expected").succeeds();
    project.cc("main.o libpart.a -o ours").succeeds_quietly();
    project.run("cmp expected ours").succeeds();
}

#[test]
fn plain_api_names_get_our_runtime_unless_the_program_defines_them() {
    let project = Project::new();
    let caller = "void targetFree(void *);\nint main(void) { int local; targetFree(&local); return 0; }\n";
    project.write("main.c", caller).write("own.c", "void targetFree(void *memory) { (void)memory; }\n");
    project.run("gcc -c main.c own.c").succeeds();
    project.cc("--run main.o").fails_with(&["targetFree: "]);
    project.cc("--run main.o own.o").succeeds_quietly();

    project.run("ar rc libtarget.a own.o").succeeds();
    project
        .write("part.c", part("part"))
        .cc("--run main.o part.c -L. -ltarget")
        .fails_with(&["targetFree: "]);
}

#[test]
fn mismatched_objects_are_named() {
    let project = Project::new();
    project.write("main.c", USES_API).write("part.c", part("part"));
    project.cc("-c part.c --vvl=4 -o four.o").succeeds();
    project.cc("-c part.c --target=cuda -o gpu.o").succeeds();
    project.cc("main.c four.o").fails_with(&["E0908", "VVL 1: main.c", "VVL 4: four.o"]);
    project.cc("main.c gpu.o").fails_with(&["E0908", "cpu: main.c", "cuda: gpu.o"]);
    project.cc("four.o --target=cuda").fails_with(&["E0908", "cpu: four.o", "cuda: this command"]);
    assert!(!project.path("a.out").exists());
}

#[test]
fn only_the_members_that_are_linked_must_agree() {
    let project = Project::new();
    project.write("one.c", part("one")).write("four.c", part("four")).write("gpu.c", part("gpu"));
    for arguments in ["-c one.c", "-c four.c -DVVL=4", "-c gpu.c --target=cuda"] {
        project.cc(arguments).succeeds();
    }
    project.run("ar rc libparts.a gpu.o one.o four.o").succeeds();
    project.write("main.c", "#include \"targetDP.h\"\nint PART(void);\nint main(void) { return PART(); }\n");
    assert_eq!(project.cc("--run main.c -DPART=one -L. -lparts").status.code(), Some(1));
    assert_eq!(project.cc("--run main.c -DPART=four -DVVL=4 -s -L. -lparts").status.code(), Some(4));
    project.cc("main.c -DPART=four libparts.a").fails_with(&["E0908", "VVL 4: libparts.a(four.o)"]);
}

#[test]
fn lto_objects_link_and_are_checked() {
    let compilers = ["gcc".to_owned()].into_iter().chain(clang().map(quoted));
    for compiler in compilers {
        let project = Project::new();
        project.write("main.c", USES_API).write("part.c", part("part"));
        project.cc(&format!("--cc={compiler} -flto -O2 -c main.c")).succeeds_quietly();
        project.cc(&format!("--cc={compiler} -flto -O2 -c part.c -DVVL=2")).succeeds_quietly();
        assert_eq!(
            project.cc(&format!("--cc={compiler} -flto --run main.o")).succeeds().stdout,
            "15 at VVL 1\n"
        );
        project
            .cc(&format!("--cc={compiler} -flto main.o part.o"))
            .fails_with(&["E0908", "main.c", "part.c"]);
        assert!(!project.path("a.out").exists());
    }
}

#[test]
fn static_partial_and_sanitised_links_work() {
    let project = Project::new();
    project.write("a.c", USES_API).cc("-r a.c -o partial.o").succeeds_quietly();
    assert!(project.run("nm partial.o").stdout.contains("U tdp_malloc\n"));
    for flags in
        ["-static partial.o", "-fsanitize=address,undefined a.c", "-Wl,--gc-sections -fuse-ld=gold partial.o"]
    {
        assert_eq!(project.cc(&format!("--run {flags}")).succeeds().stdout, "15 at VVL 1\n");
    }
}
