/** The files of a zip. The library is large, so this module is fetched only when a zip is opened. */

import { BlobReader, type FileEntry, Uint8ArrayWriter, ZipReader } from "@zip.js/zip.js/lib/zip-core.js";
import { reasonOf } from "./dom";

/** The caller refuses a bad name for that one file. */
const OPTIONS = { useWebWorkers: false, checkCrc32: true, filenameValidation: "tolerant" } as const;

export interface Zipped {
  name: string;
  size: number;
  read: () => Promise<Uint8Array>;
}

async function read(entry: FileEntry): Promise<Uint8Array> {
  if (entry.encrypted) throw new Error("It has a password.");
  try {
    return await entry.getData(new Uint8ArrayWriter());
  } catch (cause) {
    throw new Error(`It could not be unpacked (${reasonOf(cause)}).`, { cause });
  }
}

export async function filesOf(zip: Blob): Promise<Zipped[]> {
  const entries = await new ZipReader(new BlobReader(zip), OPTIONS).getEntries().catch((cause: unknown) => {
    throw new Error("It is not a zip, or a part of it is missing.", { cause });
  });
  return entries
    .filter((entry) => !entry.directory)
    .map((entry) => ({
      name: entry.filename.replaceAll("\\", "/").replace(/^(\.?\/)+/, ""),
      size: entry.uncompressedSize,
      read: () => read(entry),
    }));
}
