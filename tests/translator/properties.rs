//! Seeded random tests: expressions parse back to their trees, and damaged programs never crash us.

use std::panic::catch_unwind;

use libtest_mimic::Trial;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use targetdp_cc::diagnostics::render;
use targetdp_cc::{Form, Options, Target, dump_syntax, survey, translate};

use crate::case::Case;
use crate::support::{Project, quoted};
use crate::{trial, wants_all};

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![trial("properties::expressions_parse_back", expressions_parse_back)];
    for case in ["snapshots", "grammar-tests", "tests/programs/c"].into_iter().flat_map(Case::all_in) {
        let name = format!("properties::damage_causes_no_panic::{}", case.name());
        trials.push(trial(name, move || damage_causes_no_panic(&case)));
    }
    trials
}

fn runner(quick_cases: u32) -> TestRunner {
    let cases = if wants_all() { 20 * quick_cases } else { quick_cases };
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })
}

/// From the loosest to the tightest, as in the standard's grammar.
const BINARY_LEVELS: [&str; 13] = [
    ",",
    "= += -= *= /= %= &= |= ^= <<= >>=",
    "",
    "||",
    "&&",
    "|",
    "^",
    "&",
    "== !=",
    "< <= > >=",
    "<< >>",
    "+ -",
    "* / %",
];
const ASSIGNMENT: usize = 1;
const CONDITIONAL: usize = 2;
const CAST: usize = 13;
const UNARY: usize = 14;
const POSTFIX: usize = 15;

#[derive(Clone, Debug)]
struct Expression {
    /// With the fewest parentheses.
    text: String,
    /// As `dump_syntax` should show it.
    tree: String,
    level: usize,
}

impl Expression {
    fn at(&self, level: usize) -> String {
        if self.level >= level { self.text.clone() } else { format!("({})", self.text) }
    }
}

fn expression(level: usize, text: String, tree: String) -> Expression {
    Expression { text, tree, level }
}

fn leaf() -> impl Strategy<Value = Expression> {
    let leaves = [
        (POSTFIX, "a", "a"),
        (POSTFIX, "(b)", "b"),
        (POSTFIX, "2.5", "2.5"),
        (POSTFIX, "\"s\"", "\"s\""),
        (POSTFIX, "(T){a}", "(literal <T> {a})"),
        (UNARY, "sizeof(T)", "sizeof<T>"),
    ];
    select(leaves.to_vec()).prop_map(|(level, text, tree)| expression(level, text.into(), tree.into()))
}

fn binary(level: usize, operator: &str, a: &Expression, b: &Expression) -> Expression {
    let is_place = match a.level {
        UNARY => a.text.starts_with(['*', '_']),
        _ => a.text.ends_with(['a', 'm', 'T', ']', '}']),
    };
    let (left, right) = match level {
        ASSIGNMENT => (if is_place { UNARY } else { POSTFIX + 1 }, level),
        _ => (level, level + 1),
    };
    let text = format!("{} {operator} {}", a.at(left), b.at(right));
    expression(level, text, format!("({} {operator} {})", a.tree, b.tree))
}

fn compound(inner: BoxedStrategy<Expression>) -> impl Strategy<Value = Expression> {
    let levels: Vec<usize> = (0..BINARY_LEVELS.len()).filter(|&level| level != CONDITIONAL).collect();
    let prefixes = select(vec!["+", "-", "!", "~", "*", "&", "++", "--", "sizeof", "__real__"]);
    let one = || inner.clone();
    prop_oneof![
        6 => (select(levels), any::<Index>(), one(), one()).prop_map(|(level, choice, a, b)| {
            let operators: Vec<&str> = BINARY_LEVELS[level].split(' ').collect();
            binary(level, operators[choice.index(operators.len())], &a, &b)
        }),
        3 => (prefixes, one()).prop_map(|(operator, a)| {
            let level = if matches!(operator, "++" | "--" | "sizeof") { UNARY } else { CAST };
            expression(UNARY, format!("{operator} {}", a.at(level)), format!("({operator} {})", a.tree))
        }),
        1 => (select(vec!["++", "--"]), one()).prop_map(|(operator, a)| {
            expression(POSTFIX, format!("{} {operator}", a.at(POSTFIX)), format!("({} {operator})", a.tree))
        }),
        1 => (select(vec![".m", "->T"]), one()).prop_map(|(member, a)| {
            expression(POSTFIX, format!("{} {member}", a.at(POSTFIX)), format!("{}{member}", a.tree))
        }),
        2 => (select(vec!["T", "T *", "long"]), one()).prop_map(|(name, a)| {
            expression(CAST, format!("({name}){}", a.at(CAST)), format!("(cast <{name}> {})", a.tree))
        }),
        1 => (one(), one()).prop_map(|(a, b)| {
            expression(POSTFIX, format!("{}[{}]", a.at(POSTFIX), b.text), format!("{}[{}]", a.tree, b.tree))
        }),
        1 => (one(), one(), one()).prop_map(|(a, b, c)| {
            let text = format!("{}({}, {})", a.at(POSTFIX), b.at(ASSIGNMENT), c.at(ASSIGNMENT));
            expression(POSTFIX, text, format!("{}({}, {})", a.tree, b.tree, c.tree))
        }),
        2 => (one(), one(), one()).prop_map(|(a, b, c)| {
            let text = format!("{} ? {} : {}", a.at(CONDITIONAL + 1), b.text, c.at(CONDITIONAL));
            expression(CONDITIONAL, text, format!("({} ? {} : {})", a.tree, b.tree, c.tree))
        }),
    ]
}

fn expressions_parse_back() {
    let outcome = runner(5000).run(&leaf().prop_recursive(5, 24, 2, compound), |expression| {
        let syntax = dump_syntax(&format!("typedef int T; void f(void) {{ {}; }}", expression.text));
        prop_assert_eq!(syntax.lines().last().unwrap().trim(), expression.tree);
        Ok(())
    });
    outcome.unwrap();
}

const STRAY_WORDS: &str = "; , : = * & . ... () [] {} 0 1.5 \"s\" int void struct enum typedef static sizeof case \
    goto return break _Generic __typeof__ __attribute__ __target__ __targetEntry__ __targetConst__ __targetLaunch__ \
    __targetLaunch__(1) __targetTLP__ __targetTLP__(int~i,2) __targetILP__ __targetILP__(int~v)";

/// Runs of letters and digits, and single other characters.
fn pieces(text: &str) -> Vec<&str> {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
    let runs = text.as_bytes().chunk_by(|&a, &b| is_word(a) && is_word(b));
    runs.map(|run| str::from_utf8(run).unwrap()).collect()
}

fn damage_causes_no_panic(case: &Case) {
    let command = format!("-E -dD -w {} {}", case.flags(), quoted(&case.path));
    let preprocessed = Project::new().cc(&command).succeeds().stdout;
    let own_start = preprocessed.rfind(&format!("\"{}\" 2", case.path.display())).unwrap_or(0);
    let (headers, own) = preprocessed.split_at(own_start);
    let own = pieces(own);
    // A bracket with no partner would end the translation at once.
    let places: Vec<usize> = (0..own.len()).filter(|&place| !" \n()[]{}\"".contains(own[place])).collect();
    let strays = STRAY_WORDS.split_whitespace().map(|word| word.replace('~', " "));
    let words = prop_oneof![
        Just(String::new()),
        select(strays.collect::<Vec<_>>()),
        select(places.iter().map(|&place| own[place].to_owned()).collect::<Vec<_>>()),
    ];
    let changes = prop::collection::vec((select(places), words, any::<bool>()), 1..3);
    let forms = select(vec![Form::Build, Form::Source, Form::Ir]);
    let targets = select(vec![Target::Cpu, Target::Cuda]);

    let outcome = runner(30).run(&(changes, forms, targets), |(changes, form, target)| {
        let mut damaged: Vec<String> = own.iter().map(|&piece| piece.into()).collect();
        for (place, word, is_inserted) in &changes {
            damaged[*place] = format!(" {word} {}", if *is_inserted { own[*place] } else { "" });
        }
        let text = headers.to_owned() + &damaged.concat();
        let survives = catch_unwind(|| {
            let read = |path: &std::path::Path| std::fs::read(path).ok();
            survey(text.as_bytes());
            let translation =
                translate(text.as_bytes(), &Options { form, target, ..Options::default() }, &read);
            render(&translation.diagnostics, &read, false)
        });
        let around = |&(place, ..): &(usize, _, _)| {
            damaged[place.saturating_sub(20)..own.len().min(place + 20)].concat()
        };
        prop_assert!(survives.is_ok(), "near {:?}", changes.iter().map(around).collect::<Vec<_>>());
        Ok(())
    });
    outcome.unwrap();
}
