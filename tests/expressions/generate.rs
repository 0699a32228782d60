//! Writes random statements that have no undefined behaviour, given that signed integers wrap.

use std::fmt::Write;

use fastrand::Rng;

const INTEGERS: [&str; 17] = [
    "_Bool",
    "char",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "unsigned long",
    "long long",
    "unsigned long long",
    "wide",
    "unsigned_wide",
    "enum colour",
    "enum level",
    "int",
];
const REALS: [&str; 3] = ["float", "double", "extended"];
const COMPLEXES: [&str; 3] = ["_Complex float", "_Complex double", "complex_extended"];
const BIT_FIELDS: [(&str, u32); 5] = [
    ("int", 32),
    ("unsigned", 32),
    ("unsigned char", 8),
    ("long long", 64),
    ("unsigned long long", 64),
];
const COMPARISONS: [&str; 8] = ["<", "<=", ">", ">=", "==", "!=", "&&", "||"];
const VARIABLES: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Integer,
    Real,
    Complex,
}

struct Generator {
    rng: Rng,
    /// The lvalues of each class. While there are none, every expression is a constant.
    variables: [Vec<String>; 3],
}

/// The text up to the first statement of `main`, and the statements.
pub fn program(seed: u64, count: usize) -> (String, Vec<String>) {
    let mut generator = Generator { rng: Rng::with_seed(seed), variables: Default::default() };
    let mut statements: Vec<String> =
        (0..count / 4).map(|_| generator.constant_statement()).collect();
    let head =
        format!("{}int main(void) {{\n{}", include_str!("prelude.h"), generator.declarations());
    statements.resize_with(count, || generator.statement());
    (head, statements)
}

fn show(class: Class) -> &'static str {
    if class == Class::Integer { "SHOW_INTEGER" } else { "SHOW_FLOATING" }
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn type_of(&mut self, class: Class) -> &'static str {
        match class {
            Class::Integer => self.pick(&INTEGERS),
            Class::Real => self.pick(&REALS),
            Class::Complex => self.pick(&COMPLEXES),
        }
    }

    fn class(&mut self) -> Class {
        let complex = if self.variables[0].is_empty() { Class::Real } else { Class::Complex };
        self.pick(&[
            Class::Integer,
            Class::Integer,
            Class::Integer,
            Class::Integer,
            Class::Real,
            Class::Real,
            complex,
        ])
    }

    fn declarations(&mut self) -> String {
        let (mut text, mut members) = (String::new(), String::new());
        for index in 0..VARIABLES {
            for class in [Class::Integer, Class::Real, Class::Complex] {
                let (name, ty) = (format!("v{}_{index}", class as usize), self.type_of(class));
                let storage = self.pick(&["", "", "", "static", "volatile", "register"]);
                let value = match class {
                    Class::Complex => {
                        format!("{} + {}i", self.literal(Class::Real), self.rng.i8(..))
                    }
                    _ => self.literal(class),
                };
                writeln!(text, "{storage} {ty} {name} = {value};").unwrap();
                self.variables[class as usize].push(name);
            }
            let (ty, widest) = self.pick(&BIT_FIELDS);
            write!(members, " {ty} m{index} : {};", self.rng.u32(1..=widest)).unwrap();
            self.variables[Class::Integer as usize].push(format!("bits.m{index}"));
        }
        let packing = self.pick(&["", "__attribute__((packed))"]);
        text + &format!("struct {packing} {{{members} }} bits = {{0}};\n")
    }

    fn constant_statement(&mut self) -> String {
        let class = self.class();
        let value = self.expression(class, 3);
        format!("{{ static const __typeof__({value}) folded = {value}; {}(folded); }}", show(class))
    }

    fn statement(&mut self) -> String {
        let class = self.class();
        let variable = self.variable(class).unwrap_or_default();
        let value = match (self.rng.u32(..8), class) {
            (0, _) => format!("{variable}{}", self.pick(&["++", "--"])),
            (1, _) => format!("{}{variable}", self.pick(&["++", "--"])),
            (2, _) => format!("{variable} = {}", self.expression(class, 3)),
            (3 | 4, _) => {
                let (operator, operand) = self.operation(class, 2);
                format!("{variable} {operator}= {operand}")
            }
            _ => self.expression(class, 4),
        };
        format!("{}(({value}));", show(class))
    }

    fn variable(&mut self, class: Class) -> Option<String> {
        self.rng.choice(&self.variables[class as usize]).cloned()
    }

    fn literal(&mut self, class: Class) -> String {
        if class != Class::Integer {
            let (digits, exponent) = (self.rng.u64(..) >> self.rng.u32(..64), self.rng.i32(-25..5));
            return format!("{}({digits}e{exponent})", self.pick(&["", "SINGLE", "EXTENDED"]));
        }
        let power = 1_u64 << self.pick(&[0, 1, 7, 8, 15, 16, 31, 32, 63]);
        let noise = self.rng.u64(..) >> self.rng.u32(..64);
        format!(
            "{:#x}{}",
            self.pick(&[power, power - 1, power.wrapping_neg(), noise, noise]),
            self.pick(&["", "", "u", "l", "ull"])
        )
    }

    /// An operator of `class`, and a right operand for which it is defined.
    fn operation(&mut self, class: Class, depth: u32) -> (&'static str, String) {
        let lower = self.pick(&[Class::Integer, Class::Real, class, class]);
        let operand = self.expression(if class == Class::Integer { class } else { lower }, depth);
        match (class, self.rng.u32(..4)) {
            (Class::Integer, 0) => (self.pick(&["/", "%"]), format!("({operand} & ~2 | 1)")),
            (Class::Integer, 1) => (self.pick(&["<<", ">>"]), format!("({operand} & 31)")),
            (Class::Integer, _) => (self.pick(&["+", "-", "*", "&", "|", "^"]), operand),
            (Class::Real, 0) => ("/", format!("({operand} + 0.3f)")),
            _ => (self.pick(&["+", "-", "*"]), operand),
        }
    }

    fn expression(&mut self, class: Class, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            let variable =
                self.variable(class).filter(|_| class == Class::Complex || self.rng.u32(..4) != 0);
            return variable.unwrap_or_else(|| self.literal(class));
        };
        let other = self.class();
        match (self.rng.u32(..10), class) {
            (0, _) => self.expression(class, 0),
            (1, Class::Integer) => {
                format!("({}{})", self.pick(&["-", "~", "+"]), self.expression(class, depth))
            }
            (1, _) => format!("(-{})", self.expression(class, depth)),
            (2, Class::Integer) if other != Class::Integer => {
                format!(
                    "TRUNCATE({}, {})",
                    self.pick(&INTEGERS[1..14]),
                    self.expression(Class::Real, depth.min(1))
                )
            }
            (2, _) => format!("(({}){})", self.type_of(class), self.expression(other, depth)),
            (3, _) => {
                let [condition, then, otherwise] =
                    [other, class, Class::Integer].map(|class| self.expression(class, depth));
                format!("({condition} ? {then} : {otherwise})")
            }
            (4, Class::Integer) => format!("(!{})", self.expression(other, depth)),
            (5, Class::Integer) => {
                let operator =
                    self.pick(&COMPARISONS[if other == Class::Complex { 4 } else { 0 }..]);
                format!(
                    "({} {operator} {})",
                    self.expression(other, depth),
                    self.expression(other, depth)
                )
            }
            _ => {
                let (left, (operator, right)) =
                    (self.expression(class, depth), self.operation(class, depth));
                format!("({left} {operator} {right})")
            }
        }
    }
}
