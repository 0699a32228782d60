//! Writes probes in which random intrinsics pass values among more variables than there are
//! registers, so that operands are spilled, shared, constant and alive across calls.

use fastrand::Rng;

use crate::probe;
use crate::prototype::Prototype;

const CHAINS: usize = 10;
const STEPS: usize = 70;
const INTEGERS: usize = 14;

/// Each width of vector that the prototypes may use, with its number of variables.
const POOLS: [(usize, usize); 3] = [(128, 18), (256, 12), (512, 20)];

pub fn probes(prototypes: &[Prototype]) -> Vec<(String, String)> {
    let is_usable =
        |it: &&Prototype| probe::defined_size(it).is_none() && !it.name.contains("reduce_m");
    let usable: Vec<_> = prototypes.iter().filter(is_usable).collect();
    let mut pools = POOLS.to_vec();
    pools.retain(|(bits, _)| usable.iter().any(|it| it.result.starts_with(&format!("__m{bits}"))));
    let chain = |seed| {
        let mut chain = Chain { rng: Rng::with_seed(seed as u64), pools: &pools };
        (format!("_chain_{seed}"), chain.definition(seed, &usable))
    };
    (0..CHAINS).map(chain).collect()
}

struct Chain<'a> {
    rng: Rng,
    pools: &'a [(usize, usize)],
}

impl Chain<'_> {
    fn definition(&mut self, number: usize, prototypes: &[&Prototype]) -> String {
        let vectors = self.pools.iter().flat_map(|&(bits, count)| {
            (0..count).map(move |index| (format!("__m{bits}i"), format!("v{bits}_{index}")))
        });
        let integers = (0..INTEGERS).map(|index| ("long long".into(), format!("n{index}")));
        let (mut start, mut end) = (String::new(), String::new());
        for (index, (ty, name)) in vectors.chain(integers).enumerate() {
            start += &format!("    VARIABLE {ty} {name} = *({ty} *)b->arguments[{index}];\n");
            end += &format!("    *({ty} *)b->variables[{index}] = {name};\n");
        }
        let mut steps = String::new();
        for _ in 0..STEPS {
            let prototype = prototypes[self.rng.usize(..prototypes.len())];
            steps += &format!("        {};\n", self.step(prototype));
        }
        format!(
            "PROBE(_chain_{number})\n{{\n{start}    for (int round = 0; round < 2; round++) {{\n{steps}    }}\n{end}}}\n"
        )
    }

    fn step(&mut self, prototype: &Prototype) -> String {
        if self.rng.u8(..50) == 0 {
            return "INTERRUPT()".into();
        }
        let (constants, ty) = (probe::constants(prototype), prototype.result.as_str());
        let (constant, shared) = (constants[self.rng.usize(..constants.len())], self.rng.usize(..));
        let call = probe::call(prototype, constant, |ty| {
            let pick = if self.rng.u8(..4) == 0 { shared } else { self.rng.usize(..) };
            let variable = self.variable(ty, pick)?;
            // gcc folds some scalar operations under an empty mask to the wrong upper lanes.
            Some(if self.rng.u8(..12) == 0 && !ty.contains("mask") {
                format!("({ty}){{ 0 }}")
            } else {
                format!("({ty}){variable}")
            })
        });
        let pick = if self.rng.bool() { shared } else { self.rng.usize(..) };
        match self.variable(ty, pick) {
            None => call,
            Some(variable) if probe::is_integer(ty) => format!("SET_INTEGER({variable}, {call})"),
            Some(variable) if ty.ends_with('i') => {
                format!("{variable} = {call}")
            }
            Some(variable) => format!("SET_WITHOUT_NANS({variable}, {call})"),
        }
    }

    fn variable(&self, ty: &str, pick: usize) -> Option<String> {
        if probe::is_integer(ty) {
            return Some(format!("n{}", pick % INTEGERS));
        }
        let (bits, count) =
            self.pools.iter().find(|(bits, _)| ty.starts_with(&format!("__m{bits}")))?;
        Some(format!("v{bits}_{}", pick % count))
    }
}
