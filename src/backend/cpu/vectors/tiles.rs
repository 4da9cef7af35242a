//! The loops around a vectorised kernel's steps, and the checks ahead of them. `walk.h` shares out the sites.

use super::values::Operands;
use super::writer::{Extent, Section, Writer};
use crate::vector::{Action, Bound, Level, Mask, Polynomial, Scalar, Setup, Stage, Step, Value};

/// How far ahead of a stream to prefetch, in bytes.
const AHEAD: i64 = 512;

/// The processor's own prefetcher keeps up with this many streams.
const MOST_STREAMS_UNAIDED: usize = 3;

impl Writer<'_> {
    fn give_up_unless(&mut self, condition: &str) {
        self.launch.line(format!("if (!{condition}) return 0;"), self.token);
    }

    fn long(&mut self, value: Value) -> String {
        self.value(value, Mask::ALL).code
    }

    pub fn setup(&mut self, setup: &[Setup]) {
        self.give_up_unless(&format!("tdp_start_walk(&tdp_sites, tdp_extent, {})", self.lanes.0));
        for check in setup {
            let condition = match *check {
                Setup::Require(mask) => self.mask(mask, Mask::ALL).code,
                Setup::Fits { constant, slopes, range: (least, most) } => {
                    let terms =
                        [constant, slopes[0], slopes[1], slopes[2]].map(|term| self.long(term)).join(", ");
                    format!("tdp_fits(&tdp_sites, {terms}, {least}L, {most}L)")
                }
                Setup::Nest { row, rows, offset } => {
                    let planes = rows.map_or("0, 1".into(), |rows| format!("1, {}", self.long(rows)));
                    format!("tdp_nest(&tdp_sites, {}, {planes}, {})", self.long(row), self.long(offset))
                }
                Setup::Narrow(Bound { axis, is_lower, threshold, is_guard }) => {
                    let (axis, is_lower, is_guard) = (axis as u8, u8::from(is_lower), u8::from(is_guard));
                    format!(
                        "tdp_narrow(&tdp_sites, {axis}, {is_lower}, {}, {is_guard})",
                        self.long(threshold)
                    )
                }
            };
            self.give_up_unless(&condition);
        }
    }

    /// With `has_tail`, a row's last vector overlaps the one before it.
    pub fn stage(&mut self, stage: &Stage, has_tail: bool, token: usize) -> Section {
        let lanes = self.lanes.0;
        self.extent = Extent::Whole;
        self.prefetch(&stage.steps);
        self.steps(&stage.steps);
        let mut vectors = Section::default();
        vectors.block(
            format!("for (tdp_z = tdp_first; tdp_z <= tdp_last; tdp_z += {lanes})"),
            self.take_body(),
            token,
        );
        if has_tail {
            self.token = token;
            let repeats = self.mask(stage.is_repeatable, Mask::ALL).code;
            let done = if stage.is_repeatable == Mask::NONE {
                "tdp_z - tdp_last".into()
            } else {
                format!("{repeats} ? 0 : tdp_z - tdp_last")
            };
            let mut tail = self.fresh_lanes(">=", &done);
            tail.line("tdp_z = tdp_last;", token);
            self.extent = Extent::Overlapping;
            self.steps(&stage.steps);
            tail.append(self.take_body());
            vectors.block(format!("if (tdp_z < tdp_last + {lanes})"), tail, token);
        }
        let (mut row, mut rows) = (self.take_row(), Section::default());
        row.append(vectors);
        rows.block("for (tdp_y = tdp_y_first; tdp_y < tdp_y_end; tdp_y++)", row, token);
        rows
    }

    /// Runs the sites of an edge, by their flat index.
    pub fn edge(&mut self, steps: &[Step], token: usize) -> Section {
        (self.extent, self.token) = (Extent::Partial, token);
        let (mut body, mut edge) = (self.fresh_lanes("<", "tdp_sites.edge.end - tdp_z"), Section::default());
        self.steps(steps);
        body.append(self.take_body());
        let step = self.lanes.0;
        edge.block(
            format!("for (tdp_z = tdp_sites.edge.first; tdp_z < tdp_sites.edge.end; tdp_z += {step})"),
            body,
            token,
        );
        edge
    }

    fn fresh_lanes(&self, relation: &str, limit: &str) -> Section {
        let (lanes, mut section) = (self.lanes, Section::default());
        let each = Scalar::Signed(lanes.bytes(Scalar::Truth));
        let (ty, numbers) = (lanes.vector(each), lanes.list(each, |lane| lane.to_string()));
        section.line(format!("const int tdp_limit = {limit};"), self.token);
        section.line(
            format!(
                "const {ty} tdp_fresh = ({ty})({numbers} {relation} {});",
                lanes.splat(each, "tdp_limit")
            ),
            self.token,
        );
        section
    }

    fn prefetch(&mut self, steps: &[Step]) {
        let mut streams: Vec<(Polynomial, bool)> = Vec::new();
        for step in steps.iter().filter(|step| self.graph.masks.level(step.mask) <= Level::Lane) {
            let Some(access) = step.access().filter(|it| it.is_contiguous(self.graph) && self.is_of_site(it))
            else {
                continue;
            };
            let is_store = matches!(step.action, Action::Store(_));
            match streams.iter_mut().find(|stream| stream.0 == access.stream()) {
                Some(stream) => stream.1 |= is_store,
                None => streams.push((access.stream(), is_store)),
            }
        }
        if streams.len() <= MOST_STREAMS_UNAIDED {
            return;
        }
        self.block("if (tdp_is_large)", Mask::NONE, |this| {
            for (stream, is_store) in streams {
                let address =
                    Operands::new(this, Mask::ALL).lane_address(&stream.plus(&AHEAD.into()), 0, None);
                this.line(format!("__builtin_prefetch((void *)({address}), {});", u8::from(is_store)));
            }
        });
    }
}
