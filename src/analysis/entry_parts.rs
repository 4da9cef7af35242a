//! An entry, sorted into its TLPs and the code that runs once.

use crate::ir::{Definition, Node, StmtKind, Tlp};

#[derive(Default)]
pub struct EntryParts<'a> {
    /// In the order of the text.
    pub tlps: Vec<&'a Tlp>,
    /// The largest pieces that hold no TLP, with the TLPs' extents.
    pub serial: Vec<Node<'a>>,
    pub has_tlp_in_loop: bool,
}

impl<'a> EntryParts<'a> {
    pub fn of(entry: &'a Definition) -> Self {
        let mut parts = Self::default();
        entry.body.iter().for_each(|statement| parts.sort(Node::Stmt(statement)));
        parts
    }

    fn sort(&mut self, node: Node<'a>) {
        match node.as_statement() {
            Some(StmtKind::Tlp(tlp)) => {
                self.serial.push(Node::Expr(&tlp.extent));
                self.tlps.push(tlp);
            }
            _ if !node.any(&|inner| matches!(inner.as_statement(), Some(StmtKind::Tlp(_)))) => {
                self.serial.push(node)
            }
            _ => {
                self.has_tlp_in_loop |= matches!(node, Node::Stmt(statement) if statement.is_loop());
                node.for_each_child(&mut |child| self.sort(child));
            }
        }
    }
}
