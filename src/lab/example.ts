import type { Contents } from "@jupyterlab/services";
import { named } from "./drives";
import { ask } from "./server";

const isNotebook = (contents: Contents.IManager, path: string): Promise<boolean> =>
  contents
    .get(path, { type: "notebook", content: true })
    .then(({ content }) => Array.isArray(content.cells))
    .catch(() => false);

/**
 * The user's copy, edited or not, or else a new one, as `rshap-widget demo` chooses it.
 * Nothing is overwritten: if something else has its name, the next name is tried.
 */
export async function placeExample(contents: Contents.IManager, folder: string): Promise<string> {
  const listing = await contents.get(folder, { content: true });
  for (let number = 1; ; number++) {
    const name = number === 1 ? "rshap-example.ipynb" : `rshap-example-${number}.ipynb`;
    const existing = named(listing, name);
    const path = contents.resolvePath(folder, existing?.name ?? name);
    if (!existing) {
      const content = await ask<object>("example");
      await contents.save(path, { type: "notebook", format: "json", content });
      return path;
    }
    if (await isNotebook(contents, path)) return path;
  }
}
