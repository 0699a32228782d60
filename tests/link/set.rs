//! Draws the command line of one link.

use fastrand::Rng;

use crate::pool::{Library, Model, Pool};
use crate::unit::{chance, pick};

/// The options that the embedded linker is trusted with, and how often each is given in a hundred.
const OPTIONS: [(&str, u32); 21] = [
    ("-Wl,--gc-sections", 12),
    ("-rdynamic", 10),
    ("-s", 4),
    ("-Wl,-S", 3),
    ("-Wl,-O1", 3),
    ("-Wl,-z,now", 12),
    ("-Wl,-z,lazy", 3),
    ("-Wl,-z,norelro", 4),
    ("-Wl,-z,relro", 2),
    ("-Wl,-z,noexecstack", 4),
    ("-Wl,-z,text", 3),
    ("-Wl,-z,defs", 3),
    ("-Wl,--no-undefined", 3),
    ("-Wl,--allow-shlib-undefined", 5),
    ("-Wl,--fatal-warnings", 4),
    ("-Wl,--build-id=md5", 3),
    ("-Wl,--build-id=sha1", 2),
    ("-Wl,--build-id=none", 3),
    ("-Wl,-u,f1", 6),
    ("-Wl,-rpath-link,.", 50),
    ("-pthread", 10),
];

pub struct Set {
    pub arguments: Vec<String>,
    pub is_shared: bool,
    /// The words that go before the compiler.
    pub environment: &'static [&'static str],
}

pub fn draw(rng: &mut Rng, pool: &Pool) -> Set {
    let (product, fitting) = match rng.u32(..100) {
        0..36 => ("-pie", Model::Pie),
        36..56 => ("-no-pie", Model::Fixed),
        56..86 => ("-shared", Model::Pic),
        86..95 => ("-static", Model::Fixed),
        _ => ("-static-pie", Model::Pie),
    };
    let (is_shared, is_static) = (product == "-shared", product.starts_with("-static"));
    let model = if chance(rng, 4) { Model::Fixed } else { fitting };
    let mut arguments = vec![product.to_owned(), "-L.".into()];
    let mut add = |words: &str| arguments.extend(words.split_whitespace().map(str::to_owned));
    OPTIONS.iter().filter(|(_, percent)| chance(rng, *percent)).for_each(|(option, _)| add(option));
    if is_shared {
        add(pick(rng, &["", "", "", "-Wl,-Bsymbolic", "-Wl,-Bsymbolic-functions"]));
        add(pick(rng, &["", "-Wl,-soname,libout.so.1"]));
    } else {
        let mains = Vec::from_iter(pool.mains.iter().filter(|main| main.model <= model));
        add(&pick(rng, &mains).file);
    }
    if !is_static {
        add(pick(rng, &["", "", "", "-Wl,-rpath,$ORIGIN", "-Wl,-rpath,/a,-rpath,/b:/c"]));
    }
    inputs(rng, pool, model, is_static).iter().for_each(|input| add(input));
    add(match rng.u32(..100) {
        0..8 => "",
        8..40 if !is_static => "-lbase",
        40..46 if !is_static => "-lscript",
        46..52 if !is_static => "-Wl,-Bstatic -lbase -Wl,-Bdynamic",
        _ => "libbase.a",
    });
    add("-lm");
    let has_run_path = !is_static && chance(rng, 5);
    let environment = if has_run_path { &["env", "LD_RUN_PATH=/run/path"][..] } else { &[] };
    Set { arguments, is_shared, environment }
}

/// Objects mostly come before libraries.
fn inputs(rng: &mut Rng, pool: &Pool, model: Model, is_static: bool) -> Vec<String> {
    let count = rng.usize(1..5);
    let mut inputs = Vec::from_iter(pool.draw(rng, count, model).iter().map(|it| it.file.clone()));
    if chance(rng, 3) {
        inputs.extend(pool.draw(rng, 1, model).iter().map(|it| it.file.clone()));
    }
    let archives = Vec::from_iter(pool.archives.iter().filter(|archive| archive.model <= model));
    for _ in 0..rng.usize(..4) {
        let archive = |rng: &mut Rng| {
            let archive = pick(rng, &archives);
            mention(rng, archive)
        };
        let shared = rng.choice(&pool.shared).filter(|_| !is_static);
        inputs.push(match (rng.u32(..100), shared) {
            (0..35, Some(library)) => mention(rng, library),
            (35..50, Some(library)) => {
                format!("-Wl,--push-state,--no-as-needed {} -Wl,--pop-state", mention(rng, library))
            }
            (50..54, _) => format!("-Wl,--whole-archive {} -Wl,--no-whole-archive", archive(rng)),
            (54..66, _) => {
                format!("-Wl,--start-group {} {} -Wl,--end-group", archive(rng), archive(rng))
            }
            _ => archive(rng),
        });
    }
    if chance(rng, 25) {
        rng.shuffle(&mut inputs);
    }
    inputs
}

fn mention(rng: &mut Rng, library: &Library) -> String {
    match rng.u32(..10) {
        0 => format!("-l:{}", library.file),
        1..3 => format!("./{}", library.file),
        _ => format!("-l{}", library.name),
    }
}
