//! A program and its shared libraries have one runtime: each accepts memory that another allocated.

use crate::support::Project;

const ALLOCATES: &str =
    "#include \"targetDP.h\"\nvoid *allocate(void) { void *p; targetMalloc(&p, 8); return p; }\n";
const RELEASES: &str = "#include \"targetDP.h\"\nvoid release(void *p) { targetFree(p); }\n";

fn with_libraries(flags: &str) -> Project {
    let project = Project::new();
    project.write("allocate.c", ALLOCATES).write("release.c", RELEASES);
    for name in ["allocate", "release"] {
        project.cc(&format!("-shared -fPIC {name}.c -o lib{name}.so {flags}")).succeeds_quietly();
    }
    project
}

#[test]
fn linked_libraries_share_the_runtime() {
    for flags in ["-Wl,-z,defs", "-Wl,-Bsymbolic", "-Wl,-Bsymbolic-functions"] {
        let project = with_libraries(flags);
        let declarations = "void *allocate(void);\nvoid release(void *);\n";
        project
            .write("plain.c", format!("{declarations}int main(void) {{ release(allocate()); return 0; }}\n"));
        project.write(
            "ours.c",
            format!("#include \"targetDP.h\"\n{declarations}int main(void) {{ targetFree(allocate()); }}\n"),
        );
        for main in ["plain.c", "ours.c", "plain.c release.c"] {
            project.cc(&format!("--run {main} -L. -lrelease -lallocate -Wl,-rpath,.")).succeeds_quietly();
        }
    }
}

#[test]
fn plug_ins_share_the_runtime_of_their_program() {
    let main = r#"
        #include <dlfcn.h>
        #include "targetDP.h"
        int main(void) {
          void *(*allocate)(void) = dlsym(dlopen("./liballocate.so", RTLD_NOW), "allocate");
          void (*release)(void *) = dlsym(dlopen("./librelease.so", RTLD_NOW), "release");
          release(allocate());
          return 0;
        }"#;
    with_libraries("").write("main.c", main).cc("--run main.c -ldl").succeeds_quietly();
}

/// Each takes room for all the runtime's thread-local variables, from a small reserve of the C library's.
#[test]
fn several_plug_ins_fit() {
    let project = with_libraries("");
    let main = r#"
        #include <dlfcn.h>
        #include <stdio.h>
        int main(int count, char **names) {
          while (--count) if (!dlopen(names[count], RTLD_NOW)) return puts(dlerror());
          return 0;
        }"#;
    for copy in ["a", "b", "c", "d"] {
        project.run(&format!("cp librelease.so {copy}.so")).succeeds();
    }
    project.write("main.c", main).cc("main.c -ldl -o main").succeeds_quietly();
    project.run("./main ./a.so ./b.so ./c.so ./d.so").succeeds_quietly();
}

#[test]
fn a_library_of_another_vvl_is_refused() {
    let project = with_libraries("-DVVL=2");
    project
        .write("main.c", crate::USES_API)
        .cc("main.c -L. -lrelease")
        .fails_with(&["E0908", "VVL 2: ./librelease.so"]);
}

#[test]
fn a_version_script_that_hides_the_runtime_gets_a_warning() {
    let project = Project::new();
    project.write("release.c", RELEASES).write("exports", "{ global: release; local: *; };");
    let line = "-shared -fPIC release.c -Wl,--version-script=exports -o librelease.so";
    project.cc(line).succeeds().says(&["W0902", "tdp_*"]);
    project.cc(&format!("{line} -w")).succeeds_quietly();
    project.cc(&format!("{line} -Werror")).fails_with(&["W0902", "E0912"]);
    assert!(!project.path("librelease.so").exists());
}
