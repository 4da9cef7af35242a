//! Decides what to run next, and which settings win. It knows nothing of processes.

use super::settings::{Change, Settings};
use super::statistics::{is_faster, least, median};
use crate::driver::report::Result;

/// After this many runs, a contender whose best time is this much longer than the best of all drops out.
const SCREENING_RUNS: usize = 2;
const HOPELESS: f64 = 1.3;

/// The chance that luck wins a heat, and that it then also passes the final.
const HEAT_RISK: f64 = 0.05;
const FINAL_RISK: f64 = 0.01;

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// The build gave the very program of these settings.
    SameAs(Settings),
    /// A few words for the table, and the evidence.
    Failed(&'static str, String),
}

pub struct Timing {
    pub time: f64,
    /// The largest relative difference of a number from the default's.
    pub rounding: f64,
}

pub trait Bench {
    fn build(&mut self, settings: &Settings) -> Result<Option<Fault>>;
    fn time(&mut self, settings: &Settings) -> Result<std::result::Result<Timing, Fault>>;
    /// Says that so many builds and runs are about to start, at most, and what is known by now.
    fn expect(&mut self, steps: usize, trials: &[Trial]);
}

pub struct Trial {
    pub settings: Settings,
    pub times: Vec<f64>,
    /// Over the default's. It comes from runs side by side, since the machine's load may change between heats.
    pub speed: Option<f64>,
    pub rounding: f64,
    pub fault: Option<Fault>,
}

pub struct Outcome {
    /// The first is the default.
    pub trials: Vec<Trial>,
    /// The best of the heats, unless that is the default.
    pub finalist: Option<Finalist>,
}

pub struct Finalist {
    pub settings: Settings,
    /// In the final alone, since the runs that chose it flatter it.
    pub gain: f64,
    pub is_confirmed: bool,
}

pub fn search(bench: &mut impl Bench, heats: &[Vec<Change>], runs: usize) -> Result<Outcome> {
    let mut search = Search { bench, runs, trials: Vec::new() };
    let default = search.enter(Settings::default());
    search.trials[default].speed = Some(1.0);
    let mut best = default;
    for heat in heats {
        let mut changes: Vec<&Change> = heat.iter().collect();
        // Changes that each beat the best may add up, so they are tried again on top of the winner.
        while !changes.is_empty() {
            let winners = search.heat(best, &changes)?;
            best = winners.first().map_or(best, |winner| winner.0);
            changes = winners.iter().skip(1).map(|winner| winner.1).collect();
        }
    }
    let mut finalist = None;
    if best != default || search.trials[default].times.is_empty() {
        let entrants = if best == default { vec![default] } else { vec![default, best] };
        if let [(_, theirs), (_, ours)] = &search.race(entrants, false)?[..] {
            let (gain, is_confirmed) = (median(theirs) / median(ours), is_faster(ours, theirs, FINAL_RISK));
            finalist = Some(Finalist { settings: search.trials[best].settings.clone(), gain, is_confirmed });
        }
    }
    Ok(Outcome { trials: search.trials, finalist })
}

struct Search<'a, B> {
    bench: &'a mut B,
    runs: usize,
    trials: Vec<Trial>,
}

impl<B: Bench> Search<'_, B> {
    fn enter(&mut self, settings: Settings) -> usize {
        self.trials.push(Trial { settings, times: Vec::new(), speed: None, rounding: 0.0, fault: None });
        self.trials.len() - 1
    }

    /// The trials that beat `best`, with their changes, the fastest first.
    fn heat<'c>(&mut self, best: usize, changes: &[&'c Change]) -> Result<Vec<(usize, &'c Change)>> {
        let mut entrants = Vec::new();
        for (position, &change) in changes.iter().enumerate() {
            let settings = self.trials[best].settings.with(change);
            if self.trials.iter().all(|trial| trial.settings != settings) {
                let steps =
                    changes.len() - position + (changes.len() - position + entrants.len() + 1) * self.runs;
                self.bench.expect(steps, &self.trials);
                let (fault, trial) = (self.bench.build(&settings)?, self.enter(settings));
                entrants.extend(fault.is_none().then_some((trial, change)));
                self.trials[trial].fault = fault;
            }
        }
        if entrants.is_empty() {
            return Ok(Vec::new());
        }
        let mut finishers =
            self.race([best].into_iter().chain(entrants.iter().map(|it| it.0)).collect(), true)?;
        // If the best has failed at last, there is nothing to compare with.
        let Some((_, theirs)) = finishers.iter().find(|it| it.0 == best).cloned() else {
            return Ok(Vec::new());
        };
        finishers.retain(|(_, ours)| is_faster(ours, &theirs, HEAT_RISK));
        finishers.sort_by(|a, b| median(&a.1).total_cmp(&median(&b.1)));
        Ok(finishers
            .iter()
            .filter_map(|(trial, _)| entrants.iter().find(|it| it.0 == *trial).copied())
            .collect())
    }

    /// Runs them in turns, so that a change in the machine's load meets all alike. The first never drops out for
    /// being slow. Gives the times of those that finish.
    fn race(&mut self, entrants: Vec<usize>, screens: bool) -> Result<Vec<(usize, Vec<f64>)>> {
        let first = entrants[0];
        let mut running: Vec<(usize, Vec<f64>)> =
            entrants.into_iter().map(|trial| (trial, Vec::new())).collect();
        for round in 0..self.runs {
            running.retain(|(trial, _)| self.trials[*trial].fault.is_none());
            if screens && round == SCREENING_RUNS {
                let best = running.iter().map(|(_, times)| least(times)).fold(f64::INFINITY, f64::min);
                running.retain(|(trial, times)| *trial == first || least(times) <= HOPELESS * best);
            }
            let count = running.len();
            for turn in 0..count {
                self.bench.expect((self.runs - round) * count - turn, &self.trials);
                // Nor does any always follow the same one.
                let (trial, times) = &mut running[if round % 2 == 0 { turn } else { count - 1 - turn }];
                let trial = &mut self.trials[*trial];
                match self.bench.time(&trial.settings)? {
                    Ok(Timing { time, rounding }) => {
                        times.push(time);
                        trial.times.push(time);
                        trial.rounding = trial.rounding.max(rounding);
                    }
                    Err(fault) => trial.fault = Some(fault),
                }
            }
            if let [(leader, theirs), rest @ ..] = &running[..]
                && let Some(speed) =
                    self.trials[first].speed.filter(|_| *leader == first && !theirs.is_empty())
            {
                for (trial, ours) in rest.iter().filter(|(_, ours)| !ours.is_empty()) {
                    self.trials[*trial].speed = Some(speed * median(theirs) / median(ours));
                }
            }
        }
        running.retain(|(trial, _)| self.trials[*trial].fault.is_none());
        Ok(running)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::Rng;
    use proptest::test_runner::{RngAlgorithm, TestRng};

    use super::*;
    use crate::Optimisation::{Pairs, Prefetch, Stages};

    /// A machine whose times have noise of up to `noise`, and now and then double.
    struct Simulation<F> {
        random: TestRng,
        noise: f64,
        true_time: F,
    }

    impl<F: FnMut(&Settings) -> Option<f64>> Bench for Simulation<F> {
        fn build(&mut self, _: &Settings) -> Result<Option<Fault>> {
            Ok(None)
        }

        fn time(&mut self, settings: &Settings) -> Result<std::result::Result<Timing, Fault>> {
            let mut draw = || f64::from(self.random.next_u32()) / f64::from(u32::MAX);
            let factor = (1.0 + self.noise * draw()) * if draw() < self.noise / 4.0 { 2.0 } else { 1.0 };
            let timing = (self.true_time)(settings).map(|time| Timing { time: time * factor, rounding: 0.0 });
            Ok(timing.ok_or(Fault::Failed("crashed", String::new())))
        }

        fn expect(&mut self, _: usize, _: &[Trial]) {}
    }

    fn recommended(seed: u8, noise: f64, true_time: impl FnMut(&Settings) -> Option<f64>) -> Option<String> {
        let chunks = [2, 4, 8, 16].map(|vvl| Change::Chunks { vvl: Some(vvl), has_vectors: true });
        let heats = [chunks.into(), [Pairs, Stages, Prefetch].map(Change::Without).into()];
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        let outcome = search(&mut Simulation { random, noise, true_time }, &heats, 5).unwrap();
        outcome.finalist.filter(|it| it.is_confirmed).map(|it| it.settings.to_string())
    }

    #[test]
    fn noise_alone_is_almost_never_recommended() {
        let count = (0..=255).filter_map(|seed| recommended(seed, 0.3, |_| Some(1.0))).count();
        assert!(count <= 2, "{count} of 256");
    }

    #[test]
    fn gains_are_found_and_added_up() {
        let true_time = |Settings { build, .. }: &Settings| {
            let gains =
                [build.vvl == Some(8), build.without.contains(&Pairs), build.without.contains(&Prefetch)];
            Some(gains.iter().map(|&has| if has { 0.8 } else { 1.0 }).product())
        };
        let is_right = |&seed: &u8| {
            recommended(seed, 0.015, true_time).as_deref() == Some("--vvl=8 --without=pairs,prefetch")
        };
        assert!((0..100).filter(is_right).count() >= 90);
    }

    #[test]
    fn settings_that_fail_even_once_are_not_recommended() {
        for failing_run in 1..=12 {
            let mut runs = 0;
            let true_time = |settings: &Settings| match settings.to_string().as_str() {
                "--vvl=4" => {
                    runs += 1;
                    (runs != failing_run).then_some(0.5)
                }
                _ => Some(1.0),
            };
            assert_eq!(recommended(0, 0.0, true_time), None, "run {failing_run}");
        }
    }
}
