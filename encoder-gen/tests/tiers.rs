//! A Cargo feature of `rcc-isa` adds calls to its typed encoder, and changes none.

use std::collections::BTreeMap;

use rcc_encoder_gen::Tables;
use rcc_encoder_gen::x86_64::api::{Api, Body, Recipe};
use rcc_encoder_gen::x86_64::{Table, Tier};

/// The forms that a call tries, each with its word and features for every variant.
type Meaning = Vec<(Recipe, Vec<(u64, Vec<usize>)>)>;

fn calls(table: &Table, tier: Tier) -> BTreeMap<String, Meaning> {
    let api = Api::new(table, tier);
    let mut calls = BTreeMap::new();
    for method in &api.methods {
        let shape = &api.shapes[method.shape].1;
        for (signature, body) in &shape.signatures {
            let candidates = if let Body::Candidates(all) = body { &all[..] } else { &[] };
            let forms = candidates.iter().map(|candidate| {
                let slots = method.table.iter().map(|row| row[candidate.slot]);
                let slots = slots.map(|slot| (slot.word, api.needs[slot.needs].clone()));
                (candidate.recipe.clone(), slots.collect())
            });
            let call =
                format!("{:?} {} {:?} {signature:?}", method.receiver, method.name, method.folds);
            calls.insert(call, forms.collect());
        }
    }
    calls
}

#[test]
fn a_call_means_the_same_in_every_tier_that_has_it() {
    let table = Tables::load(&[concat!(env!("CARGO_MANIFEST_DIR"), "/../isa")]).unwrap().x86_64;
    let all = calls(&table, Tier::ALL);
    for tier in [Tier::BASE, Tier::AVX, Tier::AVX512, Tier::APX, Tier::APX.with(Tier::AVX)] {
        let some = calls(&table, tier);
        assert!((1..all.len()).contains(&some.len()));
        let changed = some.iter().filter(|&(call, meaning)| all.get(call) != Some(meaning));
        assert_eq!(changed.map(|(call, _)| call).collect::<Vec<_>>(), [""; 0], "{tier:?}");
    }
}
