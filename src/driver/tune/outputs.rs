//! Decides whether two runs gave the same output, though programs print their own timings and rounding may differ.

use std::collections::VecDeque;

use crate::driver::arguments::Tolerance;

/// A number beside one of these is a timing, or a setting that the tuner changes. Runs of the default may happen to
/// agree on it.
const WORDS_BEFORE: [&str; 9] =
    ["time", "elapsed", "took", "seconds", "vvl", "nilp", "threads", "mlups", "gflops"];
const UNITS: [&str; 15] = [
    "s", "ms", "us", "µs", "ns", "sec", "secs", "seconds", "mlups", "mb/s", "gb/s", "gflops", "gflop/s",
    "thread", "threads",
];

/// With this many digits, a difference of one in the last is taken for rounding, unless the tolerance is 0.
const LEAST_ROUNDED_DIGITS: usize = 4;

/// Of a line that is quoted.
const LONGEST_EXCERPT: usize = 70;

/// How far from its place a rank's line is looked for.
const FURTHEST_MOVE: usize = 1024;

/// Standard output, standard error, or a file.
#[derive(Clone)]
pub struct Stream {
    pub name: String,
    pub bytes: Vec<u8>,
    pub is_file: bool,
}

#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub tolerance: Tolerance,
    /// Lines that hold one of these are dropped.
    pub ignored: &'a [String],
    /// Several processes print at once, so the order of their lines means nothing.
    pub has_ranks: bool,
}

/// What the default prints, and which parts of that mean nothing.
pub struct Reference<'a> {
    rules: Rules<'a>,
    streams: Vec<(Stream, Option<Vec<Line>>)>,
}

struct Line {
    number: usize,
    text: String,
    /// The positions of the pieces that are not compared.
    loose: Vec<usize>,
    /// Whether even its number of pieces varies.
    is_free: bool,
}

impl<'a> Reference<'a> {
    /// Learns from runs of the default what varies by itself. Fails if that cannot be told from the rest.
    pub fn learn(runs: &[Vec<Stream>], rules: Rules<'a>) -> Result<Self, String> {
        let first = |stream: &Stream| {
            let mut own = lines(&stream.bytes, rules);
            own.iter_mut().flatten().for_each(|line| line.loose = timings(&pieces(&line.text)));
            (stream.clone(), own)
        };
        let mut reference = Self { rules, streams: runs[0].iter().map(first).collect() };
        runs[1..].iter().try_for_each(|run| reference.learn_more(run))?;
        Ok(reference)
    }

    /// Takes another run of the default. Some words, such as those of a date, change only now and then.
    pub fn learn_more(&mut self, run: &[Stream]) -> Result<(), String> {
        let rules = self.rules;
        for ((first, own), other) in
            self.streams.iter_mut().zip(run).filter(|(it, other)| it.0.bytes != other.bytes)
        {
            let Some((own, theirs)) = own.as_mut().zip(lines(&other.bytes, rules)) else {
                return Err(format!("{} is not text, and differs from run to run", first.name));
            };
            if own.len() != theirs.len() {
                return Err(format!("the number of lines in {} differs from run to run", first.name));
            }
            let theirs = rules.in_order_of(own, theirs, other);
            own.iter_mut().zip(&theirs).for_each(|(line, other)| line.loosen(other, rules.tolerance));
        }
        Ok(())
    }

    /// The largest relative difference that was taken for rounding, or else the first that cannot be.
    pub fn compare(&self, run: &[Stream]) -> Result<f64, String> {
        let mut largest = 0.0;
        for ((first, own), other) in
            self.streams.iter().zip(run).filter(|(it, other)| it.0.bytes != other.bytes)
        {
            let Some((own, theirs)) = own.as_ref().zip(lines(&other.bytes, self.rules)) else {
                return Err(format!("the bytes of {} differ", first.name));
            };
            let theirs = self.rules.in_order_of(own, theirs, other);
            for (line, other) in own.iter().zip(&theirs) {
                let Some(difference) = line.difference(other, self.rules.tolerance) else {
                    let (was, is) = excerpts(&line.text, &other.text);
                    return Err(format!("line {} of {} is `{is}`, not `{was}`", other.number, first.name));
                };
                largest = difference.max(largest);
            }
            if own.len() != theirs.len() {
                return Err(format!("{} has {} lines, not {}", first.name, theirs.len(), own.len()));
            }
        }
        Ok(largest)
    }

    /// The lines that are not wholly compared, with `*` for what is left out.
    pub fn loose_lines(&self) -> Vec<String> {
        let show = |line: &Line| {
            let mut text = line.text.clone();
            for (position, piece) in pieces(&line.text).into_iter().enumerate().rev() {
                if line.is_free || line.loose.contains(&position) {
                    let start = piece.as_ptr().addr() - line.text.as_ptr().addr();
                    text.replace_range(start..start + piece.len(), "*");
                }
            }
            text.trim().chars().take(LONGEST_EXCERPT).collect()
        };
        self.all_lines().filter(|line| line.is_free || !line.loose.is_empty()).map(show).collect()
    }

    /// Whether a wrong number could show: there is a binary file, or a number that is compared.
    pub fn checks_numbers(&self) -> bool {
        let has_number = |line: &Line| {
            let mut compared =
                pieces(&line.text).into_iter().enumerate().filter(|it| !line.loose.contains(&it.0));
            !line.is_free && compared.any(|(_, piece)| is_number(piece))
        };
        self.streams.iter().any(|(_, lines)| lines.is_none()) || self.all_lines().any(has_number)
    }

    fn all_lines(&self) -> impl Iterator<Item = &Line> {
        self.streams.iter().flat_map(|(_, lines)| lines.iter().flatten())
    }
}

type Likeness<'a> = &'a dyn Fn(&Line, &Line) -> bool;

impl Rules<'_> {
    /// Puts the lines of `stream` beside their likes among `own`.
    fn in_order_of(self, own: &[Line], theirs: Vec<Line>, stream: &Stream) -> Vec<Line> {
        if !self.has_ranks || stream.is_file || own.len() != theirs.len() {
            return theirs;
        }
        let mut left = VecDeque::from(theirs);
        let mut paired: Vec<Option<Line>> = own.iter().map(|_| None).collect();
        // A line that would match almost anything must not take another's partner, so the surest pairs come first.
        let rounds: [Likeness; 2] = [&|line, other| line.text == other.text, &|line, other| {
            !line.is_free && line.difference(other, self.tolerance).is_some()
        }];
        for is_match in rounds {
            for (line, partner) in own.iter().zip(&mut paired).filter(|it| it.1.is_none()) {
                let found = left.iter().take(FURTHEST_MOVE).position(|other| is_match(line, other));
                *partner = found.and_then(|position| left.remove(position));
            }
        }
        for is_free in [false, true] {
            for (line, partner) in
                own.iter().zip(&mut paired).filter(|it| it.1.is_none() && it.0.is_free == is_free)
            {
                let own = pieces(&line.text);
                let likeness =
                    |other: &Line| own.iter().zip(pieces(&other.text)).filter(|it| *it.0 == it.1).count();
                let nearest = (0..left.len().min(FURTHEST_MOVE)).rev().max_by_key(|&at| likeness(&left[at]));
                *partner = nearest.and_then(|position| left.remove(position));
            }
        }
        paired.into_iter().flatten().collect()
    }
}

impl Line {
    /// A number that varies within the tolerance, as a sum in any order does, is still compared.
    fn loosen(&mut self, other: &Line, tolerance: Tolerance) {
        let (own, theirs) = (pieces(&self.text), pieces(&other.text));
        self.is_free |= own.len() != theirs.len();
        let differs = |&position: &usize| difference(own[position], theirs[position], tolerance).is_none();
        self.loose.extend((0..own.len().min(theirs.len())).filter(differs));
    }

    fn difference(&self, other: &Line, tolerance: Tolerance) -> Option<f64> {
        if self.is_free || self.text == other.text {
            return Some(0.0);
        }
        let (own, theirs) = (pieces(&self.text), pieces(&other.text));
        let mut compared = (0..own.len()).filter(|position| !self.loose.contains(position));
        (own.len() == theirs.len()).then_some(())?;
        compared.try_fold(0.0, |largest, at| Some(difference(own[at], theirs[at], tolerance)?.max(largest)))
    }
}

/// None if it is not text.
fn lines(bytes: &[u8], rules: Rules) -> Option<Vec<Line>> {
    let is_printable = |byte: &u8| !byte.is_ascii_control() || b"\t\n\r\x1b".contains(byte);
    let latin = || bytes.iter().all(is_printable).then(|| bytes.iter().copied().map(char::from).collect());
    let text: String =
        str::from_utf8(bytes).ok().map(Into::into).or_else(latin).filter(|it: &String| !it.contains('\0'))?;
    let kept = (1..).zip(text.lines()).filter(|(_, line)| !rules.ignored.iter().any(|it| line.contains(it)));
    Some(
        kept.map(|(number, text)| Line { number, text: text.into(), loose: Vec::new(), is_free: false })
            .collect(),
    )
}

/// Numbers, words and single marks. Spaces do not count, since columns move with the numbers in them.
fn pieces(line: &str) -> Vec<&str> {
    let (mut pieces, mut rest) = (Vec::new(), line.trim_start());
    while let Some(first) = rest.chars().next() {
        let is_in_word = |letter: char| letter.is_alphanumeric() || "_/".contains(letter);
        let word = || rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len());
        let length = match number_length(rest) {
            // An address is one word.
            _ if rest.starts_with("0x") => word(),
            0 if first.is_alphabetic() => word(),
            0 => first.len_utf8(),
            length => length,
        };
        pieces.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    pieces
}

/// Of the decimal number that starts the text, or 0.
fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let after =
        |at: usize, marks: &[u8]| at + usize::from(bytes.get(at).is_some_and(|it| marks.contains(it)));
    let after_digits = |at: usize| at + bytes[at..].iter().take_while(|it| it.is_ascii_digit()).count();
    let whole = after_digits(after(0, b"+-"));
    let fraction = after_digits(after(whole, b"."));
    let end = if fraction > whole + 1 { fraction } else { whole };
    if !bytes[..end].last().is_some_and(u8::is_ascii_digit) {
        return 0;
    }
    let exponent = after(after(end, b"eE"), b"+-");
    if after(end, b"eE") > end && after_digits(exponent) > exponent { after_digits(exponent) } else { end }
}

fn is_number(piece: &str) -> bool {
    number_length(piece) == piece.len()
}

fn timings(pieces: &[&str]) -> Vec<usize> {
    let is_among =
        |piece: Option<&&str>, words: &[&str]| piece.is_some_and(|it| words.contains(&&*it.to_lowercase()));
    let is_timing = |&position: &usize| {
        let before = pieces[..position].iter().rfind(|piece| !matches!(**piece, ":" | "="));
        // In `1.5 s = 2`, the `s` is a name.
        let after = pieces.get(position + 1).filter(|_| !matches!(pieces.get(position + 2), Some(&"=")));
        is_number(pieces[position]) && (is_among(before, &WORDS_BEFORE) || is_among(after, &UNITS))
    };
    (0..pieces.len()).filter(is_timing).collect()
}

/// The relative difference, if rounding may explain it. Whole numbers, such as counts, must be equal.
fn difference(one: &str, other: &str, tolerance: Tolerance) -> Option<f64> {
    if one == other {
        return Some(0.0);
    }
    let is_real = |piece: &str| piece.contains(['.', 'e', 'E']);
    let value = |piece: &str| piece.parse::<f64>().ok().filter(|value| is_number(piece) && value.is_finite());
    let (a, b) = value(one).zip(value(other)).filter(|_| is_real(one) || is_real(other))?;
    let (gap, size) = ((a - b).abs(), a.abs().max(b.abs()));
    let last_digit = [one, other].map(last_digit).into_iter().flatten().reduce(f64::min);
    let rounding = last_digit.filter(|_| tolerance.relative > 0.0).map_or(0.0, |unit| 1.001 * unit);
    let is_close = gap <= (tolerance.relative * size).max(tolerance.absolute).max(rounding);
    is_close.then(|| if gap == 0.0 { 0.0 } else { gap / size })
}

/// What one in the last printed place is worth, if there are enough digits for that to be small.
fn last_digit(number: &str) -> Option<f64> {
    let (digits, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let significant =
        digits.trim_start_matches(['+', '-', '0', '.']).bytes().filter(u8::is_ascii_digit).count();
    let decimals = i32::try_from(digits.split_once('.')?.1.len()).ok()?;
    let place = exponent.parse::<i32>().ok()?.checked_sub(decimals)?;
    (significant >= LEAST_ROUNDED_DIGITS).then(|| 10f64.powi(place))
}

/// The two lines, from shortly before where they part.
fn excerpts(one: &str, other: &str) -> (String, String) {
    let same = one.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
    let excerpt = |line: &str| {
        line.chars().skip(same.saturating_sub(LONGEST_EXCERPT / 2)).take(LONGEST_EXCERPT).collect()
    };
    (excerpt(one), excerpt(other))
}

/// The sum of the first number after `label` on each line that has both.
pub fn printed_time(streams: &[Stream], label: &str) -> Option<f64> {
    let texts: Vec<_> = streams.iter().map(|stream| String::from_utf8_lossy(&stream.bytes)).collect();
    let time = |line: &str| {
        pieces(line.split_once(label)?.1).into_iter().find(|it| is_number(it))?.parse::<f64>().ok()
    };
    texts.iter().flat_map(|text| text.lines()).filter_map(time).reduce(|a, b| a + b)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const RULES: Rules =
        Rules { tolerance: Tolerance { relative: 1e-6, absolute: 0.0 }, ignored: &[], has_ranks: false };

    fn run(text: &str) -> Vec<Stream> {
        vec![Stream { name: "out".into(), bytes: text.into(), is_file: false }]
    }

    fn is_same(defaults: &[&str], other: &str) -> bool {
        let runs: Vec<_> = defaults.iter().map(|text| run(text)).collect();
        Reference::learn(&runs, RULES).unwrap().compare(&run(other)).is_ok()
    }

    #[test]
    fn what_varies_by_itself_is_left_out_and_its_neighbours_are_not() {
        let defaults = ["energy 1.25 rate 310.2", "energy 1.25 rate 298.7"];
        assert!(is_same(&defaults, "energy 1.25   rate 1000"));
        assert!(!is_same(&defaults, "energy 1.26 rate 310.2"));
        let reference = Reference::learn(&defaults.map(run), RULES).unwrap();
        assert_eq!(reference.loose_lines(), ["energy 1.25 rate *"]);
    }

    #[test]
    fn a_timing_is_left_out_even_if_the_defaults_agree() {
        assert!(is_same(&["VVL 1: sum 4 in 0.2 s"], "VVL 8: sum 4 in 0.1 s"));
        assert!(!is_same(&["VVL 1: sum 4 in 0.2 s"], "VVL 1: sum 5 in 0.2 s"));
        assert!(!is_same(&["r = 1.5 s = 2"], "r = 2.5 s = 2"));
        assert!(!Reference::learn(&[run("took 3 ms")], RULES).unwrap().checks_numbers());
    }

    #[test]
    fn only_rounding_is_forgiven() {
        for (default, other, is_rounding) in [
            ("1.0000000001", "1.0000000002", true),
            ("1.23456", "1.23457", true),
            ("-0.000", "0.000", true),
            ("1", "0.99999999", true),
            ("1.23456", "1.23458", false),
            ("0.1", "0.2", false),
            ("100000000", "100000001", false),
            ("1e-16", "3e-16", false),
            ("1.5", "nan", false),
            ("1.5", "1.5 1.5", false),
            ("1.5\n2", "1.5", false),
            ("a\0 1.0000000001", "a\0 1.0000000002", false),
        ] {
            assert_eq!(is_same(&[default], other), is_rounding, "{default} and {other}");
        }
    }

    #[test]
    fn text_need_not_be_utf8() {
        let run = |bytes: &[u8]| vec![Stream { name: "out".into(), bytes: bytes.into(), is_file: false }];
        let reference = Reference::learn(&[run(b"21 \xB0C in 5 \xB5s")], RULES).unwrap();
        assert!(reference.compare(&run(b"21 \xB0C in 7 \xB5s")).is_ok());
        assert!(reference.compare(&run(b"22 \xB0C in 5 \xB5s")).is_err());
    }

    #[test]
    fn ranks_print_in_any_order_and_their_results_are_still_compared() {
        let rules = Rules { has_ranks: true, ..RULES };
        let defaults = ["go\n0: sum 4 rate 31\n1: sum 5 rate 17", "1: sum 5 rate 19\ngo\n0: sum 4 rate 33"];
        let reference = Reference::learn(&defaults.map(run), rules).unwrap();
        assert_eq!(reference.loose_lines(), ["0: sum 4 rate *", "1: sum 5 rate *"]);
        assert!(reference.compare(&run("1: sum 5 rate 2\n0: sum 4 rate 1\ngo")).is_ok());
        assert!(reference.compare(&run("1: sum 4 rate 2\n0: sum 5 rate 1\ngo")).is_err());
        assert!(reference.compare(&run("0: sum 4 rate 2\n0: sum 4 rate 1\ngo")).is_err());
        assert!(!is_same(&["1\n2"], "2\n1"));
        let file = |text| vec![Stream { is_file: true, ..run(text).remove(0) }];
        assert!(Reference::learn(&[file("1\n2")], rules).unwrap().compare(&file("2\n1")).is_err());
    }

    #[test]
    fn a_sum_in_any_order_is_still_compared() {
        assert!(!is_same(&["sum 2.000000000001", "sum 2.000000000003"], "sum 2.1"));
    }

    #[test]
    fn output_with_no_fixed_shape_is_refused() {
        assert!(Reference::learn(&[run("a\nb"), run("a")], RULES).is_err());
        let ignored = ["b".to_owned()];
        assert!(Reference::learn(&[run("a\nb"), run("a")], Rules { ignored: &ignored, ..RULES }).is_ok());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn pieces_are_the_line_and_numbers_parse(line in "[-+.eEx0-9 aµ/=]{0,24}") {
            prop_assert_eq!(pieces(&line).concat(), line.replace(' ', ""));
            prop_assert!(pieces(&line).iter().all(|it| !is_number(it) || it.parse::<f64>().is_ok()));
        }

        #[test]
        fn each_default_matches_and_a_changed_result_does_not(
            value in 1e-20..1e20f64,
            rates in prop::collection::vec(1.0..1e4f64, 3),
        ) {
            let line = |value: f64, rate: f64| format!("mass {value:e}, rate {rate:.2}");
            let defaults: Vec<String> = rates.iter().map(|&rate| line(value, rate)).collect();
            let defaults: Vec<&str> = defaults.iter().map(String::as_str).collect();
            prop_assert!(defaults.iter().all(|it| is_same(&defaults, it)));
            prop_assert!(is_same(&defaults, &line(value * (1.0 + 1e-9), rates[0])));
            prop_assert!(!is_same(&defaults, &line(value * 1.001, rates[0])));
        }
    }
}
