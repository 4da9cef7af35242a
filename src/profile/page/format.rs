//! Numbers and names for people to read.

use crate::source::encoding;

/// Bytes that are not UTF-8 are taken for Latin-1, and characters that would not show, or would reorder text, become signs.
pub fn shown(text: &str) -> String {
    let bytes = encoding::encode(text);
    let characters = bytes
        .utf8_chunks()
        .flat_map(|it| it.valid().chars().chain(it.invalid().iter().copied().map(char::from)));
    let visible = |character: char| match character {
        '\t' => character,
        '\0'..' ' => char::from_u32(0x2400 + u32::from(character)).unwrap_or(character),
        '\u{7f}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            char::REPLACEMENT_CHARACTER
        }
        _ => character,
    };
    characters.map(visible).collect()
}

/// With three digits.
pub fn rate(value: f64) -> String {
    match value {
        _ if !(0.0..1e9).contains(&value) => "?".into(),
        99.95.. => format!("{value:.0}"),
        9.995.. => format!("{value:.1}"),
        _ => format!("{value:.2}"),
    }
}

fn scaled(value: f64, units: &[&str]) -> String {
    let power = (0..units.len() - 1).take_while(|&power| value / 1000f64.powi(power as i32) >= 999.5).count();
    let number = if power == 0 && value >= 0.0 {
        format!("{value:.0}")
    } else {
        rate(value / 1000f64.powi(power as i32))
    };
    format!("{number}\u{a0}{}", units[power])
}

pub fn duration(nanoseconds: f64) -> String {
    scaled(nanoseconds, &["ns", "µs", "ms", "s"])
}

pub fn size(bytes: f64) -> String {
    scaled(bytes, &["B", "kB", "MB", "GB", "TB", "PB"])
}

pub fn percent(fraction: f64) -> String {
    if (0.0..1e6).contains(&fraction) { format!("{:.0}%", 100.0 * fraction) } else { "?".into() }
}

/// For CSS.
pub fn width(fraction: f64) -> String {
    format!("{:.2}%", if fraction > 0.0 { 100.0 * fraction.min(1.0) } else { 0.0 })
}

pub fn calls(count: u64) -> String {
    format!("{count} call{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_have_three_digits_and_a_unit() {
        let texts = [duration(999.0), duration(999.6), duration(12_345.0), duration(7.2e12), size(1.5e9)];
        assert_eq!(texts.join("|").replace('\u{a0}', " "), "999 ns|1.00 µs|12.3 µs|7200 s|1.50 GB");
        assert_eq!([rate(f64::NAN), percent(f64::INFINITY), width(f64::NAN)], ["?", "?", "0.00%"]);
    }
}
