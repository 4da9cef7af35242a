//! Indents the user's statements where edits put a block around them. The marks are Unicode noncharacters.

/// Ends the last line of a block's own code. Later lines move right.
pub const START: char = '\u{FDD0}';
/// Ends that, and breaks the line for the block's closing brace.
pub const END: char = '\u{FDD1}';

const STEP: &str = "  ";

pub(super) fn apply(text: &str) -> String {
    let (mut result, mut margins) = (String::with_capacity(text.len()), Vec::<String>::new());
    let mut is_continued = false;
    for line in text.split_inclusive('\n') {
        let start = result.len();
        if !is_continued && !line.trim().is_empty() && !line.starts_with('#') {
            result += &STEP.repeat(margins.len());
        }
        is_continued = line.trim_end().ends_with('\\');
        for character in line.chars() {
            match character {
                START => {
                    let margin: String =
                        result[start..].chars().take_while(|it| it.is_whitespace()).collect();
                    margins.push(margin.strip_suffix(STEP).unwrap_or("").into());
                }
                END => result = result + "\n" + &margins.pop().unwrap_or_default(),
                _ => result.push(character),
            }
        }
    }
    result
}
