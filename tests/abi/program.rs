//! Writes the C file of one batch, which is compiled once with `CALLER` defined and once with `CALLEE`.

use std::fmt::Write;

use fastrand::Rng;
use rcc_tests::toolchain::Target;

use crate::types::{Limit, Pool, Type};

struct Prototype<'a> {
    result: Option<&'a Type>,
    arguments: Vec<&'a Type>,
    /// How many of the arguments have a parameter, if the function is variadic.
    named: Option<usize>,
}

pub fn generate(target: Target, seed: u64, count: usize) -> String {
    let (mut rng, mut pool) = (Rng::with_seed(seed), Pool::new(target));
    for _ in 0..count {
        pool.add_aggregate(&mut rng);
    }
    let mut text = format!("{}{}", include_str!("prelude.h"), pool.definitions);
    text.extend(pool.types.iter().map(accessors));
    text += &layout_table(&pool.types);
    for number in 0..count {
        let prototype = Prototype::random(&mut rng, &pool);
        let (head, caller, callee) =
            (prototype.head(number), prototype.caller(number), prototype.callee(number));
        write!(text, "{head};\n#ifdef CALLER\nstatic void call{number}(void) {{\n{caller}}}\n#else\n{head} {{\n{callee}}}\n#endif\n").unwrap();
    }
    let calls: String = (0..count).map(|number| format!(" call{number}();")).collect();
    text + &format!(
        "#ifdef CALLER\nint main(void) {{{calls} return report(caller_layout, sizeof caller_layout); }}\n#endif\n"
    )
}

/// The functions that fill a value from a key, and check one against the key.
fn accessors(ty: &Type) -> String {
    let (name, mut fills, mut checks) = (&ty.name, String::new(), String::new());
    for (index, leaf) in ty.leaves.iter().enumerate() {
        let [actual, expected] = ["(*p)", "e"].map(|value| leaf.lvalue.replace('@', value));
        write!(fills, " {actual} = {}(key * 1000 + {index});", leaf.maker).unwrap();
        write!(checks, " SAME({actual}, {expected});").unwrap();
    }
    format!(
        "static void fill_{name}({name} *p, unsigned key) {{ memset(p, 0xa5, sizeof *p);{fills} }}\n\
         static void check_{name}({name} *p, unsigned key) {{ {name} e; fill_{name}(&e, key);{checks} }}\n"
    )
}

fn layout_table(types: &[Type]) -> String {
    let mut text = String::from("const struct fact LAYOUT[] = {\n");
    for Type { name, members, .. } in types {
        write!(text, "FACT(sizeof({name})), FACT(__alignof__({name})),").unwrap();
        text.extend(members.iter().map(|member| format!(" FACT(offsetof({name}, {member})),")));
        text += "\n";
    }
    text + "};\n"
}

/// The key of an argument, which messages show; position 99 is the result.
fn key(number: usize, position: usize) -> usize {
    number * 100 + position
}

impl<'a> Prototype<'a> {
    fn random(rng: &mut Rng, pool: &'a Pool) -> Self {
        // Long runs of scalars use up the registers in front of an aggregate.
        let (count, scalar_share) =
            if rng.bool() { (rng.usize(1..7), 30) } else { (rng.usize(7..22), 70) };
        let named = (rng.u32(..3) == 0).then(|| rng.usize(1..=count));
        let pick = |rng: &mut Rng| {
            if rng.u32(..100) < scalar_share { pool.scalar(rng) } else { pool.aggregate(rng) }
        };
        let mut arguments = Vec::new();
        while arguments.len() < count {
            let ty = pick(rng);
            let may_stand = match ty.limit {
                Limit::NotVariable => named.is_none_or(|named| arguments.len() + 1 < named),
                // Nor may it take the last register.
                Limit::OnlyLast => named.is_none() && arguments.len() + 1 == count && count < 3,
                _ => true,
            };
            if may_stand {
                arguments.push(ty);
            }
        }
        Self { result: (rng.u32(..10) != 0).then(|| pick(rng)), arguments, named }
    }

    fn head(&self, number: usize) -> String {
        let named = self.arguments.iter().take(self.named.unwrap_or(usize::MAX)).enumerate();
        let mut parameters: Vec<String> =
            named.map(|(index, ty)| format!("{} a{index}", ty.name)).collect();
        parameters.extend(self.named.map(|_| "...".into()));
        format!(
            "{} f{number}({})",
            self.result.map_or("void", |ty| &ty.name),
            parameters.join(", ")
        )
    }

    fn caller(&self, number: usize) -> String {
        let mut text = String::new();
        for (index, Type { name, .. }) in self.arguments.iter().enumerate() {
            writeln!(text, "{name} a{index}; fill_{name}(&a{index}, {});", key(number, index))
                .unwrap();
        }
        let arguments: Vec<String> =
            (0..self.arguments.len()).map(|index| format!("a{index}")).collect();
        let call = format!("f{number}({})", arguments.join(", "));
        text + &match self.result {
            Some(Type { name, .. }) => {
                format!("{name} r = {call}; check_{name}(&r, {});\n", key(number, 99))
            }
            None => format!("{call};\n"),
        }
    }

    fn callee(&self, number: usize) -> String {
        let mut text = String::from("calls++;\n");
        if let Some(named) = self.named {
            writeln!(text, "va_list list; va_start(list, a{});", named - 1).unwrap();
            for (index, Type { name, limit, .. }) in self.arguments.iter().enumerate().skip(named) {
                let value = match limit {
                    Limit::FetchedAsMember => format!("TRANSPARENT_ARG(list, {name})"),
                    _ => format!("va_arg(list, {name})"),
                };
                writeln!(text, "{name} a{index} = {value};").unwrap();
            }
            text += "va_end(list);\n";
        }
        for (index, Type { name, .. }) in self.arguments.iter().enumerate() {
            writeln!(text, "check_{name}(&a{index}, {});", key(number, index)).unwrap();
        }
        if let Some(Type { name, .. }) = self.result {
            writeln!(text, "{name} r; fill_{name}(&r, {}); return r;", key(number, 99)).unwrap();
        }
        text
    }
}
