//! The loops around a vectorised kernel's steps, and the checks ahead of them. `walk.h` shares out the sites.

use super::values::Operands;
use super::writer::{Extent, Section, Writer};
use crate::Optimisation;
use crate::vector::{Bound, Level, Mask, Polynomial, Scalar, Setup, Stage, Step, Value, streams};

impl Writer<'_> {
    pub fn give_up_unless(&mut self, condition: &str) {
        self.launch.line(format!("if (!{condition}) return 0;"), self.token);
    }

    fn long(&mut self, value: Value) -> String {
        self.value(value, Mask::ALL).code
    }

    pub fn begin(&mut self, scratch: &[u64], setup: &[Setup], assumed: Mask) {
        self.launch.line("int tdp_lane TDP_UNUSED;", self.token);
        for (number, bytes) in scratch.iter().enumerate() {
            let bytes = bytes * u64::from(self.lanes.0);
            self.launch.line(
                format!("char tdp_scratch_{number}[{bytes}] __attribute__((__aligned__(64)));"),
                self.token,
            );
        }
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
        self.known = assumed;
    }

    /// With `has_tail`, a row's last vector overlaps the one before it.
    pub fn stage(&mut self, stage: &Stage, width: u8, has_tail: bool, token: usize) -> Section {
        let (lanes, mut vectors) = (self.lanes.0, Section::default());
        let heading = format!("for (; tdp_z <= tdp_last; tdp_z += {width})");
        vectors.line("tdp_z = tdp_first;", token);
        self.extent = Extent::Whole;
        self.streamed = if width > lanes { self.lines_past_caches(&stage.steps) } else { Vec::new() };
        if !self.streamed.is_empty() {
            let mut past_caches = Section::default();
            self.prefetch(&stage.steps, width, false);
            self.steps(&stage.steps);
            past_caches.block(&heading, self.take_body(), token);
            self.endings.push("__builtin_ia32_sfence();".into());
            let mut starts = Vec::new();
            for address in std::mem::take(&mut self.streamed) {
                starts.push(format!("({})", Operands::new(self, Mask::ALL).lane_address(&address, 0, None)));
            }
            let mut choice = self.take_body();
            choice.block(format!("if (({}) % 64 == 0)", starts.join(" | ")), past_caches, token);
            vectors.block("if (tdp_is_large)", choice, token);
        } else {
            self.prefetch(&stage.steps, width, true);
        }
        self.steps(&stage.steps);
        vectors.block(heading, self.take_body(), token);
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
        self.rows(vectors, token)
    }

    fn lines_past_caches(&self, paired: &[Step]) -> Vec<Polynomial> {
        match self.input.options.without.contains(&Optimisation::Streaming) {
            true => Vec::new(),
            false => streams::whole_lines(self.graph, paired, self.lanes.0),
        }
    }

    /// Starts the vectors where the first output that may go past the caches starts a line.
    pub fn align_outputs(&mut self, paired: &[Step]) {
        let Some(line) = self.lines_past_caches(paired).into_iter().next() else {
            return;
        };
        let start = line.partition(|value| self.graph[value].level > Level::Launch).1;
        let start = Operands::new(self, Mask::ALL).address(&start);
        self.launch.line(format!("tdp_sites.skew = -({start}) % 64 / {};", 32 / self.lanes.0), self.token);
    }

    fn rows(&mut self, vectors: Section, token: usize) -> Section {
        let (mut row, mut rows) = (self.take_row(), Section::default());
        row.append(vectors);
        rows.block("for (tdp_y = tdp_y_first; tdp_y < tdp_y_end; tdp_y++)", row, token);
        rows
    }

    /// Runs the vectors before a row's middle, and then those after it. The last overlaps the one before.
    pub fn ends(&mut self, steps: &[Step], token: usize) -> Section {
        (self.extent, self.token) = (Extent::Overlapping, token);
        let (lanes, mut body, mut vectors) = (self.lanes.0, Section::default(), Section::default());
        body.line("if (tdp_next == tdp_sites.head_end) tdp_next = tdp_sites.tail_first;", token);
        body.line("if (tdp_next >= tdp_sites.guard_end) break;", token);
        body.line(
            format!(
                "tdp_z = tdp_next + {lanes} > tdp_sites.guard_end ? tdp_sites.guard_end - {lanes} : tdp_next;"
            ),
            token,
        );
        body.append(self.fresh_lanes(">=", "tdp_next - tdp_z"));
        self.steps(steps);
        body.append(self.take_body());
        vectors.line("long tdp_next = tdp_sites.head_first;", token);
        vectors.block(format!("for (;; tdp_next += {lanes})"), body, token);
        self.rows(vectors, token)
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

    fn prefetch(&mut self, steps: &[Step], width: u8, is_conditional: bool) {
        let lines = streams::lines_ahead(self.graph, steps, width, &self.streamed);
        if lines.is_empty() || self.input.options.without.contains(&Optimisation::Prefetch) {
            return;
        }
        let prefetch = |this: &mut Self| {
            for (line, is_written) in lines {
                let address = Operands::new(this, Mask::ALL).lane_address(&line, 0, None);
                this.line(format!("__builtin_prefetch((void *)({address}), {});", u8::from(is_written)));
            }
        };
        if is_conditional {
            self.block("if (__builtin_expect(tdp_is_large, 0))", Mask::NONE, prefetch)
        } else {
            prefetch(self)
        }
    }
}
