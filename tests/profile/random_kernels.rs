//! Random stencils, whose distinct elements are also counted one by one. A count that claims to be exact must be.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::support::Project;
use crate::{command, profile_of, rows};

/// `in[offset + strides · (x, y, k)]`, in a loop over `k`.
#[derive(Clone, Debug)]
struct Read {
    offset: i64,
    strides: [i64; 3],
    rounds: i64,
}

#[derive(Clone, Debug)]
struct Stencil {
    extents: [i64; 2],
    /// Only sites this far from each edge run.
    halos: [i64; 2],
    reads: Vec<Read>,
    is_directive: bool,
}

/// Far enough into the array for any stride to be negative.
const MIDDLE: i64 = 10_000;

fn stencil() -> impl Strategy<Value = Stencil> {
    let shape = ([1..9i64, 1..12i64], [0..3i64, 0..2i64], 0..4i64, 1..4i64, any::<bool>());
    shape.prop_flat_map(|(extents, halos, padding, fields, is_directive)| {
        let row = (extents[1] + padding) * fields;
        let usual = prop::sample::select(vec![0, 1, -1, fields, row, row * extents[0]])
            .prop_map(move |k| [row, fields, k]);
        let strides = prop_oneof![4 => usual, 1 => [-30..30i64, -4..5i64, -9..9i64]];
        let read = (-2..3i64, -3..4i64, strides, 0..5i64).prop_map(move |(down, across, strides, rounds)| {
            Read { offset: MIDDLE + down * row + across, strides, rounds }
        });
        prop::collection::vec(read, 1..6).prop_map(move |reads| Stencil {
            extents,
            halos,
            reads,
            is_directive,
        })
    })
}

impl Stencil {
    /// Every other number is an argument, which only the launch knows.
    fn code(&self, name: &str) -> (String, String) {
        let (mut count, mut arguments) = (0, Vec::new());
        let mut number = |value: i64| {
            count += 1;
            arguments.extend((count % 2 == 0).then_some(value));
            if count % 2 == 0 { format!("p{}", arguments.len()) } else { format!("({value})") }
        };
        let ([nx, ny], [hx, hy]) = (self.extents.map(&mut number), self.halos.map(&mut number));
        let reads = self.reads.iter().map(|read| {
            let ([a, b, c], offset, rounds) =
                (read.strides.map(&mut number), number(read.offset), number(read.rounds));
            format!("for (int k = 0; k < {rounds}; k++) sum += in[{offset} + {a} * x + {b} * y + {c} * k];\n")
        });
        let body = format!("double sum = 0;\n{}out[x * {ny} + y] = sum;", reads.collect::<String>());
        let parameters: String = (1..=arguments.len()).map(|it| format!(", int p{it}")).collect();
        let arguments: String = arguments.iter().map(|it| format!(", {it}")).collect();
        let heading = format!("void {name}(double *restrict out, const double *restrict in{parameters})");
        let definition = match self.is_directive {
            true => format!(
                "{heading} {{\n#pragma acc parallel loop collapse(2) deviceptr(out, in)\nfor (int x = {hx}; x < {nx} - {hx}; x++)\n\
                 for (int y = {ny} - 1 - {hy}; y >= {hy}; y--) {{ {body} }} }}\n"
            ),
            false => format!(
                "__targetEntry__ {heading} {{ __targetTLP__(int base, {nx} * {ny}) __targetILP__(int v) {{\n\
                 const int x = (base + v) / {ny}, y = (base + v) % {ny};\n\
                 if (x >= {hx} && x < {nx} - {hx} && !(y < {hy} || y + {hy} >= {ny})) {{ {body} }} }} }}\n"
            ),
        };
        (
            definition,
            format!(
                "{name} {}(out, in{arguments});\n",
                if self.is_directive { "" } else { "__targetLaunch__(1)" }
            ),
        )
    }

    fn bytes_and_flops(&self) -> [u64; 2] {
        let inside = |axis: usize| self.halos[axis]..self.extents[axis] - self.halos[axis];
        let (mut elements, mut sites, mut flops) = (HashSet::new(), 0, 0);
        for (x, y) in inside(0).flat_map(|x| inside(1).map(move |y| (x, y))) {
            sites += 1;
            for Read { offset, strides: [a, b, c], rounds } in &self.reads {
                elements.extend((0..*rounds).map(|k| offset + a * x + b * y + c * k));
                flops += rounds.unsigned_abs();
            }
        }
        [8 * (elements.len() as u64 + sites), flops]
    }
}

#[test]
fn exact_counts_equal_those_of_a_set() {
    let count = if std::env::var_os("TARGETDP_TEST_ALL").is_some() { 1200 } else { 60 };
    let mut runner = TestRunner::deterministic();
    let stencils: Vec<Stencil> =
        (0..count).map(|_| stencil().new_tree(&mut runner).unwrap().current()).collect();
    let (definitions, calls): (String, String) =
        stencils.iter().enumerate().map(|(n, it)| it.code(&format!("s{n}_"))).unzip();
    let project = Project::new();
    let main = format!("int main(void) {{ static double out[200], in[2 * {MIDDLE}];\n{calls}return 0; }}");
    project.write("program.c", format!("#include \"targetDP.h\"\n{definitions}{main}"));
    project.cc("-O0 -w -acc --vvl=3 program.c -o program").succeeds_quietly();
    let profile = profile_of(&project, &mut command(&project, "./program"));
    let mut exact = 0;
    for (number, stencil) in stencils.iter().enumerate() {
        let own: Vec<_> = rows(&profile)
            .iter()
            .filter(|row| row["name"].as_str().unwrap().starts_with(&format!("s{number}_")))
            .collect();
        let found =
            ["bytes", "flops"].map(|name| own.iter().map(|row| row[name].as_u64().unwrap()).sum::<u64>());
        if own.iter().all(|row| row["bytes_are"] == "exact" && row["flops_are"] == "exact") {
            assert_eq!(found, stencil.bytes_and_flops(), "{stencil:?}\n{:?}", stencil.code("kernel"));
            exact += 1;
        }
    }
    assert!(exact * 10 >= count * 9, "only {exact} of {count} counts are exact");
}
