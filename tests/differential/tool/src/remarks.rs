//! Totals of the compiler's remarks, which show what the kernels reach of the optimiser.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Mutex;

use crate::{Family, print};

const SEEDS_SHOWN: usize = 3;

#[derive(Default)]
pub struct Remarks {
    /// For each code and message, the kernel of each such remark, where that is known.
    seeds: Mutex<BTreeMap<(String, String), Seeds>>,
    /// The seeds of the nests in which `-Minfo` found a parallel loop.
    parallel_nests: Mutex<BTreeSet<u64>>,
}

type Seeds = Vec<Option<u64>>;

impl Remarks {
    /// `feedback` names each function before it speaks of its loops.
    pub fn count_parallel_nests(&self, feedback: &str) {
        let mut seed: Option<u64> = None;
        for line in feedback.lines() {
            if let Some((_, rest)) = line.split_once("nest_") {
                seed =
                    rest.split(|letter: char| !letter.is_ascii_digit()).next().and_then(|it| it.parse().ok());
            }
            if line.contains("Loop is parallelizable") {
                self.parallel_nests.lock().unwrap().extend(seed.iter());
            }
        }
    }

    pub fn parallel_nests(&self) -> usize {
        self.parallel_nests.lock().unwrap().len()
    }

    /// `source` is the text of `kernels.c`.
    pub fn count(&self, diagnostics: &str, source: &str) {
        let mut lines = diagnostics.lines().peekable();
        while let Some(line) = lines.next() {
            let Some((code, message)) = line.split_once("[R").and_then(|(_, rest)| rest.split_once("]: "))
            else {
                continue;
            };
            let place = lines.peek().and_then(|next| next.split_once("kernels.c:"));
            let number = place.and_then(|(_, rest)| rest.split(':').next()?.parse().ok());
            let seed = number.and_then(|number| print::seed_at(source, number));
            let mut text = message.to_owned();
            while let Some(line) = lines.next_if(|line| !line.starts_with(char::is_alphabetic)) {
                text.extend(label(line).map(|label| format!(": {label}")));
            }
            let key = (format!("R{code}"), without_particulars(&text));
            self.seeds.lock().unwrap().entry(key).or_default().push(seed);
        }
    }
}

/// The words beside an underlining, which often give the reason.
fn label(line: &str) -> Option<&str> {
    let (marks, words) = line.trim_start().strip_prefix('│')?.trim_start().split_once(' ')?;
    marks.chars().all(|mark| matches!(mark, '-' | '^')).then_some(words)
}

/// Messages that differ only in their names and numbers count as one.
fn without_particulars(message: &str) -> String {
    let parts = message.split('`').enumerate().map(|(at, part)| if at % 2 == 0 { part } else { "_" });
    let mut general = String::new();
    for letter in parts.collect::<Vec<_>>().join("`").chars() {
        match letter {
            '0'..='9' if general.ends_with('#') => {}
            '0'..='9' => general.push('#'),
            _ => general.push(letter),
        }
    }
    general
}

impl fmt::Display for Remarks {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let remarks = self.seeds.lock().unwrap();
        let mut rows: Vec<_> = remarks.iter().collect();
        rows.sort_by_key(|((code, _), seeds)| (code, Reverse(seeds.len())));
        writeln!(formatter, "  total   clean  remark")?;
        let clean =
            |seeds: &Seeds| seeds.iter().flatten().filter(|&&seed| Family::of(seed) == Family::Clean).count();
        for rows in rows.chunk_by(|(a, _), (b, _)| a.0 == b.0) {
            let all: Seeds = rows.iter().flat_map(|(_, seeds)| seeds.iter().copied()).collect();
            writeln!(formatter, "{:7} {:7}  {}", all.len(), clean(&all), rows[0].0.0)?;
            for ((_, message), seeds) in rows {
                let mut examples: Vec<u64> = seeds.iter().flatten().copied().collect();
                examples.sort_by_key(|&seed| (Family::of(seed), seed));
                examples.dedup();
                examples.truncate(SEEDS_SHOWN);
                writeln!(formatter, "{:7} {:7}    {message}; seeds {examples:?}", seeds.len(), clean(seeds))?;
            }
        }
        Ok(())
    }
}
