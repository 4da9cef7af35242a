//! Tells a gain from noise, with no assumption about the shape of the noise.

/// A smaller gain is not worth a flag, however sure it is.
const LEAST_GAIN: f64 = 1.02;

pub fn median(times: &[f64]) -> f64 {
    let mut sorted = times.to_vec();
    sorted.sort_by(f64::total_cmp);
    (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2.0
}

pub fn least(times: &[f64]) -> f64 {
    times.iter().copied().fold(f64::INFINITY, f64::min)
}

/// Half the range, as a share of the median.
pub fn spread(times: &[f64]) -> f64 {
    let most = times.iter().copied().fold(0.0, f64::max);
    (most - least(times)) / 2.0 / median(times)
}

/// Whether `ours` are shorter by enough, and luck would order the times so with a chance of at most `risk`.
pub fn is_faster(ours: &[f64], theirs: &[f64], risk: f64) -> bool {
    let losses = ours.iter().map(|our| theirs.iter().filter(|&their| our >= their).count()).sum();
    median(ours) * LEAST_GAIN <= median(theirs) && chance_of_at_most(losses, ours.len(), theirs.len()) <= risk
}

/// Mann and Whitney's exact test: the share of all orders of `m` and `n` times with at most so many losing pairs.
fn chance_of_at_most(losses: usize, m: usize, n: usize) -> f64 {
    // The orders with each number of losses are the coefficients of a Gaussian binomial.
    let mut orders = vec![0i128; m * n + 1];
    orders[0] = 1;
    for i in 1..=m {
        (n + i..orders.len()).rev().for_each(|k| orders[k] -= orders[k - n - i]);
        (i..orders.len()).for_each(|k| orders[k] += orders[k - i]);
    }
    orders[..=losses].iter().sum::<i128>() as f64 / orders.iter().sum::<i128>() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chances_are_those_of_counting_all_orders() {
        for (m, n) in [(1, 1), (2, 5), (5, 5), (6, 4)] {
            let orders = (0u32..1 << (m + n)).filter(|ours| ours.count_ones() == m);
            let losses_of = |ours: u32| {
                let places = (0..m + n).filter(move |place| ours >> place & 1 == 1);
                places.map(|place| (!ours & ((1 << place) - 1)).count_ones()).sum::<u32>()
            };
            let all: Vec<u32> = orders.map(losses_of).collect();
            for losses in 0..=m * n {
                let share = all.iter().filter(|&&it| it <= losses).count() as f64 / all.len() as f64;
                assert_eq!(chance_of_at_most(losses as usize, m as usize, n as usize), share);
            }
        }
    }

    #[test]
    fn a_gain_must_be_both_sure_and_large() {
        let theirs = [1.0, 1.01, 1.02, 1.03, 1.04];
        assert!(is_faster(&[0.9; 5], &theirs, 0.01));
        assert!(!is_faster(&[0.9, 0.9, 0.9, 1.1, 1.1], &theirs, 0.01));
        assert!(!is_faster(&[0.99; 5], &[1.0; 5], 0.01));
    }
}
