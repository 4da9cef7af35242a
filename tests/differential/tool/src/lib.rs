//! Random kernels, built by targetdp-cc and compared bit for bit with the same kernels in sequential C.
//!
//! `generator` makes a `tree`, `print` writes it in each dialect, and `batch` builds and runs many at once
//! with the harness in `c/`. `docs/testing.md` has the commands.

mod batch;
mod generator;
mod options;
mod print;
mod random;
mod tree;
mod value;

use std::sync::Mutex;

pub use batch::Failure;
pub use options::{Options, Target};

/// One kernel as targetDP.
pub fn listing(seed: u64) -> String {
    print::listing(&generator::generate(seed))
}

/// Checks every kernel at every VVL. `report` hears of each batch as it ends: how many checks it made,
/// and which failed.
pub fn run(options: &Options, report: impl Fn(usize, &[Failure]) + Sync) -> Result<Vec<Failure>, String> {
    let seeds: Vec<u64> = (options.seed..).take(options.count).collect();
    let batches = seeds.chunks(options.batch.get());
    let work = Mutex::new(batches.flat_map(|seeds| options.vvl.iter().map(move |&vvl| (seeds, vvl))));
    let next = || work.lock().unwrap().next();
    let worker = || {
        let mut failures = Vec::new();
        while let Some((seeds, vvl)) = next() {
            let found = batch::check(options, seeds, vvl).inspect_err(|_| while next().is_some() {})?;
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
