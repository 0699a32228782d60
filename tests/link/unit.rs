//! Random C files that define and use the symbols of one small universe.
//!
//! Each has a constructor that prints what its references reach. So a program's output shows which
//! files were linked, in what order, and to which definition each name is bound.

use std::fmt::Write;

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Function,
    Variable,
    Constant,
    ThreadLocal,
    Absolute,
}

const UNIVERSE: [(&str, Kind); 14] = [
    ("f0", Kind::Function),
    ("f1", Kind::Function),
    ("f2", Kind::Function),
    ("f3", Kind::Function),
    ("f4", Kind::Function),
    ("v0", Kind::Variable),
    ("v1", Kind::Variable),
    ("v2", Kind::Variable),
    ("v3", Kind::Variable),
    ("c0", Kind::Constant),
    ("t0", Kind::ThreadLocal),
    ("t1", Kind::ThreadLocal),
    ("t2", Kind::ThreadLocal),
    ("a0", Kind::Absolute),
];

/// The macros keep clear of faults of GNU ld 2.40. It turns an absolute symbol into an address if it
/// copies it from a shared library. On AArch64 it adds the address of the module to one, and takes
/// a weak protected symbol for one that is copied.
const PRELUDE: &str = "\
#ifdef __aarch64__
#define NUMBER(x) (x & 4095)
#define WHEN_WEAK(visibility)
#else
#define NUMBER(x) (x < 1 << 20 ? x : -1)
#define WHEN_WEAK(visibility) visibility
#endif
int printf(const char *, ...);
static volatile int never;
";

pub struct Unit {
    pub source: String,
    /// The names of which a link may have no second definition.
    pub strong: Vec<&'static str>,
}

pub fn is_in_universe(name: &str) -> bool {
    UNIVERSE.iter().any(|&(other, _)| other == name)
}

pub fn chance(rng: &mut Rng, percent: u32) -> bool {
    rng.u32(..100) < percent
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// One file for each symbol, with a plain definition of it.
pub fn providers() -> impl Iterator<Item = Unit> {
    UNIVERSE.into_iter().map(|(name, kind)| {
        let source = match kind {
            Kind::Function => format!("int {name}(void) {{ return 1; }}\n"),
            Kind::Variable => format!("_Alignas(64) int {name}[8] = {{2}};\n"),
            Kind::Constant => format!("const int {name}[8] = {{3}};\n"),
            Kind::ThreadLocal => format!("_Thread_local int {name}[8] = {{4}};\n"),
            Kind::Absolute => format!("__asm__(\".globl {name}\\n.set {name}, 5\");\n"),
        };
        Unit { source, strong: vec![name] }
    })
}

struct Writer<'a> {
    rng: &'a mut Rng,
    number: usize,
    unit: Unit,
    /// The statements of the constructor.
    body: String,
}

pub fn random(rng: &mut Rng, number: usize) -> Unit {
    let unit = Unit { source: PRELUDE.into(), strong: Vec::new() };
    let mut writer = Writer { rng, number, unit, body: String::new() };
    let mut names = UNIVERSE;
    writer.rng.shuffle(&mut names);
    let (defined, used) = (writer.rng.usize(1..4), writer.rng.usize(..4));
    for &(name, kind) in &names[..defined] {
        writer.define(name, kind);
    }
    for &(name, kind) in &names[defined..defined + used] {
        writer.refer(name, kind);
    }
    writer.add_locals();
    writer.add_rarities();
    writer.finish()
}

impl Writer<'_> {
    fn chance(&mut self, percent: u32) -> bool {
        chance(self.rng, percent)
    }

    fn line(&mut self, text: impl AsRef<str>) {
        writeln!(self.unit.source, "{}", text.as_ref()).unwrap();
    }

    /// Has the constructor print one value.
    fn show(&mut self, condition: &str, label: &str, format: &str, value: &str) {
        writeln!(self.body, "    if ({condition}) printf(\" {label} {format}\", {value});")
            .unwrap();
    }

    /// GNU ld's own programs do not start if a thread-local is aligned to more than a page.
    fn alignment(&mut self, is_thread_local: bool) -> u32 {
        match self.rng.u32(u32::from(is_thread_local)..100) {
            0 => 8192,
            1..4 => 4096,
            4..40 => pick(self.rng, &[8, 16, 32, 64, 256]),
            _ => 4,
        }
    }

    fn visibility(&mut self, percent: u32) -> &'static str {
        let narrow = [
            "__attribute__((visibility(\"hidden\")))",
            "__attribute__((visibility(\"protected\")))",
        ];
        if self.chance(percent) { pick(self.rng, &narrow) } else { "" }
    }

    fn define(&mut self, name: &'static str, kind: Kind) {
        let (value, align, visibility) =
            (100 * self.number, self.alignment(kind == Kind::ThreadLocal), self.visibility(14));
        let is_common = kind == Kind::Variable && self.chance(20);
        let is_weak = !is_common && kind != Kind::Absolute && self.chance(40);
        let weak = if is_weak { "__attribute__((weak))" } else { "" };
        let visibility =
            if is_weak { format!("WHEN_WEAK({visibility})") } else { visibility.into() };
        let start = format!("{weak} {visibility} __attribute__((aligned({align})))");
        let initializer = if self.chance(70) { format!("{{{value}}}") } else { "{0}".into() };
        let length = if is_common && self.chance(15) { self.rng.u32(1..10) } else { 8 };
        self.line(match kind {
            Kind::Function => format!("{start} int {name}(void) {{ return {value}; }}"),
            Kind::Variable if is_common => format!("{start} int {name}[{length}];"),
            Kind::Variable => format!("{start} int {name}[8] = {initializer};"),
            Kind::Constant => format!("{start} const int {name}[8] = {{{value}}};"),
            Kind::ThreadLocal => format!("{start} _Thread_local int {name}[8] = {initializer};"),
            Kind::Absolute => format!("__asm__(\".globl {name}\\n.set {name}, {value}\");"),
        });
        if !is_weak && !is_common {
            self.unit.strong.push(name);
        }
        if kind != Kind::Absolute && self.chance(70) {
            self.observe(name, kind, "1");
        }
        if !is_common && !is_weak && visibility.contains("hidden") && kind != Kind::Absolute {
            self.show("1", name, "%%%lu", &format!("misalignment({name}, {align})"));
        }
    }

    fn refer(&mut self, name: &str, kind: Kind) {
        let is_weak = kind != Kind::ThreadLocal && self.chance(20);
        let weak = if is_weak { "__attribute__((weak))" } else { "" };
        let start = format!("extern {weak} {}", self.visibility(4));
        let is_mistaken = kind == Kind::ThreadLocal && self.chance(2);
        self.line(match kind {
            Kind::Function => format!("{start} int {name}(void);"),
            Kind::ThreadLocal if !is_mistaken => format!("{start} _Thread_local int {name}[];"),
            Kind::Constant => format!("{start} const int {name}[];"),
            _ => format!("{start} int {name}[];"),
        });
        self.observe(name, kind, if is_weak { name } else { "1" });
    }

    /// Uses the symbol if `condition` holds. A variable is changed, so that a second copy shows.
    fn observe(&mut self, name: &str, kind: Kind, condition: &str) {
        match kind {
            Kind::Function => self.show(condition, name, "%d", &format!("{name}()")),
            Kind::Constant => self.show(condition, name, "%d", &format!("*(volatile int *){name}")),
            Kind::Absolute => return self.show("1", name, "%ld", &format!("NUMBER((long){name})")),
            _ => self.show(condition, name, "%d", &format!("{name}[0]++")),
        }
        if self.chance(35) {
            self.show("1", name, "@%lx", &format!("(long){name}"));
        }
        if kind != Kind::ThreadLocal && self.chance(25) {
            let constant = if self.chance(50) { "const" } else { "" };
            self.line(format!("static const void *{constant} to_{name}[2] = {{{name}}};"));
            self.show("1", name, "@%lx", &format!("(long)to_{name}[never]"));
        }
    }

    fn add_locals(&mut self) {
        let number = self.number;
        for (name, storage, percent) in [
            ("data", "", 60),
            ("zeros", "", 40),
            ("thread_data", "_Thread_local", 20),
            ("thread_zeros", "_Thread_local", 20),
        ] {
            if !self.chance(percent) {
                continue;
            }
            let (align, length) = (self.alignment(!storage.is_empty()), self.rng.u32(1..40));
            let initializer = if name.ends_with("data") { " = {7}" } else { "" };
            let variable = format!("{name}_{number}");
            self.line(format!("static {storage} _Alignas({align}) volatile char {variable}[{length}]{initializer};"));
            self.show("1", name, "%d", &format!("{variable}[0]++"));
            self.show("1", name, "%%%lu", &format!("misalignment({variable}, {align})"));
        }
        if self.chance(25) {
            let (align, length) = (self.alignment(false), self.rng.u32(1..100));
            self.line(format!(
                "__attribute__((visibility(\"hidden\"), aligned({align}))) char pool[{length}];"
            ));
            self.show("1", "pool", "%d", &format!("pool[{length} - 1]++"));
            self.show("1", "pool", "%%%lu", &format!("misalignment(pool, {align})"));
        }
        if self.chance(25) {
            let align = if self.chance(88) { 8 } else { pick(self.rng, &[16, 32]) };
            let attributes = format!("used, section(\"registry\"), aligned({align})");
            self.line(format!("__attribute__(({attributes})) static long entry = {number};"));
        }
        if self.chance(10) {
            self.line(format!("__attribute__((section(\"tools\"), aligned(16), noinline)) static int tool(void) {{ return {number}; }}"));
            self.show("1", "tool", "%d", "tool()");
        }
    }

    fn add_rarities(&mut self) {
        if self.chance(4) {
            self.line("int missing(void);");
            self.show("never", "missing", "%d", "missing()");
        }
        if self.chance(12) {
            self.line(
                "extern void *stdout; unsigned long strlen(const char *); int fileno(void *);",
            );
            self.show("1", "library", "%d", "fileno(stdout) + (int)strlen(&\"four\"[never])");
        }
        if self.chance(5) {
            self.line("unsigned long strlen(const char *);");
            self.line("static void *volatile to_strlen = strlen;");
            self.show("1", "strlen", "@%lx", "(long)strlen");
            self.show("1", "strlen", "@%lx", "(long)to_strlen");
        }
        if self.chance(4) {
            self.line("extern char **environ; char *getenv(const char *);");
            let own = "(environ = (char *[]){\"A=5\", 0}, getenv(\"A\"))";
            self.show("1", "environ", "%s", own);
            self.show("1", "environ", "%d", "!(environ = 0)");
        }
        if self.chance(2) {
            self.line("char *tmpnam(char *);");
            self.show("never", "tmpnam", "%s", "tmpnam(0)");
        }
        if self.chance(3) {
            self.line("static int chosen(void) { return 9; } static void *choose(void) { return chosen; }");
            self.line("static int indirect(void) __attribute__((ifunc(\"choose\")));");
            self.show("1", "indirect", "%d", "indirect()");
        }
    }

    fn finish(mut self) -> Unit {
        let (number, body) = (self.number, std::mem::take(&mut self.body));
        let priority = pick(self.rng, &["", "", "", "(101)", "(2000)"]);
        self.line("static unsigned long misalignment(const volatile void *volatile at, int align)");
        self.line("{ return (unsigned long)at % align; }");
        self.line(format!("__attribute__((constructor{priority})) static void start(void) {{"));
        self.line(format!("    printf(\"unit {number}:\");\n{body}    printf(\"\\n\");\n}}"));
        if self.chance(25) {
            self.line(format!("__attribute__((destructor{priority})) static void stop(void) {{ printf(\"end {number}\\n\"); }}"));
        }
        self.unit
    }
}
