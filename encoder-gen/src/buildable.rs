//! Finds in the generated code what rustc would refuse: keywords, names that are defined twice, and
//! types that are defined nowhere.
//!
//! This reads the very code that a build gets, and the hand-written code of `rcc-isa` if the tables
//! lie beside it, so it needs no list of reserved names.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::{fs, io};

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{FnArg, ImplItem, ImplItemFn, Item, Stmt};

use crate::Tables;
use crate::fixed::{self, Parameter};
use crate::fold::Fold;
use crate::source::{Errors, Location};
use crate::x86_64::{self, Home, Tier};

/// What generated code takes from Rust's prelude.
const PRELUDE: [&str; 8] = ["Option", "Result", "Into", "From", "Some", "None", "Ok", "Err"];

impl Tables {
    /// Checks that the encoders can be generated and compiled. `folder` is where the tables lie.
    #[doc(hidden)]
    pub fn check_buildable(&self, folder: &Path) -> Result<(), Errors> {
        let (mut errors, source) = (Errors::default(), folder.join("src"));
        // Other crates have an `Encoder` of their own, which nothing hand-written is part of.
        let is_isa = source.join("fixed").is_dir() && source.join("x86_64").is_dir();
        let module = |parts: &[&str]| match is_isa {
            true => {
                Module::hand_written(&source, parts).map_err(|it| Errors::in_file(&source, &it))
            }
            false => Ok(Module::default()),
        };
        if let Some(first) = self.x86_64.forms.first() {
            let table = &self.x86_64;
            let items = x86_64::emit_encoder(
                table,
                Tier::ALL,
                if is_isa { Home::Isa } else { Home::Outside },
            );
            let mut module = module(&["x86_64"])?;
            module.owners = owners_in_x86(table);
            module.add_all(items, &first.at, &mut errors);
            let data = [x86_64::emit_data(table), x86_64::emit_intrinsics(table)];
            for message in data.into_iter().filter_map(Result::err) {
                let owner = message.split('`').find_map(|name| module.owners.get(name));
                errors.add(owner.copied().unwrap_or(&first.at).clone(), message);
            }
        }
        for table in &self.fixed {
            let Some(first) = table.forms.first() else { continue };
            let mut module = module(&[&table.arch, "fixed"])?;
            module.owners = owners_in_fixed(table);
            module.add_all(table.emit(), &first.at, &mut errors);
            let types = table.name_sets.iter().filter_map(|set| set.ty.as_ref()).filter(|_| is_isa);
            for ty in types.filter(|ty| !module.types.contains(*ty)) {
                let message =
                    format!("rcc-isa has no type `{ty}`: give its kind a `doc` to define it");
                module
                    .owners
                    .get(ty)
                    .into_iter()
                    .for_each(|&at| errors.add(at.clone(), message.clone()));
            }
        }
        errors.or(())
    }
}

/// The names in one architecture's module.
#[derive(Default)]
struct Module<'t> {
    types: HashSet<String>,
    /// Each method, after the name of its type.
    methods: HashSet<(String, String)>,
    /// For each name that comes from the tables, the first row that has it.
    owners: HashMap<String, &'t Location>,
}

impl Module<'_> {
    /// The types are those of the first part's own file, and the methods those of all its files.
    fn hand_written(source: &Path, parts: &[&str]) -> io::Result<Self> {
        let mut module = Self::default();
        for (index, part) in parts.iter().enumerate() {
            let (folder, file) = (source.join(part), source.join(part).with_extension("rs"));
            let inner =
                fs::read_dir(&folder).into_iter().flatten().map(|entry| entry.map(|it| it.path()));
            for path in inner.chain(file.is_file().then(|| Ok(file.clone()))) {
                let path = path?;
                if path.extension().is_none_or(|it| it != "rs") {
                    continue;
                }
                let is_top = index == 0 && (path == file || path.ends_with("mod.rs"));
                for item in
                    syn::parse_file(&fs::read_to_string(&path)?).map_err(io::Error::other)?.items
                {
                    module.methods.extend(methods(&item).map(|(ty, it)| (ty, name_of(it))));
                    module.types.extend(types(&item).into_iter().filter(|_| is_top));
                }
            }
        }
        Ok(module)
    }

    fn add_all(&mut self, items: Vec<TokenStream>, fallback: &Location, errors: &mut Errors) {
        self.types.extend(PRELUDE.map(String::from));
        for tokens in items {
            let outcome = match syn::parse2::<syn::File>(tokens.clone()) {
                Ok(file) => file.items.iter().try_for_each(|item| self.add(item)),
                Err(error) => {
                    let is_keyword = |word: &String| {
                        self.owners.contains_key(word)
                            && syn::parse_str::<syn::Ident>(word).is_err()
                    };
                    Err(match words(tokens).into_iter().find(is_keyword) {
                        Some(word) => (format!("`{word}` is a keyword of Rust"), word),
                        None => (format!("the generated code is not Rust: {error}"), String::new()),
                    })
                }
            };
            if let Err((message, name)) = outcome {
                errors.add(self.owners.get(&name).copied().unwrap_or(fallback).clone(), message);
            }
        }
    }

    /// Gives a message and the name at fault, if there is one.
    fn add(&mut self, item: &Item) -> Result<(), (String, String)> {
        let taken = |what: &str, name: String| {
            Err((format!("the name of the {what} `{name}` is taken"), name))
        };
        if let Item::Mod(inner) = item {
            let mut module = Self::default();
            return inner.content.iter().flat_map(|it| &it.1).try_for_each(|item| module.add(item));
        }
        if let Some(name) = types(item).into_iter().find(|name| !self.types.insert(name.clone())) {
            return taken("type", name);
        }
        for (ty, method) in methods(item) {
            if !self.methods.insert((ty, name_of(method))) {
                return taken("method", name_of(method));
            }
            let arguments = method.sig.inputs.iter().filter_map(|input| match input {
                FnArg::Typed(argument) => Some(&*argument.pat),
                FnArg::Receiver(_) => None,
            });
            let locals = method.block.stmts.iter().filter_map(|statement| match statement {
                Stmt::Local(local) => Some(&local.pat),
                _ => None,
            });
            let mut seen = HashSet::new();
            let arguments = arguments.flat_map(|it| words(it.to_token_stream()));
            let mut twice = Vec::from_iter(arguments.filter(|name| !seen.insert(name.clone())));
            twice.extend(
                locals.flat_map(|it| words(it.to_token_stream())).filter(|it| seen.contains(it)),
            );
            if let Some(name) = twice.into_iter().find(|name| self.owners.contains_key(name)) {
                return taken("argument", name);
            }
        }
        Ok(())
    }
}

/// The types that an item defines or imports. In a macro, any word with a capital may be one.
fn types(item: &Item) -> Vec<String> {
    let names = match item {
        Item::Enum(it) => vec![it.ident.to_string()],
        Item::Struct(it) => vec![it.ident.to_string()],
        Item::Trait(it) => vec![it.ident.to_string()],
        Item::Type(it) => vec![it.ident.to_string()],
        Item::Use(it) => words(it.tree.to_token_stream()),
        Item::Macro(it) if it.mac.path.is_ident("register_type") => {
            words(it.mac.tokens.clone()).into_iter().filter(|it| it != "doc").take(1).collect()
        }
        _ => Vec::new(),
    };
    names.into_iter().filter(|name| name.starts_with(char::is_uppercase)).collect()
}

/// The methods of an item that is an inherent `impl`, each with the name of its type.
fn methods(item: &Item) -> impl Iterator<Item = (String, &ImplItemFn)> {
    let block = if let Item::Impl(block) = item { Some(block) } else { None };
    block.into_iter().filter(|block| block.trait_.is_none()).flat_map(|block| {
        let mut path = words(block.self_ty.to_token_stream()).into_iter();
        let ty = path.find(|word| word.starts_with(char::is_uppercase)).unwrap_or_default();
        block.items.iter().filter_map(move |item| match item {
            ImplItem::Fn(method) => Some((ty.clone(), method)),
            _ => None,
        })
    })
}

fn name_of(method: &ImplItemFn) -> String {
    method.sig.ident.to_string().trim_start_matches("r#").into()
}

fn words(tokens: TokenStream) -> Vec<String> {
    let words = tokens.into_iter().flat_map(|tree| match tree {
        TokenTree::Ident(word) => vec![word.to_string()],
        TokenTree::Group(group) => words(group.stream()),
        _ => Vec::new(),
    });
    words.collect()
}

/// A fold's name as an enum and as an argument, and those of its members.
fn names_of_fold(fold: &Fold) -> impl Iterator<Item = String> {
    let members = fold.members.iter().map(|member| member.name.clone());
    members.chain([fold.name.clone(), fold.name.to_lowercase()])
}

fn owners_in_x86(table: &x86_64::Table) -> HashMap<String, &Location> {
    let mut owners = HashMap::new();
    for form in table.forms.iter().rev() {
        let methods = [&form.method, &form.sized_method].into_iter().chain(&form.family);
        let intrinsics = form.intrinsics.iter().map(|it| &it.name);
        let folds = form.members.iter().filter(|_| form.family.is_some());
        let folds = folds.flat_map(|it| names_of_fold(&table.folds[it.0]));
        owners.extend(methods.chain(intrinsics).cloned().chain(folds).map(|name| (name, &form.at)));
    }
    owners
}

fn owners_in_fixed(table: &fixed::Table) -> HashMap<String, &Location> {
    let mut owners = HashMap::new();
    for method in table.methods.iter().rev() {
        let Some((form, _)) = method.choices(table).next() else { continue };
        let (form, mut folds, mut names) =
            (&table.forms[form], method.folds.clone(), vec![method.name.clone()]);
        for parameter in &method.parameters {
            match parameter {
                Parameter::Register(ty) => names.push(ty.clone()),
                Parameter::Choice(fold) => folds.push(*fold),
                _ => {}
            }
        }
        names.extend(folds.into_iter().flat_map(|fold| names_of_fold(&table.folds[fold])));
        names.extend(form.operands.iter().map(|operand| operand.name.clone()));
        owners.extend(names.into_iter().map(|name| (name, &form.at)));
    }
    owners
}
