//! What `tests/programs/devices` cannot show of several devices: misuse, concurrency and data races.

use libtest_mimic::{Completion, Trial};

use crate::case::{Case, in_repository};
use crate::machine::{Compiler, cuda_flags, run_line_on_cuda};
use crate::support::{Project, quoted};
use crate::trial;

pub fn trials() -> Vec<Trial> {
    vec![
        trial("devices::misuse_stops_on_the_cpu", || misuse_stops(false)),
        trial("devices::misuse_stops_on_cuda", || misuse_stops(true)),
        trial("devices::a_plain_pointer_is_no_segmented_array", a_plain_pointer_is_no_segmented_array),
        trial("devices::teams_run_at_once_and_share_the_threads", teams_run_at_once_and_share_the_threads),
        Trial::ignorable_test("devices::the_cpu_runtime_has_no_data_race", || Ok(no_data_race())),
    ]
}

pub fn built(file: &str, flags: &str) -> Project {
    let project = Project::new();
    project.cc(&format!("-O2 {flags} {} -lm -o program", quoted(in_repository(file)))).succeeds();
    project
}

fn misuse_stops(is_on_cuda: bool) {
    let case = Case::read(in_repository("tests/devices/misuse.c"));
    let project = built("tests/devices/misuse.c", &if is_on_cuda { cuda_flags() } else { String::new() });
    let run = |devices: &str, line: usize| {
        let command = format!("env TARGETDP_DEVICES={devices} TARGETDP_EXECUTOR_DEVICES=3 ./program {line}");
        if is_on_cuda { run_line_on_cuda(&project, &command) } else { project.run(&command) }
    };
    assert_eq!(run("3", 0).succeeds_quietly().stdout, "ok\n");
    for (line, words) in case.marks("stops") {
        run("3", line).fails_with(&[&format!("misuse.c:{line}: "), words]);
    }
    for devices in ["0", "two", "65"] {
        run(devices, 0).fails_with(&[&format!("TARGETDP_DEVICES: '{devices}' is not a number from 1 to 64")]);
    }
}

fn a_plain_pointer_is_no_segmented_array() {
    let project = Project::new();
    for statement in [
        "targetScatter(t_plain, host);",
        "clear __targetLaunch__(8)(x, 8);",
        "clear __targetLaunchAll__(group)(x, targetPartLength(t_plain));",
        "clear __targetLaunchAll__(group)(x, x);",
        "clear __targetLaunchAll__(8)(x, 8);",
    ] {
        let text = format!(
            "__targetEntry__ void clear(float *x, int n);\n\
             void f(targetGroup_t group, targetSegmented_t x, float *t_plain, float *host) {{\n{statement}\n}}\n"
        );
        project.write("a.c", text);
        let run = project.cc("-c a.c").fails_with(&["a.c:3:", "incompatible type"]);
        assert!(!run.stderr.contains("E0999"), "{run}");
    }
}

fn teams_run_at_once_and_share_the_threads() {
    let project = built("tests/devices/together.c", "-fopenmp");
    for (devices, threads, wanted) in [(1, 3, 3), (2, 5, 5), (5, 2, 5)] {
        let run = project
            .run(&format!("env TARGETDP_DEVICES={devices} OMP_NUM_THREADS={threads} timeout 60 ./program"));
        assert_eq!(run.succeeds_quietly().stdout, format!("{devices} devices with {wanted} threads\n"));
    }
}

/// gcc's OpenMP library does not tell the sanitizer of its barriers. LLVM's does, through Archer.
fn no_data_race() -> Completion {
    let Some(clang) = Compiler::Clang.command() else {
        return Completion::ignored_with("clang is not installed");
    };
    let resources = Project::new().run(&format!("{clang} -print-resource-dir")).succeeds().stdout;
    let archer = std::path::Path::new(resources.trim()).join("../../libarcher.so");
    assert!(archer.exists(), "{} is missing", archer.display());
    // The larger cube gives each device's team work to share.
    let programs = [("examples/stencil-devices.c", "100 3"), ("tests/programs/devices/collectives.c", "")];
    for (file, arguments) in programs {
        let project = built(file, &format!("--cc={clang} -g -fsanitize=thread"));
        for devices in [2, 3] {
            // The sanitizer's layout of memory does not suit every kernel's random addresses.
            let line = format!(
                "env TARGETDP_DEVICES={devices} OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive OMP_TOOL_LIBRARIES={} \
                 TSAN_OPTIONS=ignore_noninstrumented_modules=1 setarch -R ./program {arguments}",
                quoted(&archer)
            );
            assert!(project.run(&line).succeeds_quietly().stdout.ends_with("ok\n"));
        }
    }
    Completion::Completed
}
