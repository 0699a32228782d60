//! Writes random uses of bit-fields, statement expressions, temporaries and arrays of variable length.
//!
//! A statement is made from a grammar, in which `$x` stands for any of the texts that the letter has.
//! An expression changes nothing outside itself, so the order of evaluation does not matter.

use fastrand::Rng;

const FIELDS: usize = 12;
const FIELD_TYPES: [(&str, u32); 10] = [
    ("_Bool", 1),
    ("char", 8),
    ("signed char", 8),
    ("unsigned short", 16),
    ("int", 32),
    ("unsigned", 32),
    ("enum colour", 32),
    ("long", 32),
    ("long long", 64),
    ("unsigned long long", 64),
];

/// For each letter, how many of its texts nest no further expression, and all of them.
const GRAMMAR: [(char, usize, &[&str]); 10] = [
    (
        't',
        6,
        &["signed char", "unsigned short", "int", "unsigned", "long long", "unsigned long long"],
    ),
    ('o', 6, &["+", "-", "*", "&", "|", "^"]),
    ('c', 8, &["<", "<=", ">", ">=", "==", "!=", "&&", "||"]),
    ('u', 4, &["-", "~", "!", "+"]),
    // A length from 1 to 4.
    ('n', 2, &["(zero + 1)", "(zero + 3)", "(($i & 3) + 1)"]),
    // A bit-field that can be assigned.
    ('f', 4, &["a.$m", "b.$m", "shaky.$m", "pointer->$m", "rows[$i & 1].$m"]),
    ('s', 2, STRUCTURES),
    ('i', 3, INTEGERS),
    ('v', 0, ARRAYS),
    ('S', 0, STATEMENTS),
];

const STRUCTURES: &[&str] = &[
    "a",
    "rows[1]",
    "same($s)",
    "inlined($s)",
    "($i ? $s : $s)",
    "($i, $s)",
    "(S){.$m = $i, .list[1 ... 2] = $i}",
    "({ S s = $s; s.$m $o= $i; s; })",
    "({ S s = $s, t; t = s; s.list[0]++; s.$m ? s : t; })",
    "((union { S s; int i; })$s).s",
];

const INTEGERS: &[&str] = &[
    "$f",
    "$f",
    "$k",
    "($u $i)",
    "($i $o $i)",
    "($i $c $i)",
    "($i / ($i & ~2 | 1))",
    "($i % ($i & ~2 | 1))",
    "($i << ($i & 15))",
    "($i >> ($i & 15))",
    "($i ? $i : $i)",
    "($i ?: $i)",
    "($i, $i)",
    "(($t)$i)",
    "(int)sizeof($i + 0)",
    "$s.$m",
    "$s.list[$i & 1]",
    "second((const int *[]){same($s).list, same($s).list})",
    "({ $t x = $i; x $o= $i; x; })",
    "({ S s = $s; s.$m; })",
    "({ S s = $s; s.$m $o= $i; })",
    "({ S s = $s; s.$m++; })",
    "({ S s = $s; --s.$m; })",
    "({ S s = $s; both(({ s.list[0]++; s; }), ({ s.list[0]++; s; })); })",
    "({ int n = $n, x = 0; while (n--) x += $i; x; })",
    "({ $t x; __builtin_mul_overflow($i, $i, &x) + x; })",
    "(int)$v",
];

/// The value of each comes from arrays of variable length.
const ARRAYS: &[&str] = &[
    "sizeof($t[$n][$n])",
    "({ int n = $n; $t v[n][2][$n]; n++; sizeof v + sizeof v[0] + sizeof v[0][1]; })",
    "({ int n = $n; typedef $t row[n++]; row v, w[n]; sizeof v + sizeof w + n; })",
    "({ int n = $n; int (*p)[n] = (void *)grid; p += $n; p[-1][n - 1] + (p - (int (*)[n])grid); })",
    "({ int n = $n; int (*p)[n] = (void *)grid; sizeof *p++ + (*p)[0]; })",
    "({ int n = $n; __typeof__(char[n++]) v, w; sizeof v + sizeof w + n; })",
    "({ int (*p)[$n][$n] = (void *)grid; p; })[1][0][0]",
    "({ __auto_type p = ({ int n = $n; (int (*)[n])grid; }); long long x = $i; p[2][0] + x; })",
    "({ int n = $n; S v[n]; for (int i = 0; i < n; i++) v[i] = $s; v[n - 1].$m + 0; })",
    "({ int x = 0; for (int i = 1; i < 5; i++) { $t v[i]; v[i - 1] = $i; if (i == $n) continue; x += v[i - 1]; } x; })",
    "corner($n, $n, (void *)grid)",
];

const STATEMENTS: &[&str] = &[
    "see($i);",
    "see($v);",
    "see($f = $i);",
    "see($f $o= $i);",
    "see($f /= $i & ~2 | 1);",
    "see($f %= $i & ~2 | 1);",
    "see($f <<= $i & 15);",
    "see($f >>= $i & 15);",
    "see(($f++) $o $k);",
    "see((--$f) $o $k);",
    "see($f * 1.0 < $i);",
    "switch ($i) { case 0: see(2); break; case -1: see(3); case 1 ... 99: see(4); }",
    "b = $s;",
    "shaky = $s;",
    "see((b = $s).$m);",
];

fn expand(rng: &mut Rng, text: &str, depth: u32) -> String {
    let mut pieces = text.split('$');
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (letter, rest) = piece.split_at(1);
        expanded += &match GRAMMAR.iter().find(|rule| letter.starts_with(rule.0)) {
            Some(&(_, flat, texts)) => {
                let count = if depth == 0 && flat > 0 { flat } else { texts.len() };
                let text = texts[rng.usize(..count)];
                expand(rng, text, depth.saturating_sub(1))
            }
            None if letter == "m" => format!("m{}", rng.usize(..FIELDS)),
            None => format!("({})", rng.i64(..) >> rng.u32(1..64)),
        };
        expanded += rest;
    }
    expanded
}

/// The text up to the first statement of `main`, and the statements.
pub fn program(seed: u64, count: usize) -> (String, Vec<String>) {
    let mut rng = Rng::with_seed(seed);
    let (mut members, mut reads) = (String::new(), String::new());
    for index in 0..FIELDS {
        let (ty, widest) = FIELD_TYPES[rng.usize(..FIELD_TYPES.len())];
        let width = if rng.u32(..5) == 0 { widest } else { rng.u32(1..=widest) };
        members += &format!(" {ty} m{index} : {width};");
        reads += &format!(" see(s.m{index});");
    }
    let packing = if rng.u32(..3) == 0 { "__attribute__((packed))" } else { "" };
    let values = ["$k"; 3 + FIELDS].join(", ");
    let head = expand(
        &mut rng,
        &format!(
            "{}enum colour {{ RED, GREEN }};
typedef struct {packing} {{ int list[3];{members} }} S;
static S a = {{{values}}}, b = {{{values}}}, rows[2] = {{{values}, {values}}}, *pointer = rows;
static volatile S shaky = {{{values}}};
static int grid[99];
APART S same(S s) {{ return s; }}
static inline __attribute__((always_inline)) S inlined(S s) {{ return s; }}
APART int both(S s, S t) {{ return s.list[0] + t.list[0]; }}
APART int second(const int **lists) {{ return lists[0][1] - lists[1][2]; }}
APART int corner(int m, int n, int v[m][n]) {{ return v[m - 1][n - 1] + sizeof *v; }}
APART void see_all(S s) {{{reads} }}
static void finish(void) {{ see_all(a), see_all(b), see_all(shaky), see_all(rows[0]), see_all(rows[1]), show(), end_line(); }}
int main(void) {{
for (int i = 0; i < 99; i++) grid[i] = i * i;
",
            include_str!("objects.h")
        ),
        0,
    );
    (head, (0..count).map(|_| expand(&mut rng, "$S finish();", 4)).collect())
}
