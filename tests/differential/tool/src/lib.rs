//! Random kernels, built by targetdp-cc and compared bit for bit with the same kernels in sequential C.
//!
//! `clean` or `generator` makes a `tree`, `print` writes it in each dialect, and `batch` builds and runs many
//! at once with the harness in `c/`. `nests` writes loop nests under directives, for a harness of their own.
//! `docs/testing.md` has the commands.

mod batch;
mod clean;
mod generator;
mod nests;
mod options;
mod print;
mod random;
mod remarks;
mod tree;
mod value;

use std::sync::Mutex;

pub use batch::Failure;
pub use options::{Options, Target};
pub use remarks::Remarks;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Family {
    /// Small lattice kernels whose lanes are independent
    Clean,
    /// Larger kernels, most with something that ties the lanes together
    General,
    /// Loop nests under OpenACC's `kernels`, with and without dependences. They have seeds of their own
    Nests,
}

impl Family {
    /// The family of the kernel with this seed.
    pub fn of(seed: u64) -> Self {
        if seed.is_multiple_of(5) { Family::General } else { Family::Clean }
    }
}

fn generate(seed: u64) -> tree::Kernel {
    if Family::of(seed) == Family::Clean { clean::generate(seed) } else { generator::generate(seed) }
}

/// One kernel as targetDP, or one nest.
pub fn listing(options: &Options, seed: u64) -> String {
    if options.has_nests() { nests::listing(seed, options.target) } else { print::listing(&generate(seed)) }
}

/// The C files of one program, by name.
fn sources(options: &Options, seeds: &[u64]) -> Vec<(&'static str, String)> {
    match options.has_nests() {
        true => nests::sources(seeds, options.target),
        false => print::sources(&seeds.iter().map(|&seed| generate(seed)).collect::<Vec<_>>()),
    }
}

/// Checks every kernel. `report` hears of each batch as it ends: how many checks it made,
/// and which failed.
pub fn run(
    options: &Options,
    remarks: &Remarks,
    report: impl Fn(usize, &[Failure]) + Sync,
) -> Result<Vec<Failure>, String> {
    let seeds: Vec<u64> = options.seeds().collect();
    let batches = seeds.chunks(options.batch.get());
    let vvls = options.vvls().chunks(if options.spread { 1 } else { options.vvls().len() }).cycle();
    let work =
        Mutex::new(batches.zip(vvls).flat_map(|(seeds, vvls)| vvls.iter().map(move |&vvl| (seeds, vvl))));
    let next = || work.lock().unwrap().next();
    let worker = || {
        let mut failures = Vec::new();
        while let Some((seeds, vvl)) = next() {
            let found =
                batch::check(options, seeds, vvl, remarks).inspect_err(|_| while next().is_some() {})?;
            report(seeds.len(), &found);
            failures.extend(found);
        }
        Ok(failures)
    };
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..options.jobs().get()).map(|_| scope.spawn(worker)).collect();
        let results = workers.into_iter().map(|worker| worker.join().unwrap());
        Ok(results.collect::<Result<Vec<_>, String>>()?.into_iter().flatten().collect())
    })
}
