//! A stream on a file: what its elements are, and how they lie in its bytes.

use std::io::{self, SeekFrom};

use dashu_int::ops::BitTest;
use dashu_int::{IBig, UBig};
use num_traits::Signed;

use super::channel::{Channel, LARGEST_READ};
use super::console::{self, WAIT};
use super::failure::{Attempt, Failure};
use super::format::ExternalFormat;
use super::stream::{Kind, expect_open, unsuited};
use super::text::{Extent, Text};
use runtime::system::OpenFile;
use runtime::value::{Result, Value};
use runtime::vm::Vm;

/// What a file is a sequence of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Element {
    Character,
    /// Stored with the least significant byte first.
    Integer {
        bytes: usize,
        is_signed: bool,
    },
}

impl Element {
    pub(super) const OCTET: Element = Element::Integer { bytes: 1, is_signed: false };

    /// What one step of a position is.
    pub(super) fn bytes(self) -> usize {
        match self {
            Element::Character => 1,
            Element::Integer { bytes, .. } => bytes,
        }
    }
}

pub(crate) struct FileStream {
    pub(super) pathname: Value,
    /// The file's name in messages.
    pub(super) name: String,
    pub(super) element: Element,
    pub is_input: bool,
    pub is_output: bool,
    pub(super) text: Text,
    pub(super) channel: Channel,
}

impl FileStream {
    /// A stream that only reads.
    pub fn new(
        pathname: Value,
        name: String,
        element: Element,
        format: ExternalFormat,
        file: Box<dyn OpenFile>,
    ) -> FileStream {
        let (text, channel) = (Text::new(format), Channel::new(file));
        FileStream { pathname, name, element, is_input: true, is_output: false, text, channel }
    }

    /// The buffers are counted as they may become.
    pub(super) fn owned_bytes(&self) -> usize {
        size_of::<FileStream>() + self.name.len() + LARGEST_READ
    }

    #[inline]
    pub(super) fn read_char(&mut self, extent: Extent) -> Attempt<Option<char>> {
        self.text.read_char(&mut self.channel, extent)
    }

    #[inline]
    pub(super) fn read_octet(&mut self) -> Attempt<Option<u8>> {
        if !self.channel.has(1)? {
            return Ok(None);
        }
        let octet = self.channel.at_hand()[0];
        self.channel.take(1);
        Ok(Some(octet))
    }

    pub(super) fn read_integer(&mut self) -> Attempt<Option<IBig>> {
        let size = self.element.bytes();
        if !self.channel.has(size)? {
            return Ok(None);
        }
        let bytes = &self.channel.at_hand()[..size];
        let integer = match self.element {
            Element::Integer { is_signed: true, .. } => IBig::from_le_bytes(bytes),
            _ => UBig::from_le_bytes(bytes).into(),
        };
        self.channel.take(size);
        Ok(Some(integer))
    }

    /// Adds the bytes of some whole elements to `block`: at most `most`, and none at the end.
    pub(super) fn read_elements(&mut self, most: usize, block: &mut Vec<u8>) -> Attempt<()> {
        let size = self.element.bytes();
        self.channel.has(size)?;
        let count = most.min(self.channel.at_hand().len()) / size * size;
        block.extend_from_slice(&self.channel.at_hand()[..count]);
        self.channel.take(count);
        Ok(())
    }

    pub(super) fn is_at_end(&mut self) -> Attempt<bool> {
        match self.element {
            Element::Character => {
                Ok(self.text.peek(&mut self.channel, Extent::Characters)?.is_none())
            }
            Element::Integer { bytes, .. } => Ok(!self.channel.has(bytes)?),
        }
    }

    /// The bytes that stand for `integer`, if it fits an element.
    pub(super) fn encode(&self, integer: &IBig) -> Option<Vec<u8>> {
        let Element::Integer { bytes: size, is_signed } = self.element else { return None };
        let is_negative = integer.is_negative();
        let length = if is_negative { (!integer).bit_len() } else { integer.bit_len() };
        let fits = length + usize::from(is_signed) <= 8 * size && (is_signed || !is_negative);
        let mut bytes = integer.to_le_bytes().into_vec();
        bytes.resize(size, if is_negative { u8::MAX } else { 0 });
        fits.then_some(bytes)
    }

    /// A pipe has none.
    pub(super) fn position(&mut self) -> io::Result<u64> {
        Ok(self.channel.position()? / self.element.bytes() as u64)
    }

    /// Moves to an element, or to the end if none is given.
    pub(super) fn set_position(&mut self, position: Option<u64>) -> io::Result<()> {
        let offset = position.map(|it| it.saturating_mul(self.element.bytes() as u64));
        self.channel.seek(offset.map_or(SeekFrom::End(0), SeekFrom::Start))?;
        self.text.forget_position();
        Ok(())
    }

    pub(super) fn length(&mut self) -> io::Result<u64> {
        Ok(self.channel.length()? / self.element.bytes() as u64)
    }
}

/// Does `read` to the file of `stream`. While a pipe has too little, this shows any prompt, looks
/// for Ctrl-C and the time limit, and tries again.
#[inline]
pub(super) fn read_patiently<V>(
    vm: &mut Vm,
    stream: Value,
    mut read: impl FnMut(&mut FileStream) -> Attempt<V>,
) -> Result<V> {
    loop {
        let Kind::File(file) = &mut expect_open(&mut vm.heap, stream)?.kind else {
            return Err(unsuited(stream, "a file"));
        };
        match read(file) {
            Ok(found) => return Ok(found),
            Err(Failure::WouldWait) => wait_for_input(vm, stream)?,
            Err(failure) => return Err(failure.into_error(stream, "read", &file.name)),
        }
    }
}

#[cold]
fn wait_for_input(vm: &mut Vm, stream: Value) -> Result<()> {
    console::flush(vm)?;
    if let Kind::File(file) = &expect_open(&mut vm.heap, stream)?.kind {
        file.channel.wait(WAIT);
    }
    vm.heap.poll()?;
    vm.answer_alarm()
}
