import {
  ILayoutRestorer,
  type JupyterFrontEnd,
  type JupyterFrontEndPlugin,
} from "@jupyterlab/application";
import { WidgetTracker } from "@jupyterlab/apputils";
import type { DocumentWidget } from "@jupyterlab/docregistry";
import { ILauncher } from "@jupyterlab/launcher";
import { INotebookTracker } from "@jupyterlab/notebook";
import { LabIcon } from "@jupyterlab/ui-components";
import { offerAuthor } from "../review/author";
import { addCells } from "./cells";
import { EmptyModelFactory, ViewerFactory } from "./document";
import { placeExample } from "./example";

declare const STYLE: string;

const FACTORY = "Shapley review";
const EXAMPLE = "rshap-widget:example";
const icon = new LabIcon({
  name: "rshap-widget:waterfall",
  svgstr:
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path fill="#0072b2" d="M7 2h7v3H7zM2 6.5h5v3H2z"/><path fill="#d55e00" d="M2 11h8v3H2z"/></svg>',
});

function addViewer(app: JupyterFrontEnd, restorer: ILayoutRestorer | null): void {
  const factory = new ViewerFactory(app.serviceManager.contents, {
    name: FACTORY,
    modelName: "rshap",
    fileTypes: ["rshap"],
    defaultFor: ["rshap"],
    readOnly: true,
  });
  const tracker = new WidgetTracker<DocumentWidget>({ namespace: "rshap-widget" });
  factory.widgetCreated.connect((_, widget) => {
    widget.title.icon = icon;
    widget.context.pathChanged.connect(() => void tracker.save(widget));
    void tracker.add(widget);
  });
  app.docRegistry.addFileType({
    name: "rshap",
    displayName: FACTORY,
    extensions: [".rshap"],
    mimeTypes: ["application/json"],
    icon,
  });
  app.docRegistry.addModelFactory(new EmptyModelFactory());
  app.docRegistry.addWidgetFactory(factory);
  void restorer?.restore(tracker, {
    command: "docmanager:open",
    args: ({ context }) => ({ path: context.path, factory: FACTORY }),
    name: ({ context }) => context.path,
  });
}

function addExample(app: JupyterFrontEnd, launcher: ILauncher | null): void {
  app.commands.addCommand(EXAMPLE, {
    label: "Shapley workbench",
    caption: "Open the example: a declined loan, explained",
    icon,
    async execute({ cwd }) {
      const path = await placeExample(app.serviceManager.contents, String(cwd ?? ""));
      return app.commands.execute("docmanager:open", { path });
    },
  });
  launcher?.add({ command: EXAMPLE, category: "Other", rank: 0 });
}

const plugin: JupyterFrontEndPlugin<void> = {
  id: "rshap-widget:plugin",
  description: "Opens .rshap reviews, keeps workbenches in notebooks, and offers the example.",
  autoStart: true,
  optional: [ILauncher, ILayoutRestorer, INotebookTracker],
  activate(
    app: JupyterFrontEnd,
    launcher: ILauncher | null,
    restorer: ILayoutRestorer | null,
    notebooks: INotebookTracker | null,
  ): void {
    document.head.append(Object.assign(document.createElement("style"), { textContent: STYLE }));
    addViewer(app, restorer);
    addExample(app, launcher);
    if (notebooks) addCells(notebooks);
    const { user } = app.serviceManager;
    const offer = (): void => offerAuthor(user.identity?.display_name ?? "");
    void user.ready.then(offer);
    user.userChanged.connect(offer);
  },
};

export default plugin;
