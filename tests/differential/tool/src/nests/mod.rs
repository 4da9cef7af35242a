//! Loop nests under `#pragma acc kernels`, with and without dependences. The same text is built twice, and the
//! host compiler's build, which skips the directives, says what it means.
//!
//! Two rules keep a nest defined and exact. Every number is whole and at most `values::EXACT`, so that sums
//! come out the same in any order and type. Every subscript has a known range, and arrays grow to hold it.

mod arrays;
mod bound;
mod loops;
mod print;
mod product;
mod reductions;
mod statements;
mod subscripts;
mod values;

use arrays::{Array, Element};
use bound::Bound;
use loops::Counter;
pub use print::{listing, sources};
use subscripts::Index;
use values::{Place, Storage, Value};

use crate::random::Random;

/// The largest size for each depth. Each gives enough iterations for threads to be worth starting.
const LARGEST_SIZES: [i64; 4] = [30_000, 200, 34, 13];

/// What a statement can use.
#[derive(Clone)]
struct Scope {
    /// The counters of the enclosing loops, outermost first, but for a time loop's.
    counters: Vec<Index>,
    /// Other variables that may be subscripts.
    indices: Vec<Index>,
    values: Vec<Value>,
    /// Those that earlier statements have written.
    elements: Vec<Element>,
    /// How often a statement here may run.
    runs: i64,
}

struct Generator {
    random: Random,
    seed: u64,
    /// Whether the target has its own memory, so that some data needs clauses.
    has_own_memory: bool,
    /// The chance, in percent, of each thing that may carry a dependence.
    daring: usize,
    depth: usize,
    /// No size is larger.
    largest_size: i64,
    /// Where the loops of each level usually end.
    limits: Vec<Bound>,
    counters: Vec<Counter>,
    scope: Scope,
    /// Counts the outermost nests.
    nest_number: usize,
    arrays: Vec<Array>,
    storages: Vec<Storage>,
    /// Those that any statement may read or write.
    scalars: Vec<Place>,
    /// Reductions, for the statements after their nest to read.
    results: Vec<Value>,
    names: usize,
    /// The lines before the function, before the region, in it and after it.
    helpers: Vec<String>,
    declarations: Vec<String>,
    region: Vec<String>,
    endings: Vec<String>,
    indentation: usize,
}

/// One nest's function, and the function that makes its arguments.
fn generate(seed: u64, has_own_memory: bool) -> String {
    let mut generator = Generator::new(seed, has_own_memory);
    if generator.random.percent(12) {
        generator.matrix_product();
    } else {
        generator.region_parts(true);
    }
    generator.text()
}

impl Generator {
    fn new(seed: u64, has_own_memory: bool) -> Self {
        let mut random = Random::new(seed);
        let depth = random.weighted(&[(3, 1), (5, 2), (3, 3), (1, 4)]);
        let largest_size = LARGEST_SIZES[depth - 1];
        let is_square = random.percent(30);
        let limit = |level: usize| match random.percent(15) {
            true => Bound::constant(random.between(1, largest_size as usize) as i64),
            false => Bound::size(if is_square { 0 } else { level % 3 }),
        };
        Self {
            limits: (0..depth).map(limit).collect(),
            counters: Counter::choose_all(&mut random),
            daring: random.pick(&[0, 0, 5, 10, 25, 50]),
            random,
            seed,
            has_own_memory,
            depth,
            largest_size,
            scope: Scope { counters: vec![], indices: vec![], values: vec![], elements: vec![], runs: 1 },
            nest_number: 0,
            arrays: Vec::new(),
            storages: Vec::new(),
            scalars: Vec::new(),
            results: Vec::new(),
            names: 0,
            helpers: Vec::new(),
            declarations: Vec::new(),
            region: Vec::new(),
            endings: Vec::new(),
            indentation: 0,
        }
    }

    /// Nests, and what stands between them.
    fn region_parts(&mut self, may_branch: bool) {
        for part in 0..self.random.weighted(&[(6, 1), (3, 2), (1, 3)]) {
            if self.random.percent(if part == 0 { 10 } else { 40 }) {
                self.statement_between_nests();
            }
            match self.random.below(12) {
                0 if may_branch => self.time_loop(|this| this.region_parts(false)),
                1 if may_branch => {
                    let condition = self.condition();
                    self.block(&format!("if ({condition})"), Self::outermost_nest);
                    if self.random.percent(50) {
                        self.block("else", Self::outermost_nest);
                    }
                }
                _ => self.outermost_nest(),
            }
        }
        if self.random.percent(15) {
            self.statement_between_nests();
        }
    }

    fn outermost_nest(&mut self) {
        self.nest_number += 1;
        let levels = if self.random.percent(80) { self.depth } else { self.random.between(1, self.depth) };
        let is_perfect = self.random.percent(60);
        self.nest(levels, is_perfect);
        self.scope.values.append(&mut self.results);
        self.nest_number += 1;
    }

    fn dares(&mut self) -> bool {
        self.random.percent(self.daring)
    }

    fn fresh_name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// A name for file scope, which the other nests of a program share.
    fn global_name(&mut self, stem: &str) -> String {
        format!("{}_{}", self.fresh_name(stem), self.seed)
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.region.push(format!("{}{}", "  ".repeat(self.indentation), text.as_ref()));
    }

    /// Forgets afterwards what `work` adds to the scope.
    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let result = work(self);
        self.scope = outer;
        result
    }

    fn block<T>(&mut self, heading: &str, body: impl FnOnce(&mut Self) -> T) -> T {
        self.line(format!("{heading} {{"));
        self.indentation += 1;
        let result = self.scoped(body);
        self.indentation -= 1;
        self.line("}");
        result
    }

    /// Declares a variable before the region. Most are read after it.
    fn declare_outside(&mut self, ty: &str, name: &str, initial: &str, chance_of_use: usize) {
        self.declarations.push(format!("{ty} {name} = {initial};"));
        if self.random.percent(chance_of_use) {
            self.endings.push(format!("KEEP({name});"));
        }
    }

    /// Sets a new variable, which is declared here or before the region.
    fn define(&mut self, ty: &str, name: &str, value: &str) {
        if self.random.percent(50) {
            self.line(format!("{ty} {name} = {value};"));
        } else {
            self.declare_outside(ty, name, "0", 40);
            self.line(format!("{name} = {value};"));
        }
    }
}
