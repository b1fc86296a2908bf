//! The parts of `read-sequence` and `write-sequence` that move a block at a time.

use super::channel::LARGEST_READ;
use super::file::{Element, FileStream, read_patiently};
use super::input::{BLOCK_LENGTH, read_some, reads_file_of};
use super::output::unwritten;
use super::stream::{Kind, Stream, bounds};
use super::text::Extent;
use runtime::builtins;
use runtime::value::{CodePoint, Heap, NIL, Result, T, Value};
use runtime::vm::Vm;

/// The element of a file whose bytes are laid out just as those of `vector` are, if there is one.
fn packed_element(heap: &Heap, vector: Value) -> Option<Element> {
    let (is_signed, bits) = heap.element_type(vector)?.integer_width()?;
    let is_alike = bits % u8::BITS == 0 && (bits == u8::BITS || cfg!(target_endian = "little"));
    is_alike.then_some(Element::Integer { bytes: (bits / u8::BITS) as usize, is_signed })
}

/// Returns the index that it got to. An alarm may run Lisp while a read waits, so the string is
/// looked up again for each block.
fn read_string(vm: &mut Vm, string: Value, stream: Value, start: usize, end: usize) -> Result {
    let (mut index, mut block) = (start, String::new());
    while index < end {
        block.clear();
        let most = BLOCK_LENGTH.min(end - index);
        let count = read_some(vm, stream, Extent::Characters, most, &mut block)?;
        let places = vm.heap.text_mut(string).and_then(|all| all.get_mut(index..index + count));
        let Some(places) = places.filter(|_| count > 0) else { break };
        places.iter_mut().zip(block.chars()).for_each(|(place, c)| *place = CodePoint(c.into()));
        index += count;
        vm.heap.poll()?;
    }
    Ok(index.into())
}

/// Like `read_string`, for a vector whose elements take `size` bytes each.
fn read_packed(
    vm: &mut Vm,
    vector: Value,
    stream: Value,
    size: usize,
    wanted: std::ops::Range<usize>,
) -> Result {
    let (mut offset, end) = (wanted.start * size, wanted.end * size);
    let mut block = Vec::new();
    while offset < end {
        block.clear();
        read_patiently(vm, stream, |file| file.read_elements(end - offset, &mut block))?;
        let range = offset..offset + block.len();
        let places = vm.heap.bytes_mut(vector).and_then(|all| all.get_mut(range));
        let Some(places) = places.filter(|_| !block.is_empty()) else { break };
        places.copy_from_slice(&block);
        offset += block.len();
        vm.heap.poll()?;
    }
    Ok((offset / size).into())
}

fn output_file(heap: &mut Heap, stream: Value, element: Element) -> Option<&mut FileStream> {
    match heap.native_mut::<Stream>(stream)? {
        Stream { kind: Kind::File(file), is_open: true, .. }
            if file.is_output && file.element == element =>
        {
            Some(file)
        }
        _ => None,
    }
}

builtins! {
    /// The end of the range from `start` to `end`, which must lie within `length`.
    "%checked-end" (length start end) |_heap| {
        Ok(bounds(length.expect_index()?, Some(start), Some(end))?.end.into())
    }

    /// Fills a range of `string` from a character stream, and returns the index that it got to.
    "%read-string" (string stream start end) |vm| {
        read_string(vm, string, stream, start.expect_index()?, end.expect_index()?)
    }

    /// Fills a range of `vector`, and returns the index that it got to. NIL, with nothing read,
    /// unless `stream` is on a file of just the integers that the vector is packed with.
    "%read-packed" (vector stream start end) |vm| {
        let element = packed_element(&vm.heap, vector);
        let Some(element) = element.filter(|&it| reads_file_of(&vm.heap, stream, it)) else {
            return Ok(NIL);
        };
        read_packed(vm, vector, stream, element.bytes(), start.expect_index()?..end.expect_index()?)
    }

    /// Writes a range of `vector`, on the terms of `%read-packed`, and says whether it did.
    "%write-packed" (vector stream start end) |heap| {
        let element = packed_element(heap, vector);
        let Some(element) = element.filter(|&it| output_file(heap, stream, it).is_some()) else {
            return Ok(NIL);
        };
        let size = element.bytes();
        let (start, end) = (start.expect_index()? * size, end.expect_index()? * size);
        for offset in (start..end).step_by(LARGEST_READ) {
            let range = offset..end.min(offset + LARGEST_READ);
            let block = heap.bytes_mut(vector).and_then(|all| all.get(range)).map(<[u8]>::to_vec);
            let (Some(block), Some(file)) = (block, output_file(heap, stream, element)) else { break };
            file.channel.write(&block).map_err(|error| unwritten(stream, file, error))?;
            heap.poll()?;
        }
        Ok(T)
    }
}
