//! Choosing the program among the files that a student handed in.

use serde::{Deserialize, Serialize};

use super::assignment::{inner_path, lisp_texts};
use super::declaration::{has_tests, string_in};
use super::exam::Text;
use stdlib::files::decode;
use tools::Outline;

const EXTENSIONS: [&str; 3] = [".lisp", ".lsp", ".cl"];
const MOST_NAMES_SHOWN: usize = 12;

/// A file, by its path from the top of the submission, with `/` between the parts.
pub type File = (String, Vec<u8>);

/// Why a submission has nothing to mark.
#[derive(Clone, Debug, thiserror::Error)]
pub enum NoProgram {
    #[error("The submission has {wanted}, and no other Lisp file. {found}")]
    Missing { wanted: String, found: String },
    #[error(
        "It is not clear whether to mark the folder {0} or {1}. Unpack the submission, and name one."
    )]
    Ambiguous(String, String),
    #[error(
        "It is not clear whether to mark {0} or {1}, which define the same functions. Unpack the \
         submission, and name one."
    )]
    Rivals(String, String),
    #[error("{0} is not text, so it cannot be loaded. Save it as plain text.")]
    NotText(String),
}

/// The files to load.
#[derive(Clone, Serialize, Deserialize)]
pub struct Program {
    pub sources: Vec<Submitted>,
    /// What is wrong with their names.
    pub misnaming: Option<String>,
    /// All its code is the starter's, as it was given.
    pub is_starter: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Submitted {
    pub file: Text,
    /// The assignment's name for it, unless it stands in for files that are missing.
    pub wanted: Option<String>,
}

pub struct Work {
    pub program: Program,
    /// All that the program may read, by paths from its folder.
    pub files: Vec<File>,
    /// The program's folder, and each of its sources, by paths from the top of the submission.
    pub folder: String,
    pub paths: Vec<String>,
    /// What was passed over.
    pub notes: Vec<String>,
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// `name` without the hyphen and the UUID at its end.
fn without_uuid(name: &str) -> Option<&str> {
    [12, 4, 4, 4, 8].into_iter().try_fold(name, |name, length| {
        let (rest, digits) = name.rsplit_once('-')?;
        (digits.len() == length && digits.bytes().all(|b| b.is_ascii_hexdigit())).then_some(rest)
    })
}

/// `name` without what a download or a file manager adds to a copy: `-1`, ` (2)`, ` copy`, or the
/// UUID that Canvas turns to after seven copies.
pub fn without_copy_mark(name: &str) -> Option<&str> {
    let digitless = |text: &'_ str| {
        Some(text.trim_end_matches(|c: char| c.is_ascii_digit()).len()).filter(|&n| n < text.len())
    };
    match name.strip_suffix(')') {
        Some(open) => Some(open[..digitless(open)?].strip_suffix('(')?.trim_end()),
        None => (name.strip_suffix(" copy").map(|rest| rest.trim_end_matches(" -")))
            .or_else(|| without_uuid(name))
            .or_else(|| name[..digitless(name)?].strip_suffix(['-', ' '])),
    }
}

/// The name of a Lisp file in lower case, without its extensions; `None` for any other file.
pub fn lisp_stem(path: &str) -> Option<String> {
    let name = split(path).1.to_lowercase();
    let name = name.strip_suffix(".txt").map_or(&*name, |n| without_copy_mark(n).unwrap_or(n));
    let strip = |name: &'_ str| EXTENSIONS.iter().find_map(|e| name.strip_suffix(e).map(str::len));
    let stem = &name[..strip(name)?];
    Some(stem[..strip(stem).unwrap_or(stem.len())].into())
}

/// Whether `path` is the file `wanted`, perhaps renamed as `Maze (1).lsp.txt` is.
pub fn stands_for(path: &str, wanted: &str) -> bool {
    match (lisp_stem(path), lisp_stem(wanted)) {
        (Some(found), Some(stem)) => {
            std::iter::successors(Some(&*found), |name| without_copy_mark(name)).any(|n| n == stem)
        }
        _ => split(path).1.eq_ignore_ascii_case(split(wanted).1),
    }
}

/// The text of a file, unless it is a program, an archive or a word processor's document.
pub fn text_of(bytes: &[u8]) -> Option<String> {
    let text = decode(bytes);
    let odd = text.chars().filter(|&c| c.is_control() && !c.is_whitespace()).count();
    let is_document = text.starts_with("{\\rtf") || text.starts_with("%PDF");
    (!is_document && !text.contains('\0') && odd <= 2 + text.len() / 50).then_some(text)
}

/// Words joined as "a, b and c" is.
pub fn listed(words: &[impl AsRef<str>], conjunction: &str) -> String {
    let words: Vec<_> = words.iter().map(AsRef::as_ref).collect();
    match &words[..] {
        [] | [_] => words.concat(),
        [most @ .., last] => format!("{} {conjunction} {last}", most.join(", ")),
    }
}

fn found_files(files: &[File]) -> String {
    let mut names: Vec<_> = files.iter().take(MOST_NAMES_SHOWN).map(|f| f.0.clone()).collect();
    let more = files.len() - names.len();
    names.extend((more > 0).then(|| format!("{more} more")));
    match files {
        [] => "It is empty.".into(),
        _ => format!("It holds {}.", listed(&names, "and")),
    }
}

/// The shallowest folder with the most of `wanted`, or else with any Lisp file.
fn program_folder<'a>(files: &'a [File], wanted: &[String]) -> Result<&'a str, NoProgram> {
    let is_program = |path: &str| lisp_stem(path).is_some() || is_wanted(path, wanted);
    let mut programs: Vec<_> = files.iter().filter(|(path, _)| is_program(path)).collect();
    programs.sort_by_key(|(path, _)| split(path));
    let rank = |folder: &[&File]| {
        let has = |name: &&String| folder.iter().any(|(path, _)| stands_for(path, name));
        (wanted.len() - wanted.iter().filter(has).count(), folder[0].0.matches('/').count())
    };
    let mut folders: Vec<_> = programs.chunk_by(|a, b| split(&a.0).0 == split(&b.0).0).collect();
    folders.sort_by_cached_key(|folder| rank(folder));
    let Some((best, others)) = folders.split_first() else {
        let wanted = match wanted {
            [one] => format!("no {one}"),
            several => format!("neither {}", listed(several, "nor")),
        };
        return Err(NoProgram::Missing { wanted, found: found_files(files) });
    };
    // A copy is no rival, and nor is a folder that only has the other files of the program.
    let differs = |other: &[&File]| {
        let (is_named, shares) = (rank(best).0 < wanted.len(), |a: &File, b: &File| {
            wanted.iter().any(|name| stands_for(&a.0, name) && stands_for(&b.0, name))
        });
        other.iter().any(|b| {
            (!is_named || best.iter().any(|a| shares(a, b))) && best.iter().all(|a| a.1 != b.1)
        })
    };
    let folder = |files: &[&'a File]| split(&files[0].0).0;
    match others.iter().find(|other| rank(other) == rank(best) && differs(other)) {
        Some(rival) => Err(NoProgram::Ambiguous(folder(best).into(), folder(rival).into())),
        None => Ok(folder(best)),
    }
}

/// The names of two files that are versions of one program, and not parts of one: most of the
/// functions that the later defines are in the earlier too.
pub fn rival_programs<'a>(files: impl Iterator<Item = (&'a str, String)>) -> Option<[&'a str; 2]> {
    let mut definers: foldhash::HashMap<_, &str> = foldhash::HashMap::default();
    for (file, text) in files {
        let outline = Outline::new(&text);
        let forms = outline.parts().filter(|it| it.parent().is_none() && it.is_form_of(&["defun"]));
        let names: Vec<_> = forms.filter_map(|form| form.child(1)?.name()).collect();
        let rivals: Vec<_> = names.iter().filter_map(|name| definers.get(name)).collect();
        if 2 * rivals.len() > names.len() {
            return Some([*rivals[0], file]);
        }
        definers.extend(names.into_iter().map(|name| (name, file)));
    }
    None
}

pub fn is_wanted(path: &str, wanted: &[String]) -> bool {
    wanted.iter().any(|name| stands_for(path, name))
}

/// The file for `name`: in `folder` if it can be, by its own name, or else the latest copy.
fn best_file<'a>(files: &'a [File], folder: &str, name: &str) -> Option<&'a File> {
    files.iter().filter(|(path, _)| stands_for(path, name)).max_by_key(|(path, _)| {
        let stem = lisp_stem(path).unwrap_or_default();
        let place = (split(path).0 == folder, std::cmp::Reverse(path.matches('/').count()));
        (place, split(path).1 == name, Some(&stem) == lisp_stem(name).as_ref(), stem.len(), stem)
    })
}

/// The names in `text` that may be those of files, and whether it loads one whose name it computes.
fn names_in(text: &str) -> (Vec<String>, bool) {
    let outline = Outline::new(text);
    let strings = outline.parts().filter_map(string_in);
    let mut names: Vec<_> = strings.filter(|string| lisp_stem(string).is_some()).collect();
    let mut is_computed = false;
    for form in outline.parts().filter(|it| it.is_form_of(&["load", "require", "compile-file"])) {
        let Some(operand) = form.child(1) else { continue };
        let is_constant = operand.prefix() == "'" || operand.text().starts_with(':');
        let symbol = operand.name().filter(|_| is_constant);
        let symbol = symbol.map(|name| name.trim_start_matches(':').to_string());
        let is_whole = |part| string_in(part).is_some_and(|string| lisp_stem(&string).is_some());
        match string_in(operand).or(symbol) {
            Some(name) => names.push(name),
            None => is_computed |= !form.is_data() && !operand.children().any(is_whole),
        }
    }
    (names, is_computed)
}

/// The one of `files` that `load` would take `name` for. The shallowest come first.
fn file_called<'a>(name: &str, files: &'a [Text]) -> Option<&'a Text> {
    let name = name.replace('\\', "/");
    let name = if lisp_stem(&name).is_some() { name } else { format!("{name}.lisp") };
    let at_top = files.iter().find(|it| !it.name.contains('/') && stands_for(&it.name, &name));
    at_top.or_else(|| files.iter().find(|file| name.ends_with(&file.name)))
}

impl Work {
    /// The program, and the other Lisp files beside it that it may load.
    pub fn lisp_files(&self) -> Vec<Text> {
        let mut texts: Vec<_> =
            self.program.sources.iter().map(|source| source.file.clone()).collect();
        for (name, bytes) in
            self.files.iter().filter(|(path, _)| !path.contains('/') && lisp_stem(path).is_some())
        {
            let text = text_of(bytes).filter(|text| texts.iter().all(|known| known.text != *text));
            texts.extend(text.map(|text| Text { name: name.clone(), text }));
        }
        texts
    }

    /// The program, and the files that it may load: those that a string or a `load` in it names, and
    /// so on. A `load` of a computed name may load any that has no tests in it.
    pub(super) fn loaded_files(&self, wanted: &[String]) -> Vec<Text> {
        let mut loaded: Vec<_> = self.program.sources.iter().map(|it| it.file.clone()).collect();
        let mut others = lisp_texts(&self.files);
        others.retain(|file| !is_wanted(&file.name, wanted));
        others.sort_by_key(|file| file.name.matches('/').count());
        let mut next = 0;
        while let Some(file) = loaded.get(next) {
            let (names, is_computed) = names_in(&file.text);
            let named = names.iter().filter_map(|name| {
                file_called(name, &others).cloned().or_else(|| self.text_under_other_name(name))
            });
            let any = others.iter().filter(|file| is_computed && !has_tests(&file.text));
            for file in named.chain(any.cloned()) {
                if loaded.iter().all(|known| known.text != file.text) {
                    loaded.push(file);
                }
            }
            next += 1;
        }
        loaded
    }

    /// The file that `load` would take for `name`, if that is not named as Lisp files are.
    fn text_under_other_name(&self, name: &str) -> Option<Text> {
        let path = inner_path(name).filter(|path| lisp_stem(path).is_none())?;
        let (_, bytes) = self.files.iter().find(|file| file.0 == path)?;
        Some(Text { name: path, text: text_of(bytes)? })
    }

    /// Finds the files `wanted` among `files`. Other Lisp files stand in for any that are missing.
    pub fn of(files: &[File], wanted: &[String]) -> Result<Work, NoProgram> {
        let folder = program_folder(files, wanted)?;
        let mut chosen: Vec<(&File, Option<&String>)> = Vec::new();
        let mut missing = Vec::new();
        for name in wanted {
            match best_file(files, folder, name) {
                Some(file) => chosen.push((file, Some(name))),
                None => missing.push(name),
            }
        }
        let is_spare = |(path, _): &&File| {
            split(path).0 == folder && lisp_stem(path).is_some() && !is_wanted(path, wanted)
        };
        let mut spares: Vec<_> =
            files.iter().filter(is_spare).filter(|_| !missing.is_empty()).collect();
        if let (Some(first), true) = (spares.first(), chosen.is_empty())
            && spares.iter().all(|(_, bytes)| text_of(bytes).is_none())
        {
            return Err(NoProgram::NotText(first.0.clone()));
        }
        let mut seen = foldhash::HashSet::default();
        spares.retain(|(_, bytes)| text_of(bytes).is_some() && seen.insert(bytes));
        let texts = spares.iter().filter_map(|(path, bytes)| Some((&**path, text_of(bytes)?)));
        if let Some([one, other]) = rival_programs(texts) {
            return Err(NoProgram::Rivals(one.into(), other.into()));
        }
        let misnaming = (!missing.is_empty()).then(|| {
            let spares: Vec<_> = spares.iter().map(|(path, _)| split(path).1).collect();
            let (names, lacking) = (listed(&spares, "and"), listed(&missing, "and"));
            let fault = match spares.len() {
                0 => format!("There is no {}.", listed(&missing, "or")),
                1 => format!("{names} was marked in place of {lacking}."),
                _ => format!("{names} were marked in place of {lacking}."),
            };
            format!("{fault} {}", found_files(files).replacen("It ", "The submission ", 1))
        });
        chosen.extend(spares.into_iter().map(|file| (file, None)));

        let source = |&((path, bytes), wanted): &(&File, Option<&String>)| {
            let text = text_of(bytes).ok_or_else(|| NoProgram::NotText(path.clone()))?;
            Ok(Submitted {
                file: Text { name: split(path).1.into(), text },
                wanted: wanted.cloned(),
            })
        };
        let sources = chosen.iter().map(source).collect::<Result<_, _>>()?;
        let is_passed_over = |(path, bytes): &&File| {
            is_wanted(path, wanted) && chosen.iter().all(|(file, _)| file.1 != *bytes)
        };
        let marked = listed(&chosen.iter().map(|(file, _)| &file.0).collect::<Vec<_>>(), "and");
        let passed_over: Vec<_> = files.iter().filter(is_passed_over).map(|file| &file.0).collect();
        let notes = (!passed_over.is_empty())
            .then(|| format!("The mark is for {marked}, not {}.", listed(&passed_over, "or")));
        Ok(Work {
            program: Program { sources, misnaming, is_starter: false },
            files: readable_files(files, folder, &chosen),
            notes: notes.into_iter().collect(),
            folder: folder.into(),
            paths: chosen.iter().map(|(file, _)| file.0.clone()).collect(),
        })
    }
}

/// What is in `folder`, with the `chosen` files at its top. A renamed Lisp file is also there under
/// its old name, for the `load` that asks for it.
fn readable_files(files: &[File], folder: &str, chosen: &[(&File, Option<&String>)]) -> Vec<File> {
    let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    let inside =
        files.iter().filter_map(|(path, bytes)| Some((path.strip_prefix(&prefix)?, bytes)));
    let all: Vec<_> =
        chosen.iter().map(|(file, _)| (split(&file.0).1, &file.1)).chain(inside).collect();
    let old_names =
        all.iter().filter(|(path, _)| !path.contains('/')).filter_map(|&(path, bytes)| {
            let stem = lisp_stem(path)?;
            let is_renamed = without_copy_mark(&stem).is_some() || path.ends_with(".txt");
            is_renamed
                .then(|| (format!("{}.lisp", without_copy_mark(&stem).unwrap_or(&stem)), bytes))
        });
    let mut readable = indexmap::IndexMap::new();
    for (path, bytes) in all.iter().map(|&(path, bytes)| (path.to_string(), bytes)).chain(old_names)
    {
        readable.entry(path).or_insert_with(|| bytes.clone());
    }
    readable.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(paths: &[&str]) -> Result<Vec<String>, NoProgram> {
        let files: Vec<File> = paths.iter().map(|&p| (p.into(), p.as_bytes().to_vec())).collect();
        let work = Work::of(&files, &["maze.lisp".into(), "search.lisp".into()])?;
        Ok(work.program.sources.into_iter().map(|source| source.file.text).collect())
    }

    #[test]
    fn renamed_files_stand_for_their_originals() {
        let renamed = "Maze.LSP,maze-1.lisp,maze (12).lisp,maze(1).cl,maze.lisp.txt,maze.lisp-2.txt,\
            maze copy.lisp,maze - Copy (2).lisp,maze 2.lisp,maze.lisp.lisp,a/maze-1-1.lisp";
        renamed.split(',').for_each(|path| assert!(stands_for(path, "maze.lisp"), "{path}"));
        for path in ["maze.lay", "maze.txt", "maze2.lisp", "mazes.lisp", "maze-test.lisp", "é.lisp"]
        {
            assert!(!stands_for(path, "maze.lisp"), "{path}");
        }
        assert!(!stands_for("lab-1.lisp", "lab-2.lisp"));
    }

    #[test]
    fn the_likeliest_files_are_chosen() {
        let copies = ["maze-1.lisp", "maze.lisp", "search-10.lisp", "search-9.lisp", "x.lisp"];
        assert_eq!(chosen(&copies).unwrap(), ["maze.lisp", "search-10.lisp"]);
        let apart = ["a/maze.lisp", "b/search.lisp"];
        assert_eq!(chosen(&apart).unwrap(), apart);
        let deeper = ["maze.lisp", "p2/maze.lisp", "p2/search.lisp"];
        assert_eq!(chosen(&deeper).unwrap(), deeper[1..]);
        assert_eq!(chosen(&["id/p2.lisp", "id/old/p1.lisp"]).unwrap(), ["id/p2.lisp"]);
        assert!(matches!(chosen(&["a/p2.lisp", "b/p2.lisp"]), Err(NoProgram::Ambiguous(..))));
    }
}
