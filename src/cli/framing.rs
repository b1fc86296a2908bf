//! Messages on standard input and output, as the language server and the debug adapter frame
//! them: HTTP headers that give a length, and then that many bytes of JSON.

use std::io::{self, BufRead, Read, Write};

use serde_json::Value;

const MOST_HEADERS: usize = 16;
const MOST_HEADER_BYTES: u64 = 8 << 10;
const MOST_BODY_BYTES: u64 = 1 << 30;

/// After any of these there is no telling where the next message begins.
#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error("cannot read the editor's message: {0}")]
    Input(#[from] io::Error),
    #[error("the editor's message has a malformed header: {0}")]
    Header(#[from] httparse::Error),
    #[error("the editor's message has no Content-Length that is a number")]
    NoLength,
    #[error("the editor's message is too long")]
    TooLong,
    #[error("the input ended in the middle of a message")]
    CutShort,
}

/// The body of the next message; `None` at the end of the input.
pub(super) fn read(input: &mut impl BufRead) -> Result<Option<Vec<u8>>, Error> {
    let Some(length) = read_length(input)? else { return Ok(None) };
    if length > MOST_BODY_BYTES {
        return Err(Error::TooLong);
    }
    // Memory is taken as the bytes arrive, and not on the header's word.
    let mut body = Vec::new();
    if (input.take(length).read_to_end(&mut body)? as u64) < length {
        return Err(Error::CutShort);
    }
    Ok(Some(body))
}

fn read_length(input: &mut impl BufRead) -> Result<Option<u64>, Error> {
    let (mut input, mut bytes) = (input.take(MOST_HEADER_BYTES), Vec::new());
    while input.read_until(b'\n', &mut bytes)? > 0 {
        // Some clients end each body with a line break.
        let text = bytes.trim_ascii_start();
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        if let httparse::Status::Complete((_, found)) = httparse::parse_headers(text, &mut headers)?
        {
            let length = found.iter().find(|it| it.name.eq_ignore_ascii_case("Content-Length"));
            let length = length.and_then(|it| str::from_utf8(it.value).ok()?.parse().ok());
            return length.map(Some).ok_or(Error::NoLength);
        }
    }
    match input.limit() {
        0 => Err(Error::TooLong),
        _ if bytes.trim_ascii().is_empty() => Ok(None),
        _ => Err(Error::CutShort),
    }
}

/// A failure is ignored: if the editor has gone, the input ends too, and that ends the process.
pub(super) fn write(message: &Value) {
    let (body, mut output) = (message.to_string(), io::stdout().lock());
    _ = write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())
        .and_then(|()| output.flush());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_follow_one_another_whatever_their_headers() {
        let text = "Content-Length: 2\r\n\r\n{}\r\ncontent-type: x\ncontent-length:1\n\n7\n";
        let input = &mut text.as_bytes();
        let bodies = [(); 3].map(|()| read(input).unwrap());
        assert_eq!(bodies, [Some(b"{}".to_vec()), Some(b"7".to_vec()), None]);
    }

    #[test]
    fn a_broken_frame_is_an_error() {
        for (text, complaint) in [
            ("Content-Length: many\r\n\r\n{}", "no Content-Length"),
            ("Content-Length: -1\r\n\r\n{}", "no Content-Length"),
            ("Content-Type: x\r\n\r\n{}", "no Content-Length"),
            ("{\"id\": 1}\n", "malformed header"),
            ("Content-Length: 99999999999999\r\n\r\n{", "too long"),
            (&"x".repeat(10_000), "too long"),
            ("Content-Length: 9\r\n\r\n{", "ended in the middle"),
            ("Content-Len", "ended in the middle"),
        ] {
            let error = read(&mut text.as_bytes()).unwrap_err().to_string();
            assert!(error.contains(complaint), "{text}: {error}");
        }
    }
}
