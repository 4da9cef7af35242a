//! Files that the translator changes: the user still gets their own compiler's messages and side files.

use std::fs;

use crate::support::{Project, Run, clang, nvcc, quoted};
use crate::write_script;

const SCALE: &str = r#"#include "targetDP.h"
__targetConst__ double factor;
__targetEntry__ void scale(double *field, int sites) {
  __targetTLP__(int base, sites) {
    __targetILP__(int lane) field[base + lane] *= factor;
  }
}
int main(void) {
  double *field, two = 2;
  targetMalloc((void **)&field, 12 * sizeof(double));
  targetSetConstant(field, 1.5, 12);
  copyConstToTarget(&factor, &two, sizeof two);
  scale __targetLaunch__(12) (field, 12);
  printf("%g\n", targetDoubleSum(field, 12));
  return 0;
}
"#;

fn compilers() -> impl Iterator<Item = String> {
    ["gcc".to_owned()].into_iter().chain(clang().map(quoted))
}

fn cuda(project: &Project, arguments: &str) -> Run {
    project.cc(&format!("--nvcc={} {arguments}", quoted(nvcc())))
}

#[test]
fn kernels_build_under_strict_flags() {
    for compiler in compilers() {
        let project = Project::new();
        project.write("a.c", SCALE);
        for flags in
            ["", "-O0 -g", "-Os -std=c99 -pedantic-errors -Wall -Wextra -Werror -DVVL=4", "-O2 -flto"]
        {
            assert_eq!(
                project.cc(&format!("--cc={compiler} --run a.c {flags}")).succeeds_quietly().stdout,
                "36\n"
            );
        }
    }
}

#[test]
fn the_marker_has_the_vvl_wherever_it_was_set() {
    let project = Project::new();
    project.write("a.c", SCALE).write("b.c", format!("#define LANES 3\n#define VVL LANES\n{SCALE}"));
    for (arguments, marker) in
        [("a.c", "vvl=1 source=a.c"), ("a.c --vvl=4", "vvl=4 source=a.c"), ("b.c", "vvl=3 source=b.c")]
    {
        project.cc(&format!("-c {arguments} -o out.o")).succeeds_quietly();
        assert!(
            project.read("out.o").contains(&format!("targetdp-cc:1 target=cpu {marker}\0")),
            "{arguments}"
        );
    }
}

#[test]
fn warnings_and_errors_are_the_compilers_own_and_come_once() {
    let project = Project::new();
    let unset = "int unset(int flag) { int value; if (flag) value = rand(); rand(); return value; }\n";
    project.write("a.c", format!("{SCALE}void f(void) {{   int unused; }}\n{unset}"));
    let run = project.cc("-O2 -Wall -c a.c").succeeds().says(&["a.c:17:22: warning", "maybe-uninitialized"]);
    assert_eq!(run.stderr.matches("warning:").count(), 2, "{run}");
    project.cc("-Wall -Werror -c a.c").fails_with(&["a.c:17:22: error"]);
    assert_eq!(project.files(), ["a.c"]);

    let run = project.write("a.c", format!("{SCALE}int f(void) {{ return absent; }}\n")).cc("-c a.c");
    assert_eq!(run.fails_with(&["a.c:17:22"]).stderr.matches("error").count(), 1);
    assert_eq!(project.files(), ["a.c"]);
}

#[test]
fn a_pragma_that_we_honour_is_not_unknown() {
    let kernel = "__targetEntry__ void clear(double *field) {\n#pragma omp parallel for\n  \
                  for (int i = 0; i < 9; i++) field[i] = 0;\n}\n";
    for compiler in compilers() {
        let project = Project::new();
        project.write("a.c", format!("#include \"targetDP.h\"\n{kernel}"));
        project.cc(&format!("--cc={compiler} -Wall -Werror -c a.c")).succeeds_quietly();
        assert!(
            project
                .run("nm a.o")
                .stdout
                .lines()
                .any(|line| line.contains("GOMP_") || line.contains("__kmpc_"))
        );
    }
}

#[test]
fn our_errors_and_the_hosts_come_in_one_run() {
    let project = Project::new();
    let source = SCALE.replace("__targetILP__(int lane) field[base + lane] *= factor;", "break;");
    project.write("a.c", format!("{source}int f(void) {{ return absent; }}\n"));
    project.cc("a.c").fails_with(&["error[E", "a.c:5:5", "a.c:17:", "absent"]);
    assert_eq!(project.files(), ["a.c"]);
}

#[test]
fn a_refused_translation_is_called_our_bug() {
    let project = Project::new();
    write_script(
        &project,
        "pickycc",
        "case \"$*\" in *' -w -x c '*) echo refused >&2; exit 1;; esac\nexec gcc \"$@\"",
    );
    project.write("a.c", SCALE).cc("--cc=./pickycc -c a.c").fails_with(&[
        "E0999",
        "internal error",
        "refused",
    ]);
}

#[test]
fn objects_are_reproducible_and_name_no_temporary_file() {
    for compiler in compilers() {
        let project = Project::new();
        project.write("src/a.c", SCALE);
        let build = || {
            project.cc(&format!("--cc={compiler} -g -c src/a.c")).succeeds_quietly();
            fs::read(project.path("a.o")).unwrap()
        };
        assert!(build() == build(), "{compiler} gives different objects");
        assert!(project.read("a.o").contains("src/a.c"));
    }
}

#[test]
fn side_files_are_written_once_and_named_after_the_object() {
    let project = Project::new();
    project.write("a.c", SCALE).cc("-Wall -MMD --coverage -fstack-usage -c a.c -o b.o").succeeds_quietly();
    assert_eq!(project.files(), ["a.c", "b.d", "b.gcno", "b.o", "b.su"]);
    assert_eq!(project.read("b.d"), "b.o: a.c\n");
    project.cc("-O2 -fopt-info-all -c a.c").succeeds().says(&["a.c:"]);
}

#[test]
fn assembly_and_emitted_source_build_again() {
    let project = Project::new();
    project.write("a.c", SCALE).cc("-S a.c").succeeds_quietly();
    project.cc("--emit a.c -o lowered.c").succeeds_quietly();
    assert_eq!(project.cc("--emit a.c").succeeds_quietly().stdout, project.read("lowered.c"));
    assert!(project.read("lowered.c").contains("#pragma omp"));
    for file in ["a.s", "lowered.c"] {
        assert_eq!(project.cc(&format!("--run {file}")).succeeds_quietly().stdout, "36\n");
    }
    assert!(project.cc("--emit=ir a.c").succeeds_quietly().stdout.contains("scale"));
}

#[test]
fn emitting_cuda_needs_no_nvcc_and_spares_the_input() {
    let project = Project::new();
    let emit = |arguments: &str| project.cc(&format!("--target=cuda --nvcc=absent --emit a.c {arguments}"));
    project.write("a.c", SCALE);
    let printed = emit("").succeeds_quietly().stdout;
    emit("-o a.cu").fails_with(&["E0904", "also an input"]);
    emit("-o b.cu").succeeds_quietly();
    assert_eq!(project.files(), ["a.c", "b.c", "b.cu"]);
    assert!(printed.contains("a.cu: device code") && printed.ends_with(&project.read("b.cu")));
    assert!(project.read("b.cu").contains("__global__"));
}

#[test]
fn a_cuda_file_gives_one_object_with_both_halves() {
    let project = Project::new();
    project.write("a.c", SCALE);
    cuda(&project, "--target=cuda --gpu-arch=sm_90 -g -flto -Wall -c a.c").succeeds_quietly();
    assert_eq!(project.files(), ["a.c", "a.o"]);
    assert!(!project.run("nm --extern-only a.o").stdout.contains("tdp_stub_"));
    cuda(&project, "a.o --cudart=shared -o whole").succeeds_quietly();

    cuda(&project, "--target=cuda --emit a.c -o lowered.c").succeeds_quietly();
    cuda(&project, "lowered.c lowered.cu --gpu-arch=sm_90 --cudart=shared -o emitted").succeeds_quietly();
    let executor = executor::Executor::new(nvcc()).unwrap();
    for program in ["whole", "emitted"] {
        assert_eq!(Run::of(&mut executor.command(project.path(program)).unwrap()).succeeds().stdout, "36\n");
    }
    cuda(&project, "--target=cuda -S a.c").succeeds().says(&["W0901"]);
}

#[test]
fn only_recursion_or_the_user_enlarges_the_gpus_stack() {
    let source = r#"#include "targetDP.h"
static int paths(int n) { return n < 2 ? 1 : NEXT(n - 1) * NEXT(n - 2) + n; }
__targetEntry__ void count(int *out, int n) { __targetTLP__(int i, 1) out[i] = paths(n); }
int main(void) {
  int *out;
  size_t bytes;
  targetMalloc((void **)&out, sizeof *out);
  count __targetLaunch__(1)(out, 3);
  cudaDeviceGetLimit(&bytes, cudaLimitStackSize);
  printf("%zu", bytes);
}
"#;
    let project = Project::new();
    project.write("a.c", source);
    for next in ["abs", "paths"] {
        let flags = format!("--target=cuda --gpu-arch=sm_90 --cudart=shared -DNEXT={next} a.c -o {next}");
        cuda(&project, &flags).succeeds_quietly();
    }
    let executor = executor::Executor::new(nvcc()).unwrap();
    let run = |program: &str, bytes: &str| {
        Run::of(executor.command(project.path(program)).unwrap().env("TARGETDP_GPU_STACK_BYTES", bytes))
    };
    for (program, bytes, limit) in
        [("abs", "", "1024"), ("paths", "", "8192"), ("paths", "2048", "2048"), ("abs", "65536", "65536")]
    {
        assert_eq!(run(program, bytes).succeeds().stdout, limit);
    }
    for bytes in ["8k", "-1", "1000000"] {
        run("paths", bytes).fails_with(&["TARGETDP_GPU_STACK_BYTES", bytes]);
    }
}

#[test]
fn each_host_compilers_type_generic_maths_reaches_the_device() {
    let source = r#"#include <tgmath.h>
#include "targetDP.h"
__targetEntry__ void roots(double *out) {
  __targetTLP__(int i, 1) out[i] = sqrt(2.0f), out[1] = sqrt(2) + pow(out[1], 2);
}
int main(void) {
  double *out;
  targetCallocUnified((void **)&out, 2 * sizeof *out);
  roots __targetLaunch__(1)(out);
  targetSynchronize();
  printf("%.10f %.10f\n", out[0], out[1]);
}
"#;
    let executor = executor::Executor::new(nvcc()).unwrap();
    for compiler in compilers() {
        let project = Project::new();
        project.write("a.c", source);
        cuda(&project, &format!("--cc={compiler} --target=cuda --gpu-arch=sm_90 --cudart=shared a.c -lm"))
            .succeeds_quietly();
        let run = Run::of(&mut executor.command(project.path("a.out")).unwrap()).succeeds();
        assert_eq!(run.stdout, "1.4142135382 1.4142135624\n");
    }
}
