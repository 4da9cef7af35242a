//! The flags that users of OpenACC, PGI Accelerator and OpenMP target directives bring with them.

use crate::support::{Project, Run, clang, nvcc, quoted};
use crate::{PLAIN, write_script};

const PRINTS_MACROS: &str = r#"
#include <stdio.h>
int main(void) {
#ifdef _OPENACC
  printf("%d %d", _OPENACC, _ACCEL);
#endif
#ifdef _OPENMP
  printf("OpenMP");
#endif
  return 0;
}
"#;

/// `gangs`, `queue` and `teams` are named in clauses alone.
const HAS_DIRECTIVES: &str = r#"
#include "targetDP.h"
void fill(double *x, int n, int gangs) {
  int queue = 1, teams = 2;
#pragma acc parallel loop copyout(x[0:n]) num_gangs(gangs) async(queue)
  for (int i = 0; i < n; i++) x[i] = i;
#pragma acc wait
#pragma omp target teams distribute map(tofrom: x[0:n]) num_teams(teams)
  for (int i = 0; i < n; i++) x[i] += 1;
}
"#;

#[test]
fn none_reaches_the_host_compiler() {
    let project = Project::new();
    write_script(&project, "logcc", "echo \"$@\" >> log\nexec gcc \"$@\"");
    let flags = "--cc=./logcc -Minfo -Minfo=accel,inline -Msafeptr -noacc -fno-openacc -acc -acc=multicore \
                 -fopenacc -ta=host,time -nomp -mp=multicore -foffload=nvptx-none -foffload-options=-lm";
    project.write("a.c", PLAIN).write("b.c", HAS_DIRECTIVES);
    project.cc(&format!("{flags} -c a.c b.c")).succeeds();
    project.cc(&format!("{flags} a.o b.o")).succeeds_quietly();
    let log = project.read("log");
    let is_given = |word: &&str| flags.split_whitespace().any(|flag| flag == *word);
    assert_eq!(log.split_whitespace().find(is_given), None, "{log}");
    assert_eq!(project.run("./a.out").succeeds().stdout, "plain\n");
}

#[test]
fn every_file_gets_the_macros() {
    let project = Project::new();
    project.write("a.c", PRINTS_MACROS);
    for (flags, printed) in [
        ("-acc", "201711 201011"),
        ("-fopenacc", "201711 201011"),
        ("-noacc -ta=multicore", "201711 201011"),
        ("-acc -fno-openacc", ""),
        ("-Minfo", ""),
        ("-mp", "OpenMP"),
    ] {
        assert_eq!(project.cc(&format!("{flags} --run a.c")).succeeds_quietly().stdout, printed, "{flags}");
    }
}

#[test]
fn openacc_h_is_ours_even_in_a_file_with_no_directive() {
    let project = Project::new();
    let program = "#include <openacc.h>\n#ifndef TDP_OPENACC_H\n#error\n#endif\n\
                   int main(void) { return acc_get_num_devices(acc_device_host) != 1; }\n";
    project.write("a.c", program);
    for flags in ["", "-acc"] {
        project.cc(&format!("{flags} -Wall -Wextra -MD -c a.c")).succeeds_quietly();
        assert!(!project.read("a.d").contains("openacc.h"));
        project.cc("a.o --run").succeeds_quietly();
    }
}

#[test]
fn a_projects_own_accel_h_comes_first() {
    let project = Project::new();
    project.write("sensors/accel.h", "#define GRAVITY 10\n");
    project.write("a.c", "#include \"accel.h\"\nint gravity = GRAVITY;\n");
    for flags in ["", "-acc", "-include targetDP.h"] {
        project.cc(&format!("{flags} -Isensors -c a.c")).succeeds_quietly();
    }
}

#[test]
fn old_sub_options_get_a_note() {
    let project = Project::new();
    project.write("a.c", PLAIN);
    let run = project.cc("-ta=nvidia,cc20,cuda5.0,fastmath -Werror -c a.c").succeeds();
    run.says(&["R0901", "`cc20` in", "`cuda5.0` in", "--use_fast_math"]);
    project.cc("-ta=nvidia,cc20 -w -c a.c").succeeds_quietly();
}

#[test]
fn what_cannot_be_honoured_is_refused() {
    let project = Project::new();
    project.write("a.c", PLAIN);
    for (flags, phrases) in [
        ("-ta=tesla:managed", &["`managed`", "data clauses"][..]),
        ("-ta=radeon", &["`radeon`", "nvidia, tesla, gpu, multicore, host", "cudaN"]),
        ("-ta", &["lacks a sub-option"]),
        ("-Minfo=acel", &["`acel`", "accel"]),
        ("-ta=nvidia --target=cpu", &["`--target=cpu` and `-ta=nvidia` choose different targets"]),
        ("-acc=host -mp=gpu", &["`-acc=host` and `-mp=gpu`"]),
        ("-gpu=cc80 --gpu-arch=sm_90", &["different GPUs"]),
    ] {
        project.cc(&format!("{flags} -c a.c")).fails_with(&["E0901"]).says(phrases);
    }
    assert_eq!(project.files(), ["a.c"]);
}

#[test]
fn a_flag_overrides_the_environment() {
    let project = Project::new();
    project.write("a.c", "#ifdef __NVCC__\n#error\n#endif\n");
    let mut command = project.command("targetdp-cc -ta=multicore -c a.c");
    Run::of(command.env("TARGETDP_TARGET", "cuda")).succeeds_quietly();
}

#[test]
fn directives_draw_no_warnings_from_the_host_compiler() {
    let project = Project::new();
    project.write("a.c", HAS_DIRECTIVES);
    for compiler in ["gcc".into()].into_iter().chain(clang().map(quoted)) {
        for flags in ["-acc", "-fno-openacc", "-acc -fopenmp"] {
            let run = project.cc(&format!("--cc={compiler} {flags} -Wall -Wextra -c a.c")).succeeds();
            assert!(!run.stderr.contains("[-W"), "{run}");
        }
    }
}

#[test]
fn directives_are_translated_unless_a_flag_says_not() {
    let project = Project::new();
    project.write("a.c", "int main(void) {\n#pragma acc mirror\n  return 0;\n}\n");
    project.cc("-c a.c").fails_with(&["E0502"]);
    project.cc("-fno-openacc --run a.c").succeeds_quietly();
}

#[test]
fn timing_counts_each_region() {
    let project = Project::new();
    let program = "int main(void) {\n  int x[4] = {0};\n  for (int round = 0; round < 3; round++)\n\
                   #pragma acc parallel loop\n    for (int i = 0; i < 4; i++) x[i]++;\n  return x[3] != 3;\n}\n";
    project.write("a.c", program);
    let run = project.cc("-ta=multicore,time --run a.c").succeeds();
    run.says(&["main", "4: parallel loop reached 3 times", "runs of kernels: 3"]);
    project.cc("-ta=multicore --run a.c").succeeds_quietly();
}

#[test]
fn a_cuda_program_finds_openmps_functions() {
    let project = Project::new();
    let program =
        "#include <omp.h>\n#include \"targetDP.h\"\nint main(void) { return omp_get_wtime() < 0; }\n";
    project.write("a.c", program);
    project.cc(&format!("--nvcc={} -ta=tesla:cc90 a.c --run", quoted(nvcc()))).succeeds_quietly();
}
