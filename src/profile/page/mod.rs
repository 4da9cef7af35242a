//! A profile as one HTML page. It has no script and loads nothing, and `maud` escapes all that is put in it.

mod format;
mod listing;
mod roofline;
mod table;

use std::path::Path;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::saved::{Profile, Row};
use format::{duration, percent, rate, shown};
use listing::Listings;

/// Gives the contents of each file that a name in the profile may mean, likeliest first.
type FindSource<'a> = &'a dyn Fn(&Path) -> Vec<Vec<u8>>;

pub fn page(profile: &Profile, find_source: FindSource) -> String {
    let listings = Listings::new(profile, find_source);
    let rank = profile.rank.map_or(String::new(), |rank| format!(", rank {rank}"));
    let title = format!("Profile of {}{rank}", shown(&profile.program));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { (title) }
                @if profile.rows.is_empty() {
                    p { "No kernel or transfer ran." }
                } @else {
                    p.aside { "On " (shown(&profile.machine)) }
                    (overview(profile))
                    (advice(profile, &listings))
                    h2 { "Kernels and transfers" }
                    (table::table(profile, &listings))
                    h2 { "Roofline" }
                    (roofline::roofline(profile, &listings))
                    h2 { "Source" }
                    (listings.render())
                }
            }
        }
    };
    page.into_string() + "\n"
}

fn class_of(row: &Row) -> &'static str {
    match () {
        _ if row.is_kernel() => "kernel",
        _ if row.is_copy() => "copy",
        _ => "other",
    }
}

fn time_in(profile: &Profile, class: &str) -> f64 {
    profile.rows.iter().filter(|it| class_of(it) == class).map(|it| it.nanoseconds).sum()
}

fn total_time(profile: &Profile) -> f64 {
    profile.rows.iter().map(|it| it.nanoseconds).sum()
}

fn overview(profile: &Profile) -> Markup {
    let peaks = &profile.peaks;
    let source = if peaks.are_measured { "measured" } else { "given" };
    let figures = [
        (peaks.memory, "GB/s", "memory"),
        (peaks.link, "GB/s", "host link"),
        (peaks.flops, "GFLOP/s", "doubles"),
    ];
    // Threads and GPUs work at the same time as the host, so the parts may exceed the run.
    let whole = profile.nanoseconds.max(total_time(profile));
    let parts = [
        ("kernel", "Kernels", time_in(profile, "kernel")),
        ("copy", "Transfers", time_in(profile, "copy")),
        ("other", "Other work on the target", time_in(profile, "other")),
        ("host", "The rest of the run", whole - total_time(profile)),
    ];
    let parts = parts.iter().filter(|it| it.2 > 0.0);
    html! {
        div.figures {
            div { b { (duration(profile.nanoseconds)) } span { "whole run" } }
            @for (value, unit, what) in figures.into_iter().filter(|it| it.0 > 0.0) {
                div { b { (rate(value / 1e9)) " " (unit) } span { (source) " peak, " (what) } }
            }
        }
        div.stack {
            @for (class, _, time) in parts.clone() { i class=(class) style={ "width:" (format::width(time / whole)) } {} }
        }
        ul.key {
            @for (class, name, time) in parts {
                li { i class=(class) {} (name) " " b { (duration(*time)) } " (" (percent(time / whole)) ")" }
            }
        }
    }
}

fn advice(profile: &Profile, listings: &Listings) -> Markup {
    let advised: Vec<_> = profile.rows.iter().filter_map(|row| Some((row, row.advice.as_ref()?))).collect();
    let share = time_in(profile, "copy") / total_time(profile);
    html! {
        @if share > 0.5 {
            section.warning {
                b { "Transfers dominate: they take " (percent(share)) " of the time in the table." }
                ul { @for (row, advice) in advised {
                    li { code { (shown(&row.subject())) } " at " (listings.link(row)) ". " (shown(advice)) }
                } }
            }
        }
    }
}
