//! Packages, and interning symbols in them.

use std::rc::Rc;

use foldhash::HashMap;

use super::{Heap, NIL, T, Tag, Value, VariableKind, sym};

/// The names of the external symbols of `COMMON-LISP`, with white space between them.
pub const STANDARD_NAMES: &str = include_str!("standard_symbols.txt");

/// How a symbol is accessible in a package.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Internal,
    External,
    Inherited,
}

#[derive(Default)]
pub struct Package {
    /// The name, then the nicknames. A deleted package has none.
    pub names: Vec<String>,
    /// The symbols present in the package, each internal or external.
    pub present: HashMap<Rc<str>, (Value, Visibility)>,
    pub uses: Vec<Value>,
    pub shadowing: Vec<Value>,
    pub local_nicknames: Vec<(String, Value)>,
    pub documentation: Option<String>,
}

impl Package {
    pub const COMMON_LISP: Value = Value::tagged(Tag::Package, 0);
    pub const KEYWORD: Value = Value::tagged(Tag::Package, 1);
    /// The documented extensions.
    pub const RLISP: Value = Value::tagged(Tag::Package, 2);
    /// The prelude's package, home of everything that is not public.
    pub const SYSTEM: Value = Value::tagged(Tag::Package, 3);
    /// Names that programs written for CLISP or SBCL expect.
    pub const EXT: Value = Value::tagged(Tag::Package, 4);
    /// The metaobject protocol.
    pub const MOP: Value = Value::tagged(Tag::Package, 5);
    pub const USER: Value = Value::tagged(Tag::Package, 6);

    pub fn symbols(&self) -> impl Iterator<Item = (Value, Visibility)> {
        self.present.values().copied()
    }
}

impl Heap {
    pub(super) fn create_standard_packages(&mut self) {
        let (cl, rlisp) = (Package::COMMON_LISP, Package::RLISP);
        let packages: [(&[&str], &[Value], usize); 7] = [
            (&["COMMON-LISP", "CL", "LISP"], &[], 1000),
            (&["KEYWORD"], &[], 200),
            (&["RLISP"], &[cl], 0),
            (&["RLISP.SYSTEM"], &[cl, rlisp], 1500),
            (&["EXT", "SB-EXT", "CUSTOM"], &[cl], 0),
            (&["SB-MOP", "CLOS", "MOP"], &[cl], 0),
            (&["COMMON-LISP-USER", "CL-USER", "USER"], &[cl], 0),
        ];
        for (names, uses, size) in packages {
            let package = self.new_package(names.iter().map(|&name| name.into()).collect());
            self.package_mut(package).uses = uses.to_vec();
            self.package_mut(package).present.reserve(size);
        }
        // These come first, so that their places in the arena match the constants in `sym`.
        for &(home, name) in sym::KNOWN {
            self.add_symbol(home, name);
        }
        for name in STANDARD_NAMES.split_ascii_whitespace() {
            if !self.package(cl).present.contains_key(name) {
                self.add_symbol(cl, name);
            }
        }
        for constant in [NIL, T] {
            self.symbol_mut(constant).value = constant;
            self.symbol_mut(constant).kind = VariableKind::Constant;
        }
    }

    pub fn new_package(&mut self, names: Vec<String>) -> Value {
        let package = Package { names, ..Package::default() };
        self.charge_lasting(package.bytes());
        self.packages.push(package);
        Value::tagged(Tag::Package, self.packages.len() as u32 - 1)
    }

    /// The contents of a value that is known to be a package.
    pub fn package(&self, package: Value) -> &Package {
        &self.packages[package.slot()]
    }

    pub fn package_mut(&mut self, package: Value) -> &mut Package {
        self.are_packages_changed = true;
        &mut self.packages[package.slot()]
    }

    /// The packages that have not been deleted.
    pub fn all_packages(&self) -> impl Iterator<Item = Value> {
        (0..self.packages.len() as u32)
            .map(|slot| Value::tagged(Tag::Package, slot))
            .filter(|&package| !self.package(package).names.is_empty())
    }

    /// The package that `name` means in the current one, where a local nickname comes first.
    pub fn find_package(&self, name: &str) -> Option<Value> {
        let mut local = self.package(self.current_package()).local_nicknames.iter();
        local.find(|it| it.0 == name).map(|it| it.1).or_else(|| self.find_global_package(name))
    }

    pub fn find_global_package(&self, name: &str) -> Option<Value> {
        self.all_packages().find(|&package| self.package(package).names.iter().any(|n| n == name))
    }

    /// The value of `*package*`, or `CL-USER` if that is not a package.
    pub fn current_package(&self) -> Value {
        Some(self.special(sym::PACKAGE_VAR)).filter(|p| p.is_package()).unwrap_or(Package::USER)
    }

    pub fn find_symbol(&self, package: Value, name: &str) -> Option<(Value, Visibility)> {
        let package = self.package(package);
        package.present.get(name).copied().or_else(|| {
            package.uses.iter().find_map(|&used| match self.package(used).present.get(name) {
                Some(&(symbol, Visibility::External)) => Some((symbol, Visibility::Inherited)),
                _ => None,
            })
        })
    }

    pub fn intern(&mut self, package: Value, name: &str) -> Value {
        match self.find_symbol(package, name) {
            Some((symbol, _)) => symbol,
            None => self.add_symbol(package, name),
        }
    }

    /// A symbol of `COMMON-LISP`, `RLISP` or the prelude, by its upper-case name.
    pub fn system_symbol(&mut self, name: &str) -> Value {
        self.intern(Package::SYSTEM, name)
    }

    /// A keyword, by its upper-case name.
    pub fn keyword(&mut self, name: &str) -> Value {
        self.intern(Package::KEYWORD, name)
    }

    /// Interns `name` in `package` and makes it external.
    pub fn intern_external(&mut self, package: Value, name: &str) -> Value {
        let symbol = self.intern(package, name);
        let name = self.symbol(symbol).name.clone();
        self.package_mut(package).present.insert(name, (symbol, Visibility::External));
        symbol
    }

    /// Makes a new symbol present in `package`, even if it inherits one of that name.
    pub fn add_symbol(&mut self, package: Value, name: &str) -> Value {
        let symbol = self.new_symbol(name);
        let cells = self.symbol_mut(symbol);
        cells.package = package;
        if package == Package::KEYWORD {
            (cells.value, cells.kind) = (symbol, VariableKind::Constant);
        }
        let visibility = match package {
            Package::KEYWORD | Package::COMMON_LISP => Visibility::External,
            _ => Visibility::Internal,
        };
        let name = cells.name.clone();
        // A collection knows a new symbol by its home, so it need not look through the package.
        self.packages[package.slot()].present.insert(name, (symbol, visibility));
        symbol
    }

    /// The symbol for a name as our own sources write it: in lower case, perhaps with a prefix.
    pub fn library_symbol(&mut self, name: &str) -> Value {
        if let Some(inner) = name.strip_prefix("(setf ").and_then(|rest| rest.strip_suffix(')')) {
            let base = self.library_symbol(inner);
            return self.setf_symbol(base);
        }
        let home = [("rlisp:", Package::RLISP), ("ext:", Package::EXT), ("sb-mop:", Package::MOP)]
            .into_iter()
            .find_map(|(prefix, package)| Some((name.strip_prefix(prefix)?, package)));
        // A buffer of one size is changed and checked many bytes at a time, which start-up needs.
        let (name, mut upper) = (home.map_or(name, |(name, _)| name), [0; 64]);
        upper[..name.len()].copy_from_slice(name.as_bytes());
        upper.make_ascii_uppercase();
        let name = simdutf8::basic::from_utf8(&upper).map_or(name, |upper| &upper[..name.len()]);
        match home {
            Some((_, package)) => self.intern_external(package, name),
            None => self.system_symbol(name),
        }
    }
}
