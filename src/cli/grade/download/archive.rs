//! Listing what a zip or a tar holds, and reading its entries one at a time.
//!
//! A zip is read where it lies. A tar can only be read through once, so the entries that may be
//! needed are copied to a spool, which is in memory while it is small.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use tempfile::SpooledTempFile;
use zip::ZipArchive;

use super::contents::{Rejection, may_be_needed};
use super::tree::{Kind, archive_stem};
use runtime::system::{locked, text};
use stdlib::files::cause;

/// The most that may be spooled for one submission, or for one download.
pub(super) const MAX_SPOOL_MIB: u64 = 1024;
const SPOOL_MEMORY: usize = 4 << 20;
/// How many times more of a tar may be skipped than spooled.
const SKIPPING_FACTOR: u64 = 8;
const TAR_BLOCK: u64 = 512;

/// How the archives begin that cannot be read.
const FOREIGN: [(&[u8], &str); 4] =
    [(b"Rar!", "RAR"), (b"7z\xBC\xAF", "7-Zip"), (b"BZh", "bzip2"), (b"\xFD7zXZ", "xz")];

/// The upper half of code page 850, in which Windows writes a zip's names in Western Europe. It has
/// each accented letter of America's 437, in the same place.
const CODE_PAGE_850: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒáíóúñÑªº¿®¬½¼¡«»░▒▓│┤ÁÂÀ©╣║╗╝¢¥┐\
    └┴┬├─┼ãÃ╚╔╩╦╠═╬¤ðÐÊËÈıÍÎÏ┘┌█▄¦Ì▀ÓßÔÒõÕµþÞÚÛÙýÝ¯´\u{ad}±‗¾¶§÷¸°¨·¹³²■\u{a0}";
/// So many bytes in a row that are not ASCII are a word in another script, and not accents.
const FOREIGN_RUN: usize = 4;

pub(super) trait Seekable: Read + Seek + Send {}
impl<T: Read + Seek + Send> Seekable for T {}

/// Where the bytes of a file are.
#[derive(Clone)]
pub(super) enum Content {
    Disk(PathBuf),
    InZip(Arc<Mutex<ZipArchive<Box<dyn Seekable>>>>, usize),
    Spooled { spool: Arc<Mutex<SpooledTempFile>>, start: u64, size: u64 },
}

/// An entry of an archive, with its whole path.
pub(super) type Entry = (String, Kind);

/// Copies all of `from`, and takes that from `room`. The sizes that an archive declares may be
/// lies, so this counts what is really read.
fn copy(from: &mut dyn Read, to: &mut dyn Write, room: &mut u64) -> io::Result<u64> {
    let size = io::copy(&mut from.take(*room + 1), to)?;
    let fits = size <= *room;
    *room = room.saturating_sub(size);
    if fits { Ok(size) } else { Err(io::ErrorKind::FileTooLarge.into()) }
}

impl Content {
    pub fn copy_to(&self, to: &mut dyn Write, name: &str, room: &mut u64) -> Result<(), Rejection> {
        let copied = match self {
            Content::Disk(path) => File::open(path).and_then(|mut file| copy(&mut file, to, room)),
            Content::InZip(zip, index) => match locked(zip).by_index(*index) {
                Ok(mut entry) => copy(&mut entry, to, room),
                Err(error) => Err(io::Error::other(error)),
            },
            Content::Spooled { spool, start, size } => {
                let spool = &mut *locked(spool);
                let sought = spool.seek(SeekFrom::Start(*start));
                sought.and_then(|_| copy(&mut spool.take(*size), to, room))
            }
        };
        copied.map(drop).map_err(|error| match self {
            _ if error.kind() == io::ErrorKind::FileTooLarge => Rejection::TooLarge(name.into()),
            Content::InZip(..) => Rejection::Broken(format!("that holds {name}"), cause(&error)),
            _ => Rejection::Unreadable(name.into(), cause(&error)),
        })
    }

    /// The entries of the archive `name`. Its first bytes tell its kind, whatever its name says.
    pub fn entries(&self, name: &str, room: &mut u64) -> Result<Vec<Entry>, Rejection> {
        let broken = |error: io::Error| match error.kind() {
            io::ErrorKind::FileTooLarge => Rejection::TooLarge(name.into()),
            _ => Rejection::Broken(name.into(), cause(&error)),
        };
        let mut file = self.open(name, room)?;
        let start = file.rewind().and_then(|()| first_block(&mut file)).map_err(broken)?;
        file.rewind().map_err(broken)?;
        if let Some((_, kind)) = FOREIGN.iter().find(|(magic, _)| start.starts_with(magic)) {
            Err(Rejection::Foreign(name.into(), kind))
        } else if is_tar(&start) {
            tar_entries(&mut file, room).map_err(broken)
        } else if start.starts_with(b"\x1f\x8b") {
            gzip_entries(name, file, room).map_err(broken)
        } else {
            zip_entries(file).map_err(|error| Rejection::Broken(name.into(), error.to_string()))
        }
    }

    fn open(&self, name: &str, room: &mut u64) -> Result<Box<dyn Seekable>, Rejection> {
        if let Content::Disk(path) = self {
            let unreadable = |error| Rejection::Unreadable(name.into(), cause(&error));
            return Ok(Box::new(io::BufReader::new(File::open(path).map_err(unreadable)?)));
        }
        let mut spool = SpooledTempFile::new(SPOOL_MEMORY);
        self.copy_to(&mut spool, name, room)?;
        Ok(Box::new(spool))
    }
}

fn first_block(stream: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut block = Vec::new();
    stream.take(TAR_BLOCK).read_to_end(&mut block).map(|_| block)
}

fn is_tar(first_block: &[u8]) -> bool {
    first_block.get(257..262) == Some(b"ustar")
}

/// A zip does not say which code page its names are in, unless that is UTF-8.
fn zip_name(bytes: &[u8], is_from_windows: bool) -> String {
    let is_western = !bytes.windows(FOREIGN_RUN).any(|run| run.iter().all(|b| !b.is_ascii()));
    if !is_from_windows || !is_western || str::from_utf8(bytes).is_ok() {
        return text::decode(bytes, None).text;
    }
    let upper = |byte: u8| CODE_PAGE_850.chars().nth(byte.checked_sub(0x80)?.into());
    bytes.iter().map(|&byte| upper(byte).unwrap_or(byte.into())).collect()
}

fn zip_entries(file: Box<dyn Seekable>) -> zip::result::ZipResult<Vec<Entry>> {
    let zip = Arc::new(Mutex::new(ZipArchive::new(file)?));
    let mut archive = locked(&zip);
    let count = archive.len();
    let entry = |index| {
        let entry = archive.by_index_raw(index)?;
        let name = zip_name(entry.name_raw(), entry.system() != zip::System::Unix);
        // Some Windows programs write backslashes.
        let name = name.replace('\\', "/");
        let kind = match (name.ends_with('/'), entry.is_symlink()) {
            (true, _) => Kind::Folder(Vec::new()),
            (_, true) => Kind::Link(None),
            _ => Kind::File(Content::InZip(zip.clone(), index), entry.size()),
        };
        Ok((name, kind))
    };
    (0..count).map(entry).collect()
}

/// Adds all of `stream` to `spool`.
fn spooled(
    stream: &mut dyn Read,
    spool: &Arc<Mutex<SpooledTempFile>>,
    room: &mut u64,
) -> io::Result<Kind> {
    let file = &mut *locked(spool);
    let (start, size) = (file.stream_position()?, copy(stream, file, room)?);
    Ok(Kind::File(Content::Spooled { spool: spool.clone(), start, size }, size))
}

fn new_spool() -> Arc<Mutex<SpooledTempFile>> {
    Arc::new(Mutex::new(SpooledTempFile::new(SPOOL_MEMORY)))
}

/// Those of the tar that was compressed, or else the one file.
fn gzip_entries(name: &str, file: Box<dyn Seekable>, room: &mut u64) -> io::Result<Vec<Entry>> {
    let mut stream = flate2::read::MultiGzDecoder::new(file);
    let start = first_block(&mut stream)?;
    let is_tar = is_tar(&start);
    let mut stream = Cursor::new(start).chain(stream);
    if is_tar {
        return tar_entries(&mut stream, room);
    }
    let stem = archive_stem(name).unwrap_or(name);
    Ok(vec![(stem.into(), spooled(&mut stream, &new_spool(), room)?)])
}

fn tar_entries(stream: &mut dyn Read, room: &mut u64) -> io::Result<Vec<Entry>> {
    let (mut entries, spool) = (Vec::new(), new_spool());
    let spend = |bytes: u64, room: &mut u64| -> io::Result<()> {
        *room = room.checked_sub(bytes).ok_or(io::ErrorKind::FileTooLarge)?;
        Ok(())
    };
    for entry in tar::Archive::new(stream.take(*room * SKIPPING_FACTOR)).entries()? {
        let mut entry = entry?;
        spend(TAR_BLOCK, room)?;
        let (path, size) = (text::decode(&entry.path_bytes(), None).text, entry.size());
        let kind = match entry.header().entry_type() {
            kind if kind.is_pax_global_extensions() => continue,
            kind if kind.is_dir() => Kind::Folder(Vec::new()),
            kind if !kind.is_file() => Kind::Link(None),
            _ if may_be_needed(&path, size) => spooled(&mut entry, &spool, room)?,
            _ => spend(size / SKIPPING_FACTOR, room).map(|()| Kind::Skipped)?,
        };
        entries.push((path, kind));
    }
    Ok(entries)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_in_the_code_page_that_wrote_them() {
        // The bytes are those of Python's codecs.
        assert_eq!(zip_name(b"Zo\x89 M\x81ller", true), "Zoë Müller");
        assert_eq!(zip_name(b"Jo\xc6o \x9dst Wei\xe1", true), "João Øst Weiß");
        assert_eq!(zip_name(b"Zo\xeb M\xfcller", false), "Zoë Müller");
        assert_eq!(zip_name("Zoë".as_bytes(), true), "Zoë");
        assert_eq!(CODE_PAGE_850.chars().count(), 128);
    }

    #[test]
    fn a_tar_is_held_to_its_room_but_a_video_is_not_kept() {
        let entries = |name: &str| {
            let (mut tar, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_gnu());
            header.set_size(3000);
            tar.append_data(&mut header, name, &[0; 3000][..]).unwrap();
            tar_entries(&mut &tar.into_inner().unwrap()[..], &mut 2000)
        };
        assert_eq!(entries("a.txt").err().unwrap().kind(), io::ErrorKind::FileTooLarge);
        assert!(matches!(entries("a.mp4").unwrap()[..], [(_, Kind::Skipped)]));
    }
}
