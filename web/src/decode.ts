/** Bytes as text, by the rules of `src/builtins/files/decode.rs`. */

function utf16Order([a, b, c, d]: Uint8Array): string | null {
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return "utf-16le";
  if ((a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d)) return "utf-16be";
  return null;
}

/** A file that two editors have touched can hold both. */
function fromUtf8OrLatin1(bytes: Uint8Array): string {
  const [utf8, latin1] = [new TextDecoder("utf-8", { ignoreBOM: true }), new TextDecoder("windows-1252")];
  let text = "";
  for (let at = 0; at < bytes.length; ) {
    const first = bytes[at] ?? 0;
    const length = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
    const sequence = first < 0x80 ? null : bytes.subarray(at, at + length);
    const character = sequence ? utf8.decode(sequence) : String.fromCharCode(first);
    const isStray = character.includes("\ufffd") && sequence?.join() !== "239,191,189";
    text += isStray ? latin1.decode(bytes.subarray(at, at + 1)) : character;
    at += sequence && !isStray ? length : 1;
  }
  return text.replace(/^\ufeff/, "");
}

export function decode(bytes: Uint8Array): string {
  const order = utf16Order(bytes);
  return (order ? new TextDecoder(order).decode(bytes) : fromUtf8OrLatin1(bytes)).replace(/\r\n?/g, "\n");
}
