//! Rough costs, to decide whether vectors pay, how often to copy the code, and when threads pay.

use rustc_hash::FxHashSet;

use super::{Action, Graph, Level, Live, Mask, Obstacle, Op, Step, Value, remedies};
use crate::ir::BinaryOp;
use crate::source::Span;

const CALL: u64 = 30;
const DIVISION: u64 = 10;

/// The time that gcc takes grows with the square of each.
const LARGEST: u64 = 12_000;
const MOST_GATHERS: usize = 256;
const MOST_DECISIONS: usize = 1500;

/// All are in instructions, with each loop's body counted once.
pub struct Cost {
    /// Of one vector.
    pub vector: u64,
    /// Of as many sites, one after another.
    pub scalar: u64,
    /// The accesses that take each lane apart.
    gathers: usize,
    /// What all lanes share.
    uniform: u64,
    /// In all its masks.
    decisions: usize,
    /// Whether it has loops or calls, which may take any time.
    pub is_bounded: bool,
    /// What a site moves to and from memory that no neighbour has moved.
    pub bytes: u64,
}

impl Cost {
    /// `saves_divisions` makes up for gathers.
    pub fn check(&self, graph: &mut Graph, saves_divisions: bool, span: Span) -> Result<(), Obstacle> {
        let (what, remedy) = match () {
            _ if !graph.masks.lift_limit() || self.decisions > MOST_DECISIONS => {
                ("too many conditions", remedies::SMALLER)
            }
            _ if self.vector + self.uniform > LARGEST || self.gathers > MOST_GATHERS => {
                ("its size", remedies::SMALLER)
            }
            _ if self.vector > self.scalar && !saves_divisions => (
                "accesses or calls that each lane makes apart, which vectors would make slower",
                remedies::FEWER_GATHERS,
            ),
            _ => return Ok(()),
        };
        Err(Obstacle::new(what, remedy, span))
    }

    pub fn of(graph: &Graph, steps: &[Step], lanes: u8) -> Self {
        let lanes = u64::from(lanes);
        let live = Live::of(graph, steps).values;
        let chosen =
            |&value: &Value| if let Op::Select(mask, ..) = graph[value].op { Some(mask) } else { None };
        let mut masks: Vec<Mask> = live.iter().filter_map(chosen).collect();
        Step::walk(steps, &mut |step| masks.push(step.mask));
        let uniform = live.iter().filter(|&&value| !graph.varies(value)).count() as u64;
        let decisions = graph.masks.decisions(masks).len();
        let mut cost =
            Self { vector: 0, scalar: 0, gathers: 0, uniform, decisions, is_bounded: true, bytes: 0 };
        let mut add = |vector: u64, site: u64| {
            (cost.vector, cost.scalar) = (cost.vector + vector, cost.scalar + site * lanes)
        };
        for &value in live.iter().filter(|&&value| graph.varies(value)) {
            match &graph[value].op {
                Op::Defined(_) | Op::Lane => {}
                Op::Sum { polynomial, .. } => {
                    add(polynomial.terms().len() as u64, polynomial.terms().len() as u64)
                }
                Op::Maths(..) => add(CALL, CALL),
                Op::Binary(BinaryOp::Divide, ..) => add(DIVISION, DIVISION),
                _ => add(1, 1),
            }
        }
        let (mut bytes, mut seen, mut is_bounded) = (0, FxHashSet::default(), true);
        let mut gathers = 0;
        Step::walk(steps, &mut |step| {
            is_bounded &= !matches!(step.action, Action::Call(_) | Action::Loop(_));
            match step.access() {
                Some(access) if access.is_contiguous(graph) || graph.level(&access.address) < Level::Lane => {
                    add(1, 1)
                }
                Some(access) => {
                    gathers += 1;
                    add(2 * lanes * (access.bytes(graph) as u64).div_ceil(16), access.values.len() as u64);
                }
                None if let Action::Call(call) = &step.action => {
                    add(if call.shapes.is_some() { CALL } else { lanes * (CALL + 4) }, CALL);
                }
                None => {}
            }
            if let Some(access) =
                step.access().filter(|it| graph.level(&it.address) == Level::Lane && !it.is_scratch(graph))
            {
                // A stencil's neighbours count once, as far as their addresses show it.
                let key = (
                    step.has_effect(),
                    if access.is_contiguous(graph) { access.stream() } else { access.address.clone() },
                );
                bytes += if seen.insert(key) { access.bytes(graph) as u64 } else { 0 };
            }
        });
        Self { bytes, is_bounded, gathers, ..cost }
    }
}
