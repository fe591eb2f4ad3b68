import { PathExt, URLExt } from "@jupyterlab/coreutils";
import type { Contents } from "@jupyterlab/services";
import type { Remark } from "../commands";
import { fromBase64 } from "../controls/base64";
import type { DocumentView } from "../generated/protocol";
import { ask } from "./server";

const ATTEMPTS = 3;

/** How reviews are read and changed on one kind of drive. */
export interface Drive {
  /** Gives back `known`, if the file has not changed since that was made. */
  view(path: string, version: number | null, known: DocumentView | null): Promise<DocumentView>;
  remark(path: string, remark: Remark): Promise<unknown>;
}

const nameOf = (contents: Contents.IManager, path: string): string =>
  PathExt.basename(contents.localPath(path));

async function read(
  contents: Contents.IManager,
  path: string,
): Promise<{ text: string; writable: boolean }> {
  const options = { type: "file", format: "text", content: true } as const;
  const { content, format, writable } = await contents.get(path, options);
  if (format !== "base64") return { text: content, writable };
  return { text: new TextDecoder().decode(fromBase64(content)), writable };
}

export const readText = async (contents: Contents.IManager, path: string): Promise<string> =>
  (await read(contents, path)).text;

export const writeText = (
  contents: Contents.IManager,
  path: string,
  text: string,
): Promise<unknown> => contents.save(path, { type: "file", format: "text", content: text });

/** The file of this name in a folder. Many disks ignore case, so this does too. */
export const named = (folder: Contents.IModel, name: string): Contents.IModel | undefined =>
  (folder.content as Contents.IModel[]).find(
    (each) => each.name.toLowerCase() === name.toLowerCase(),
  );

/** The server changes its own files, so that it can make people take turns. */
const serverDrive: Drive = {
  async view(path, version, known) {
    const query = new URLSearchParams({
      version: String(version ?? ""),
      known: known?.fingerprint ?? "",
    });
    return (await ask<DocumentView>(`review/${URLExt.encodeParts(path)}?${query}`)) ?? known;
  },
  remark: (path, remark) => ask(`review/${URLExt.encodeParts(path)}`, remark),
};

const textBehind = new WeakMap<DocumentView, string>();

/** Any other drive may exist only in this browser. */
const browserDrive = (contents: Contents.IManager): Drive => ({
  async view(path, version, known) {
    const text = await readText(contents, path);
    if (known && textBehind.get(known) === text) return known;
    const view = await ask<DocumentView>("text", { name: nameOf(contents, path), text, version });
    textBehind.set(view, text);
    return view;
  },
  async remark(path, remark) {
    const name = nameOf(contents, path);
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const { text, writable } = await read(contents, path);
      if (writable === false) throw new Error(`Cannot save ${name}: it is read-only.`);
      const next = await ask<{ text: string }>("text", { name, text, remark });
      // A drive has no lock, so look again for what was saved while the server answered.
      if ((await readText(contents, path)) === text) return writeText(contents, path, next.text);
    }
    throw new Error(`Somebody else keeps saving ${name}. Try again.`);
  },
});

export const driveOf = (contents: Contents.IManager, path: string): Drive =>
  contents.driveName(path) ? browserDrive(contents) : serverDrive;
