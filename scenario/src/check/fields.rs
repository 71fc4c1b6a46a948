//! The checks of fields, and of what rules add to them.

use super::expressions::Site;
use super::{Checker, in_use};
use crate::input::{Fault, excerpt, suggest};
use crate::language::Scope;
use crate::{Expression, Field, HIDDEN, Rule, limits, messages as msg};

impl Checker<'_> {
    /// Checks each field's `formula`, or else each of its other expressions. Other expressions write the formulas out, so
    /// those come first.
    pub(super) fn field_expressions(&mut self, of_formulas: bool) {
        for (name, field) in &self.scenario.fields {
            for (key, expression) in field.expressions().filter(|(key, _)| (*key == "formula") == of_formulas) {
                let (path, text) = (&format!("fields.{}.{key}", excerpt(name)), &expression.text());
                let before = self.before.map(|before| Scope::of_field(before, path));
                let site = Site { path, text, user: msg::the_field(excerpt(name)), before };
                self.expression(site, Scope::of_field(self.scenario, path).read(text));
            }
        }
    }

    pub(super) fn fields(&mut self) {
        let scenario = self.scenario;
        let order = scenario.field_start_order();
        for (index, (name, field)) in scenario.fields.iter().enumerate() {
            let path = format!("fields.{}", excerpt(name));
            self.field(&path, name, field);
            if !order.contains(&index) {
                self.fault(format!("{path}.start"), msg::field_start_cycle());
            }
        }
        self.field_expressions(false);
        let finest = scenario.fields.iter().filter_map(|(name, it)| Some((name, it.layout(&scenario.world)?.0)));
        if let Some((name, _)) = finest.min_by(|one, other| one.1.total_cmp(&other.1))
            && scenario.cells() > limits::FIELD_CELLS
        {
            let message = msg::too_many_field_cells(scenario.cells(), limits::FIELD_CELLS);
            self.fault(format!("fields.{}.cell", excerpt(name)), message);
        }
    }

    fn field(&mut self, path: &str, name: &str, field: &Field) {
        let of_cells = [
            ("start", field.start.is_some()),
            ("picture", field.picture.is_some()),
            ("text", field.text.is_some()),
            ("cell", field.cell.is_some()),
            ("diffuse", field.diffuse.is_some()),
            ("next", field.next.is_some()),
        ];
        let given = |count: usize| Vec::from_iter(of_cells[..count].iter().filter(|it| it.1).map(|it| it.0));
        if field.formula.is_some() {
            let misplaced = |key| Fault::key(format!("{path}.{key}"), msg::formula_has_no_cells());
            self.faults.extend(given(of_cells.len()).into_iter().map(misplaced));
        } else if field.cell.is_none() {
            self.faults.push(Fault::key(path, msg::field_needs_cell_or_formula()));
        } else if let [first, second, ..] = given(3)[..] {
            self.faults.push(Fault::key(format!("{path}.{second}"), msg::two_starts(first)));
        }
        if let Some(range) = field.range {
            self.in_order(format!("{path}.range"), range);
        }
        if let Some(Expression::Number(share)) = field.diffuse
            && !(0.0..=1.0).contains(&share)
        {
            self.out_of_range(format!("{path}.diffuse"), msg::out_of_range(0, 1));
        }
        if let Some(color) = &field.color {
            self.color(format!("{path}.color"), color, vec![HIDDEN]);
        }
        let is_new = !self.had(|before| before.fields.get(name).is_some_and(|old| old.pixels == field.pixels));
        if is_new && field.pixels.as_ref().is_some_and(|pixels| pixels.fitted(&self.scenario.world).is_none()) {
            self.faults.push(Fault::key(format!("{path}.pixels"), msg::pixels_damaged()));
        }
    }

    /// Checks that a rule of the species `owner` adds only to fields that have cells.
    pub(super) fn adds(&mut self, path: &str, rule: &Rule, owner: &str) {
        let fields = &self.scenario.fields;
        for name in rule.add.keys() {
            let message = match fields.get(name) {
                Some(field) if field.formula.is_none() => continue,
                Some(_) => msg::cannot_add_to_formula(name),
                None if self.had(|before| before.fields.contains_key(name)) => {
                    in_use(msg::the_field(name), &msg::the_rule_of(&rule.name, excerpt(owner)))
                }
                None => msg::unknown_field(excerpt(name), suggest(name, fields.keys())),
            };
            self.faults.push(Fault::key(format!("{path}.add.{}", excerpt(name)), message));
        }
    }
}
