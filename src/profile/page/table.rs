//! The table of kernels and transfers.

use maud::{Markup, html};

use super::format::{duration, percent, rate, shown, size, width};
use super::listing::Listings;
use super::{class_of, total_time};
use crate::profile::saved::{Certainty, Profile, Row};

pub fn table(profile: &Profile, listings: &Listings) -> Markup {
    let total = total_time(profile);
    html! {
        div.scrolls { table.rows {
            thead { tr {
                th.text { "What" } th.text { "Where" } th { "Time" } th.text { "Share" } th { "Calls" } th { "Each" }
                th { "Bytes" } th { "GB/s" } th.text { "Of peak bandwidth" } th { "GFLOP/s" }
            } }
            tbody { @for row in &profile.rows { (table_row(row, total, listings)) } }
        } }
        p.aside {
            "A kernel's bytes are the distinct ones that it reads, plus those that it writes. "
            @if profile.rows.iter().any(|row| row.is_kernel() && !row.is_exact()) {
                "~ is an estimate, > leaves out code that the translator could not follow, and ? is unknown; "
                "the source below says why. "
            }
            @if profile.rows.iter().any(|row| share_of_peak(row).is_some_and(|it| it > 1.005)) {
                "More than 100% of the peak means that the data was in cache, or was overestimated."
            }
        }
    }
}

pub fn share_of_peak(row: &Row) -> Option<f64> {
    Some(row.known_bytes().filter(|_| row.peak > 0.0)? / row.nanoseconds * 1e9 / row.peak)
}

pub fn marked(value: Option<f64>, certainty: Certainty, text: impl Fn(f64) -> String) -> String {
    value.map_or("?".into(), |it| format!("{}{}", certainty.mark(), text(it)))
}

fn meter(class: &str, fraction: f64, text: &str) -> Markup {
    html! { td.meter { span.track { i class=(class) style={ "width:" (width(fraction)) } {} } span { (text) } } }
}

fn table_row(row: &Row, total: f64, listings: &Listings) -> Markup {
    let (bytes, of_peak) = (row.known_bytes(), share_of_peak(row));
    html! {
        tr {
            td.text.name { code { (shown(&row.subject())) } " " span.aside { (shown(&row.kind)) } }
            td.text.name { (listings.link(row)) }
            td { (duration(row.nanoseconds)) }
            (meter(class_of(row), row.nanoseconds / total, &percent(row.nanoseconds / total)))
            td { (row.calls) }
            td title={ "from " (duration(row.shortest)) " to " (duration(row.longest)) } {
                (duration(row.nanoseconds / row.calls.max(1) as f64))
            }
            td { (marked(bytes, row.bytes_are, size)) }
            td { (marked(bytes, row.bytes_are, |it| rate(it / row.nanoseconds))) }
            (meter("host", of_peak.unwrap_or(0.0), &marked(of_peak, row.bytes_are, percent)))
            td { @if row.is_kernel() { (marked(row.known_flops(), row.flops_are, |it| rate(it / row.nanoseconds))) } }
        }
    }
}
