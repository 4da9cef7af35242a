//! Each kernel's speed against its arithmetic for each byte, under the machine's two limits.

use maud::{Markup, html};

use super::format::{duration, percent, rate, shown};
use super::listing::Listings;
use super::total_time;
use crate::profile::saved::{Certainty, Profile, Row};

const WIDTH: f64 = 1100.0;
const HEIGHT: f64 = 440.0;

/// The left, top, right and bottom of the plot.
const FRAME: [f64; 4] = [64.0, 16.0, WIDTH - 20.0, HEIGHT - 48.0];

/// What lies outside comes from a damaged profile.
const PLAUSIBLE: std::ops::Range<f64> = 1e-9..1e9;

const MOST_LABELS: usize = 16;
const LONGEST_LABEL: usize = 28;
const LETTER_WIDTH: f64 = 7.3;

struct Point<'a> {
    row: &'a Row,
    flops_per_byte: f64,
    gigaflops: f64,
}

/// Logarithmic, over whole powers of ten.
struct Axis {
    powers: [i32; 2],
    pixels: [f64; 2],
}

impl Axis {
    fn new(values: impl Iterator<Item = f64> + Clone, pixels: [f64; 2]) -> Self {
        let logarithms = values.map(f64::log10);
        let least = (logarithms.clone().fold(f64::MAX, f64::min) - 0.15).floor() as i32;
        Self { powers: [least, (logarithms.fold(f64::MIN, f64::max) + 0.15).ceil() as i32], pixels }
    }

    fn at(&self, value: f64) -> f64 {
        let fraction =
            (value.log10() - f64::from(self.powers[0])) / f64::from(self.powers[1] - self.powers[0]);
        (10.0 * (self.pixels[0] + fraction * (self.pixels[1] - self.pixels[0]))).round() / 10.0
    }

    fn ends(&self) -> [f64; 2] {
        self.powers.map(|it| 10f64.powi(it))
    }

    fn minor_ticks(&self) -> impl Iterator<Item = f64> {
        (self.powers[0]..self.powers[1])
            .flat_map(|power| [2.0, 5.0].map(|it| self.at(it * 10f64.powi(power))))
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let tick = |power: i32| {
            (self.at(10f64.powi(power)), format!("{:.*}", (-power).max(0) as usize, 10f64.powi(power)))
        };
        (self.powers[0]..=self.powers[1]).map(tick)
    }
}

fn point(row: &Row) -> Option<Point<'_>> {
    let (flops, bytes) = (row.known_flops()?, row.known_bytes()?);
    let point = Point { row, flops_per_byte: flops / bytes, gigaflops: flops / row.nanoseconds };
    (PLAUSIBLE.contains(&point.flops_per_byte) && PLAUSIBLE.contains(&point.gigaflops)).then_some(point)
}

pub fn roofline(profile: &Profile, listings: &Listings) -> Markup {
    let kernels = || profile.rows.iter().filter(|it| it.is_kernel());
    let points: Vec<Point> = kernels().filter_map(point).collect();
    let absent: Vec<String> = kernels().filter(|it| point(it).is_none()).map(|it| shown(&it.name)).collect();
    let is_partial = |row: &&Row| [row.bytes_are, row.flops_are].contains(&Certainty::Incomplete);
    let partial: Vec<String> =
        points.iter().map(|it| it.row).filter(is_partial).map(|it| shown(&it.name)).collect();
    html! {
        @if !points.is_empty() {
            (plot(profile, &points, listings))
            p.aside {
                "A kernel under the slope is limited by memory, and one under the flat part by arithmetic. One above the "
                "slope found its data in cache, and floats can pass the flat part. "
                "A dot's size shows its time, and a hollow one is an estimate."
            }
        }
        @if !partial.is_empty() {
            p.aside { "Counted only in part, and so perhaps far from their true place: " code { (partial.join(", ")) } "." }
        }
        @if !absent.is_empty() {
            p.aside { "Not plotted, for lack of floating-point work or of a count: " code { (absent.join(", ")) } "." }
        } @else if points.is_empty() {
            p.aside { "No kernel ran." }
        }
    }
}

fn plot(profile: &Profile, points: &[Point], listings: &Listings) -> Markup {
    let [left, top, right, bottom] = FRAME;
    let [memory, peak] = [profile.peaks.memory, profile.peaks.flops]
        .map(|it| Some(it / 1e9).filter(|it| PLAUSIBLE.contains(it)));
    let ridge = memory.zip(peak).map(|(memory, peak)| peak / memory);
    let beside_ridge = ridge.into_iter().flat_map(|it| [it / 8.0, it * 4.0]);
    let x = Axis::new(points.iter().map(|it| it.flops_per_byte).chain(beside_ridge), [left, right]);
    let roof = |intensity: f64| memory.map(|memory| (memory * intensity).min(peak.unwrap_or(f64::MAX)));
    let y = Axis::new(
        points.iter().map(|it| it.gigaflops).chain(x.ends().into_iter().filter_map(roof)),
        [bottom, top],
    );
    let total = total_time(profile);
    let dots: Vec<[f64; 3]> = (points.iter())
        .map(|it| {
            [
                x.at(it.flops_per_byte),
                y.at(it.gigaflops),
                (4.0 + 7.0 * (it.row.nanoseconds / total).clamp(0.0, 1.0).sqrt()).round(),
            ]
        })
        .collect();
    let mut taken: Vec<[f64; 4]> =
        dots.iter().map(|[x, y, radius]| [x - radius, y - radius, x + radius, y + radius]).collect();
    html! {
        svg.roofline viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } role="img" aria-label="Roofline plot" {
            @for at in x.minor_ticks() { line.grid.minor x1=(at) x2=(at) y1=(top) y2=(bottom) {} }
            @for at in y.minor_ticks() { line.grid.minor x1=(left) x2=(right) y1=(at) y2=(at) {} }
            @for (at, label) in x.ticks() {
                line.grid x1=(at) x2=(at) y1=(top) y2=(bottom) {}
                text x=(at) y=(bottom + 18.0) text-anchor="middle" { (label) }
            }
            @for (at, label) in y.ticks() {
                line.grid x1=(left) x2=(right) y1=(at) y2=(at) {}
                text x=(left - 8.0) y=(at + 4.0) text-anchor="end" { (label) }
            }
            text x=((left + right) / 2.0) y=(HEIGHT - 8.0) text-anchor="middle" { "Flops for each byte" }
            text transform={ "translate(14," ((top + bottom) / 2.0) ") rotate(-90)" } text-anchor="middle" { "GFLOP/s" }
            @if let Some(memory) = memory { (roofs(&x, &y, memory, peak)) }
            @for (number, (point, &[cx, cy, radius])) in points.iter().zip(&dots).enumerate() {
                @let row = point.row;
                a href=[listings.anchor(row)] {
                    circle.estimate[!row.is_exact()] cx=(cx) cy=(cy) r=(radius) {
                        title {
                            (shown(&row.name)) ": " (duration(row.nanoseconds)) ", " (row.flops_are.mark()) (rate(point.gigaflops)) " GFLOP/s at "
                            (rate(point.flops_per_byte)) " flops a byte"
                            @if let Some(roof) = roof(point.flops_per_byte) {
                                ", " (percent(point.gigaflops / roof)) " of the roof"
                            }
                        }
                    }
                    @let label: String = shown(&row.name).chars().take(LONGEST_LABEL).collect();
                    @let place = (number < MOST_LABELS).then(|| place_label(&label, [cx, cy, radius], &mut taken));
                    @if let Some([x, y]) = place.flatten() {
                        text.label x=(x) y=(y) { (label) }
                    }
                }
            }
        }
    }
}

fn roofs(x: &Axis, y: &Axis, memory: f64, peak: Option<f64>) -> Markup {
    let [first, last] = x.ends();
    let ridge = peak.map_or(last, |peak| peak / memory);
    let corners = [(first, first), (ridge, ridge), (last, ridge)]
        .map(|(at, reached)| [x.at(at), y.at(memory * reached)]);
    let [[x0, y0], [x1, y1], [x2, _]] = corners;
    let slope = (y1 - y0).atan2(x1 - x0).to_degrees().round();
    html! {
        polyline.roof points=(corners.map(|[x, y]| format!("{x},{y}")).join(" ")) {}
        text.limit transform={ "translate(" (x0) "," (y0) ") rotate(" (slope) ")" } x="16" y="-8" {
            "memory: " (rate(memory)) " GB/s"
        }
        @if let Some(peak) = peak {
            text.limit x=(x2 - 8.0) y=(y1 - 8.0) text-anchor="end" { "doubles: " (rate(peak)) " GFLOP/s" }
        }
    }
}

/// The start of a label's baseline, beside its dot and clear of all that is `taken`.
fn place_label(label: &str, [x, y, radius]: [f64; 3], taken: &mut Vec<[f64; 4]>) -> Option<[f64; 2]> {
    let (width, gap) = ((label.chars().count() as f64 * LETTER_WIDTH).round(), radius + 4.0);
    let starts = [
        [x + gap, y + 4.0],
        [x - gap - width, y + 4.0],
        [x - width / 2.0, y + gap + 10.0],
        [x - width / 2.0, y - gap],
    ];
    let area = |[x, y]: [f64; 2]| [x, y - 11.0, x + width, y + 3.0];
    let is_clear = |a: [f64; 4]| {
        let is_inside = a[0] >= FRAME[0] && a[2] <= WIDTH;
        is_inside && taken.iter().all(|b| a[2] <= b[0] || b[2] <= a[0] || a[3] <= b[1] || b[3] <= a[1])
    };
    let start = starts.into_iter().find(|&it| is_clear(area(it)))?;
    taken.push(area(start));
    Some(start.map(f64::round))
}
