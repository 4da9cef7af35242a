//! Threads, forks, libraries and the ways in which a program ends.

use crate::support::{Project, Run};
use crate::{SCALE, built, command, json, profile_of, totals};

const THREADS: &str = "#include <pthread.h>
    static void *work(void *size) {
      double field[4] = {0}, host[4];
      for (int round = 0; round < 3000; round++) scale(field, (int)(long)size), copyFromTarget(host, field, 8);
      return NULL;
    }
    int main(void) {
      pthread_t threads[4];
      for (long n = 0; n < 4; n++) pthread_create(&threads[n], NULL, work, (void *)(n + 1));
      for (int n = 0; n < 4; n++) pthread_join(threads[n], NULL);
    }";

#[test]
fn no_launch_of_any_thread_is_lost() {
    let project = built(THREADS, "-pthread");
    for trace in ["0", "trace.json"] {
        let profile = profile_of(&project, command(&project, "./program").env("TARGETDP_TRACE", trace));
        assert_eq!(totals(&profile, "scale_sites"), [12_000, 3000 * 16 * (1 + 2 + 3 + 4)]);
        assert_eq!(totals(&profile, "copyFromTarget"), [12_000, 12_000 * 8]);
    }
    assert_eq!(crate::trace::slices(&json(&project, "trace.json")).len(), 24_000);
}

#[test]
fn forked_children_neither_hang_nor_write() {
    let main = "#include <pthread.h>\n#include <sys/wait.h>\n#include <unistd.h>
        static void *fill_for_ever(void *unused) { for (double value;;) targetZero(&value, 1); return unused; }
        int main(void) {
          pthread_t thread;
          double field[2] = {0};
          pthread_create(&thread, NULL, fill_for_ever, NULL);
          for (int round = 0, status; round < 20; round++) {
            scale(field, 1);
            if (fork() == 0) alarm(60), scale(field, 2), exit(0);
            if (wait(&status) < 0 || status != 0) return 1;
          }
        }";
    let project = built(main, "-pthread");
    assert_eq!(totals(&profile_of(&project, &mut command(&project, "./program")), "scale_sites"), [20, 320]);
    let run = Run::of(command(&project, "./program").env("TARGETDP_PROFILE", "1")).succeeds();
    assert_eq!(run.stderr.matches("targetDP profile of").count(), 1);
}

#[test]
fn constructors_and_exit_handlers_are_profiled() {
    let main = "static double field[1];
        static void step(void) { scale(field, 1); }
        __attribute__((constructor)) static void early(void) { atexit(step); step(); }
        __attribute__((destructor)) static void too_late(void) { step(); }
        int main(void) { step(); exit(0); }";
    let project = built(main, "");
    assert_eq!(totals(&profile_of(&project, &mut command(&project, "./program")), "scale_sites"), [3, 48]);
}

#[test]
fn a_kernel_may_exit() {
    let main = "__targetEntry__ void leave(int n) { __targetTLPNoStride__(int i, n) if (i == n - 1) exit(0); }
        int main(void) { double field[1] = {0}; scale(field, 1); leave __targetLaunchNoStride__(99999)(99999); return 1; }";
    let project = built(main, "");
    let profile = profile_of(&project, command(&project, "./program").env_remove("TARGETDP_PEAKS"));
    assert_eq!(totals(&profile, "scale_sites"), [1, 16]);
}

#[test]
fn a_failed_call_has_the_last_word_and_the_trace_is_closed() {
    let project = built("int main(void) { double field[1] = {0}; scale(field, 1); targetFree(field); }", "");
    let run = Run::of(
        command(&project, "./program").env("TARGETDP_PROFILE", "1").env("TARGETDP_TRACE", "trace.json"),
    );
    assert_eq!(run.fails_with(&["targetFree"]).stderr.lines().count(), 1);
    assert_eq!(crate::trace::slices(&json(&project, "trace.json")).len(), 1);
}

fn with_library(main: &str, line: &str) -> Project {
    let project = Project::new();
    project.write("scale.c", SCALE).cc("-shared -fPIC scale.c -o libscale.so").succeeds_quietly();
    project.write("program.c", main).run(line).succeeds_quietly();
    project
}

const USES_PLUG_IN: &str = r#"#include <dlfcn.h>
    static void use_plug_in(void) {
      double field[2] = {0};
      void *library = dlopen("./libscale.so", RTLD_NOW);
      ((void (*)(double *, int))dlsym(library, "scale"))(field, 2);
      dlclose(library);
    }
"#;

#[test]
fn a_program_and_its_library_have_one_profile() {
    let main = "#include \"targetDP.h\"\nvoid scale(double *, int);
        int main(void) { double *field; targetCalloc((void **)&field, 16); scale(field, 2); }";
    let project = with_library(main, "targetdp-cc program.c -o program -L. -lscale -Wl,-rpath,.");
    let run = Run::of(command(&project, "./program").env("TARGETDP_PROFILE", "1")).succeeds();
    assert_eq!(
        run.says(&["targetCalloc at program.c:3", "scale_sites at scale.c:3"])
            .stderr
            .matches("profile of")
            .count(),
        1
    );
}

#[test]
fn the_kernels_of_a_closed_plug_in_stay_in_the_profile() {
    let main = format!(
        "#include \"targetDP.h\"\n{USES_PLUG_IN}int main(void) {{ targetSynchronize(); use_plug_in(); use_plug_in(); }}"
    );
    let project = with_library(&main, "targetdp-cc program.c -o program -ldl");
    let profile = profile_of(&project, &mut command(&project, "./program"));
    assert_eq!(totals(&profile, "scale_sites"), [2, 64]);
    assert!(profile["notes"][0]["sources"]["scale.c"].is_string(), "{profile}");
}

#[test]
fn a_plug_in_with_its_own_runtime_reports_when_it_is_closed() {
    let main = format!(
        "#include <stdio.h>\n#include <unistd.h>\n{USES_PLUG_IN}int main(void) {{ use_plug_in(); fputs(\"closed\", stderr); return fork() < 0; }}"
    );
    let project = with_library(&main, "gcc program.c -o program -ldl");
    let run =
        Run::of(command(&project, "./program").env("TARGETDP_PROFILE", "1").env_remove("TARGETDP_PEAKS"))
            .succeeds();
    assert!(run.stderr.contains("scale_sites at scale.c:3") && run.stderr.ends_with("closed"), "{run}");
}
