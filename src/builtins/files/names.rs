//! The functions that make pathnames and take them apart. None of them looks at a file.

use super::pathname::{Directory, Pathname, is_wild};
use crate::builtins::streams::stream_pathname;
use crate::value::{Error, NIL, Result, Value};
use crate::vm::{Vm, builtins};

/// The pathname that a string, a pathname or a file stream stands for. As in CLISP, a symbol
/// stands for its name in lower case.
pub(super) fn designated(vm: &Vm, designator: Value) -> Result<Pathname> {
    let designator = stream_pathname(vm, designator).unwrap_or(designator);
    if let Some(pathname) = vm.heap.native::<Pathname>(designator) {
        return Ok(pathname.clone());
    }
    let is_name = designator.is_symbol() && designator.is_true();
    let text = vm.heap.text(designator).or_else(|| is_name.then(|| vm.heap.name(designator).to_lowercase()));
    let wrong = || Error::wrong_type(designator, "(or string pathname file-stream)");
    text.map(|text| Pathname::parse(&text)).ok_or_else(wrong)
}

fn defaults(vm: &mut Vm, given: Option<Value>) -> Result<Pathname> {
    let variable = vm.heap.system_symbol("*DEFAULT-PATHNAME-DEFAULTS*");
    designated(vm, given.unwrap_or(vm.heap.special(variable)))
}

/// A designator's pathname, completed from `*default-pathname-defaults*`.
pub(super) fn completed(vm: &mut Vm, designator: Value) -> Result<Pathname> {
    Ok(designated(vm, designator)?.merged(&defaults(vm, None)?))
}

/// What is left of `pathname` without the parts that `base` would supply.
pub(super) fn relative_to(mut pathname: Pathname, base: &Pathname) -> Pathname {
    if let (Some(own), Some(base)) = (&mut pathname.directory, &base.directory)
        && own.is_absolute == base.is_absolute
        && let Some(rest) = own.folders.strip_prefix(base.folders.as_slice())
    {
        *own = Directory { is_absolute: false, folders: rest.to_vec() };
    }
    pathname
}

/// The keywords that stand for special parts, and how each is written in a namestring.
const SPECIAL_PARTS: [(&str, &str); 4] =
    [("WILD", "*"), ("WILD-INFERIORS", "**"), ("UP", ".."), ("BACK", "..")];

fn part_value(vm: &mut Vm, part: Option<&String>) -> Value {
    let Some(part) = part else { return NIL };
    match SPECIAL_PARTS.iter().find(|(_, text)| text == part) {
        Some((keyword, _)) => vm.heap.keyword(keyword),
        None => vm.heap.new_string(part),
    }
}

fn part_text(vm: &Vm, part: Value) -> Result<Option<String>> {
    let keyword = vm.heap.keyword_name(part);
    if part.is_nil() || keyword == Some("UNSPECIFIC") {
        return Ok(None);
    }
    let special = SPECIAL_PARTS.iter().find(|(name, _)| Some(*name) == keyword);
    special.map_or_else(|| vm.heap.expect_text(part), |(_, text)| Ok(text.to_string())).map(Some)
}

fn parse_directory(vm: &Vm, directory: Value) -> Result<Option<Directory>> {
    let Some((start, folders)) = vm.heap.uncons(directory) else {
        let folder = part_text(vm, directory)?;
        let path =
            folder.map(|folder| if folder == "*" { "/**/".into() } else { format!("/{folder}/") });
        return Ok(path.and_then(|path: String| Pathname::parse(&path).directory));
    };
    let is_absolute = match vm.heap.keyword_name(start) {
        Some("ABSOLUTE") => true,
        Some("RELATIVE") => false,
        _ => return Err(Error::wrong_type(start, "(member :absolute :relative)")),
    };
    let folders = vm.heap.to_vec(folders)?.into_iter().filter_map(|f| part_text(vm, f).transpose());
    Ok(Some(Directory { is_absolute, folders: folders.collect::<Result<_>>()? }))
}

fn parse_version(vm: &Vm, version: Value) -> Option<&'static str> {
    ["NEWEST", "WILD"].into_iter().find(|&name| vm.heap.keyword_name(version) == Some(name))
}

fn namestring(vm: &mut Vm, pathname: &Pathname) -> Result {
    Ok(vm.heap.new_string(&pathname.to_string()))
}

builtins! {
    /// The pathname that a string, a pathname or a file stream stands for.
    "pathname" (pathspec) |vm| {
        if vm.heap.native::<Pathname>(pathspec).is_some() {
            return Ok(pathspec);
        }
        let pathname = designated(vm, pathspec)?;
        Ok(vm.heap.new_native(pathname))
    }

    /// Whether `object` is a pathname.
    "pathnamep" (object) |vm| { Ok(vm.heap.native::<Pathname>(object).is_some().into()) }

    /// A pathname with the given parts, and the others from `defaults`.
    "make-pathname" (&key _host _device directory name r#type version defaults _case) |vm| {
        let base = defaults.and_then(Value::non_nil).map(|base| designated(vm, base));
        let base = base.transpose()?.unwrap_or_default();
        let pathname = Pathname {
            directory: directory.map_or(Ok(base.directory), |list| parse_directory(vm, list))?,
            name: name.map_or(Ok(base.name), |name| part_text(vm, name))?,
            extension: r#type.map_or(Ok(base.extension), |extension| part_text(vm, extension))?,
            version: version.map_or(base.version, |version| parse_version(vm, version)),
        };
        Ok(vm.heap.new_native(pathname))
    }

    /// `pathname` with its missing parts taken from `default-pathname`.
    "merge-pathnames" (pathname &optional default_pathname default_version) |vm| {
        let mut merged = designated(vm, pathname)?.merged(&defaults(vm, default_pathname)?);
        let version = default_version.map_or(Some("NEWEST"), |given| parse_version(vm, given));
        merged.version = merged.version.or(version);
        Ok(vm.heap.new_native(merged))
    }

    /// NIL: pathnames have no host.
    "pathname-host" (pathname &key _case) |vm| { designated(vm, pathname).map(|_| NIL) }

    /// NIL: pathnames have no device.
    "pathname-device" (pathname &key _case) |vm| { designated(vm, pathname).map(|_| NIL) }

    /// The folders of `pathname`, in a list that begins with :absolute or :relative.
    "pathname-directory" (pathname &key _case) |vm| {
        let Some(directory) = designated(vm, pathname)?.directory else { return Ok(NIL) };
        let start = if directory.is_absolute { "ABSOLUTE" } else { "RELATIVE" };
        let mut parts = vec![vm.heap.keyword(start)];
        parts.extend(directory.folders.iter().map(|folder| part_value(vm, Some(folder))));
        Ok(vm.heap.list(&parts))
    }

    /// The file's name, without its folders and extension.
    "pathname-name" (pathname &key _case) |vm| {
        let name = designated(vm, pathname)?.name;
        Ok(part_value(vm, name.as_ref()))
    }

    /// The file's extension, without the dot.
    "pathname-type" (pathname &key _case) |vm| {
        let extension = designated(vm, pathname)?.extension;
        Ok(part_value(vm, extension.as_ref()))
    }

    /// NIL, :newest or :wild.
    "pathname-version" (pathname) |vm| {
        Ok(designated(vm, pathname)?.version.map(|version| vm.heap.keyword(version)).into())
    }

    /// `pathname` as a string.
    "namestring" (pathname) |vm| { namestring(vm, &designated(vm, pathname)?) }

    /// The name and extension of `pathname`, as a string.
    "file-namestring" (pathname) |vm| { namestring(vm, &designated(vm, pathname)?.file()) }

    /// The folders of `pathname`, as a string.
    "directory-namestring" (pathname) |vm| { namestring(vm, &designated(vm, pathname)?.folder()) }

    /// The empty string: pathnames have no host.
    "host-namestring" (pathname) |vm| { designated(vm, pathname).map(|_| vm.heap.new_string("")) }

    /// `pathname` as a string, without the folders that `default-pathname` would supply.
    "enough-namestring" (pathname &optional default_pathname) |vm| {
        let short = relative_to(designated(vm, pathname)?, &defaults(vm, default_pathname)?);
        namestring(vm, &short)
    }

    /// Whether `pathname`, or the part of it that `field-key` names, has a wildcard.
    "wild-pathname-p" (pathname &optional field_key) |vm| {
        let (pathname, field) = (designated(vm, pathname)?, field_key.unwrap_or(NIL));
        let wild_fields = [
            ("HOST", false),
            ("DEVICE", false),
            ("DIRECTORY", pathname.folders().iter().any(|folder| is_wild(folder))),
            ("NAME", pathname.name.as_deref().is_some_and(is_wild)),
            ("TYPE", pathname.extension.as_deref().is_some_and(is_wild)),
            ("VERSION", pathname.version == Some("WILD")),
        ];
        let is_asked = |name| field.is_nil() || vm.heap.keyword_name(field) == Some(name);
        if !wild_fields.iter().any(|&(name, _)| is_asked(name)) {
            let fields = "(member nil :host :device :directory :name :type :version)";
            return Err(Error::wrong_type(field, fields));
        }
        Ok(wild_fields.iter().any(|&(name, is_wild)| is_wild && is_asked(name)).into())
    }

    /// Whether `pathname` fits the pattern `wildcard`.
    "pathname-match-p" (pathname wildcard) |vm| {
        Ok(designated(vm, pathname)?.matches(&designated(vm, wildcard)?).into())
    }

    /// The user's home folder.
    "user-homedir-pathname" (&optional _host) |vm| {
        Ok(std::env::home_dir().map(|home| vm.heap.new_native(Pathname::of_folder(&home))).into())
    }
}
