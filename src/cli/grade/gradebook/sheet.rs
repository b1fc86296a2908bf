//! A file of separated values in which cells can be changed, and every other byte stays as it was.

use std::ops::Range;

use super::GradebookError;
use runtime::system::text::{self, Decoded};

pub(super) const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];

pub(super) struct Sheet {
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
        Ok(Sheet { rows: cells(decoded.text.as_bytes(), separator)?, file: decoded, separator })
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

    /// The file with `column` of each of some rows, which are in order, changed to a text.
    pub fn with(&self, column: usize, changes: &[(usize, String)]) -> Vec<u8> {
        let (old, separator) = (&self.file.text, char::from(self.separator));
        let (mut new, mut copied) = (String::new(), 0);
        for (row, text) in changes {
            let row = &self.rows[*row];
            let end = row.last().map_or(0, |cell| cell.end);
            let cell = row.get(column).cloned().unwrap_or(end..end);
            new += &old[copied..cell.start];
            new.extend(std::iter::repeat_n(separator, (column + 1).saturating_sub(row.len())));
            let is_quoted = old[cell.clone()].starts_with('"') || text.contains(separator);
            let quote = if is_quoted { "\"" } else { "" };
            new += &format!("{quote}{text}{quote}");
            copied = cell.end;
        }
        new += &old[copied..];
        self.file.encode(&new).expect("the file was encoded once, and a mark is ASCII")
    }
}

/// The `csv` crate does not say where a cell is, which is what keeps the others as they are.
fn cells(bytes: &[u8], separator: u8) -> Result<Vec<Vec<Range<usize>>>, GradebookError> {
    let (mut rows, mut row, mut at) = (Vec::new(), Vec::new(), 0);
    while at < bytes.len() || !row.is_empty() {
        let start = at;
        at += bytes[at..].iter().take_while(|&&byte| byte == b' ').count();
        // A doubled quote ends one quoted stretch and begins the next.
        while bytes.get(at) == Some(&b'"') {
            let length = bytes[at + 1..].iter().position(|&byte| byte == b'"');
            at += length.ok_or(GradebookError::OpenQuote(rows.len() + 1))? + 2;
        }
        at +=
            bytes[at..].iter().take_while(|byte| ![separator, b'\r', b'\n'].contains(byte)).count();
        row.push(start..at);
        if bytes.get(at) != Some(&separator) {
            rows.push(std::mem::take(&mut row));
        }
        at = (at + if bytes[at..].starts_with(b"\r\n") { 2 } else { 1 }).min(bytes.len());
    }
    Ok(rows)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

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
            prop_assert_eq!(sheet.with(column, &[(last, "6,5".into())]), save(&table));
        }
    }
}
