import type { Contents } from "@jupyterlab/services";
import { named } from "./drives";
import { ask } from "./server";

interface Notebook {
  cells: { source: string | string[]; execution_count?: number | null }[];
}

/** What editing or running a notebook changes. Saving alone changes its metadata and line breaks. */
const work = ({ cells }: Notebook): string =>
  JSON.stringify(cells.map((cell) => [[cell.source].flat().join(""), cell.execution_count]));

/** Saves the example under the first free name, or finds a copy that is untouched. */
export async function placeExample(contents: Contents.IManager, folder: string): Promise<string> {
  const example = await ask<Notebook>("example");
  const listing = await contents.get(folder, { content: true });
  const isUntouched = (path: string): Promise<boolean> =>
    contents
      .get(path, { type: "notebook", content: true })
      .then(({ content }) => work(content) === work(example))
      .catch(() => false);
  for (let number = 1; ; number++) {
    const name = number === 1 ? "rshap-example.ipynb" : `rshap-example-${number}.ipynb`;
    const path = contents.resolvePath(folder, name);
    if (!named(listing, name)) {
      await contents.save(path, { type: "notebook", format: "json", content: example });
      return path;
    }
    if (await isUntouched(path)) return path;
  }
}
