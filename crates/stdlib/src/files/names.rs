//! The functions that make pathnames and take them apart. None of them looks at a file.

use super::pathname::{Directory, Pathname, is_wild};
use crate::environment::system;
use crate::streams::stream_pathname;
use runtime::builtins;
use runtime::system::Folder;
use runtime::value::{Error, Heap, NIL, NativeObject, Result, Value};

/// The pathname that a string, a pathname or a file stream stands for. As in CLISP, a symbol
/// stands for its name in lower case.
pub(super) fn designated(heap: &Heap, designator: Value) -> Result<Pathname> {
    let designator = stream_pathname(heap, designator).unwrap_or(designator);
    if let Some(pathname) = heap.native::<Pathname>(designator) {
        return room_to_work_on(heap, pathname.owned_bytes()).map(|()| pathname.clone());
    }
    let is_name = designator.is_symbol() && designator.is_true();
    let text =
        heap.text(designator).or_else(|| is_name.then(|| heap.name(designator).to_lowercase()));
    let wrong = || Error::wrong_type(designator, "(or string pathname file-stream)");
    let text = text.ok_or_else(wrong)?;
    let parts = text.matches(std::path::is_separator).count();
    room_to_work_on(heap, text.len() + parts * Pathname::PART_BYTES)?;
    Ok(Pathname::parse(&text))
}

/// Merging a pathname, or looking for its file, makes several copies.
fn room_to_work_on(heap: &Heap, bytes: usize) -> Result<()> {
    const MOST_COPIES: usize = 16;
    heap.reserve(MOST_COPIES * bytes / size_of::<Value>())
}

fn defaults(heap: &mut Heap, given: Option<Value>) -> Result<Pathname> {
    let variable = heap.system_symbol("*DEFAULT-PATHNAME-DEFAULTS*");
    designated(heap, given.unwrap_or(heap.special(variable)))
}

/// A designator's pathname, completed from `*default-pathname-defaults*`.
pub(super) fn completed(heap: &mut Heap, designator: Value) -> Result<Pathname> {
    Ok(designated(heap, designator)?.merged(&defaults(heap, None)?))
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

fn part_value(heap: &mut Heap, part: Option<&String>) -> Value {
    let Some(part) = part else { return NIL };
    match SPECIAL_PARTS.iter().find(|(_, text)| text == part) {
        Some((keyword, _)) => heap.keyword(keyword),
        None => heap.new_string(part),
    }
}

fn part_text(heap: &Heap, part: Value) -> Result<Option<String>> {
    let keyword = heap.keyword_name(part);
    if part.is_nil() || keyword == Some("UNSPECIFIC") {
        return Ok(None);
    }
    let special = SPECIAL_PARTS.iter().find(|(name, _)| Some(*name) == keyword);
    special.map_or_else(|| heap.expect_text(part), |(_, text)| Ok(text.to_string())).map(Some)
}

fn parse_directory(heap: &Heap, directory: Value) -> Result<Option<Directory>> {
    let Some((start, folders)) = heap.uncons(directory) else {
        let folder = part_text(heap, directory)?;
        let path =
            folder.map(|folder| if folder == "*" { "/**/".into() } else { format!("/{folder}/") });
        return Ok(path.and_then(|path: String| Pathname::parse(&path).directory));
    };
    let is_absolute = match heap.keyword_name(start) {
        Some("ABSOLUTE") => true,
        Some("RELATIVE") => false,
        _ => return Err(Error::wrong_type(start, "(member :absolute :relative)")),
    };
    let folders = heap.to_vec(folders)?.into_iter().filter_map(|f| part_text(heap, f).transpose());
    Ok(Some(Directory { is_absolute, folders: folders.collect::<Result<_>>()? }))
}

fn parse_version(heap: &Heap, version: Value) -> Option<&'static str> {
    ["NEWEST", "WILD"].into_iter().find(|&name| heap.keyword_name(version) == Some(name))
}

fn namestring(heap: &mut Heap, pathname: &Pathname) -> Result {
    Ok(heap.new_string(&pathname.to_string()))
}

builtins! {
    /// The pathname that a string, a pathname or a file stream stands for.
    "pathname" (pathspec) |heap| {
        if heap.native::<Pathname>(pathspec).is_some() {
            return Ok(pathspec);
        }
        let pathname = designated(heap, pathspec)?;
        Ok(heap.new_native(pathname))
    }

    /// Whether `object` is a pathname.
    "pathnamep" (object) |heap| { Ok(heap.native::<Pathname>(object).is_some().into()) }

    /// A pathname with the given parts, and the others from `defaults`.
    "make-pathname" (&key _host _device directory name r#type version defaults _case) |heap| {
        let base = defaults.and_then(Value::non_nil).map(|base| designated(heap, base));
        let base = base.transpose()?.unwrap_or_default();
        let pathname = Pathname {
            directory: directory.map_or(Ok(base.directory), |list| parse_directory(heap, list))?,
            name: name.map_or(Ok(base.name), |name| part_text(heap, name))?,
            extension: r#type.map_or(Ok(base.extension), |extension| part_text(heap, extension))?,
            version: version.map_or(base.version, |version| parse_version(heap, version)),
        };
        Ok(heap.new_native(pathname))
    }

    /// `pathname` with its missing parts taken from `default-pathname`.
    "merge-pathnames" (pathname &optional default_pathname default_version) |heap| {
        let mut merged = designated(heap, pathname)?.merged(&defaults(heap, default_pathname)?);
        let version = default_version.map_or(Some("NEWEST"), |given| parse_version(heap, given));
        merged.version = merged.version.or(version);
        Ok(heap.new_native(merged))
    }

    /// NIL: pathnames have no host.
    "pathname-host" (pathname &key _case) |heap| { designated(heap, pathname).map(|_| NIL) }

    /// NIL: pathnames have no device.
    "pathname-device" (pathname &key _case) |heap| { designated(heap, pathname).map(|_| NIL) }

    /// The folders of `pathname`, in a list that begins with :absolute or :relative.
    "pathname-directory" (pathname &key _case) |heap| {
        let Some(directory) = designated(heap, pathname)?.directory else { return Ok(NIL) };
        let start = if directory.is_absolute { "ABSOLUTE" } else { "RELATIVE" };
        let mut parts = vec![heap.keyword(start)];
        parts.extend(directory.folders.iter().map(|folder| part_value(heap, Some(folder))));
        Ok(heap.list(&parts))
    }

    /// The file's name, without its folders and extension.
    "pathname-name" (pathname &key _case) |heap| {
        let name = designated(heap, pathname)?.name;
        Ok(part_value(heap, name.as_ref()))
    }

    /// The file's extension, without the dot.
    "pathname-type" (pathname &key _case) |heap| {
        let extension = designated(heap, pathname)?.extension;
        Ok(part_value(heap, extension.as_ref()))
    }

    /// NIL, :newest or :wild.
    "pathname-version" (pathname) |heap| {
        Ok(designated(heap, pathname)?.version.map(|version| heap.keyword(version)).into())
    }

    /// `pathname` as a string.
    "namestring" (pathname) |heap| { namestring(heap, &designated(heap, pathname)?) }

    /// The name and extension of `pathname`, as a string.
    "file-namestring" (pathname) |heap| { namestring(heap, &designated(heap, pathname)?.file()) }

    /// The folders of `pathname`, as a string.
    "directory-namestring" (pathname) |heap| { namestring(heap, &designated(heap, pathname)?.folder()) }

    /// The empty string: pathnames have no host.
    "host-namestring" (pathname) |heap| { designated(heap, pathname).map(|_| heap.new_string("")) }

    /// `pathname` as a string, without the folders that `default-pathname` would supply.
    "enough-namestring" (pathname &optional default_pathname) |heap| {
        let short = relative_to(designated(heap, pathname)?, &defaults(heap, default_pathname)?);
        namestring(heap, &short)
    }

    /// Whether `pathname`, or the part of it that `field-key` names, has a wildcard.
    "wild-pathname-p" (pathname &optional field_key) |heap| {
        let (pathname, field) = (designated(heap, pathname)?, field_key.unwrap_or(NIL));
        let wild_fields = [
            ("HOST", false),
            ("DEVICE", false),
            ("DIRECTORY", pathname.folders().iter().any(|folder| is_wild(folder))),
            ("NAME", pathname.name.as_deref().is_some_and(is_wild)),
            ("TYPE", pathname.extension.as_deref().is_some_and(is_wild)),
            ("VERSION", pathname.version == Some("WILD")),
        ];
        let is_asked = |name| field.is_nil() || heap.keyword_name(field) == Some(name);
        if !wild_fields.iter().any(|&(name, _)| is_asked(name)) {
            let fields = "(member nil :host :device :directory :name :type :version)";
            return Err(Error::wrong_type(field, fields));
        }
        Ok(wild_fields.iter().any(|&(name, is_wild)| is_wild && is_asked(name)).into())
    }

    /// Whether `pathname` fits the pattern `wildcard`.
    "pathname-match-p" (pathname wildcard) |heap| {
        Ok(designated(heap, pathname)?.matches(&designated(heap, wildcard)?).into())
    }

    /// The user's home folder.
    "user-homedir-pathname" (&optional _host) |vm| {
        let home = system(vm).folder(Folder::Home);
        Ok(home.map(|home| vm.heap.new_native(Pathname::of_folder(&home))).into())
    }
}
