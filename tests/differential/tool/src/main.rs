//! The differential test as a command, for long runs and for replaying a failure.

use std::env;
use std::io::Write;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::Parser;
use differential::{Options, Remarks};

fn main() -> ExitCode {
    let mut options = Options::parse();
    if options.print {
        let mut listings = options.seeds().map(|seed| differential::listing(&options, seed));
        // A reader that stops early, such as head, is no error.
        let _ = listings.try_for_each(|listing| std::io::stdout().write_all(listing.as_bytes()));
        return ExitCode::SUCCESS;
    }
    let executor = env::var("TARGETDP_EXECUTOR_COMMAND").map(|command| format!("{command} run "));
    options.invocation = executor.unwrap_or_default() + &env::args().next().unwrap_or_default();

    let (total, done) = (options.checks(), AtomicUsize::new(0));
    let remarks = Remarks::default();
    let outcome = differential::run(&options, &remarks, |checks, failures| {
        failures.iter().for_each(|failure| println!("{failure}"));
        eprintln!("{} of {total}", done.fetch_add(checks, Ordering::Relaxed) + checks);
    });
    match outcome {
        Ok(failures) => {
            if options.remarks {
                print!("{remarks}");
            }
            if options.has_nests() {
                let parallel = remarks.parallel_nests();
                println!(
                    "{parallel} of {total} nests have a parallel loop ({}%)",
                    100 * parallel / total.max(1)
                );
            }
            println!("{} passed, {} failed", total - failures.len(), failures.len());
            ExitCode::from(u8::from(!failures.is_empty()))
        }
        Err(error) => {
            eprintln!("differential: {error}");
            ExitCode::from(2)
        }
    }
}
