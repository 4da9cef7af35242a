//! Coordinates, and the forms of halo test.

use super::Generator;
use super::scope::Scope;
use crate::tree::Statement;
use crate::value::{Type, Value};

impl Generator {
    pub fn halo_guard(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let site = scope.site.clone()?;
        let (mut statements, coordinates, inside) = match scope.lane_mask.as_ref().zip(scope.lane.as_ref()) {
            Some(((at, mask), lane)) => {
                (Vec::new(), [0, 1, 2].map(|axis| format!("{at}[{lane}][{axis}]")), format!("{mask}[{lane}]"))
            }
            None => {
                let (statements, coordinates) = self.coordinates(scope, &site);
                let inside = self.interior_test(scope, &coordinates);
                (statements, coordinates, inside)
            }
        };
        for coordinate in &coordinates {
            scope.add_constant(Value::primary(coordinate, Type::Int, (0, 63)));
        }
        if let Some(exit) = self.exit(scope) {
            statements.push(Statement::Block { head: format!("if (!({inside}))"), body: vec![exit] });
            scope.interior = Some(coordinates);
        } else {
            let inner = Scope { interior: Some(coordinates), ..scope.clone() };
            statements.push(self.block(format!("if ({inside})"), inner));
        }
        Some(statements)
    }

    fn coordinates(&mut self, scope: &Scope, site: &Value) -> (Vec<Statement>, [String; 3]) {
        if self.random.percent(45) {
            let at = self.name("at");
            let lines =
                [format!("int {at}[3];"), format!("targetCoords3D({at}, {}, {});", scope.extent, site.text)];
            return (lines.map(Statement::Line).into(), [0, 1, 2].map(|axis| format!("{at}[{axis}]")));
        }
        let [x, y, z] = ["x", "y", "z"].map(|stem| self.name(stem));
        let (ny, nz) = (scope.extent_along(1), scope.extent_along(2));
        let formulas = match self.random.below(3) {
            0 => {
                [format!("{site} / ({ny} * {nz})"), format!("{site} / {nz} % {ny}"), format!("{site} % {nz}")]
            }
            1 => [
                format!("{site} / {nz} / {ny}"),
                format!("{site} % ({ny} * {nz}) / {nz}"),
                format!("{site} % {nz}"),
            ],
            _ => [
                format!("{site} / ({ny} * {nz})"),
                format!("({site} - {x} * {ny} * {nz}) / {nz}"),
                format!("{site} - ({x} * {ny} + {y}) * {nz}"),
            ],
        };
        let names = [x, y, z];
        let declare = |(name, formula)| Statement::Line(format!("int {name} = {formula};"));
        (names.iter().zip(formulas).map(declare).collect(), names)
    }

    /// Each test excludes at least the outermost layer.
    fn interior_test(&mut self, scope: &Scope, coordinates: &[String; 3]) -> String {
        let tests = coordinates.iter().enumerate().map(|(axis, at)| {
            let extent = scope.extent_along(axis);
            match self.random.below(8) {
                0 => format!("{at} >= 2 && {at} < {extent} - 1"),
                1 => format!("{at} != 0 && {at} != {extent} - 1"),
                2 => format!("!({at} < 1 || {at} + 1 >= {extent})"),
                3 => format!("{at} > 0 && {at} <= {extent} - 2"),
                _ => format!("{at} >= 1 && {at} < {extent} - 1"),
            }
        });
        tests.collect::<Vec<_>>().join(" && ")
    }

    /// Works out in one ILP which lanes are interior, for later ones to test.
    pub fn lane_mask(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        scope.site.as_ref()?;
        let mut inner = scope.clone();
        let lane = self.enter_ilp(&mut inner);
        let (at, mask, v) = (self.name("at"), self.name("inside"), &lane.name);
        let inside = self.interior_test(scope, &[0, 1, 2].map(|axis| format!("{at}[{v}][{axis}]")));
        let body = vec![
            Statement::Line(format!("targetCoords3D({at}[{v}], {}, {});", scope.extent, inner.site?.text)),
            Statement::Line(format!("{mask}[{v}] = {inside};")),
        ];
        let mut statements =
            vec![Statement::Line(format!("int {at}[VVL][3], {mask}[VVL];")), Statement::Ilp { lane, body }];
        scope.lane_mask = Some((at, mask));
        let mut user = scope.clone();
        let lane = self.enter_ilp(&mut user);
        let mut body = self.halo_guard(&mut user)?;
        body.extend(self.assignment(&mut user).into_iter().flatten());
        statements.push(Statement::Ilp { lane, body });
        Some(statements)
    }
}
