//! What TARGETDP_PROFILE=1 prints.

use crate::support::{Project, Run};
use crate::{MAIN, built, command, cuda_command, cuda_flags};

fn table(project: &Project) -> Run {
    Run::of(command(project, "./program").env("TARGETDP_PROFILE", "1")).succeeds()
}

#[test]
fn a_row_has_the_calls_the_bytes_and_the_line() {
    let run = table(&built(MAIN, ""))
        .says(&["targetDP profile of", "Given peaks: 10.0 GB/s in memory, 100 GFLOP/s"]);
    let row = run.stderr.lines().find(|line| line.ends_with("kernel    scale_sites at program.c:3")).unwrap();
    let words: Vec<&str> = row.split_whitespace().collect();
    assert_eq!([words[3], words[6], words[7]], ["3", "480", "B"], "{run}");
    let [rate, percent] = [8, 9].map(|it| words[it].trim_end_matches('%').parse::<f64>().unwrap());
    assert!((10.0 * rate - percent).abs() <= 1.0 + percent / 100.0, "{run}");
    assert!(
        run.stdout == "done\n" && !run.stderr.contains("Transfers") && !run.stderr.contains('~'),
        "{run}"
    );
}

#[test]
fn a_program_that_does_nothing_is_told_so() {
    table(&built("int main(void) { return 0; }", "")).says(&["no kernel or transfer ran"]);
}

/// With no kernel, transfers dominate whatever their speed.
#[test]
fn transfers_that_dominate_get_advice() {
    for (copy, rounds, advice) in [
        ("copyFromTarget(host, field, sizeof host)", 5, "Copy back only the sites that the host needs"),
        ("copyToTarget(field, host, sizeof host)", 5, "Keep the data on the target"),
        ("copyToTarget(field, host, 8)", 5, "many small copies"),
        ("copyToTarget(field, host, sizeof host)", 1, "too little to repay"),
    ] {
        let main = format!(
            "int main(void) {{ static double host[9000], *field; targetMalloc((void **)&field, sizeof host);
               for (int round = 0; round < {rounds}; round++) {copy}; }}"
        );
        table(&built(&main, "")).says(&[
            "Transfers dominate: they take 100%",
            "Target at program.c:7\n",
            advice,
        ]);
    }
}

#[test]
fn a_directive_that_moves_data_each_time_is_named_with_its_variable() {
    let source = "int main(void) {\nstatic double field[9000];\nfor (int round = 0; round < 5; round++) {\n\
                  #pragma acc data copyin(field)\n{}\n}\n}\n";
    let project = Project::new();
    project
        .write("program.c", source)
        .cc(&format!("-ta=nvidia,time program.c -o program {}", cuda_flags()))
        .succeeds_quietly();
    Run::of(cuda_command(&project, "./program").env("TARGETDP_PROFILE", "1")).succeeds().says(&[
        "copy in: data (field) at program.c:4\n",
        "Put a data region around the loop",
        "data copyin transfers: 5, of 360000 bytes in all",
    ]);
}

#[test]
fn transfers_that_dominate_only_together_get_advice_too() {
    let copies = "copyToTarget(field, host, sizeof host);\n".repeat(60);
    let main = format!(
        "int main(void) {{ static double host[9000], *field; targetMalloc((void **)&field, sizeof host);
           for (int round = 0; round < 100; round++) {{ {copies} }} }}"
    );
    table(&built(&main, "")).says(&["Transfers dominate", "Keep the data on the target"]);
}
