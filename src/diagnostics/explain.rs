//! What `--explain` prints, and `docs/diagnostics.md`. Both come from the pages in `explanations/`.
//!
//! A page's first paragraph says what the code means, and the next ones say why. Then come the lines `Wrong:`
//! and `Right:`, each before an example, which `tests/translator/explanations.rs` runs:
//!
//! - A `c` block is compiled, with the flags of a first line such as `// flags: --vvl=4`. With `--run` among
//!   them it is also run, which is how to show a fault that is found at run time.
//! - An `sh` block is run instead, beside `flow.c` and `part.c`, and any `c` blocks that start `// NAME.c`.

use std::fmt::Write;

use super::{Code, Diagnostic};

impl Code {
    /// The first paragraph of its page, as one line.
    pub fn meaning(self) -> String {
        self.explanation().lines().take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
    }

    /// Reads `E0102` as a user may type or paste it: also `e0102`, `E102` and `[E0102]`.
    pub fn named(text: &str) -> Option<Self> {
        let (letter, number) = letter_and_number(text)?;
        Self::ALL.iter().copied().find(|code| letter_and_number(code.name()) == Some((letter, number)))
    }
}

fn letter_and_number(text: &str) -> Option<(Option<char>, u32)> {
    let text = text.rsplit('[').next()?.trim_matches(|letter: char| !letter.is_alphanumeric());
    let letter = text.chars().next().filter(char::is_ascii_alphabetic);
    let digits = &text[letter.map_or(0, char::len_utf8)..];
    Some((letter.map(|letter| letter.to_ascii_uppercase()), digits.parse().ok()?))
}

/// The page of the code that `name` names, or the list of codes if it is empty.
pub fn explain(name: &str) -> Result<String, Diagnostic> {
    if name.is_empty() {
        let lines = Code::ALL.iter().map(|code| format!("{}  {}\n", code.name(), code.meaning()));
        return Ok(lines.collect::<String>() + "\n`targetdp-cc --explain CODE` says why, with examples.\n");
    }
    let code = Code::named(name).ok_or_else(|| unknown(name))?;
    Ok(format!("{}\n\n{}", code.name(), plain_text(code)))
}

/// Its page with the examples indented, not fenced.
pub(super) fn plain_text(code: Code) -> String {
    let (mut text, mut is_in_example) = (String::new(), false);
    for line in code.explanation().lines() {
        if line.starts_with("```") {
            is_in_example = !is_in_example;
        } else {
            let _ = writeln!(text, "{}{line}", if is_in_example && !line.is_empty() { "    " } else { "" });
        }
    }
    text
}

fn unknown(name: &str) -> Diagnostic {
    let mut help = String::new();
    for code in nearest(name) {
        let _ = writeln!(help, "did you mean {}? {}", code.name(), code.meaning());
    }
    help += "`targetdp-cc --explain` lists the codes";
    Diagnostic::new(Code::CommandLine, format!("there is no diagnostic `{name}`")).help(help)
}

/// The codes with the same number, or else those one slip away, or else those whose meaning has this word.
fn nearest(name: &str) -> Vec<Code> {
    let number = |text: &str| letter_and_number(text).map(|(_, number)| number);
    let (capitals, word) = (name.to_ascii_uppercase(), name.to_lowercase());
    let tests: [&dyn Fn(&Code) -> bool; 4] = [
        &|code| number(code.name()) == number(name),
        &|code| code.name() == capitals.replace('O', "0"),
        &|code| strsim::damerau_levenshtein(code.name(), &capitals) == 1,
        &|code| word.len() > 2 && code.meaning().to_lowercase().contains(&word),
    ];
    let found = tests.iter().map(|test| Code::ALL.iter().copied().filter(test).take(3).collect::<Vec<_>>());
    found.into_iter().find(|codes| !codes.is_empty()).unwrap_or_default()
}

/// The text of `docs/diagnostics.md`.
pub fn reference_page() -> String {
    let mut page = String::from(include_str!("explanations/introduction.md"));
    page += "\n| Code | Meaning |\n|---|---|\n";
    for code in Code::ALL {
        let name = code.name();
        let _ = writeln!(page, "| [{name}](#{}) | {} |", name.to_lowercase(), code.meaning());
    }
    for code in Code::ALL {
        let _ = write!(page, "\n### {}\n\n{}", code.name(), code.explanation());
    }
    page
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn each_code_is_found_by_its_name() {
        for &code in Code::ALL {
            assert_eq!(Code::named(code.name()), Some(code));
        }
        for text in ["e0102", "E102", "[E0102]", "error[E0102]:"] {
            assert_eq!(Code::named(text), Some(Code::Undeclared), "{text}");
        }
    }

    #[test]
    fn a_slip_leads_to_the_code() {
        for text in ["W0102", "102", "EO1O2", "E0012", "declared"] {
            assert!(nearest(text).contains(&Code::Undeclared), "{text}");
        }
        assert_eq!(nearest("zebra"), []);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_word_gets_a_page_or_help(word in "[EWRe\\[é]{0,2}[0-9]{0,12}.?") {
            match explain(&word) {
                Ok(page) => prop_assert!(page.contains("\n\n")),
                Err(error) => prop_assert!(error.help.unwrap().ends_with("lists the codes")),
            }
        }
    }
}
