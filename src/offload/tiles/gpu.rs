//! Tiles for a GPU: a block stages its operands in shared memory, and each thread keeps several sums.

use super::{Operand, Tiled, Writer, comment, element};
use crate::ir::{BinaryOp, Conversion, Expr, ExprKind, Intrinsic, Stmt, Stride, Type, constant};
use crate::offload::build::{assignment, define, when};
use crate::offload::driver::Driver;
use crate::offload::nest::Nest;

/// In each direction, for each thread.
const ELEMENTS: i128 = 4;
const STAGED_STEPS: i128 = 16;

/// Any kernel can have a block this large, and barriers need exactly the size that they were written for.
const MOST_THREADS: i128 = 256;

/// A block's threads down and across, if tiles can honour the directives' widths.
pub(super) fn block_shape(nest: &Nest, order: [usize; 2]) -> Option<[i128; 2]> {
    let given = |value: &Option<Expr>| value.as_ref().map(constant::integer_value);
    let [down, across] = order.map(|it| given(&nest.loops[it].schedule.width));
    let shape = match (down, across, given(&nest.loops[0].schedule.block_size)) {
        (Some(down), Some(across), _) => [down?, across?],
        (Some(all), None, _) | (None, Some(all), _) | (None, None, Some(all)) => {
            [all.filter(|it| it % 16 == 0)? / 16, 16]
        }
        (None, None, None) => [16, 16],
    };
    (shape.iter().all(|it| (1..=32).contains(it)) && shape[0] * shape[1] <= MOST_THREADS).then_some(shape)
}

struct Tile {
    shape: [i128; 2],
    corner: [Expr; 2],
    thread: Expr,
    /// The thread's row and column in its block.
    place: [Expr; 2],
    sums: Vec<Expr>,
}

impl Driver<'_, '_> {
    pub(super) fn tiles_for_gpu(&mut self, tiled: &Tiled, shape: [i128; 2]) -> Vec<Stmt> {
        let (mut writer, span, mut host, mut body) =
            (Writer { program: self.lowering.program, tiled }, tiled.span, Vec::new(), Vec::new());
        let (threads, size, tiling) =
            (writer.number(shape[0] * shape[1]), shape.map(|it| it * ELEMENTS), tiled.tiling);
        let site = writer.program.add_variable("site", writer.program.long_type(), span);
        let [number, thread] = [BinaryOp::Divide, BinaryOp::Remainder]
            .map(|it| writer.program.calculate(writer.program.variable(site, span), it, threads.clone()));
        let (count, corner) = writer.tiles(&mut host, size, number, &mut body);
        let thread = writer.small(&mut body, "thread", thread);
        let place = [("down", BinaryOp::Divide), ("across", BinaryOp::Remainder)].map(|(name, it)| {
            writer.small(&mut body, name, thread.clone().binary(it, writer.number(shape[1])))
        });
        let sums = writer
            .carried_types()
            .iter()
            .map(|(name, ty)| writer.array(&mut body, &format!("{name}s"), ty, &[ELEMENTS, ELEMENTS]))
            .collect();
        let tile = Tile { shape, corner, thread, place, sums };
        comment(
            &mut body[0],
            "/* A block of threads takes a tile, and stages its operands in shared memory. */",
        );
        let mut stages = Vec::new();
        for operand in &tiling.operands {
            // The spare column spreads a column's elements over the banks.
            let stage = writer.array(
                &mut body,
                ["staged_rows", "staged_columns"][operand.side],
                &operand.read.ty,
                &[STAGED_STEPS, size[operand.side] + ELEMENTS],
            );
            stage
                .as_variable()
                .into_iter()
                .for_each(|it| writer.program.variables[it].attributes.is_shared = true);
            stages.push(stage);
        }

        body.push(writer.own_elements(&tile, |writer, places, _, [row, column]| {
            let mut statements: Vec<Stmt> =
                places.iter().map(|it| assignment(it.clone(), writer.number(0))).collect();
            statements
                .push(writer.if_inside([&row, &column], writer.carrying(&places, tiling.before.clone())));
            statements
        }));
        let barrier = || {
            Stmt::expression(Expr::new(
                ExprKind::Intrinsic(Intrinsic::Barrier, Vec::new()),
                Type::void(),
                span,
            ))
        };
        body.push(writer.repeat(
            "first_step",
            [tiled.depth_count.clone(), writer.number(STAGED_STEPS)],
            None,
            |writer, first| {
                let mut statements = Vec::new();
                let steps =
                    writer.remaining(&mut statements, "steps", &tiled.depth_count, &first, STAGED_STEPS);
                statements.extend(
                    tiling
                        .operands
                        .iter()
                        .zip(&stages)
                        .map(|(operand, stage)| writer.fill(&tile, operand, stage, [&first, &steps]))
                        .collect::<Vec<_>>(),
                );
                let [whole, part] = [(writer.number(STAGED_STEPS), "unroll"), (steps.clone(), "unroll 1")]
                    .map(|(count, pragma)| {
                        vec![writer.times("step", count, Some(pragma), |writer, step| {
                            vec![writer.own_elements(&tile, |writer, places, lines, [row, column]| {
                                let values: Vec<Expr> = tiling
                                    .operands
                                    .iter()
                                    .zip(&stages)
                                    .map(|(it, stage)| element(stage, &[&step, &lines[it.side]]))
                                    .collect();
                                vec![writer.step(
                                    &places,
                                    &values,
                                    [&row, &column, &writer.at(&first, &step, 1)],
                                )]
                            })]
                        })]
                    });
                statements.extend([
                    barrier(),
                    when(writer.less(&steps, &writer.number(STAGED_STEPS)), part, Some(whole)),
                    barrier(),
                ]);
                statements
            },
        ));
        body.push(writer.own_elements(&tile, |writer, places, _, [row, column]| {
            vec![writer.if_inside([&row, &column], writer.carrying(&places, tiling.after.clone()))]
        }));
        let extent =
            writer.program.widened(writer.program.calculate(count, BinaryOp::Multiply, threads.clone()));
        self.say(
            span,
            format!("#pragma acc loop gang, vector({}x{}) tile({}x{})", shape[0], shape[1], size[0], size[1]),
        );
        host.push(self.lowering.runtime_statement("tdp_use_block_size", vec![threads], span));
        host.push(self.entry("loop", site, extent, Stride::Site, body, span).1);
        host
    }
}

impl Writer<'_> {
    /// Positions within a block are cheaper as `int`.
    fn small(&mut self, statements: &mut Vec<Stmt>, name: &str, value: Expr) -> Expr {
        let int = self.program.machine.int();
        let value = if value.ty.matches(&int) { value } else { value.convert(Conversion::Cast, int.clone()) };
        define(self.program, statements, name, int.constant(), value)
    }

    fn scaled(&self, index: &Expr, scale: i128, offset: &Expr) -> Expr {
        index.clone().binary(BinaryOp::Multiply, self.number(scale)).binary(BinaryOp::Add, offset.clone())
    }

    /// The body gets an element's sums, its place in the tile, and the iterations that it stands for.
    fn own_elements(
        &mut self,
        tile: &Tile,
        body: impl FnOnce(&mut Self, Vec<Expr>, [Expr; 2], [Expr; 2]) -> Vec<Stmt>,
    ) -> Stmt {
        self.times("row", self.number(ELEMENTS), Some("unroll"), |this, row| {
            vec![this.times("column", this.number(ELEMENTS), Some("unroll"), |this, column| {
                // A thread's elements are neighbours, so that it reads four staged numbers at once.
                let lines = [
                    this.scaled(&tile.place[0], ELEMENTS, &row),
                    this.scaled(&tile.place[1], ELEMENTS, &column),
                ];
                let iterations = [0, 1].map(|side| this.at(&tile.corner[side], &lines[side], 1));
                body(
                    this,
                    tile.sums.iter().map(|it| element(it, &[&row, &column])).collect(),
                    lines,
                    iterations,
                )
            })]
        })
    }

    fn if_inside(&self, [row, column]: [&Expr; 2], code: Vec<Stmt>) -> Stmt {
        let is_inside = self.program.both(
            Some(self.less(row, &self.tiled.axes[0].count)),
            self.less(column, &self.tiled.axes[1].count),
        );
        when(is_inside, vec![self.with_counters([Some(row), Some(column), None], code)], None)
    }

    /// Neighbouring threads read neighbouring numbers.
    fn fill(&mut self, tile: &Tile, operand: &Operand, stage: &Expr, [first, steps]: [&Expr; 2]) -> Stmt {
        let (side, threads) = (operand.side, tile.shape[0] * tile.shape[1]);
        let width = tile.shape[side] * ELEMENTS;
        self.times(
            "round",
            self.number((width * STAGED_STEPS + threads - 1) / threads),
            Some("unroll"),
            |this, round| {
                let mut statements = Vec::new();
                let position =
                    this.small(&mut statements, "position", this.scaled(&round, threads, &tile.thread));
                let fastest = this.number(if operand.is_along_depth { STAGED_STEPS } else { width });
                let [slow, fast] = [BinaryOp::Divide, BinaryOp::Remainder]
                    .map(|it| position.clone().binary(it, fastest.clone()));
                let (line, step) = if operand.is_along_depth { (slow, fast) } else { (fast, slow) };
                let (line, step) =
                    (this.small(&mut statements, "line", line), this.small(&mut statements, "step", step));
                let (place, iteration) =
                    (element(stage, &[&step, &line]), this.at(&tile.corner[side], &line, 1));
                let exists = this
                    .program
                    .both(Some(this.less(&iteration, &this.tiled.axes[side].count)), this.less(&step, steps));
                let copy = when(
                    exists,
                    vec![this.stage(operand, place.clone(), &iteration, &this.at(first, &step, 1))],
                    Some(vec![assignment(place, this.number(0))]),
                );
                let is_needed = if width * STAGED_STEPS % threads == 0 {
                    this.number(1)
                } else {
                    this.less(&position, &this.number(width * STAGED_STEPS))
                };
                statements.push(when(is_needed, vec![copy], None));
                statements
            },
        )
    }
}
