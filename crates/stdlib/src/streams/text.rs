//! The characters of an open file.
//!
//! With no encoding named, a byte order mark decides. Otherwise nothing need be decided while the
//! file is ASCII. At the first other byte the detector is shown what lies around it, and it is
//! asked again if a later byte proves it wrong.

use std::io::{self, Cursor, SeekFrom};

use super::channel::Channel;
use super::encoding::{BYTE_ORDER_MARK, ByteOrder, Decoded, Encoding};
use super::failure::{Attempt, Failure};
use super::format::{Basis, ExternalFormat, Newline};
use runtime::system::text::guess;

/// What a read is a part of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    Characters,
    /// It ends at LF or CRLF, whatever the format.
    Line,
}

/// The state of reading and writing text on one [`Channel`], which each method is given.
pub(super) struct Text {
    pub format: ExternalFormat,
    /// A byte order mark has yet to be looked for, or written.
    is_mark_due: bool,
    /// The bytes that the last character took, until it is put back.
    last_length: Option<usize>,
}

impl Text {
    pub fn new(format: ExternalFormat) -> Text {
        Text { format, is_mark_due: format.basis != Basis::Named, last_length: None }
    }

    /// For after the channel has been moved, perhaps to before the mark.
    pub fn forget_position(&mut self) {
        *self = Text::new(self.format);
    }

    /// What the bytes from `offset` on begin with. Only the end of the file cuts that short.
    fn decode(&self, channel: &mut Channel, offset: usize) -> Attempt<Decoded> {
        loop {
            let decoded = self.format.encoding.decode(&channel.at_hand()[offset..]);
            if decoded != Decoded::CutShort || !channel.fetch()? {
                return Ok(decoded);
            }
        }
    }

    /// Takes on the encoding that a mark at the start of the file gives, and steps over the mark.
    fn heed_mark(&mut self, channel: &mut Channel) -> Attempt<()> {
        let position = channel.position().unwrap_or(0);
        if position > 0 {
            channel.seek(SeekFrom::Start(0))?;
        }
        // A pipe is not waited on for more bytes than its first character has.
        if let Decoded::Invalid(_) = self.decode(channel, 0)? {
            channel.has(size_of::<u16>())?;
        }
        self.is_mark_due = channel.at_hand().is_empty();
        if let Some((encoding, length)) = self.mark(channel.at_hand()) {
            self.format.encoding = encoding;
            self.format.basis = Basis::Mark;
            channel.take(length);
        }
        if position > 0 {
            channel.seek(SeekFrom::Start(position))?;
        }
        Ok(())
    }

    /// The encoding and the length of the mark that `start` begins with.
    fn mark(&self, start: &[u8]) -> Option<(Encoding, usize)> {
        let Encoding::Wide(width, _) = self.format.encoding else {
            return encoding_rs::Encoding::for_bom(start).map(|(it, length)| (it.into(), length));
        };
        let encodings = [ByteOrder::Little, ByteOrder::Big].map(|it| Encoding::Wide(width, it));
        encodings.into_iter().find_map(|encoding| match encoding.decode(start) {
            Decoded::Character(BYTE_ORDER_MARK, length) => Some((encoding, length)),
            _ => None,
        })
    }

    /// Whether the encoding is in doubt, now that `decoded` is what it makes of the next bytes.
    fn needs_guess(&self, decoded: Decoded) -> bool {
        match (self.format.basis, decoded) {
            (Basis::Named | Basis::Mark, _) => false,
            (Basis::Assumed, Decoded::Character(character, _)) => !character.is_ascii(),
            (Basis::Guessed, Decoded::Character(..)) => false,
            // What has been good UTF-8 so far was cut off, or is still being written.
            (Basis::Guessed, Decoded::CutShort) => self.format.encoding != Encoding::Utf8,
            _ => true,
        }
    }

    /// The next character and its length in bytes. It is not taken.
    pub fn peek(
        &mut self,
        channel: &mut Channel,
        extent: Extent,
    ) -> Attempt<Option<(char, usize)>> {
        if self.is_mark_due {
            self.heed_mark(channel)?;
        }
        // The file is empty. A terminal that was asked again would wait for more.
        if self.is_mark_due {
            return Ok(None);
        }
        let mut decoded = self.decode(channel, 0)?;
        let Some(&byte) = channel.at_hand().first() else { return Ok(None) };
        if self.needs_guess(decoded) {
            let is_whole = decoded == Decoded::CutShort;
            self.format.encoding = guess(channel.surroundings()?, is_whole).into();
            self.format.basis = Basis::Guessed;
            decoded = self.decode(channel, 0)?;
        }
        let ExternalFormat { encoding, newline, replacement, .. } = self.format;
        match (decoded, replacement) {
            (Decoded::Character('\r', length), _)
                if (extent == Extent::Line || newline != Newline::Lf)
                    && let Decoded::Character('\n', more) = self.decode(channel, length)? =>
            {
                Ok(Some(('\n', length + more)))
            }
            (Decoded::Character(character, length), _)
            | (Decoded::Invalid(length), Some(character)) => Ok(Some((character, length))),
            (Decoded::CutShort, Some(character)) => Ok(Some((character, channel.at_hand().len()))),
            (Decoded::CutShort, None) => Err(Failure::CutShort(encoding)),
            (Decoded::Invalid(_), None) => {
                Err(Failure::Invalid { byte, position: channel.position().ok(), encoding })
            }
        }
    }

    /// The bytes at hand that are each a character, and no line end. At most `most` are counted.
    #[inline]
    fn plain_length(&self, channel: &Channel, most: usize) -> usize {
        if self.is_mark_due || !self.format.encoding.extends_ascii() {
            return 0;
        }
        let is_plain = |&&byte: &&u8| byte.is_ascii() && byte != b'\r' && byte != b'\n';
        channel.at_hand().iter().take(most).take_while(is_plain).count()
    }

    #[inline]
    pub fn read_char(&mut self, channel: &mut Channel, extent: Extent) -> Attempt<Option<char>> {
        let next = match self.plain_length(channel, 1) {
            0 => self.peek(channel, extent)?,
            _ => Some((channel.at_hand()[0].into(), 1)),
        };
        let Some((character, length)) = next else { return Ok(None) };
        channel.take(length);
        self.last_length = Some(length);
        Ok(Some(character))
    }

    /// Adds up to `most` characters to `text`, and counts them. None means that the file has ended.
    pub fn read(
        &mut self,
        channel: &mut Channel,
        extent: Extent,
        most: usize,
        text: &mut String,
    ) -> Attempt<usize> {
        let mut count = 0;
        while count < most {
            let plain = self.plain_length(channel, most - count);
            if plain > 0 {
                text.push_str(str::from_utf8(&channel.at_hand()[..plain]).unwrap_or_default());
                channel.take(plain);
                self.last_length = Some(1);
                count += plain;
                continue;
            }
            let character = match self.read_char(channel, extent) {
                Ok(Some(character)) => character,
                Err(failure) if count == 0 => return Err(failure),
                // The next read meets the same failure, once the caller has what came before it.
                Ok(None) | Err(_) => break,
            };
            text.push(character);
            count += 1;
            if character == '\n' && extent == Extent::Line {
                break;
            }
        }
        Ok(count)
    }

    pub fn unread_char(&mut self, channel: &mut Channel, character: char) -> io::Result<()> {
        let length = self.last_length.take().or_else(|| self.length_of(&character.to_string()));
        channel.put_back(length.unwrap_or(1))
    }

    /// The bytes that writing `text` would take, if it can be written.
    pub fn length_of(&self, text: &str) -> Option<usize> {
        let mut bytes = Vec::new();
        self.format.encode(text, &mut bytes).ok().map(|()| bytes.len())
    }

    pub fn write(&mut self, channel: &mut Channel, text: &str) -> Attempt<()> {
        let mut bytes = Vec::new();
        if self.is_mark_due && self.format.basis == Basis::Mark {
            self.is_mark_due = false;
            if channel.position().unwrap_or(0) == 0 {
                self.format.encoding.encode(BYTE_ORDER_MARK, &mut bytes);
            }
        }
        if bytes.is_empty() && self.format.is_verbatim() {
            return Ok(channel.write(text.as_bytes())?);
        }
        let encoded = self.format.encode(text, &mut bytes);
        channel.write(&bytes)?;
        encoded
    }
}

impl ExternalFormat {
    /// The text of a whole file, if the format names its encoding.
    pub fn decode_if_named(self, bytes: &[u8]) -> Option<Attempt<String>> {
        if self.basis == Basis::Assumed {
            return None;
        }
        let mut channel = Channel::new(Box::new(Cursor::new(bytes.to_vec())));
        let (mut reader, mut text) = (Text::new(self), String::new());
        loop {
            match reader.read(&mut channel, Extent::Characters, usize::MAX, &mut text) {
                Ok(0) => return Some(Ok(text)),
                Ok(_) => {}
                Err(failure) => return Some(Err(failure)),
            }
        }
    }
}
