//! Writes random initializers: with designators and ranges, with braces or without, and with values
//! that override earlier ones. Each fills a static object, a local on a dirty stack and a compound literal.

use fastrand::Rng;

use crate::shapes::{Record, Shape, Shapes};

/// The aggregates that lead from the innermost braces to the next part, each with the position within it.
type Cursor<'a> = Vec<(&'a Shape, usize)>;

struct Writer<'a> {
    rng: &'a mut Rng,
    /// Designators may go back. No record is then given a whole value, since overriding a part
    /// of that clears the rest in an automatic object, and keeps it in a static one.
    overrides: bool,
}

/// The text up to the first statement of `main`, and the statements.
pub fn program(seed: u64, count: usize) -> (String, Vec<String>) {
    let mut shapes = Shapes { rng: Rng::with_seed(seed), definitions: String::new(), names: 0 };
    let (mut functions, mut statements) = (String::new(), Vec::new());
    for number in 0..count {
        let shape = shapes.aggregate(3, false);
        let list =
            Writer { overrides: shapes.rng.u32(..4) != 0, rng: &mut shapes.rng }.list(&shape);
        let (constant, variable) = (list.replace('@', ""), list.replace('@', "zero + "));
        let (ty, read) = (shape.declare(&format!("O{number}")), shape.read("(*p)"));
        functions += &format!(
            "typedef {ty};\nAPART void read{number}(O{number} *p) {{ {read} show(); }}\n\
             APART void local{number}(void) {{ O{number} it = {variable}; read{number}(&it); }}\n\
             APART void literal{number}(void) {{ read{number}(&(O{number}){constant}); }}\n"
        );
        statements.push(format!(
            "{{ static O{number} it = {constant}; read{number}(&it); }} \
             soil(); local{number}(); soil(); literal{number}(); end_line();"
        ));
    }
    let prelude = include_str!("objects.h");
    (format!("{prelude}{}{functions}int main(void) {{\n", shapes.definitions), statements)
}

/// Moves to the part that follows the one at hand. Past the last, the cursor is empty.
fn advance(cursor: &mut Cursor) {
    while let Some((shape, position)) = cursor.pop() {
        let is_union = matches!(shape, Shape::Record(Record { is_union: true, .. }));
        if !is_union && shape.part(position + 1).is_some() {
            return cursor.push((shape, position + 1));
        }
    }
}

fn part_at<'a>(cursor: &Cursor<'a>) -> &'a Shape {
    cursor.last().and_then(|(shape, position)| shape.part(*position)).expect("a part is left")
}

impl Writer<'_> {
    /// A list in braces. An `@` stands before each number that need not be a constant.
    fn list(&mut self, shape: &Shape) -> String {
        let (mut cursor, mut items) = (vec![(shape, 0)], Vec::new());
        let mut was_within = false;
        for _ in 0..self.rng.usize(..7) {
            let may_designate = self.overrides || cursor.len() == 1;
            let designation = if may_designate && (cursor.is_empty() || self.rng.bool()) {
                let least = if self.overrides { 0 } else { cursor[0].1 };
                cursor.clear();
                self.designation(shape, least, &mut cursor) + " = "
            } else if cursor.is_empty() {
                break;
            } else {
                String::new()
            };
            let mut value = self.value(&mut cursor);
            // gcc takes the list for a range as a whole value, unless it is constant.
            if designation.contains("...") && value.contains('{') {
                value = value.replace('@', "");
            }
            // gcc would try a string on the array that the last value has filled.
            if designation.is_empty() && value.starts_with('"') && was_within {
                value = format!("{{{value}}}");
            }
            items.push(designation + &value);
            was_within = cursor.len() > 1;
            advance(&mut cursor);
        }
        format!("{{{}}}", items.join(", "))
    }

    /// Designates a part of `shape` from the position `least` on, and perhaps a part of that.
    fn designation<'s>(
        &mut self,
        shape: &'s Shape,
        least: usize,
        cursor: &mut Cursor<'s>,
    ) -> String {
        let count = (0..).take_while(|&position| shape.part(position).is_some()).count();
        let position = self.rng.usize(least..count);
        let text = match shape {
            Shape::Record(record) if record.members[position].0.is_empty() => String::new(),
            Shape::Record(record) => format!(".{}", record.members[position].0),
            _ if self.rng.bool() => {
                format!("[{} ... {position}]", self.rng.usize(least..=position))
            }
            _ => format!("[{position}]"),
        };
        cursor.push((shape, position));
        let part = part_at(cursor);
        if text.is_empty() || (part.part(0).is_some() && self.rng.u32(..3) != 0) {
            return text + &self.designation(part, 0, cursor);
        }
        text
    }

    /// A value for the part at the cursor, or for the first part of that.
    fn value(&mut self, cursor: &mut Cursor) -> String {
        let shape = part_at(cursor);
        match (shape, self.rng.u32(..6)) {
            (Shape::Pointer, _) => format!("text + (@{})", self.rng.u32(..9)),
            (Shape::Number(_), 0) => format!("{{@{}}}", self.rng.i8(..)),
            (Shape::Number(_) | Shape::Bits(_), _) => format!("@{}", self.rng.i32(..) >> 8),
            (Shape::Array(element, length), 0..3) if matches!(**element, Shape::Number("char")) => {
                format!("\"{}\"", &"abcdefg"[..self.rng.usize(..=*length)])
            }
            (Shape::Record(Record { spelling, .. }), 0)
                if !self.overrides && spelling.starts_with('T') =>
            {
                // gcc takes no literal within another as a constant.
                let list = Writer { rng: self.rng, overrides: true }.list(shape);
                format!("({spelling}){list}")
            }
            (_, 0..4) => self.list(shape),
            _ => {
                cursor.push((shape, 0));
                // A brace here would belong to the outermost of the parts that start here.
                let mut inner = part_at(cursor);
                while inner.part(0).is_some() {
                    cursor.push((inner, 0));
                    inner = part_at(cursor);
                }
                self.value(cursor).replace(['{', '}'], "")
            }
        }
    }
}
