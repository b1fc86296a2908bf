/** The text of a file from the user's disk, as the interpreter would read it. */

import type { Instance } from "./instance";
import { immediate } from "./lisp";

let decoder: Instance | null = null;

/** Null if the bytes are not text. */
export async function textOf(bytes: Uint8Array): Promise<string | null> {
  decoder ??= await immediate();
  return decoder.ask("decode", { bytes: Array.from(bytes) });
}
