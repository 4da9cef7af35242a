//! SplitMix64. It is written out so that a seed gives the same kernel whatever crates are updated.

pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed.wrapping_mul(0xd134_2543_de82_ef95))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }

    /// Both ends are included.
    pub fn between(&mut self, least: usize, most: usize) -> usize {
        least + self.below(most - least + 1)
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn pick_where<T: Clone>(&mut self, choices: &[T], is_fit: impl Fn(&T) -> bool) -> Option<T> {
        let fit: Vec<&T> = choices.iter().filter(|choice| is_fit(choice)).collect();
        (!fit.is_empty()).then(|| self.pick(&fit).clone())
    }

    pub fn weighted<T: Clone>(&mut self, choices: &[(usize, T)]) -> T {
        let mut remaining = self.below(choices.iter().map(|(weight, _)| weight).sum());
        for (weight, choice) in choices {
            if remaining < *weight {
                return choice.clone();
            }
            remaining -= weight;
        }
        unreachable!("the draw is below the sum of the weights")
    }
}
