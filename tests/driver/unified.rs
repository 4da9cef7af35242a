//! One program with kernels for both devices. The executor is the machine that has a GPU.

use std::process::Command;
use std::sync::LazyLock;

use executor::Executor;

use crate::support::{Project, Run, clang, nvcc, quoted};

/// Only a GPU leaves the host's copy of `calls` alone, so the answer shows where the kernel ran.
const KERNEL: &str = r#"
#include "targetDP.h"
__target__ double twice(double);
__targetConst__ double offset;
__target__ int calls;
__targetEntry__ void fill(double *field, int sites) {
  __targetTLP__(int base, sites) {
    __targetILP__(int v) {
      field[base + v] = twice(base + v) + offset;
      targetAtomicAdd(&calls, 1);
    }
  }
}
const char *run(double *field, int sites) {
  const double one = 1;
  copyConstToTarget(&offset, &one, sizeof one);
  fill __targetLaunch__(sites)(field, sites);
  targetSynchronize();
  return *(volatile int *)&calls ? "cpu" : "gpu";
}
"#;

const HELPER: &str = "__target__ double twice(double x) { return 2 * x; }\n";

const MAIN: &str = r#"
#include <stdio.h>
#include "targetDP.h"
const char *run(double *, int);
int main(void) {
  double *field;
  targetMalloc((void **)&field, 100 * sizeof *field);
  const char *place = run(field, 100);
  printf("%s %d %g\n", place, targetIsGPU(), targetDoubleSum(field, 100));
  return 0;
}
"#;

const ON_CPU: &str = "cpu 0 10000\n";
const ON_GPU: &str = "gpu 1 10000\n";

const DIRECTIVES: &str = r#"
#include <openacc.h>
#include <stdio.h>
int main(void) {
  double a[100], sum = 0;
  int on_gpu = 0;
#pragma acc data create(a)
  {
#pragma acc kernels
    for (int i = 0; i < 100; i++) a[i] = 2 * i + 1;
#pragma acc parallel loop reduction(+: sum) reduction(max: on_gpu)
    for (int i = 0; i < 100; i++) {
      sum += a[i];
      on_gpu = acc_on_device(acc_device_nvidia);
    }
  }
  printf("%s %d %g\n", on_gpu ? "gpu" : "cpu", acc_get_device_type() == acc_device_nvidia, sum);
  return 0;
}
"#;

static EXECUTOR: LazyLock<Executor> = LazyLock::new(|| Executor::new(nvcc()).unwrap());

fn sources() -> Project {
    let project = Project::new();
    project.write("kernel.c", KERNEL).write("helper.c", HELPER).write("main.c", MAIN);
    project
}

fn cc(project: &Project, arguments: &str) -> Run {
    project.cc(&format!("--nvcc={} --gpu-arch=sm_90 {arguments}", quoted(nvcc())))
}

fn without_gpu(project: &Project, line: &str) -> Run {
    Run::of(project.command(line).env("CUDA_VISIBLE_DEVICES", ""))
}

fn with_gpu(project: &Project, line: &str) -> Command {
    EXECUTOR.prepare(project.path("program")).unwrap();
    let mut command = project.command(line);
    command.envs(EXECUTOR.environment());
    command
}

#[track_caller]
fn runs_on_both(project: &Project) {
    assert_eq!(without_gpu(project, "./program").succeeds_quietly().stdout, ON_CPU);
    assert_eq!(Run::of(&mut with_gpu(project, "./program")).succeeds_quietly().stdout, ON_GPU);
    assert!(!project.run("ldd program").stdout.contains("libcuda"));
}

#[test]
fn the_device_is_chosen_when_the_program_runs() {
    let project = sources();
    cc(&project, "--target=unified -Wall -Wextra -c main.c kernel.c helper.c").succeeds_quietly();
    project.run("ar rc libparts.a helper.o kernel.o").succeeds();
    cc(&project, "main.o -L. -lparts -o program").succeeds_quietly();
    runs_on_both(&project);

    let with = |settings: &str| Run::of(&mut with_gpu(&project, &format!("env {settings} ./program")));
    for (settings, answer) in [
        ("TARGETDP_DEVICE=cpu", ON_CPU),
        ("TARGETDP_DEVICE=cuda", ON_GPU),
        ("TARGETDP_DEVICE=", ON_GPU),
        ("TARGETDP_EXECUTOR_DEVICES=0", ON_CPU),
        ("TARGETDP_EXECUTOR_CAPABILITY=80 TARGETDP_DEVICE=cpu", ON_CPU),
    ] {
        assert_eq!(with(settings).succeeds_quietly().stdout, answer, "{settings}");
    }
    let too_old = with("TARGETDP_EXECUTOR_CAPABILITY=80").succeeds();
    assert_eq!(too_old.says(&["running on the CPU", "--gpu-arch"]).stdout, ON_CPU);
    with("TARGETDP_DEVICE=tpu").fails_with(&["TARGETDP_DEVICE", "'tpu'", "cpu or cuda"]);
    without_gpu(&project, "env TARGETDP_DEVICE=cuda ./program")
        .fails_with(&["TARGETDP_DEVICE", "no usable CUDA GPU"]);

    let profile = "TARGETDP_PROFILE=1 TARGETDP_PEAKS=10";
    assert_eq!(with(profile).succeeds().says(&["fill", "kernel.c"]).stdout, ON_GPU);
    assert_eq!(with(&format!("{profile} TARGETDP_DEVICE=cpu")).succeeds().says(&["fill"]).stdout, ON_CPU);

    project.cc("-c main.c -o for-cpu.o").succeeds_quietly();
    cc(&project, "for-cpu.o libparts.a").fails_with(&["E0908", "cpu: for-cpu.o", "unified: libparts.a"]);
}

#[test]
fn shared_libraries_need_no_cuda_library_to_start() {
    let project = sources();
    cc(&project, "--target=unified -shared -fPIC kernel.c helper.c -o libparts.so -Wl,-z,defs")
        .succeeds_quietly();
    cc(&project, "--target=unified main.c -L. -lparts -Wl,-rpath,$ORIGIN -o program").succeeds_quietly();
    runs_on_both(&project);

    // The files name the library in order to load it. Under another name, it is as on a machine that lacks it.
    for file in ["program", "libparts.so"] {
        project.run(&format!("sed -i s/libcudart[.]so/libabsent.so/g {file}")).succeeds();
    }
    assert_eq!(project.run("./program").succeeds_quietly().stdout, ON_CPU);
    project.run("env TARGETDP_DEVICE=cuda ./program").fails_with(&["libcudart, is missing"]);
}

#[test]
fn directives_follow_pgis_flag_and_the_standards_variables() {
    let project = Project::new();
    cc(project.write("a.c", DIRECTIVES), "-ta=nvidia,host a.c -o program").succeeds_quietly();
    runs_on_both(&project);
    for setting in ["ACC_DEVICE_TYPE=host", "ACC_DEVICE=host", "OMP_TARGET_OFFLOAD=DISABLED"] {
        let run = Run::of(&mut with_gpu(&project, &format!("env {setting} ./program")));
        assert_eq!(run.succeeds_quietly().stdout, ON_CPU, "{setting}");
    }
    cc(&project, "-ta=nvidia,host -Minfo=accel -fsyntax-only a.c")
        .succeeds()
        .says(&["For the CPU:", "For the GPU:"]);
}

#[test]
fn emitted_code_builds_the_same_program() {
    let project = Project::new();
    project.write("both.c", [HELPER, KERNEL, MAIN].concat()).write("directives.c", DIRECTIVES);
    for name in ["both", "directives"] {
        cc(&project, &format!("--target=unified --emit {name}.c -o out.c")).succeeds_quietly();
        cc(&project, "--target=unified -c out.c -o host.o").succeeds_quietly();
        cc(&project, "--target=unified host.o out.cu -o program").succeeds_quietly();
        runs_on_both(&project);
    }
}

#[test]
fn ranks_of_one_job_may_have_different_devices() {
    if which::which("mpirun").is_err() {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "CI needs Open MPI");
        return eprintln!("skipped: MPI is not installed");
    }
    let main = r#"
        #include <mpi.h>
        #include <stdio.h>
        #include "targetDP.h"
        const char *run(double *, int);
        int main(int count, char **arguments) {
          double *field, all[2];
          int rank;
          MPI_Init(&count, &arguments);
          MPI_Comm_rank(MPI_COMM_WORLD, &rank);
          targetMalloc((void **)&field, 100 * sizeof *field);
          double mine[2] = {*run(field, 100) == 'g'};
          mine[1] = targetDoubleSum(field, 100);
          MPI_Reduce(mine, all, 2, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
          if (rank == 0) printf("%g GPU, %g\n", all[0], all[1]);
          return MPI_Finalize();
        }"#;
    let project = sources();
    cc(project.write("main.c", main), "--target=unified --cc=mpicc main.c kernel.c helper.c -o program")
        .succeeds_quietly();
    let line = "mpirun --oversubscribe -n 1 ./program : -n 1 env TARGETDP_EXECUTOR_DEVICES=0 ./program";
    let as_root = [("OMPI_ALLOW_RUN_AS_ROOT", "1"), ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")];
    assert_eq!(Run::of(with_gpu(&project, line).envs(as_root)).succeeds().stdout, "1 GPU, 20000\n");
}

#[test]
fn a_branch_on_nvcc_is_refused() {
    let project = Project::new();
    project.write("library/config.h", "\n#if defined(__NVCC__)\n#endif\n");
    let compilers = ["gcc".into()].into_iter().chain(clang().map(quoted));
    for compiler in compilers {
        let check = |text: &str, flags: &str| {
            project.write("a.c", format!("int x;\n{text}\n"));
            project.cc(&format!("--cc={compiler} --target=unified -fsyntax-only a.c {flags}"))
        };
        for (text, place) in [
            ("#ifdef __NVCC__\n#endif", "a.c:2"),
            ("#ifndef __NVCC__\n#endif", "a.c:2"),
            ("#if 0\n#elif __NVCC__\n#define ON_GPU\n#endif", "a.c:3"),
            ("#define GPU __NVCC__\n#if GPU\n#endif", "a.c:2"),
            ("#include \"config.h\"", "config.h:2"),
            ("__targetEntry__ void f(void) {}\n#ifdef VVL\n#ifdef __NVCC__\n#endif\n#endif", "a.c:4"),
        ] {
            check(text, "-Ilibrary").fails_with(&["E0305", place, "both devices", "targetIsGPU"]);
        }
        for text in [
            "/* __NVCC__ */ const char *name = \"__NVCC__\";",
            "#if 0\n#ifdef __NVCC__\n#endif\n#endif",
            "#ifdef __TARGETDP_UNIFIED__\n#elif defined __NVCC__\n#error\n#endif",
            "#include <config.h>",
        ] {
            check(text, "-isystem library").succeeds_quietly();
        }
    }
}

#[test]
fn kernels_must_suit_both_devices() {
    let project = Project::new();
    let check = |text: &str| project.write("a.c", text).cc("--target=unified -fsyntax-only a.c");
    let run = check("#include <stdlib.h>\n__targetEntry__ void f(int *x) { *x = rand(); }\n");
    assert!(!run.fails_with(&["a.c:2", "rand"]).stderr.contains("__NVCC__"));
    check("#include \"targetDP.h\"\n__global__ void f(int *x) { x[threadIdx.x] = 0; }\n")
        .fails_with(&["E0304", "also run on the CPU"]);
    let run = check("__targetEntry__ void f(int *x) { *x = y; }\n").fails_with(&["E0102"]);
    assert_eq!(run.stderr.matches("error[").count(), 1, "{run}");
}
