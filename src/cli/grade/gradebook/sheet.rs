//! A file of separated values in which cells can be changed, and every other byte stays as it was.

use std::collections::BTreeMap;
use std::ops::Range;

use csv_core::ReadFieldResult;

use super::GradebookError;
use runtime::system::text::{self, Decoded};

pub(crate) const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];

pub(crate) struct Sheet {
    file: Decoded,
    pub separator: u8,
    /// Where each cell of each row is, with its quotes.
    rows: Vec<Vec<Range<usize>>>,
}

impl Sheet {
    pub fn new(file: &[u8], separator: u8) -> Result<Sheet, GradebookError> {
        if let [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] = file {
            return Err(GradebookError::Workbook);
        }
        let decoded = text::decode(file, None);
        // What could not be written back as it was would be damaged in the copy.
        if decoded.text.contains('\0') || decoded.encode(&decoded.text).as_deref() != Some(file) {
            return Err(GradebookError::NotText);
        }
        Ok(Sheet { rows: cells(&decoded.text, separator)?, file: decoded, separator })
    }

    /// The text of each cell, without quotes and the spaces around it.
    pub fn texts(&self) -> Vec<Vec<String>> {
        let text = |cell: &Range<usize>| {
            let text = self.file.text[cell.clone()].replace('\u{a0}', " ");
            // A spreadsheet keeps leading zeros by writing ="007".
            let text = text.trim();
            let quoted =
                text.trim_start_matches('=').strip_prefix('"').and_then(|t| t.strip_suffix('"'));
            quoted.map_or(text.into(), |inner| inner.replace("\"\"", "\"").trim().into())
        };
        self.rows.iter().map(|row| row.iter().map(text).collect()).collect()
    }

    /// The file with some cells, each given by its row and its column, changed to a text.
    pub fn with(&self, changes: &BTreeMap<(usize, usize), String>) -> Vec<u8> {
        let (old, separator) = (&self.file.text, char::from(self.separator));
        let (mut new, mut copied) = (String::new(), 0);
        for (&(row, column), text) in changes {
            let cells = &self.rows[row];
            let end = cells.last().map_or(0, |cell| cell.end);
            let cell = cells.get(column).cloned().unwrap_or(end..end);
            new += &old[copied..cell.start];
            // A short row gets the cells that it lacks, which an earlier change may have begun.
            let earlier = changes.range((row, 0)..(row, column)).next_back();
            let width = cells.len().max(earlier.map_or(0, |(&(_, earlier), _)| earlier + 1));
            new.extend(std::iter::repeat_n(separator, (column + 1).saturating_sub(width)));
            let is_quoted = old[cell.clone()].starts_with('"') || text.contains(separator);
            let quote = if is_quoted { "\"" } else { "" };
            new += &format!("{quote}{text}{quote}");
            copied = cell.end;
        }
        new += &old[copied..];
        self.file.encode(&new).expect("the file was encoded once, and a mark is ASCII")
    }
}

/// Where each cell of each row is. The reader takes one field at a time and says how many bytes that
/// was, which is what lets the other cells stay as they are.
fn cells(text: &str, separator: u8) -> Result<Vec<Vec<Range<usize>>>, GradebookError> {
    let mut reader = csv_core::ReaderBuilder::new().delimiter(separator).build();
    let mut field = vec![0; text.len() + 1];
    let (mut rows, mut row, mut start) = (Vec::new(), Vec::new(), 0);
    loop {
        // Unlike the reader, people take `a, "b, c"` for two cells.
        let unpadded = text[start..].trim_start_matches(' ');
        let input = if unpadded.starts_with('"') { unpadded } else { &text[start..] };
        let (mut result, length, _) = reader.read_field(input.as_bytes(), &mut field);
        let next = text.len() - input.len() + length;
        let end =
            if result == ReadFieldResult::InputEmpty || length == 0 { next } else { next - 1 };
        if result == ReadFieldResult::InputEmpty {
            (result, ..) = reader.read_field(&[], &mut field);
        }
        let ReadFieldResult::Field { record_end } = result else { return Ok(rows) };
        // The reader passes over blank lines, but a spreadsheet counts them as rows.
        let cell = text[start..end].trim_start_matches(['\r', '\n']);
        let skipped = &text[start.saturating_sub(1)..end - cell.len()];
        let blank_lines = skipped.matches('\n').count().saturating_sub(usize::from(start > 0));
        rows.extend(std::iter::repeat_n(Vec::new(), blank_lines));
        if cell.trim_start().starts_with('"') && cell.matches('"').count() % 2 == 1 {
            return Err(GradebookError::OpenQuote(rows.len() + 1));
        }
        row.push(end - cell.len()..end);
        if record_end {
            rows.push(std::mem::take(&mut row));
        }
        start = next;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn blank_lines_padding_and_a_missing_last_line_end_are_kept() {
        let sheet = Sheet::new(b"\r\na, \"b, c\"\r\n\r\nd,", b',').unwrap();
        assert_eq!(sheet.texts(), [vec![], vec!["a", "b, c"], vec![], vec!["d", ""]]);
        assert_eq!(sheet.with(&[((3, 1), "7".into())].into()), b"\r\na, \"b, c\"\r\n\r\nd,7");
    }

    proptest! {
        #![proptest_config(seeded::config())]

        #[test]
        fn one_cell_changes_as_the_csv_crate_would_write_it(
            mut table in prop::collection::vec(prop::collection::vec("(é[a,;\t\"\n ]{0,4}z)?", 3), 1..5),
            separator in prop::sample::select(&SEPARATORS[..]),
            (column, is_wide, is_crlf) in (0..3_usize, any::<bool>(), any::<bool>()),
        ) {
            let save = |table: &[Vec<String>]| {
                let end = if is_crlf { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') };
                let mut csv = csv::WriterBuilder::new();
                let mut csv = csv.delimiter(separator).terminator(end).from_writer(Vec::from("\u{feff}"));
                table.iter().for_each(|row| csv.write_record(row).unwrap());
                let text = String::from_utf8(csv.into_inner().unwrap()).unwrap();
                if is_wide { text.encode_utf16().flat_map(u16::to_be_bytes).collect() } else { text.into_bytes() }
            };
            let last = table.len() - 1;
            table[last][column].clear();
            let sheet = Sheet::new(&save(&table), separator).unwrap();
            prop_assert_eq!(&sheet.texts(), &table);
            table[last][column] = "6,5".into();
            prop_assert_eq!(sheet.with(&[((last, column), "6,5".into())].into()), save(&table));
        }
    }
}
