//! The objects, archives and shared libraries from which the sets of one batch are drawn.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use rcc_tests::process::Process;
use rcc_tests::toolchain::Target;

use crate::unit::{self, Unit, chance, pick};

const UNITS: usize = 36;
const ARCHIVES: usize = 6;
const LIBRARIES: usize = 6;

/// Runs a shared library's constructors, and leaves its functions to be found late.
const HOST: &str = "void *dlopen(const char *, int);\n\
    int main(int count, char **arguments) { return !dlopen(arguments[1], 1); }\n";

/// Code of each model can go wherever that of a later one can.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Model {
    Pic,
    Pie,
    Fixed,
}

pub struct Object {
    pub file: String,
    pub model: Model,
    pub strong: Vec<&'static str>,
}

/// `libNAME.a` or `libNAME.so`.
pub struct Library {
    pub name: String,
    pub file: String,
    pub model: Model,
}

pub struct Pool {
    pub objects: Vec<Object>,
    pub mains: Vec<Object>,
    pub archives: Vec<Library>,
    pub shared: Vec<Library>,
}

struct Builder<'a> {
    rng: &'a mut Rng,
    target: Target,
    directory: &'a Path,
}

impl Pool {
    /// Also makes `host`, and the library `base`, which defines every symbol, in both forms.
    pub fn build(rng: &mut Rng, target: Target, directory: &Path) -> Result<Self, String> {
        let mut builder = Builder { rng, target, directory };
        let mut pool = Self {
            objects: Vec::new(),
            mains: Vec::new(),
            archives: Vec::new(),
            shared: Vec::new(),
        };
        for number in 1..=UNITS {
            let unit = unit::random(builder.rng, number);
            let model = pick(
                builder.rng,
                &[Model::Pic, Model::Pic, Model::Pic, Model::Pie, Model::Pie, Model::Fixed],
            );
            pool.objects.push(builder.compile(&format!("unit{number}"), unit, model)?);
        }
        for (number, feature) in
            ["PLAIN", "REGISTRY", "EDGES", "LIBRARY"].repeat(2).into_iter().enumerate()
        {
            let source = format!("#define {feature}\n{}", include_str!("main.c"));
            let model = if number < 4 {
                pick(builder.rng, &[Model::Pic, Model::Pie])
            } else {
                pick(builder.rng, &[Model::Pie, Model::Fixed])
            };
            pool.mains.push(builder.compile(
                &format!("main{number}"),
                Unit { source, strong: Vec::new() },
                model,
            )?);
        }
        for number in 0..ARCHIVES {
            pool.archives.push(builder.archive(number, &pool)?);
        }
        for number in 0..LIBRARIES {
            let library = builder.shared_library(number, &pool)?;
            pool.shared.extend(library);
        }
        builder.base()?;
        builder.write("host.c", HOST)?;
        builder.run(target.gcc().args(["host.c", "-o", "host"]))?;
        Ok(pool)
    }

    /// Up to `count` objects of no later a model, of which no two clash.
    pub fn draw(&self, rng: &mut Rng, count: usize, model: Model) -> Vec<&Object> {
        let mut chosen: Vec<&Object> = Vec::new();
        let mut candidates = Vec::from_iter(self.objects.iter().filter(|it| it.model <= model));
        rng.shuffle(&mut candidates);
        for object in candidates {
            let clashes =
                |other: &&Object| other.strong.iter().any(|it| object.strong.contains(it));
            if chosen.len() < count && !chosen.iter().any(clashes) {
                chosen.push(object);
            }
        }
        chosen
    }
}

impl Builder<'_> {
    fn run(&self, process: Process) -> Result<(), String> {
        process.in_directory(self.directory).run().map(drop)
    }

    fn write(&self, name: &str, text: &str) -> Result<(), String> {
        fs::write(self.directory.join(name), text).map_err(|error| error.to_string())
    }

    fn compile(&mut self, name: &str, unit: Unit, model: Model) -> Result<Object, String> {
        let (source, file) = (format!("{name}.c"), format!("{name}.o"));
        self.write(&source, &unit.source)?;
        let is_gcc = chance(self.rng, 50);
        let mut options =
            vec![["-fPIC", "-fPIE", "-fno-pie"][model as usize], pick(self.rng, &["-O0", "-O1"])];
        for (option, percent) in [
            ("-g", 15),
            ("-ffunction-sections", 20),
            ("-fdata-sections", 20),
            ("-fno-plt", 10),
            ("-ftls-model=initial-exec", 10),
        ] {
            options.extend(chance(self.rng, percent).then_some(option));
        }
        let compiler = if is_gcc { self.target.gcc() } else { self.target.rcc() };
        self.run(compiler.args(options).args(["-w", "-fcommon", "-c", &source, "-o", &file]))?;
        Ok(Object { file, model, strong: unit.strong })
    }

    fn archive(&mut self, number: usize, pool: &Pool) -> Result<Library, String> {
        let (name, file) = (format!("a{number}"), format!("liba{number}.a"));
        let (model, count) =
            ([Model::Pic, Model::Pie, Model::Pic, Model::Fixed][number % 4], self.rng.usize(1..6));
        let members = pool.draw(self.rng, count, model);
        let mode = if number == 0 { "rcsT" } else { "rcs" };
        self.run(Process::new(["ar", mode, &file]).args(members.iter().map(|it| &it.file)))?;
        Ok(Library { name, file, model })
    }

    /// `None` if its objects do not go together.
    fn shared_library(&mut self, number: usize, pool: &Pool) -> Result<Option<Library>, String> {
        let (name, file, count) =
            (format!("s{number}"), format!("libs{number}.so"), self.rng.usize(1..3));
        let mut gcc = self.target.gcc().args(["-shared", "-L.", "-o", &file]);
        gcc = gcc.args(pool.draw(self.rng, count, Model::Pic).iter().map(|it| &it.file));
        gcc = gcc.args(chance(self.rng, 50).then(|| format!("-Wl,-soname,{file}")));
        gcc = gcc.args(chance(self.rng, 15).then_some("-Wl,--hash-style=sysv"));
        if chance(self.rng, 20) {
            self.write(&format!("{name}.map"), &format!("V{number} {{ global: *; }};"))?;
            gcc = gcc.arg(format!("-Wl,--version-script={name}.map"));
        }
        if let Some(other) = pool.shared.last().filter(|_| chance(self.rng, 40)) {
            gcc = gcc.arg(format!("-Wl,--no-as-needed,-l{},-rpath,$ORIGIN", other.name));
        }
        let status = gcc.in_directory(self.directory).output()?.status;
        Ok(status.success().then_some(Library { name, file, model: Model::Pic }))
    }

    fn base(&mut self) -> Result<(), String> {
        let mut sources = Vec::new();
        for unit in unit::providers() {
            sources.push(format!("{}.c", unit.strong[0]));
            self.write(&sources[sources.len() - 1], &unit.source)?;
        }
        let objects = Vec::from_iter(sources.iter().map(|source| source.replace(".c", ".o")));
        self.run(self.target.rcc().args(["-fPIC", "-c"]).args(&sources))?;
        self.run(
            self.target
                .gcc()
                .args(["-shared", "-Wl,-soname,libbase.so", "-o", "libbase.so"])
                .args(&objects),
        )?;
        self.run(Process::new(["ar", "rcs", "libbase.a"]).args(&objects))?;
        self.write(
            "libscript.so",
            "/* A script. */ GROUP ( liba2.a AS_NEEDED ( libbase.so ) -la0 )\n",
        )
    }
}
