//! Tiles for a CPU: operands are packed into panels that stay in the cache, and a small block of sums in registers.

use super::{Operand, Tiled, Writer, comment, element};
use crate::ir::{BinaryOp, Expr, Stmt, Stride, layout};
use crate::offload::build::{assignment, block, define, when};
use crate::offload::driver::Driver;

/// Six rows of two vectors, with their operands, fill AVX2's sixteen registers.
const BLOCK_ROWS: i128 = 6;
const VECTOR_BYTES: i128 = 32;

/// A tile's sums and panels then take about as much as a core's second cache holds.
const TILE_ROWS: i128 = 144;
const BLOCKS_ACROSS: i128 = 16;
const PANEL_STEPS: i128 = 128;

/// One tile's variables.
struct Tile {
    corner: [Expr; 2],
    /// Its rows and columns that exist.
    extent: [Expr; 2],
    /// The rows and columns in a block.
    block: [i128; 2],
    lanes: i128,
    sums: Vec<Expr>,
    panels: Vec<Expr>,
}

impl Driver<'_, '_> {
    pub(super) fn tiles_for_cores(&mut self, tiled: &Tiled) -> Vec<Stmt> {
        let is_clang = self.lowering.input.source.macros.predefined("__clang__").is_some();
        let (mut writer, span, mut host, mut body) =
            (Writer { program: self.lowering.program, tiled }, tiled.span, Vec::new(), Vec::new());
        let (carried, operands) = (writer.carried_types(), &tiled.tiling.operands);
        let types = carried.iter().map(|it| &it.1).chain(operands.iter().map(|it| &it.read.ty));
        let lanes = VECTOR_BYTES
            / types
                .filter_map(|it| layout::of(writer.program, it))
                .map(|it| it.size.max(4).into())
                .max()
                .unwrap_or(8);
        let block = [BLOCK_ROWS / carried.len() as i128, 2 * lanes];
        let size = [TILE_ROWS, BLOCKS_ACROSS * block[1]];
        let number = writer.program.add_variable("tile", writer.program.long_type(), span);
        let (count, corner) = writer.tiles(&mut host, size, writer.program.variable(number, span), &mut body);
        let extent = [0, 1].map(|side| {
            writer.remaining(
                &mut body,
                ["rows", "columns"][side],
                &tiled.axes[side].count,
                &corner[side],
                size[side],
            )
        });
        let sums = carried
            .iter()
            .map(|(name, ty)| writer.array(&mut body, &format!("{name}_tile"), ty, &size))
            .collect();
        let panel = |it: &Operand| {
            writer.array(
                &mut body,
                ["row_panel", "column_panel"][it.side],
                &it.read.ty,
                &[size[it.side] / block[it.side], PANEL_STEPS, block[it.side]],
            )
        };
        let tile = Tile { corner, extent, block, lanes, sums, panels: operands.iter().map(panel).collect() };

        comment(
            &mut body[0],
            "/* A tile: its operands are packed into panels, and blocks of its sums stay in registers. */",
        );
        body.push(writer.start(&tile));
        body.push(writer.repeat(
            "first_step",
            [tiled.depth_count.clone(), writer.number(PANEL_STEPS)],
            None,
            |writer, first| {
                let mut statements = Vec::new();
                let steps =
                    writer.remaining(&mut statements, "steps", &tiled.depth_count, &first, PANEL_STEPS);
                statements.extend(
                    operands
                        .iter()
                        .zip(&tile.panels)
                        .map(|(operand, panel)| writer.pack(&tile, operand, panel, [&first, &steps]))
                        .collect::<Vec<_>>(),
                );
                statements.push(writer.each_block(&tile, 1, |writer, across| {
                    vec![writer.each_block(&tile, 0, |writer, down| {
                        writer.multiply(&tile, [&down, &across], [&first, &steps], is_clang)
                    })]
                }));
                statements
            },
        ));
        body.push(writer.each_element(&tile, tile.extent.clone(), |writer, places, iterations| {
            vec![writer.with_counters(
                [Some(&iterations[0]), Some(&iterations[1]), None],
                writer.carrying(&places, tiled.tiling.after.clone()),
            )]
        }));
        host.push(self.entry("loop", number, count, Stride::Task, body, span).1);
        host
    }
}

impl Writer<'_> {
    fn blocks(&self, tile: &Tile, side: usize) -> Expr {
        let rounded = self.program.calculate(
            tile.extent[side].clone(),
            BinaryOp::Add,
            self.number(tile.block[side] - 1),
        );
        self.program.calculate(rounded, BinaryOp::Divide, self.number(tile.block[side]))
    }

    fn each_block(
        &mut self,
        tile: &Tile,
        side: usize,
        body: impl FnOnce(&mut Self, Expr) -> Vec<Stmt>,
    ) -> Stmt {
        self.times(["block_row", "block_column"][side], self.blocks(tile, side), None, body)
    }

    /// The body gets an element's sums, and the iterations of the two loops that it stands for.
    fn each_element(
        &mut self,
        tile: &Tile,
        [rows, columns]: [Expr; 2],
        body: impl FnOnce(&mut Self, Vec<Expr>, [Expr; 2]) -> Vec<Stmt>,
    ) -> Stmt {
        self.times("row", rows, None, |this, row| {
            vec![this.times("column", columns, None, |this, column| {
                let places = tile.sums.iter().map(|it| element(it, &[&row, &column])).collect();
                let iterations = [this.at(&tile.corner[0], &row, 1), this.at(&tile.corner[1], &column, 1)];
                body(this, places, iterations)
            })]
        })
    }

    /// Whole blocks start as zeros, and the elements that exist then get their first values.
    fn start(&mut self, tile: &Tile) -> Stmt {
        let padded = [0, 1].map(|side| self.at(&self.number(0), &self.blocks(tile, side), tile.block[side]));
        let clear = self.each_element(tile, padded, |this, places, _| {
            places.into_iter().map(|it| assignment(it, this.number(0))).collect()
        });
        let set = self.each_element(tile, tile.extent.clone(), |this, places, [row, column]| {
            vec![this.with_counters(
                [Some(&row), Some(&column), None],
                this.carrying(&places, this.tiled.tiling.before.clone()),
            )]
        });
        block(vec![clear, set], self.tiled.span)
    }

    fn pack(&mut self, tile: &Tile, operand: &Operand, panel: &Expr, [first, steps]: [&Expr; 2]) -> Stmt {
        let (side, width) = (operand.side, self.number(tile.block[operand.side]));
        let copy = |this: &mut Self, [block, step, line]: [&Expr; 3], is_whole: bool| {
            let (place, within) =
                (element(panel, &[block, step, line]), this.at(line, block, tile.block[side]));
            let staged = this.stage(
                operand,
                place.clone(),
                &this.at(&tile.corner[side], &within, 1),
                &this.at(first, step, 1),
            );
            vec![if is_whole {
                staged
            } else {
                when(
                    this.less(&within, &tile.extent[side]),
                    vec![staged],
                    Some(vec![assignment(place, this.number(0))]),
                )
            }]
        };
        let lines = |this: &mut Self, block: &Expr, step: &Expr, is_whole| {
            this.times("line", width.clone(), None, |this, line| copy(this, [block, step, &line], is_whole))
        };
        let is_whole = |this: &Self, block: &Expr| {
            this.less(
                &this.at(&this.number(tile.block[side] - 1), block, tile.block[side]),
                &tile.extent[side],
            )
        };
        // Memory is read in its own order.
        if operand.is_along_depth {
            return self.each_block(tile, side, |this, block| {
                let [whole, part] = [true, false].map(|it| {
                    vec![this.times("step", steps.clone(), None, |this, step| {
                        vec![lines(this, &block, &step, it)]
                    })]
                });
                vec![when(is_whole(this, &block), whole, Some(part))]
            });
        }
        self.times("step", steps.clone(), None, |this, step| {
            vec![this.each_block(tile, side, |this, block| {
                let [whole, part] = [true, false].map(|it| vec![lines(this, &block, &step, it)]);
                vec![when(is_whole(this, &block), whole, Some(part))]
            })]
        })
    }

    /// All of a panel's steps for one block. gcc keeps the sums in registers if the lanes' loop is outside the
    /// steps', and clang if it is inside.
    fn multiply(
        &mut self,
        tile: &Tile,
        blocks: [&Expr; 2],
        [first, steps]: [&Expr; 2],
        is_clang: bool,
    ) -> Vec<Stmt> {
        let (carried, lanes) = (self.carried_types(), self.number(tile.lanes));
        let vectors: Vec<[i128; 2]> =
            (0..tile.block[0]).flat_map(|row| [[row, 0], [row, tile.lanes]]).collect();
        let lines = |this: &Self, [row, column]: [i128; 2], lane: &Expr| {
            [this.number(row), this.at(&this.number(column), lane, 1)]
        };
        let within = |this: &Self, lines: &[Expr; 2]| {
            [0, 1].map(|side| this.at(&lines[side], blocks[side], tile.block[side]))
        };
        let kept = |this: &Self, vector, lane: &Expr| {
            let [row, column] = within(this, &lines(this, vector, lane));
            tile.sums.iter().map(|it| element(it, &[&row, &column])).collect::<Vec<_>>()
        };
        let advance = |this: &Self, held: &[Vec<Expr>], lane: &Expr, step: &Expr| {
            let one = |(&vector, places): (&[i128; 2], &Vec<Expr>)| {
                let lines = lines(this, vector, lane);
                let value = |(operand, panel): (&Operand, &Expr)| {
                    element(panel, &[blocks[operand.side], step, &lines[operand.side]])
                };
                let values: Vec<Expr> =
                    this.tiled.tiling.operands.iter().zip(&tile.panels).map(value).collect();
                let [row, column] = within(this, &lines);
                this.step(
                    places,
                    &values,
                    [
                        &this.at(&tile.corner[0], &row, 1),
                        &this.at(&tile.corner[1], &column, 1),
                        &this.at(first, step, 1),
                    ],
                )
            };
            vectors.iter().zip(held).map(one).collect::<Vec<Stmt>>()
        };
        let moves = |this: &Self, held: &[Vec<Expr>], lane: &Expr, is_load: bool| {
            let pairs = vectors
                .iter()
                .zip(held)
                .flat_map(|(&vector, own)| own.iter().cloned().zip(kept(this, vector, lane)));
            pairs
                .map(|(own, kept)| if is_load { assignment(own, kept) } else { assignment(kept, own) })
                .collect::<Vec<Stmt>>()
        };
        let (simd, mut statements) = (Some("omp simd"), Vec::new());
        if !is_clang {
            return vec![self.times("lane", lanes, simd, |this, lane| {
                let mut load = |vector: &[i128; 2]| {
                    let values = kept(this, *vector, &lane).into_iter().zip(&carried);
                    values
                        .map(|(value, (name, ty))| {
                            define(this.program, &mut statements, &format!("{name}s"), ty.clone(), value)
                        })
                        .collect()
                };
                let held: Vec<Vec<Expr>> = vectors.iter().map(&mut load).collect();
                statements.push(
                    this.times("step", steps.clone(), None, |this, step| advance(this, &held, &lane, &step)),
                );
                [statements, moves(this, &held, &lane, false)].concat()
            })];
        }
        let mut declare = |_| {
            carried
                .iter()
                .map(|(name, ty)| self.array(&mut statements, &format!("{name}s"), ty, &[tile.lanes]))
                .collect()
        };
        let arrays: Vec<Vec<Expr>> = vectors.iter().map(&mut declare).collect();
        let held = |lane: &Expr| {
            arrays
                .iter()
                .map(|own| own.iter().map(|it| element(it, &[lane])).collect())
                .collect::<Vec<Vec<Expr>>>()
        };
        statements.push(
            self.times("lane", lanes.clone(), simd, |this, lane| moves(this, &held(&lane), &lane, true)),
        );
        statements.push(self.times("step", steps.clone(), None, |this, step| {
            vec![
                this.times("lane", lanes.clone(), simd, |this, lane| {
                    advance(this, &held(&lane), &lane, &step)
                }),
            ]
        }));
        statements
            .push(self.times("lane", lanes, simd, |this, lane| moves(this, &held(&lane), &lane, false)));
        statements
    }
}
