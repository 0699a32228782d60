//! The macros whose replacement is computed: `__LINE__`, `__has_include`, `_Pragma` and the like.

use std::ffi::CStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use super::{Form, Macro};
use crate::diagnostics::Warning;
use crate::preprocess::lex::Mode;
use crate::preprocess::search::Search;
use crate::preprocess::{Mistake, Preprocessor, Query};
use crate::source::{Loc, Token, TokenKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::preprocess) enum Builtin {
    File,
    FileName,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    Date,
    Time,
    Timestamp,
    Pragma,
    Has(Test),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::preprocess) enum Test {
    Include(Search),
    Embed,
    Builtin,
    Attribute,
    StandardAttribute,
    Feature,
}

const BUILTINS: [(&str, Builtin); 19] = [
    ("__FILE__", Builtin::File),
    ("__FILE_NAME__", Builtin::FileName),
    ("__BASE_FILE__", Builtin::BaseFile),
    ("__LINE__", Builtin::Line),
    ("__COUNTER__", Builtin::Counter),
    ("__INCLUDE_LEVEL__", Builtin::IncludeLevel),
    ("__DATE__", Builtin::Date),
    ("__TIME__", Builtin::Time),
    ("__TIMESTAMP__", Builtin::Timestamp),
    ("_Pragma", Builtin::Pragma),
    ("__has_include", Builtin::Has(Test::Include(Search::FromStart))),
    ("__has_include_next", Builtin::Has(Test::Include(Search::AfterCurrent))),
    ("__has_embed", Builtin::Has(Test::Embed)),
    ("__has_builtin", Builtin::Has(Test::Builtin)),
    ("__has_attribute", Builtin::Has(Test::Attribute)),
    ("__has_cpp_attribute", Builtin::Has(Test::Attribute)),
    ("__has_c_attribute", Builtin::Has(Test::StandardAttribute)),
    ("__has_feature", Builtin::Has(Test::Feature)),
    ("__has_extension", Builtin::Has(Test::Feature)),
];

/// What `__has_feature` and `__has_extension` affirm.
const FEATURES: [&str; 6] = [
    "c_alignas",
    "c_alignof",
    "c_atomic",
    "c_generic_selections",
    "c_static_assert",
    "c_thread_local",
];

/// What the computed macros remember between uses.
#[derive(Default)]
pub(in crate::preprocess) struct BuiltinState {
    counter: u32,
    /// The time of translation, fixed when it is first asked for.
    now: Option<i64>,
}

/// Appends a string literal that stands for `text`.
pub(in crate::preprocess) fn quote(text: &[u8], literal: &mut Vec<u8>) {
    literal.push(b'"');
    for &byte in text {
        match byte {
            b'"' | b'\\' => literal.extend([b'\\', byte]),
            ..b' ' => literal.extend([b'\\', b'0', b'0' + byte / 8, b'0' + byte % 8]),
            _ => literal.push(byte),
        }
    }
    literal.push(b'"');
}

impl Preprocessor {
    pub(in crate::preprocess) fn define_builtins(&mut self) {
        for (spelling, builtin) in BUILTINS {
            let name = self.names.intern(spelling);
            self.names[name].macro_id =
                self.macros.add(Macro::new(name, Form::Builtin(builtin), Loc::NONE));
        }
    }

    /// Gives the token that replaces `name`, if there is one.
    #[inline(never)]
    pub(super) fn expand_builtin(
        &mut self,
        builtin: Builtin,
        name: Token,
    ) -> Result<Option<Token>, Mistake> {
        let loc = name.loc;
        if matches!(builtin, Builtin::Date | Builtin::Time | Builtin::Timestamp) {
            let message = format!("{} makes the build irreproducible", self.describe(name));
            self.diagnostics.warning(Warning::DateTime, loc, message);
        }
        let path = || self.sources.position(loc).map_or(Path::new(""), |position| position.path);
        Ok(Some(match builtin {
            Builtin::File => self.string(self.remap(path()).as_os_str().as_bytes(), loc),
            Builtin::FileName => {
                let name = path().file_name().unwrap_or_default().to_owned();
                self.string(name.as_bytes(), loc)
            }
            Builtin::BaseFile => {
                self.string(self.remap(self.files.main_path()).as_os_str().as_bytes(), loc)
            }
            Builtin::Line => {
                self.number(self.sources.position(loc).map_or(0, |position| position.line), loc)
            }
            Builtin::Counter => {
                self.builtins.counter += 1;
                self.number(self.builtins.counter - 1, loc)
            }
            Builtin::IncludeLevel => self.number(self.files.depth().saturating_sub(1) as u32, loc),
            Builtin::Date => self.time(None, c"%b %e %Y", loc),
            Builtin::Time => self.time(None, c"%T", loc),
            Builtin::Timestamp => {
                let modified = path().metadata().ok().map(|metadata| metadata.mtime());
                self.time(modified, c"%a %b %e %T %Y", loc)
            }
            // In an argument it waits for the rescan, which alone decides its place and number.
            Builtin::Pragma
                if self.expander.depth > 0 || self.lexer.cursor.mode == Mode::Directive =>
            {
                name
            }
            Builtin::Pragma => {
                return self
                    .with_operand(name, Self::expect_string)?
                    .map_or(Ok(None), |text| self.pragma_operator(text, loc));
            }
            Builtin::Has(test) => {
                let answer = self.with_operand(name, |this| this.answer(test))?;
                self.number(answer.unwrap_or(0), loc)
            }
        }))
    }

    /// Lets `read` take what follows `name` in parentheses. Gives `None` past the limit on nesting.
    fn with_operand<T>(
        &mut self,
        name: Token,
        read: impl FnOnce(&mut Self) -> Result<T, Mistake>,
    ) -> Result<Option<T>, Mistake> {
        if self.descend(name.loc).is_none() {
            return Ok(None);
        }
        let operand = self.expect(TokenKind::LParen).and_then(|_| read(self)).and_then(|operand| {
            self.expect(TokenKind::RParen)?;
            Ok(Some(operand))
        });
        self.expander.depth -= 1;
        operand
    }

    fn expect_string(&mut self) -> Result<Token, Mistake> {
        self.expect(TokenKind::StringLiteral)
    }

    fn answer(&mut self, test: Test) -> Result<u32, Mistake> {
        let (answer, arch) = (self.options.answer, self.target.arch);
        let front = |query, name: &str| answer.map_or(0, |answer| answer(query, name, arch));
        Ok(match test {
            Test::Include(search) => {
                let header = self.header_name()?;
                u32::from(self.files.exists(&header, search))
            }
            Test::Embed => self.has_embed()?,
            Test::Builtin => {
                let name = self.expect_word()?.name();
                front(Query::Builtin, self.names.text(name))
            }
            Test::Feature => u32::from(FEATURES.contains(&self.scoped_name()?.1.as_str())),
            Test::Attribute | Test::StandardAttribute => match self.scoped_name()? {
                (Some(scope), name) if scope == "gnu" => front(Query::GnuAttribute, &name),
                (Some(_), _) => 0,
                (None, name) if test == Test::StandardAttribute => {
                    front(Query::StandardAttribute, &name)
                }
                (None, name) => {
                    front(Query::StandardAttribute, &name).max(front(Query::GnuAttribute, &name))
                }
            },
        })
    }

    /// Reads `name` or `scope::name`, and takes `__` from around both.
    pub(in crate::preprocess) fn scoped_name(
        &mut self,
    ) -> Result<(Option<String>, String), Mistake> {
        let word = |this: &mut Self| {
            let name = this.expect_word()?.name();
            let text = this.names.text(name);
            Ok(text
                .strip_prefix("__")
                .and_then(|rest| rest.strip_suffix("__"))
                .unwrap_or(text)
                .to_owned())
        };
        let first = word(self)?;
        if !self.accept(TokenKind::Colon) {
            return Ok((None, first));
        }
        self.expect(TokenKind::Colon)?;
        Ok((Some(first), word(self)?))
    }

    /// `path` as `-fmacro-prefix-map=` wants it spelled.
    pub(crate) fn remap(&self, path: &Path) -> PathBuf {
        let replace = |(old, new): &(PathBuf, PathBuf)| {
            let rest = path.as_os_str().as_bytes().strip_prefix(old.as_os_str().as_bytes())?;
            Some(std::ffi::OsStr::from_bytes(&[new.as_os_str().as_bytes(), rest].concat()).into())
        };
        self.options.prefix_map.iter().rev().find_map(replace).unwrap_or_else(|| path.to_owned())
    }

    fn number(&mut self, value: u32, loc: Loc) -> Token {
        let mut digits = std::io::Cursor::new([0; 10]);
        write!(digits, "{value}").expect("32 bits have at most ten digits");
        self.make_token(TokenKind::Number, loc, &digits.get_ref()[..digits.position() as usize])
    }

    fn string(&mut self, text: &[u8], loc: Loc) -> Token {
        let mut literal = Vec::with_capacity(text.len() + 2);
        quote(text, &mut literal);
        self.charge(literal.len() / 4, loc);
        self.make_token(TokenKind::StringLiteral, loc, &literal)
    }

    /// Formats a time, by default that of translation. `SOURCE_DATE_EPOCH` overrides it, in UTC.
    fn time(&mut self, seconds: Option<i64>, format: &CStr, loc: Loc) -> Token {
        let clock = || {
            SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64)
        };
        let fixed = self.options.source_date_epoch;
        let seconds =
            fixed.or(seconds).unwrap_or_else(|| *self.builtins.now.get_or_insert_with(clock));
        let break_down = if fixed.is_some() { libc::gmtime_r } else { libc::localtime_r };
        let mut text = [0_u8; 64];
        // SAFETY: zeros are a valid `tm`, and every pointer is to a live value of the right size.
        let length = unsafe {
            let mut parts = std::mem::zeroed();
            break_down(&(seconds as _), &mut parts);
            libc::strftime(text.as_mut_ptr().cast(), text.len(), format.as_ptr(), &parts)
        };
        self.string(&text[..length], loc)
    }
}
