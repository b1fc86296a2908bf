//! An open file: its bytes, its position, and what closing it does.

use std::io::{self, BufRead, Cursor, Read, Seek, SeekFrom, Write};

use num_bigint::{BigInt, Sign};

use super::encoding::ExternalFormat;
use crate::system::OpenFile;
use crate::value::Value;

/// What a file that is being written is taken to keep in memory.
const BUFFER_BYTES: usize = 8 << 10;

/// What a file is a sequence of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Element {
    Character,
    /// Stored with the least significant byte first.
    Integer {
        bytes: usize,
        is_signed: bool,
    },
}

enum Channel {
    /// An input file is read whole, because its encoding shows only then.
    Memory(Cursor<Vec<u8>>),
    Disk(Box<dyn OpenFile>),
}

pub(crate) struct FileStream {
    pub(super) pathname: Value,
    /// The file's name in messages.
    pub(super) name: String,
    pub(super) element: Element,
    pub(super) format: ExternalFormat,
    pub(super) is_input: bool,
    pub(super) is_output: bool,
    channel: Channel,
}

impl FileStream {
    pub fn reading(
        pathname: Value,
        name: String,
        element: Element,
        format: ExternalFormat,
        bytes: Vec<u8>,
    ) -> FileStream {
        let bytes = match element {
            Element::Character => format.decode(&bytes).into_bytes(),
            Element::Integer { .. } => bytes,
        };
        FileStream {
            pathname,
            name,
            element,
            format,
            is_input: true,
            is_output: false,
            channel: Channel::Memory(Cursor::new(bytes)),
        }
    }

    /// Turns the stream to writing `file`, and to reading it too if `is_input`.
    pub fn writing(self, file: Box<dyn OpenFile>, is_input: bool) -> FileStream {
        FileStream { channel: Channel::Disk(file), is_input, is_output: true, ..self }
    }

    pub(super) fn owned_bytes(&self) -> usize {
        let contents = match &self.channel {
            Channel::Memory(bytes) => bytes.get_ref().capacity(),
            Channel::Disk(_) => BUFFER_BYTES,
        };
        size_of::<FileStream>() + self.name.len() + contents
    }

    fn element_bytes(&self) -> u64 {
        match self.element {
            Element::Character => 1,
            Element::Integer { bytes, .. } => bytes as u64,
        }
    }

    /// Fills `buffer`, unless the file ends first.
    fn fill(&mut self, buffer: &mut [u8]) -> io::Result<bool> {
        let read = match &mut self.channel {
            Channel::Memory(bytes) => bytes.read_exact(buffer),
            Channel::Disk(file) => file.read_exact(buffer),
        };
        match read {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(false),
            read => read.map(|()| true),
        }
    }

    pub(super) fn read_char(&mut self) -> io::Result<Option<char>> {
        if self.is_output && !self.format.is_utf8() {
            return self.format.read_char(|buffer| self.fill(buffer));
        }
        let mut bytes = [0; 4];
        if !self.fill(&mut bytes[..1])? {
            return Ok(None);
        }
        if bytes[0].is_ascii() {
            return Ok(Some(bytes[0].into()));
        }
        let length = (bytes[0].leading_ones() as usize).min(4);
        self.fill(&mut bytes[1..length])?;
        let character = str::from_utf8(&bytes[..length]).ok().and_then(|text| text.chars().next());
        Ok(character.or(Some(char::REPLACEMENT_CHARACTER)))
    }

    /// The rest of the line, if a newline ends it and it is text that is at hand.
    pub(super) fn whole_line(&mut self) -> Option<String> {
        let Channel::Memory(bytes) = &mut self.channel else { return None };
        let rest = bytes.fill_buf().ok().filter(|_| self.element == Element::Character)?;
        let line = str::from_utf8(&rest[..memchr::memchr(b'\n', rest)?]).ok()?.to_string();
        bytes.consume(line.len() + 1);
        Some(line)
    }

    pub(super) fn unread_char(&mut self, character: char) -> io::Result<()> {
        let position = self.seek(SeekFrom::Current(0))?;
        let length = self.text_length(character.encode_utf8(&mut [0; 4]));
        self.seek(SeekFrom::Start(position.saturating_sub(length as u64))).map(drop)
    }

    /// How far `text` moves the position. An input file is kept as UTF-8.
    pub(super) fn text_length(&self, text: &str) -> usize {
        if self.is_output { self.format.encode(text).len() } else { text.len() }
    }

    pub(super) fn write_text(&mut self, text: &str) -> io::Result<()> {
        if self.format == ExternalFormat::default() {
            return self.write(text.as_bytes());
        }
        self.write(&self.format.encode(text))
    }

    pub(super) fn read_integer(&mut self) -> io::Result<Option<BigInt>> {
        let mut bytes = vec![0; self.element_bytes() as usize];
        Ok(self.fill(&mut bytes)?.then(|| match self.element {
            Element::Integer { is_signed: true, .. } => BigInt::from_signed_bytes_le(&bytes),
            _ => BigInt::from_bytes_le(Sign::Plus, &bytes),
        }))
    }

    /// The bytes that stand for `integer`, if it fits an element.
    pub(super) fn encode(&self, integer: &BigInt) -> Option<Vec<u8>> {
        let Element::Integer { bytes: size, is_signed } = self.element else { return None };
        let is_negative = integer.sign() == Sign::Minus;
        let mut bytes =
            if is_signed { integer.to_signed_bytes_le() } else { integer.to_bytes_le().1 };
        let fits = bytes.len() <= size && (is_signed || !is_negative);
        bytes.resize(size, if is_negative { u8::MAX } else { 0 });
        fits.then_some(bytes)
    }

    pub(super) fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        match &mut self.channel {
            Channel::Memory(_) => Err(io::ErrorKind::Unsupported.into()),
            Channel::Disk(file) => file.write_all(bytes),
        }
    }

    pub(super) fn flush(&mut self) -> io::Result<()> {
        if let Channel::Disk(file) = &mut self.channel { file.flush() } else { Ok(()) }
    }

    fn seek(&mut self, place: SeekFrom) -> io::Result<u64> {
        match &mut self.channel {
            Channel::Memory(bytes) => bytes.seek(place),
            Channel::Disk(file) => file.seek(place),
        }
    }

    pub(super) fn position(&mut self) -> io::Result<u64> {
        Ok(self.seek(SeekFrom::Current(0))? / self.element_bytes())
    }

    /// Moves to an element, or to the end if none is given.
    pub(super) fn set_position(&mut self, position: Option<u64>) -> io::Result<()> {
        let offset = position.map(|position| position.saturating_mul(self.element_bytes()));
        self.seek(offset.map_or(SeekFrom::End(0), SeekFrom::Start)).map(drop)
    }

    pub(super) fn is_at_end(&mut self) -> io::Result<bool> {
        Ok(self.position()? >= self.length()?)
    }

    pub(super) fn length(&mut self) -> io::Result<u64> {
        let bytes = match &mut self.channel {
            Channel::Memory(bytes) => bytes.get_ref().len() as u64,
            Channel::Disk(file) => file.length()?,
        };
        Ok(bytes / self.element_bytes())
    }

    /// A file that cannot be written out in full is treated as aborted.
    pub(super) fn close(&mut self, abort: bool) -> io::Result<()> {
        let flushed = self.flush();
        let channel = std::mem::replace(&mut self.channel, Channel::Memory(Cursor::default()));
        if let Channel::Disk(file) = channel {
            file.close(!abort && flushed.is_ok())?;
        }
        if abort { Ok(()) } else { flushed }
    }
}
