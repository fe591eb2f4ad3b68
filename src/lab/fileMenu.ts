import { InputDialog, showErrorMessage } from "@jupyterlab/apputils";
import { PathExt } from "@jupyterlab/coreutils";
import type { DocumentRegistry } from "@jupyterlab/docregistry";
import type { Contents } from "@jupyterlab/services";
import { download } from "../review/download";
import { named, writeText } from "./drives";
import type { OpenReview } from "./OpenReview";

async function saveAs(contents: Contents.IManager, review: OpenReview): Promise<boolean> {
  const { value } = await InputDialog.getText({
    title: "Save File As…",
    okLabel: "Save",
    text: contents.localPath(review.path),
  });
  if (!value) return false;
  const drive = contents.driveName(review.path);
  const onDrive = (path: string): string => (drive ? `${drive}:${path}` : path);
  if (onDrive(value) === review.path) return true;
  const folder = await contents.get(onDrive(PathExt.dirname(value)), { content: true });
  if (named(folder, PathExt.basename(value)))
    throw new Error(`${value} exists already, so it was not overwritten. Choose another name.`);
  await writeText(contents, onDrive(value), await review.text());
  return true;
}

/**
 * JupyterLab's File menu works on copies: the one in memory, and a checkpoint. Either would lack
 * later remarks, so the viewer keeps neither, and each command goes to the file.
 */
export function redirectFileMenu(
  context: DocumentRegistry.Context,
  contents: Contents.IManager,
  review: OpenReview,
): void {
  const reload = (): Promise<void> => review.reload();
  context.save = reload;
  context.revert = reload;
  context.restoreCheckpoint = reload;
  context.listCheckpoints = async () => [];
  context.createCheckpoint = async () => ({ id: "", last_modified: "" });
  context.saveAs = () =>
    saveAs(contents, review).catch((error) => {
      void showErrorMessage("Cannot save", error);
      return false;
    });
  context.download = () =>
    review.text().then(
      (text) => download(review.path, "rshap", text),
      (error) => showErrorMessage("Cannot download", error),
    );
}
