//! For data that do not fit in cache: what to prefetch, and what to write past the caches.

use indexmap::IndexMap;

use super::{Access, Axis, Graph, Mask, Op, Polynomial, Step};

/// In bytes.
const LINE: i64 = 64;

/// How far ahead of a stream to prefetch: in bytes, or in sites if that is further.
const BYTES_AHEAD: i64 = 512;
const SITES_AHEAD: i64 = 8;

/// The processor's own prefetcher keeps up with this many contiguous streams.
const MOST_STREAMS_UNAIDED: usize = 3;

/// Of one site in one stream.
const MOST_LINES: usize = 8;

/// The first address of each line that a pair of vectors writes whole, and that the steps do not read.
pub fn whole_lines(graph: &Graph, paired: &[Step], lanes: u8) -> Vec<Polynomial> {
    let mut read = Vec::new();
    Step::walk(paired, &mut |step| {
        read.extend(step.access().filter(|_| !step.has_effect()).map(Access::stream))
    });
    let is_output = |access: &&Access| {
        access.is_contiguous(graph)
            && access.follows_site(graph)
            && access.bytes(graph) * i64::from(lanes) == LINE / 2
            && !read.contains(&access.stream())
    };
    let stores =
        paired.iter().filter(|step| step.mask == Mask::ALL).filter_map(Step::access).filter(is_output);
    stores.step_by(2).map(|store| store.address.clone()).collect()
}

struct Stream {
    stride: Polynomial,
    is_contiguous: bool,
    /// The least and the greatest constant in its addresses.
    first: i64,
    last: i64,
    is_written: bool,
}

/// An address in each line that `width` later sites will use, with whether they write it.
pub fn lines_ahead(
    graph: &Graph,
    steps: &[Step],
    width: u8,
    streamed: &[Polynomial],
) -> Vec<(Polynomial, bool)> {
    let mut streams: IndexMap<Polynomial, Stream> = IndexMap::new();
    for step in steps {
        let Some(access) = step.access().filter(|it| it.follows_site(graph) && !it.is_scratch(graph)) else {
            continue;
        };
        let Some(stride) = graph.stride(&access.address).filter(|stride| !stride.is_zero()) else { continue };
        let (offset, is_contiguous) = (access.address.constant_term(), access.is_contiguous(graph));
        let new = Stream { stride, is_contiguous, first: offset, last: offset, is_written: false };
        let stream = streams.entry(access.stream()).or_insert(new);
        (stream.first, stream.last) = (stream.first.min(offset), stream.last.max(offset));
        stream.is_written |= step.has_effect();
    }
    let starts: Vec<Polynomial> = streams.keys().cloned().collect();
    streams.retain(|start, _| {
        let is_streamed = streamed.iter().any(|line| line.minus(start).as_constant().is_some());
        !is_streamed && !starts.iter().any(|other| leads(graph, other, start))
    });
    let (is_unaided, mut lines) = (streams.len() <= MOST_STREAMS_UNAIDED, Vec::new());
    for (start, stream) in streams.into_iter().filter(|(_, stream)| !(stream.is_contiguous && is_unaided)) {
        lines.extend(
            stream.offsets(width.into()).into_iter().map(|offset| (start.plus(&offset), stream.is_written)),
        );
    }
    lines
}

/// Whether one stream is some rows or planes ahead of another, and so brings in its lines.
fn leads(graph: &Graph, one: &Polynomial, other: &Polynomial) -> bool {
    let mut distance = one.minus(other);
    let steps = [Axis::X, Axis::Y].map(|axis| {
        let slope = one
            .collect(|value| graph[value].op == Op::Coordinate(axis))
            .into_iter()
            .find(|it| !it.0.factors().is_empty());
        let (quotient, rest) = distance.divide(&slope.map(|slope| slope.1).unwrap_or_default());
        distance = rest;
        quotient.as_constant()
    });
    distance.is_zero() && steps.iter().all(Option::is_some) && steps > [Some(0), Some(0)]
}

impl Stream {
    fn offsets(&self, width: i64) -> Vec<Polynomial> {
        let span = self.last.saturating_sub(self.first);
        let dense =
            |&stride: &i64| stride > 0 && stride <= span.saturating_add(LINE).min(LINE * MOST_LINES as i64);
        if let Some(stride) = self.stride.as_constant().filter(dense) {
            let ahead = (stride * SITES_AHEAD).max(BYTES_AHEAD).saturating_add(if self.is_contiguous {
                self.last
            } else {
                self.first
            });
            return (0..stride * width)
                .step_by(LINE as usize)
                .map(|offset| offset.wrapping_add(ahead).into())
                .collect();
        }
        let fields = (self.first..=self.last).step_by(LINE as usize).take(MOST_LINES);
        let site = |lane| {
            fields.clone().map(move |field| self.stride.scaled(lane + SITES_AHEAD).plus(&field.into()))
        };
        (0..width).flat_map(site).collect()
    }
}
