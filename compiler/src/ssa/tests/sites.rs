//! Shows that each rule fires: every place in `rules/` that makes or finds a result must be reached.

use std::cell::RefCell;
use std::panic::Location;
use std::path::Path;

use regex_lite::Regex;
use rustc_hash::FxHashSet;

thread_local! {
    static REACHED: RefCell<FxHashSet<*const Location<'static>>> = RefCell::default();
    static PLACES: RefCell<Vec<&'static Location<'static>>> = RefCell::default();
}

/// Notes the place of the nearest caller that does not track its own.
#[track_caller]
pub(in crate::ssa) fn note() {
    let place = Location::caller();
    if REACHED.with_borrow_mut(|reached| reached.insert(place)) {
        PLACES.with_borrow_mut(|places| places.push(place));
    }
}

/// The lines of the rules that this thread has not been seen to get a result from.
pub(super) fn missed() -> Vec<String> {
    let makers = "make|binary|by|unary|convert|resize|compare|select|constant|undefined|address";
    let tracked = Regex::new(&format!(r"\b(?:self|it)\.({makers})\(|[ (](found)\(")).unwrap();
    let untracked = Regex::new(r"(^|=>|return) *Some\([a-z_]+\)[,;]?$").unwrap();
    let (places, mut missed, mut count) = (PLACES.with_borrow(Vec::clone), Vec::new(), 0);
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("src/ssa/rules").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let name = Path::new("rules").join(path.file_name().unwrap());
        for (number, line) in (1..).zip(std::fs::read_to_string(&path).unwrap().lines()) {
            let mut report = |why| missed.push(format!("{}:{number}: {why}", name.display()));
            if untracked.is_match(line) {
                report(
                    "write `found(..)` for `Some(..)`, so that the rule can be seen to fire".into(),
                );
            }
            for call in tracked.captures_iter(line).filter_map(|it| it.get(1).or(it.get(2))) {
                let is_here = |it: &&Location| {
                    (it.line(), it.column() as usize) == (number, call.start() + 1)
                        && Path::new(it.file()).ends_with(&name)
                };
                count += 1;
                if !places.iter().any(is_here) {
                    report(format!("nothing reaches `{}`", &line[call.start()..]));
                }
            }
        }
    }
    assert!(count > 100, "the rules are no longer written in the way that this test looks for");
    missed
}
