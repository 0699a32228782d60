//! Writes small functions with tangled control flow, for the optimiser's sake.
//!
//! Each has more variables than statements, so that many are read only once or on only some paths.
//! Every turn of a loop burns fuel, so all of them end.

use fastrand::Rng;

const WORDS: [&str; 6] = ["a", "b", "c", "d", "table[3]", "p[0]"];
const PLACES: [&str; 12] = [
    "flag",
    "done",
    "byte",
    "half",
    "wide",
    "s.u.whole",
    "s.u.byte",
    "s.u.half[1]",
    "t.tag",
    "shared.u.whole",
    "table[a & 7]",
    "row[b & 1]",
];
const OPERATORS: [&str; 10] = ["+", "-", "*", "&", "|", "^", "<", "==", "&&", "||"];
const LABELS: usize = 2;
const BURN: &str = "if (--fuel < 0) return 99;";

/// The text up to the start of `main`'s body, and statements that each print a line.
pub fn program(seed: u64, count: usize) -> (String, Vec<String>) {
    let mut writer = Writer { rng: Rng::with_seed(seed) };
    let functions: String = (0..count).map(|index| writer.function(index)).collect();
    let head = format!("{}{functions}int main(void) {{\n", include_str!("flow.h"));
    (head, (0..count).map(|index| format!("run(f{index});")).collect())
}

struct Writer {
    rng: Rng,
}

impl Writer {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn function(&mut self, index: usize) -> String {
        let mut parts: Vec<String> =
            (0..self.rng.usize(2..6)).map(|_| self.statement(3, false)).collect();
        for label in 0..LABELS {
            parts.insert(self.rng.usize(..=parts.len()), format!("l{label}:;"));
        }
        format!(
            "static unsigned f{index}(unsigned a, unsigned b, unsigned *p) {{\n\
             register int flag = 0, done = 0; unsigned c = 1, d = b, row[2] = {{a, 7}};\n\
             signed char byte = b; unsigned short half = -a; long long wide = b;\n\
             struct cell s = {{{{b}}, 1}}, t = shared;\n{}\nreturn {};\n}}\n",
            parts.join("\n"),
            self.expression(1)
        )
    }

    fn place(&mut self) -> &'static str {
        match self.rng.u8(..3) {
            0 => self.pick(&PLACES[..2]),
            1 => self.pick(&WORDS),
            _ => self.pick(&PLACES),
        }
    }

    /// An expression without side effects.
    fn expression(&mut self, depth: u32) -> String {
        if depth == 0 || self.rng.u8(..3) == 0 {
            let is_constant = self.rng.u8(..3) == 0;
            return if is_constant { self.rng.u8(..3).to_string() } else { self.place().into() };
        }
        let [x, y, z] = [(); 3].map(|()| self.expression(depth - 1));
        match self.rng.u8(..12) {
            0 => format!("({x} ? {y} : {z})"),
            1 => format!("!{x}"),
            2 => format!("is_odd({x})"),
            3 => format!("is_between({x}, {y})"),
            4 => format!("smaller({x}, {y})"),
            5 => format!("halved({x})"),
            6 => format!("__builtin_expect(!!{x}, {})", self.rng.u8(..2)),
            _ => format!("({x} {} {y})", self.pick(&OPERATORS)),
        }
    }

    fn block(&mut self, depth: u32, is_in_loop: bool) -> String {
        (0..self.rng.usize(1..4)).map(|_| self.statement(depth - 1, is_in_loop)).collect()
    }

    fn statement(&mut self, depth: u32, is_in_loop: bool) -> String {
        if depth == 0 || self.rng.bool() {
            return self.simple_statement(is_in_loop);
        }
        let test = self.expression(1);
        match self.rng.u8(..9) {
            0 => format!("while ({test}) {{ {BURN} {} }}", self.block(depth, true)),
            1 => format!("do {{ {BURN} {} }} while ({test});", self.block(depth, true)),
            2 => {
                let (counter, body) = (self.pick(&WORDS), self.block(depth, true));
                format!("for ({counter} = 0; {counter} < 3; {counter}++) {{ {BURN} {body} }}")
            }
            3 => {
                let [x, y, z] = [(); 3].map(|()| self.block(depth, is_in_loop));
                format!("switch ({test}) {{ case 0: {x} case 1: {y} break; default: {z} }}")
            }
            4 => {
                let [x, y] = [(); 2].map(|()| self.block(depth, is_in_loop));
                format!("if ({test}) {{ {x} }} else {{ {y} }}")
            }
            5 | 6 => self.flagged(&test, depth),
            _ => format!("if ({test}) {{ {} }}", self.block(depth, is_in_loop)),
        }
    }

    /// A loop with a variable of its own, which is read in one place.
    fn flagged(&mut self, test: &str, depth: u32) -> String {
        let (first, later, body) = (self.rng.u8(..2), self.expression(0), self.block(depth, true));
        let turn = format!("{BURN} if ({test}) once = {later}; {body}");
        let repeated = match self.rng.u8(..3) {
            0 => format!("while (!once) {{ {turn} }}"),
            1 => format!("for (;;) {{ if (once) note(5); {turn} }}"),
            _ => format!("do {{ {turn} }} while (once);"),
        };
        format!("{{ int once = {first}; {repeated} }}")
    }

    fn simple_statement(&mut self, is_in_loop: bool) -> String {
        let (place, value) = (self.place(), self.expression(2));
        match self.rng.u8(..18) {
            0..3 => format!("{place} = {};", self.rng.u8(..2)),
            3 | 4 => format!("note({value});"),
            5 => format!("note({place}++);"),
            6 => format!("{place} += {value};"),
            7 => format!("exchange(&{}, &{});", self.pick(&WORDS), self.pick(&WORDS)),
            8 => format!("poke(&{});", self.pick(&WORDS)),
            9 => format!("p = &{};", self.pick(&WORDS)),
            10 => format!("s = tagged({value}, {place});"),
            11 => self.pick(&["t = s;", "shared = s;", "s = flag ? t : shared;"]).into(),
            12 => format!("if ({value}) {{ {BURN} goto l{}; }}", self.rng.usize(..LABELS)),
            13 if is_in_loop => format!("if ({value}) {};", self.pick(&["break", "continue"])),
            14 => format!("if ({place}) return note({value});"),
            _ => format!("{place} = {value};"),
        }
    }
}
