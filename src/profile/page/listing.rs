//! The source files, with each line's times and remarks.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use maud::{Markup, html};

use super::format::{calls, duration, percent, rate, shown};
use super::table::{marked, share_of_peak};
use super::{FindSource, class_of, total_time};
use crate::profile::notes::{Remark, Topic, fingerprint};
use crate::profile::saved::{Profile, Row};
use crate::source::encoding;

/// The lines that stay open before and after one that has something to say.
const LINES_BEFORE: u32 = 6;
const LINES_AFTER: u32 = 20;

/// Fewer would take less room than their fold.
const FEWEST_FOLDED: usize = 6;

#[derive(Default)]
struct Annotations<'a> {
    rows: Vec<&'a Row>,
    remarks: Vec<&'a Remark>,
}

struct Listing<'a> {
    /// Empty if the file was not found.
    lines: Vec<String>,
    warning: Option<&'static str>,
    annotations: BTreeMap<u32, Annotations<'a>>,
}

pub struct Listings<'a> {
    files: IndexMap<&'a str, Listing<'a>>,
    total_time: f64,
}

impl<'a> Listings<'a> {
    pub fn new(profile: &'a Profile, find_source: FindSource) -> Self {
        let mut files: IndexMap<&str, BTreeMap<u32, Annotations>> = IndexMap::new();
        for row in profile.rows.iter().filter(|it| !it.file.is_empty()) {
            files.entry(&row.file).or_default().entry(row.line).or_default().rows.push(row);
        }
        for remark in profile.notes.iter().flat_map(|it| &it.remarks) {
            let remarks = &mut files.entry(&remark.file).or_default().entry(remark.line).or_default().remarks;
            remarks.extend((!remarks.contains(&remark)).then_some(remark));
        }
        let listing = |(name, annotations)| (name, Listing::new(profile, name, annotations, find_source));
        Self { files: files.into_iter().map(listing).collect(), total_time: total_time(profile) }
    }

    pub fn anchor(&self, row: &Row) -> Option<String> {
        Some(format!("#file{}-{}", self.files.get_index_of(row.file.as_str())?, row.line))
    }

    pub fn link(&self, row: &Row) -> Markup {
        let name = row.file.rsplit('/').next().unwrap_or_default();
        html! {
            @if let Some(anchor) = self.anchor(row) {
                a href=(anchor) title=(shown(&row.file)) { (shown(name)) ":" (row.line) }
            } @else {
                span.aside { "no known line" }
            }
        }
    }

    pub fn render(&self) -> Markup {
        html! {
            @for (number, (name, listing)) in self.files.iter().enumerate() {
                section.file {
                    h3 { (shown(name)) }
                    @if let Some(warning) = listing.warning { p.warning { (warning) } }
                    (listing.render(number, self.total_time))
                }
            }
        }
    }
}

impl<'a> Listing<'a> {
    fn new(
        profile: &Profile,
        name: &str,
        annotations: BTreeMap<u32, Annotations<'a>>,
        find_source: FindSource,
    ) -> Self {
        let built = profile.notes.iter().find_map(|it| it.sources.get(name));
        let texts: Vec<String> =
            find_source(&Profile::path(name)).iter().map(|it| encoding::decode(it).into_owned()).collect();
        let same = texts.iter().find(|text| built.is_none_or(|it| *it == fingerprint(text)));
        let text = same.or(texts.first()).map(|it| it.trim_start_matches('\u{feff}'));
        let lines: Vec<String> = text.into_iter().flat_map(str::lines).map(shown).collect();
        let is_too_short = annotations.last_key_value().is_some_and(|(&last, _)| last as usize > lines.len());
        let warning = match text {
            None => Some(
                "This file was not found. Run the report in the folder of the build, or name that folder with -I.",
            ),
            Some(_) if same.is_none() || is_too_short && built.is_none() => Some(
                "This file has changed since the program was built, so times and remarks may be at the wrong lines.",
            ),
            Some(_) => None,
        };
        Self { lines, warning, annotations }
    }

    fn render(&self, file: usize, total_time: f64) -> Markup {
        let count = u32::try_from(self.lines.len()).unwrap_or(u32::MAX);
        let is_open = |line: u32| {
            self.annotations
                .range(line.saturating_sub(LINES_AFTER)..=line.saturating_add(LINES_BEFORE))
                .next()
                .is_some()
        };
        let absent = self.annotations.keys().copied().filter(|line| !(1..=count).contains(line));
        let numbers: Vec<u32> = (1..=count).chain(absent).collect();
        let lines =
            |numbers: &[u32]| html! { @for &number in numbers { (self.line(file, number, total_time)) } };
        html! {
            @for run in numbers.chunk_by(|&a, &b| is_open(a) == is_open(b)) {
                @if is_open(run[0]) || run.len() < FEWEST_FOLDED {
                    (lines(run))
                } @else {
                    details { summary { "lines " (run[0]) " to " (run[run.len() - 1]) } (lines(run)) }
                }
            }
        }
    }

    fn line(&self, file: usize, number: u32, total_time: f64) -> Markup {
        let text =
            (number as usize).checked_sub(1).and_then(|it| self.lines.get(it)).map_or("", String::as_str);
        let Some(Annotations { rows, remarks }) = self.annotations.get(&number) else {
            return html! { div.line { span.time {} span.number { (number) } code { (text) } } };
        };
        let time: f64 = rows.iter().map(|it| it.nanoseconds).sum();
        html! {
            div.line.timed[!rows.is_empty()] id={ "file" (file) "-" (number) } {
                span.time { @if !rows.is_empty() { (percent(time / total_time)) } }
                span.number { (number) }
                code { (text) }
            }
            @for row in rows { (measurement(row)) }
            @for remark in remarks {
                @let (class, heading) = if remark.topic == Topic::Estimate {
                    ("estimate", "Estimate")
                } else {
                    ("remark", "Optimiser")
                };
                p class={ "note of-" (class) } { b { (heading) } " " (with_code(&remark.text)) }
            }
        }
    }
}

/// Remarks put code between backticks.
fn with_code(text: &str) -> Markup {
    html! {
        @for (position, part) in shown(text).split('`').enumerate() {
            @if position % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

fn measurement(row: &Row) -> Markup {
    html! {
        p class={ "note of-" (class_of(row)) } {
            b { (shown(&row.subject())) } " " (shown(&row.kind)) ": " (duration(row.nanoseconds)) " in " (calls(row.calls))
            @if row.known_bytes().is_some() {
                ", " (marked(row.known_bytes(), row.bytes_are, |it| rate(it / row.nanoseconds))) " GB/s"
            }
            @if share_of_peak(row).is_some() { " (" (marked(share_of_peak(row), row.bytes_are, percent)) " of the peak)" }
            @if row.known_flops().is_some_and(|it| it > 0.0) {
                ", " (marked(row.known_flops(), row.flops_are, |it| rate(it / row.nanoseconds))) " GFLOP/s"
            }
            @if let Some(advice) = &row.advice { ". " (shown(advice)) }
        }
    }
}
