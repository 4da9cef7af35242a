use super::{Generated, Input};
use crate::analysis::Effects;
use crate::ir::Program;
pub fn generate(_input: Input, _program: Program, _effects: &Effects) -> Generated {
    Generated { edits: Vec::new(), device: None }
}
