//! Where a kernel finds the lattice's extents, and how it gets from an index to coordinates and back.

use super::scope::{Margin, Scope};
use super::{Generator, MOST_SITES, line};
use crate::random::Random;
use crate::tree::Statement;
use crate::value::{Type, Value};

const AXES: [&str; 3] = ["x", "y", "z"];

pub struct Geometry {
    /// 0, or 1 in two dimensions.
    pub first_axis: usize,
    pub fixed_extent: [usize; 3],
    pub index: (&'static str, Type),
    pub coordinate: (&'static str, Type),
    pub extent: [Value; 3],
    /// The same as an array, for `targetCoords3D` and `targetIndex3D`.
    pub extent_array: Option<String>,
    pub sites: Value,
    /// What comes before the name of a member of `lattice`.
    pub members: &'static str,
}

impl Geometry {
    /// `choose_extents` completes it.
    pub fn new(random: &mut Random) -> Self {
        let index = random.weighted(&[
            (12, ("int", Type::Int)),
            (3, ("long", Type::Long)),
            (3, ("size_t", Type::UnsignedLong)),
            (2, ("unsigned", Type::Unsigned)),
        ]);
        let first_axis = usize::from(random.percent(30));
        Self {
            first_axis,
            fixed_extent: [first_axis, 0, 0],
            index,
            coordinate: if random.percent(50) { index } else { ("int", Type::Int) },
            extent: [1; 3].map(Value::int),
            extent_array: None,
            sites: Value::int(1),
            members: "tc_shape.",
        }
    }

    pub fn axes(&self) -> std::ops::Range<usize> {
        self.first_axis..3
    }

    /// Where this is false, a difference of coordinates or extents must not be negative.
    pub fn is_signed(&self) -> bool {
        !self.index.1.wraps()
    }

    pub fn steps(&self) -> Value {
        Value::primary(format!("{}steps", self.members), Type::Int, (0, 3))
    }

    pub fn halo(&self) -> Value {
        Value::primary(format!("{}halo", self.members), Type::Int, (0, 2))
    }

    pub fn start(&self) -> Value {
        Value::primary(format!("{}start", self.members), Type::Int, (0, MOST_SITES))
    }

    pub fn width(&self, margin: Margin) -> Value {
        match margin {
            Margin::None => Value::int(0),
            Margin::Fixed(width) => Value::int(width),
            Margin::Halo => self.halo(),
        }
    }

    pub fn product(&self, extent: &[Value; 3]) -> String {
        self.axes().map(|axis| extent[axis].to_string()).collect::<Vec<_>>().join(" * ")
    }
}

/// For subscripts and formulas only, where the exact type does not matter.
pub fn position(text: String) -> Value {
    match text.contains(' ') {
        true => Value::compound(text, Type::Int, (0, MOST_SITES)),
        false => Value::primary(text, Type::Int, (0, MOST_SITES)),
    }
}

impl Generator {
    /// Returns the declarations for the top of the entry.
    pub fn choose_extents(&mut self, scope: &mut Scope) -> Vec<Statement> {
        self.geometry.members = self.random.pick(&["tc_shape.", "shape.", "layout->", "", ""]);
        self.offer("lattice", "shape", "p->shape");
        self.offer("const lattice *", "layout", "p->shape_in_memory");
        for member in ["steps", "halo", "start", "divisor", "sites"] {
            self.offer("int", member, &format!("p->shape.{member}"));
        }
        self.offer("double", "scale", "p->shape.scale");

        let members = self.geometry.members;
        let extent = |text: String, ty| Value::primary(text, ty, (1, MOST_SITES));
        let (mut sites, mut statements) = (format!("{members}sites"), Vec::new());
        let geometry = &mut self.geometry;
        match self.random.below(10) {
            0 => (geometry.extent_array, sites) = (Some("tc_extent".into()), "tc_sites".into()),
            1 => geometry.extent = AXES.map(|axis| extent(format!("tc_n{axis}"), Type::Int)),
            2 | 3 => {
                geometry.extent[0] = extent("tc_nx".into(), Type::Int);
                geometry.extent[1] = extent("tc_ny".into(), Type::Int);
                for axis in geometry.first_axis + self.random.below(2)..3 {
                    let lengths: &[_] =
                        if axis < 2 { &[1, 3, 4, 5, 8] } else { &[1, 2, 3, 4, 5, 8, 9, 10, 16, 17, 34] };
                    geometry.fixed_extent[axis] = self.random.pick(lengths);
                    geometry.extent[axis] = Value::int(geometry.fixed_extent[axis]);
                }
            }
            _ if !members.is_empty() => geometry.extent_array = Some(format!("{members}extent")),
            _ => {
                let (spelling, ty) = geometry.coordinate;
                geometry.extent = AXES.map(|axis| extent(format!("n{axis}"), ty));
                for (number, axis) in AXES.iter().enumerate() {
                    self.offer(spelling, &format!("n{axis}"), &format!("p->shape.extent[{number}]"));
                }
            }
        }

        let geometry = &mut self.geometry;
        if let Some(array) = &geometry.extent_array {
            geometry.extent = [0, 1, 2].map(|axis| extent(format!("{array}[{axis}]"), Type::Int));
            for axis in geometry.axes().filter(|_| self.random.percent(30)) {
                let name = format!("n{}", AXES[axis]);
                statements.push(line(format!(
                    "{} = {};",
                    scope.declare("const int", &name, ""),
                    geometry.extent[axis]
                )));
                geometry.extent[axis] = extent(name, Type::Int);
            }
        } else if self.random.percent(35) {
            let ([nx, ny, nz], array) = (&geometry.extent, scope.declare("const int", "size", "[3]"));
            statements.push(line(format!("{array} = {{{nx}, {ny}, {nz}}};")));
            geometry.extent_array = Some("size".into());
        }
        geometry.sites =
            position(if self.random.percent(35) { geometry.product(&geometry.extent) } else { sites });
        statements
    }

    /// Declares the coordinates of `index`. `array` holds the same extents, if `targetCoords3D` may be used.
    pub fn coordinates(
        &mut self,
        scope: &mut Scope,
        index: &Value,
        extent: &[Value; 3],
        array: Option<&str>,
    ) -> (Vec<Statement>, [Value; 3]) {
        let range = (if index.range.0 < 0 { -MOST_SITES } else { 0 }, MOST_SITES);
        let mut at = [0; 3].map(Value::int);
        if let Some(array) = array.filter(|_| index.range.0 >= 0 && self.random.percent(50)) {
            let name = self.name("at");
            for axis in self.geometry.axes() {
                at[axis] = Value::primary(format!("{name}[{axis}]"), Type::Int, range);
            }
            let declaration = line(format!("{};", scope.declare("int", &name, "[3]")));
            return (
                vec![declaration, line(format!("targetCoords3D({name}, {array}, {});", index.text))],
                at,
            );
        }

        let (spelling, ty) = self.geometry.coordinate;
        let (names, i, [_, ny, nz]) = (AXES.map(|axis| self.name(axis)), index, extent);
        let [x, y, z] = &names;
        let rest = self.name("rest");
        let formulas = match (self.geometry.first_axis, self.random.below(8)) {
            (1, 0..5) => vec![(y, format!("{i} / {nz}")), (z, format!("{i} % {nz}"))],
            (1, 5 | 6) => vec![(y, format!("{i} / {nz}")), (z, format!("{i} - {y} * {nz}"))],
            (1, _) => vec![(z, format!("{i} % {nz}")), (y, format!("({i} - {z}) / {nz}"))],
            (_, 0) => vec![
                (&rest, format!("{i} / {nz}")),
                (z, format!("{i} - {rest} * {nz}")),
                (y, format!("{rest} % {ny}")),
                (x, format!("{rest} / {ny}")),
            ],
            (_, 1) => vec![
                (&rest, format!("{i} % ({nz} * {ny})")),
                (x, format!("({i} - {rest}) / ({ny} * {nz})")),
                (y, format!("{rest} / {nz}")),
                (z, format!("{rest} % {nz}")),
            ],
            _ => {
                let plane = format!("({ny} * {nz})");
                let along_x =
                    [format!("{i} / {plane}"), format!("{i} / {plane}"), format!("{i} / {nz} / {ny}")];
                let along_y = [
                    format!("({i} % {plane}) / {nz}"),
                    format!("({i} / {nz}) % {ny}"),
                    format!("({i} - {x} * {ny} * {nz}) / {nz}"),
                    format!("{i} / {nz} - {x} * {ny}"),
                ];
                let along_z = [
                    format!("{i} % {nz}"),
                    format!("{i} % {nz}"),
                    format!("{i} - {x} * {ny} * {nz} - {y} * {nz}"),
                    format!("{i} - ({x} * {ny} + {y}) * {nz}"),
                ];
                vec![
                    (x, self.random.pick(&along_x)),
                    (y, self.random.pick(&along_y)),
                    (z, self.random.pick(&along_z)),
                ]
            }
        };
        for axis in self.geometry.axes() {
            at[axis] = Value::primary(&names[axis], ty, range);
        }
        let declare = |(name, formula): (&String, _)| {
            line(format!("{} = {formula};", scope.declare(spelling, name, "")))
        };
        (formulas.into_iter().map(declare).collect(), at)
    }

    pub fn site_at(&mut self, [x, y, z]: &[Value; 3]) -> Value {
        let [_, ny, nz] = &self.geometry.extent;
        position(match (&self.geometry.extent_array, self.random.below(4)) {
            (Some(array), 0 | 1) => format!("targetIndex3D({}, {}, {}, {array})", x.text, y.text, z.text),
            _ if self.geometry.first_axis == 1 => format!("{y} * {nz} + {z}"),
            (_, 0 | 2) => format!("({x} * {ny} + {y}) * {nz} + {z}"),
            _ => format!("{x} * {ny} * {nz} + {y} * {nz} + {z}"),
        })
    }

    /// The site that is reached by the moves, each an axis, a side and a distance that the margins allow.
    pub fn moved(&mut self, scope: &Scope, moves: &[(usize, usize, Value)]) -> Value {
        let [_, ny, nz] = &self.geometry.extent;
        let (mut at, mut by_strides) = (scope.at.clone(), scope.site.to_string());
        for (axis, side, distance) in moves {
            let sign = ['-', '+'][*side];
            at[*axis] = position(format!("{} {sign} {distance}", at[*axis]));
            let factors = [distance, ny, nz].into_iter().enumerate();
            let factors = factors.filter(|(number, it)| (*number == 0 || number > axis) && it.text != "1");
            let offset = factors.map(|(_, factor)| factor.to_string()).collect::<Vec<_>>().join(" * ");
            by_strides += &format!(" {sign} {}", if offset.is_empty() { "1" } else { &offset });
        }
        if self.random.percent(60) { position(by_strides) } else { self.site_at(&at) }
    }

    /// A neighbour that the margins allow, or else one across the periodic boundary or held back at the face.
    pub fn neighbour(&mut self, scope: &Scope) -> Value {
        let mut moves = Vec::new();
        let first = self.random.between(self.geometry.first_axis, 2);
        for axis in self.geometry.axes() {
            let side = self.random.below(2);
            if axis == first || self.random.percent(20) {
                match scope.margins[axis][side] {
                    Margin::None => {}
                    Margin::Fixed(width) => {
                        moves.push((axis, side, Value::int(self.random.between(1, width))))
                    }
                    Margin::Halo => moves.push((axis, side, self.geometry.halo())),
                }
            }
        }
        if !moves.is_empty() {
            return self.moved(scope, &moves);
        }
        let mut at = scope.at.clone();
        let (c, n) = (&scope.at[first], &self.geometry.extent[first]);
        at[first] = position(match self.random.below(9) {
            0 | 1 => format!("({c} + 1) % {n}"),
            2 => format!("({c} + {n} - 1) % {n}"),
            3 => format!("{c} == 0 ? {n} - 1 : {c} - 1"),
            4 => format!("{c} == {n} - 1 ? 0 : {c} + 1"),
            5 => format!("{c} + 1 < {n} ? {c} + 1 : {c}"),
            6 => format!("{c} - ({c} > 0)"),
            7 => format!("{c} + 1 - ({c} + 1 >= {n}) * {n}"),
            _ => format!("({c} + 2 * {n} - {}) % {n}", self.geometry.halo()),
        });
        self.site_at(&at)
    }
}
