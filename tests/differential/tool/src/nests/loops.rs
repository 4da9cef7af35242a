//! Loops in their many spellings, and nests of them.

use super::Generator;
use super::bound::Bound;
use super::subscripts::Index;
use super::values::Value;
use crate::random::Random;

/// The parameter `steps` is from zero to this.
pub const MOST_STEPS: i64 = 3;

/// The counter of all loops at one level.
#[derive(Clone, Copy)]
pub struct Counter {
    name: &'static str,
    ty: &'static str,
    is_outside: bool,
    is_declared: bool,
}

impl Counter {
    /// There is one for each level of the deepest nest, and one for a statement's own loop.
    pub fn choose_all(random: &mut Random) -> Vec<Self> {
        let (chance_outside, chance_unusual) = (random.pick(&[0, 50, 100]), random.pick(&[0, 0, 60]));
        let choose = |name| Self {
            name,
            ty: match random.percent(chance_unusual) {
                true => random.pick(&["long", "short", "unsigned", "size_t"]),
                false => "int",
            },
            is_outside: random.percent(chance_outside),
            is_declared: false,
        };
        ["i", "j", "k", "l", "w"].into_iter().map(choose).collect()
    }

    fn is_signed(self) -> bool {
        !matches!(self.ty, "unsigned" | "size_t")
    }
}

/// A loop's header, and the values that its body sees.
struct Header {
    start: String,
    test: String,
    step: i64,
    counter: Index,
}

impl Generator {
    pub(super) fn nest(&mut self, levels: usize, is_perfect: bool) {
        let level = self.scope.counters.len();
        let limit = if self.random.percent(90) { self.limits[level] } else { self.random.pick(&self.limits) };
        self.any_loop(limit, |this| {
            if levels == 1 {
                return this.statements(1, 3);
            }
            let most_around = if is_perfect { 0 } else { 2 };
            this.statements(0, most_around);
            this.nest(levels - 1, is_perfect);
            if !is_perfect && this.random.percent(20) {
                let levels = this.random.between(1, levels - 1);
                this.nest(levels, is_perfect);
            }
            this.statements(0, most_around / 2);
        });
        let counter = self.counters[level];
        if counter.is_outside && self.random.percent(10) {
            // No loop ends further from zero.
            self.scope.values.push(Value::integer(format!("(int){}", counter.name), self.largest_size + 20));
        }
    }

    pub(super) fn time_loop(&mut self, body: impl FnOnce(&mut Self)) {
        self.block("for (int t = 0; t < steps; t++)", |this| {
            this.scope.runs *= MOST_STEPS;
            this.scope.indices.push(Index::affine("t", 0, Bound::constant(MOST_STEPS - 1)));
            this.scope.values.push(Value::integer("t", MOST_STEPS));
            body(this);
        });
    }

    /// A loop over all of `0..limit`.
    pub(super) fn plain_loop<T>(&mut self, limit: Bound, body: impl FnOnce(&mut Self) -> T) -> T {
        let header = self.upwards(0, limit, 1);
        self.write_loop(header, body)
    }

    /// A loop over some of `0..=limit`.
    pub(super) fn any_loop<T>(&mut self, limit: Bound, body: impl FnOnce(&mut Self) -> T) -> T {
        let counter = self.next_counter();
        let name = counter.name;
        let first = self.random.pick(&[0, 0, 0, 1, 1, 2]);
        // An unsigned counter must not meet a negative limit.
        let end = if counter.is_signed() { limit + self.random.pick(&[0, 0, 0, -1, -2]) } else { limit };
        let step = self.random.weighted(&[(8, 1), (1, 2), (1, 3)]);
        let header = |start: String, test: String, step, least, most| Header {
            start,
            test: format!("{name} {test}"),
            step,
            counter: Index::affine(name, least, most),
        };
        let outer = self.random.pick_where(&self.scope.counters, |_| true);
        let header = match (self.random.below(20), outer) {
            (0 | 1, _) if counter.is_signed() => {
                let test = self.random.pick(&[format!(">= {first}"), format!("> {}", first - 1)]);
                header((end + -1).to_string(), test, -step, first, end + -1)
            }
            (2, _) => header(limit.to_string(), self.random.pick(&["> 0", "!= 0"]).into(), -1, 1, limit),
            (3, _) => header("0".into(), format!("!= {limit}"), 1, 0, limit + -1),
            (4 | 5, _) => header(first.to_string(), format!("<= {end}"), step, first, end),
            (6 | 7, Some(outer)) => {
                let (relation, most) = self.random.pick(&[("<", outer.most + -1), ("<=", outer.most)]);
                let mut header = header("0".into(), format!("{relation} {}", outer.text), step, 0, most);
                header.counter.is_affine = outer.is_affine;
                header
            }
            (8, Some(outer)) => {
                let start = outer.offset(self.random.below(2) as i64);
                let mut header = header(start.text, format!("< {end}"), step, start.least, end + -1);
                header.counter.is_affine = outer.is_affine;
                header
            }
            (9, Some(outer)) if self.random.percent(50) => {
                let length = self.looked_up(&outer);
                let mut header = header("0".into(), format!("< {}", length.text), 1, 0, length.most + -1);
                header.counter.is_affine = false;
                header
            }
            _ => self.upwards(first, end, step),
        };
        self.write_loop(header, body)
    }

    fn next_counter(&self) -> Counter {
        self.counters[self.scope.counters.len()]
    }

    fn upwards(&mut self, first: i64, end: Bound, step: i64) -> Header {
        let name = self.next_counter().name;
        let test =
            if self.random.percent(95) { format!("{name} < {end}") } else { format!("{end} > {name}") };
        Header { start: first.to_string(), test, step, counter: Index::affine(name, first, end + -1) }
    }

    fn write_loop<T>(&mut self, header: Header, body: impl FnOnce(&mut Self) -> T) -> T {
        let Counter { name, ty, is_outside, is_declared } = self.next_counter();
        if is_outside && !is_declared {
            self.counters[self.scope.counters.len()].is_declared = true;
            self.declare_outside(ty, name, "7", 50);
        }
        let (sign, stride) = (if header.step < 0 { '-' } else { '+' }, header.step.abs());
        let step = match self.random.below(8) {
            0 => format!("{name} = {name} {sign} {stride}"),
            1 | 2 if stride == 1 => format!("{sign}{sign}{name}"),
            3.. if stride == 1 => format!("{name}{sign}{sign}"),
            _ => format!("{name} {sign}= {stride}"),
        };
        let declared = if is_outside { name.to_owned() } else { format!("{ty} {name}") };
        self.block(&format!("for ({declared} = {}; {}; {step})", header.start, header.test), |this| {
            this.scope.runs *= header.counter.most.at(this.largest_size).max(0) + 1;
            this.scope.counters.push(header.counter);
            body(this)
        })
    }
}
