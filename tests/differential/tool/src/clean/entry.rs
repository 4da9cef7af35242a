//! The entry: which sites its TLPs walk over, and how a site's work is laid out in ILPs.

use super::geometry::position;
use super::guards::{Duty, Guard, Test};
use super::memory::Layout;
use super::scope::{Local, Margin, Scope};
use super::{Generator, MOST_SITES, block, line};
use crate::tree::{File, Function, Index, Item, Kernel, Linkage, Statement, Tlp};
use crate::value::{Type, Value};

/// How a TLP's indices map to sites.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Walk {
    FromZero,
    FromStart,
    /// It begins before the lattice, if the index is signed, and ends after it.
    Overhanging,
    /// It counts the interior alone, which may be empty, and works out the site from the coordinates.
    Interior(Margin),
}

fn ilp(body: Vec<Statement>) -> Statement {
    Statement::Ilp { lane: Index { name: "v".into(), declared_as: Some("int".into()) }, body }
}

impl Generator {
    pub fn kernel(&mut self) -> Kernel {
        let mut scope = Scope::new();
        self.choose_arrays();
        self.offer("int", "n", "p->n");
        self.offer(&self.real.to_string(), "factor", "p->shape.scale * 3");
        let mut body = self.choose_extents(&mut scope);
        body.extend(self.uniform_read(&mut scope));
        let mut has_stride = self.tlp(&scope, &mut body, true);
        if self.random.percent(6) {
            body.extend(self.uniform_read(&mut scope));
            has_stride = self.tlp(&scope, &mut body, false);
        }

        let used = self
            .parameters
            .iter()
            .filter(|(it, _)| it.name == "n" || body.iter().any(|statement| statement.mentions(&it.name)));
        let (declarations, arguments): (Vec<_>, Vec<_>) =
            used.map(|(it, argument)| (&*it.declaration, &**argument)).unzip();
        let signature = format!("void kernel_{}({})", self.seed, declarations.join(", "));
        self.items.push(Item::Function(Function {
            file: File::Kernels,
            linkage: Linkage::Entry,
            signature,
            body,
        }));
        Kernel {
            seed: self.seed,
            description: format!("Clean, in {} dimensions", self.geometry.axes().len()),
            items: std::mem::take(&mut self.items),
            buffers: std::mem::take(&mut self.buffers),
            fixed_extent: self.geometry.fixed_extent,
            launch_has_stride: has_stride,
            launch_extent: self.random.pick(&["p->n", "p->shape.sites"]).into(),
            arguments: arguments.join(", "),
        }
    }

    /// Now and then, reads before a TLP an element that it may write. The value must not change with it.
    fn uniform_read(&mut self, scope: &mut Scope) -> Option<Statement> {
        let array =
            self.random.pick_where(&self.arrays, |array| !matches!(array.layout, Layout::Records(_)))?;
        if !self.random.percent(12) {
            return None;
        }
        let (name, value) = (self.name("first"), self.element(&array, &Value::int(0), &Value::int(0), false));
        scope.constants.push(Value::stored(&name, array.ty));
        scope.unread.push(Value::stored(&name, array.ty));
        Some(line(format!("{} = {value};", scope.declare(&format!("const {}", array.ty), &name, ""))))
    }

    /// Adds a TLP to the entry, and returns whether it has a stride.
    fn tlp(&mut self, outer: &Scope, entry: &mut Vec<Statement>, is_first: bool) -> bool {
        self.share_out_memory(is_first);
        let mut scope = outer.clone();
        let margin = self.random.pick(&[Margin::Fixed(1), Margin::Halo]);
        let walk = self.random.weighted(&[
            (14, Walk::FromZero),
            (3, Walk::FromStart),
            (1, Walk::Overhanging),
            (2, Walk::Interior(margin)),
        ]);
        let mut counted = self.geometry.extent.clone();
        let (sites, start) = (self.geometry.sites.clone(), self.geometry.start());
        let extent = match walk {
            Walk::FromZero => self.random.pick(&["n".into(), sites.text, self.geometry.product(&counted)]),
            Walk::FromStart => format!("{} - {start}", self.random.pick(&["n".into(), sites.text])),
            Walk::Overhanging => format!("{sites} + 2 * {start} + 3"),
            Walk::Interior(margin) => {
                for axis in self.geometry.axes() {
                    let (name, n, width) = (self.name("inner"), &counted[axis], self.geometry.width(margin));
                    let declaration = scope.declare("const int", &name, "");
                    entry.push(line(format!("{declaration} = {n} > 2 * {width} ? {n} - 2 * {width} : 0;")));
                    counted[axis] = position(name);
                }
                self.geometry.product(&counted)
            }
        };
        let duty = match walk {
            Walk::Overhanging => Duty::Range,
            _ if self.random.percent(7) => Duty::Parity,
            _ => Duty::None,
        };
        (scope.may_read, scope.may_write) = (duty != Duty::Range, duty == Duty::None);
        if duty == Duty::Parity {
            self.arrays.iter_mut().for_each(|array| array.is_write_only = false);
        }
        let is_guarded = duty != Duty::None
            || self.random.percent(if matches!(walk, Walk::Interior(_)) { 10 } else { 62 });

        let (spelling, ty) = self.geometry.index;
        let has_stride = self.random.percent(65);
        let index =
            Index { name: if has_stride { "base" } else { "i" }.into(), declared_as: Some(spelling.into()) };
        scope.declare(spelling, &index.name, "");
        scope.exits = vec![line("continue;")];
        if has_stride {
            scope.declare("int", "v", "");
            scope.site = Value::compound("base + v".into(), ty, (0, MOST_SITES));
        } else {
            scope.exits.push(Statement::EndChunk);
            scope.site = Value::primary("i", ty, (0, MOST_SITES));
        }

        let chunk = scope.clone();
        let mut body = self.find_site(&mut scope, walk, &counted);
        let guard = is_guarded.then(|| self.guard(&scope, duty));
        if has_stride && self.random.percent(35) {
            body = self.phases(chunk, &scope, body, guard, duty);
        } else {
            body.extend(self.work_of_a_site(&mut scope, guard));
            body = if has_stride { vec![ilp(body)] } else { body };
        }
        entry.push(Statement::Tlp(Tlp { index, extent, has_stride, privates: Vec::new(), body }));
        has_stride
    }

    /// Goes from the index, which the scope has for its site, to the true site and its coordinates.
    fn find_site(&mut self, scope: &mut Scope, walk: Walk, counted: &[Value; 3]) -> Vec<Statement> {
        let (index, start) = (scope.site.clone(), self.geometry.start());
        let (mut statements, mut least) = (Vec::new(), 0);
        let site = match walk {
            Walk::FromStart => format!("{start} + {}", index.text),
            Walk::Overhanging if self.geometry.is_signed() => {
                least = -MOST_SITES;
                format!("{} - {start}", index.text)
            }
            Walk::FromZero | Walk::Overhanging => index.text.clone(),
            Walk::Interior(margin) => {
                (statements, scope.at) = self.coordinates(scope, &index, counted, None);
                for axis in self.geometry.axes() {
                    statements.push(line(format!("{} += {};", scope.at[axis], self.geometry.width(margin))));
                    scope.margins[axis] = [margin; 2];
                }
                self.site_at(&scope.at).text
            }
        };
        if site != index.text || self.random.percent(60) {
            let (spelling, ty) = self.geometry.coordinate;
            statements
                .push(line(format!("{} = {site};", scope.declare(&format!("const {spelling}"), "site", ""))));
            scope.site = Value::primary("site", ty, (least, MOST_SITES));
        }
        if !matches!(walk, Walk::Interior(_)) {
            // Past the end of a plane, `targetCoords3D` would begin its rows again.
            let would_wrap = walk == Walk::Overhanging && self.geometry.first_axis == 1;
            let (site, array) =
                (scope.site.clone(), self.geometry.extent_array.clone().filter(|_| !would_wrap));
            let (declarations, at) = self.coordinates(scope, &site, counted, array.as_deref());
            statements.extend(declarations);
            scope.at = at;
        }
        statements
    }

    fn work_of_a_site(&mut self, scope: &mut Scope, guard: Option<Guard>) -> Vec<Statement> {
        if self.random.percent(8) {
            let (home, inner) = self.enter_helper(scope, line("return;"));
            let body = self.guarded_work(&mut Scope { unread: scope.unread.clone(), ..inner }, guard);
            return vec![line(self.call(scope, home, "void", body, None) + ";")];
        }
        self.guarded_work(scope, guard)
    }

    fn guarded_work(&mut self, scope: &mut Scope, guard: Option<Guard>) -> Vec<Statement> {
        let work = |this: &mut Self, scope: &mut Scope| {
            let mut body =
                if this.is_plain { this.statements(scope, 0, 1) } else { this.statements(scope, 1, 2) };
            body.extend(this.publish(scope));
            body
        };
        let Some(guard) = guard else { return work(self, scope) };
        let mut body = if self.random.percent(15) { self.statements(scope, 1, 1) } else { Vec::new() };
        body.extend(self.guarded(scope, &guard, work));
        if self.random.percent(10) {
            body.extend(self.effect(&mut scope.inner()));
        }
        body
    }

    /// Several ILPs, which hand on the site, the mask and their results in arrays with an element for each lane.
    /// `first` is the scope at the end of `finding`, and `chunk` the one before it.
    fn phases(
        &mut self,
        mut chunk: Scope,
        first: &Scope,
        mut finding: Vec<Statement>,
        mut guard: Option<Guard>,
        duty: Duty,
    ) -> Vec<Statement> {
        let mut body = Vec::new();
        let mut keep = |this: &mut Self, chunk: &mut Scope, stem: &str, value: &Value| {
            let name = this.name(stem);
            body.push(Statement::Unset {
                declaration: chunk.declare(&value.ty.to_string(), &name, "[VVL]"),
                name: name.clone(),
            });
            finding.push(line(format!("{name}[v] = {};", value.text)));
            Value::primary(format!("{name}[v]"), value.ty, value.range)
        };
        chunk.margins = first.margins;
        if first.site.text != chunk.site.text {
            chunk.site = keep(self, &mut chunk, "sites", &first.site);
        }
        for axis in self.geometry.axes() {
            chunk.at[axis] = keep(self, &mut chunk, "coordinate", &first.at[axis]);
        }
        if let Some(guard) = &mut guard {
            let ty = self.random.pick(&[Type::Int, Type::Int, Type::SignedChar]);
            let mask = Value::primary(self.combined(first, guard).holds.text, ty, (0, 1));
            guard.tests = vec![Test::of(keep(self, &mut chunk, "mask", &mask))];
        }
        let ty = self.any_type();
        let initial = Value::stored(self.leaf(first).assignable_to(ty).text, ty);
        let sum = keep(self, &mut chunk, "sum", &initial);
        chunk.add_variable(sum);
        body.push(ilp(finding));

        if self.random.percent(60) {
            body.extend(self.declare_scratch(&mut chunk));
        }
        for _ in 0..self.random.below(2) {
            let guard = guard.as_ref().filter(|_| duty != Duty::None || self.random.percent(70));
            let mut inner = chunk.inner();
            let count = self.random.pick(&[Value::int(2), Value::int(3), self.geometry.steps()]);
            let head = match self.random.below(5) {
                0 | 1 => self.counted_loop(&mut inner, count).0,
                2 => format!("if ({} > 1)", self.geometry.steps()),
                _ => String::new(),
            };
            body.push(block(head, vec![self.phase(&inner, guard, |this, scope| this.contents(scope))]));
        }
        body.push(self.phase(&chunk, guard.as_ref(), Self::publish));
        body
    }

    /// An array with a row for each lane, and the loop that fills it.
    fn declare_scratch(&mut self, chunk: &mut Scope) -> Vec<Statement> {
        let (name, ty, length) = (self.name("f"), self.any_type(), self.random.between(2, 3));
        let (dimensions, subscripts) = self.random.pick(&[
            (format!("[{length}][VVL]"), "[#][v]".into()),
            (format!("[{length} * VVL]"), "[(#) * VVL + v]".into()),
            (format!("[VVL][{length}]"), "[v][#]".into()),
            (format!("[VVL * {length}]"), format!("[{length} * v + (#)]")),
        ]);
        let local = Local { pattern: format!("{name}{subscripts}"), ty, length };
        let mut inner = chunk.inner();
        let (head, counter) = self.counted_loop(&mut inner, Value::int(length));
        let value = self.leaf(&inner).arithmetic('+', counter.clone()).assignable_to(ty);
        let fill = line(format!("{} = {};", local.element(&counter.text), value.text));
        self.add_local(chunk, local);
        let declaration =
            Statement::Unset { declaration: chunk.declare(&ty.to_string(), &name, &dimensions), name };
        match self.random.percent(70) {
            true => vec![declaration, block(head, vec![ilp(vec![fill])])],
            false => vec![declaration, ilp(vec![block(head, vec![fill])])],
        }
    }

    /// One ILP, which may stand in a helper.
    fn phase(
        &mut self,
        chunk: &Scope,
        guard: Option<&Guard>,
        contents: fn(&mut Self, &mut Scope) -> Vec<Statement>,
    ) -> Statement {
        let (home, mut scope) = match self.random.percent(20) {
            true => {
                let (home, scope) = self.enter_helper(chunk, line("continue;"));
                (Some(home), Scope { unread: chunk.unread.clone(), ..scope })
            }
            false => (None, chunk.clone()),
        };
        let lanes = ilp(match guard {
            Some(guard) => self.guarded(&scope, guard, contents),
            None => contents(self, &mut scope),
        });
        let Some(home) = home else { return lanes };
        let mut caller = chunk.clone();
        caller.names.retain(|it| it.name != "v");
        line(self.call(&caller, home, "void", vec![lanes], None) + ";")
    }
}
