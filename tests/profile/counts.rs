//! Each program in `programs/` has exactly the rows that its comments list:
//! `// profile: KIND[(VARIABLE)] CALLS bytes=SUM [flops=SUM]`, or `// on cuda:` for a row that only a GPU has.

use serde_json::Value;

use crate::support::{Project, clang, quoted};
use crate::{built, command, cuda_command, cuda_flags, profile_of, rows, totals};

/// Works out a sum of products, after its mark.
fn evaluated(text: &str) -> String {
    let sum = text.trim_start_matches(['~', '>', '?']);
    let product = |term: &str| term.split('*').map(|factor| factor.parse::<u64>().unwrap()).product::<u64>();
    if sum.is_empty() {
        text.into()
    } else {
        format!("{}{}", &text[..text.len() - sum.len()], sum.split('+').map(product).sum::<u64>())
    }
}

fn expected_rows(source: &str, is_cuda: bool) -> Vec<String> {
    let row = |(number, line): (u32, &str)| {
        let (_, row) =
            line.split_once("// profile: ").or(line.split_once("// on cuda: ").filter(|_| is_cuda))?;
        let word = |word: &str| {
            word.split_once('=').map_or(word.into(), |(name, sum)| format!("{name}={}", evaluated(sum)))
        };
        Some(format!("{number:3}: {}", row.split(' ').map(word).collect::<Vec<String>>().join(" ")))
    };
    (1..).zip(source.lines()).filter_map(row).collect()
}

fn described(row: &Value) -> String {
    let count = |name: &str| match row[format!("{name}_are")].as_str().unwrap() {
        "exact" => format!(" {name}={}", row[name]),
        "approximate" => format!(" {name}=~{}", row[name]),
        "incomplete" => format!(" {name}=>{}", row[name]),
        _ => format!(" {name}=?"),
    };
    let (kind, variable) =
        (row["kind"].as_str().unwrap().replace(' ', "-"), row["variable"].as_str().unwrap());
    let variable = if variable.is_empty() { String::new() } else { format!("({variable})") };
    let flops = if kind == "kernel" { count("flops") } else { String::new() };
    format!("{:3}: {kind}{variable} {}{}{flops}", row["line"].as_u64().unwrap(), row["calls"], count("bytes"))
}

#[track_caller]
fn check(source: &str, flags: &str) {
    let (project, is_cuda) = (Project::new(), flags.contains("=cuda"));
    project
        .write("program.c", source)
        .cc(&format!("-O2 -Wall -Wextra program.c -lm -o program {flags}"))
        .succeeds_quietly();
    let profile =
        profile_of(&project, &mut if is_cuda { cuda_command } else { command }(&project, "./program"));
    let mut found: Vec<String> = rows(&profile).iter().map(described).collect();
    found.sort();
    let expected = expected_rows(source, is_cuda);
    assert!(
        found == expected,
        "with {flags}, expected\n{}\nbut found\n{}",
        expected.join("\n"),
        found.join("\n")
    );
    assert!(rows(&profile).iter().all(|row| row["file"] == "program.c"));
}

const KERNELS: &str = include_str!("programs/kernels.c");
const CALLS: &str = include_str!("programs/calls.c");
const DIRECTIVES: &str = include_str!("programs/directives.c");

#[test]
fn kernels_on_the_cpu() {
    check(KERNELS, "");
    check(KERNELS, "--vvl=4 -std=c99 -pedantic");
    clang().into_iter().for_each(|clang| check(KERNELS, &format!("--vvl=3 --cc={}", quoted(clang))));
}

#[test]
fn calls_and_directives_on_the_cpu() {
    check(CALLS, "");
    check(DIRECTIVES, "-acc");
}

#[test]
fn kernels_on_cuda() {
    check(KERNELS, &format!("--vvl=4 {}", cuda_flags()));
}

#[test]
fn calls_and_directives_on_cuda() {
    check(CALLS, &cuda_flags());
    check(DIRECTIVES, &format!("-acc {}", cuda_flags()));
}

#[test]
fn a_reduction_is_counted_whole_however_its_workers_share_it() {
    let source = "int main(int count, char **arguments) {
        static double x[100000], y[100000];
        double sum = 0;
        (void)arguments;
        #pragma acc parallel loop reduction(+:sum)
        for (int i = 0; i < 99990 + count; i++) sum += x[i] * y[i];
        return sum != 0;
    }";
    let project = Project::new();
    for (flags, command) in
        [(String::new(), command as fn(&Project, &str) -> _), (cuda_flags(), cuda_command)]
    {
        project
            .write("program.c", source)
            .cc(&format!("-acc program.c -o program {flags}"))
            .succeeds_quietly();
        let profile = profile_of(&project, &mut command(&project, "./program"));
        let of_kind = |kind: &str| rows(&profile).iter().find(|row| row["kind"] == kind).unwrap();
        let partial_sums = of_kind("reduction")["bytes"].as_u64().unwrap();
        assert_eq!(of_kind("kernel")["bytes"], 16 * 99_991 + partial_sums, "{profile}");
        assert_eq!(of_kind("kernel")["flops"], 2 * 99_991);
    }
}

#[test]
fn short_launches_are_all_counted_though_not_all_are_timed() {
    let main = "int main(void) {
        double *field;
        targetCalloc((void **)&field, 800);
        for (int round = 0; round < 20000; round++) scale(field, round % 100 ? 10 : 100);
        return 0;
    }";
    let project = built(main, "");
    let profile = profile_of(&project, &mut command(&project, "./program"));
    assert_eq!(totals(&profile, "scale_sites"), [20_000, 16 * (19_800 * 10 + 200 * 100)]);
}

#[test]
fn a_call_into_another_file_makes_the_counts_a_lower_bound() {
    let project = Project::new();
    project.write("helper.c", "#include \"targetDP.h\"\n__target__ void clear(double *x) { *x = 0; }\n");
    let source = "#include \"targetDP.h\"
        __target__ void clear(double *x);
        __targetEntry__ void reset(double *x) { __targetTLPNoStride__(int i, 5) clear(x + i); }
        int main(void) { double *x; targetMalloc((void **)&x, 40); reset __targetLaunchNoStride__(5)(x); }";
    project.write("program.c", source).cc("program.c helper.c -o program").succeeds_quietly();
    let profile = profile_of(&project, &mut command(&project, "./program"));
    assert_eq!(described(&rows(&profile)[0]), "  3: kernel 1 bytes=>0 flops=>0");
    assert!(profile["notes"].to_string().contains("what this call does is left out"), "{profile}");
}

#[test]
fn emitted_code_has_calls_but_no_estimate() {
    let project = built(crate::MAIN, "");
    project.cc("--emit program.c -o emitted.c").succeeds_quietly();
    project.cc("emitted.c -o program").succeeds_quietly();
    let profile = profile_of(&project, &mut command(&project, "./program"));
    let kernel = rows(&profile).iter().find(|row| row["kind"] == "kernel").unwrap();
    assert_eq!(described(kernel), "  3: kernel 3 bytes=? flops=?");
}
