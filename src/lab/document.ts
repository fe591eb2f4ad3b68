import {
  ABCWidgetFactory,
  type DocumentRegistry,
  DocumentWidget,
  TextModelFactory,
} from "@jupyterlab/docregistry";
import type { Contents } from "@jupyterlab/services";
import { Widget } from "@lumino/widgets";
import { h, render } from "preact";
import { redirectFileMenu } from "./fileMenu";
import { OpenReview } from "./OpenReview";
import { Viewer } from "./Viewer";

/** With no format, JupyterLab loads no copy of the file that could go stale. */
export class EmptyModelFactory extends TextModelFactory {
  get name(): string {
    return "rshap";
  }

  get collaborative(): boolean {
    return false;
  }

  get fileFormat(): Contents.FileFormat {
    return null;
  }
}

/** Reads the file again whenever somebody turns to it. */
class ViewerPanel extends Widget {
  private readonly closing = new AbortController();

  constructor(private readonly review: OpenReview) {
    super();
    this.addClass("rs-panel");
    this.addClass("rs-viewer");
    this.node.tabIndex = -1;
    const { signal } = this.closing;
    this.node.addEventListener("pointerenter", this.look, { signal });
    window.addEventListener("focus", this.look, { signal });
    document.addEventListener("visibilitychange", this.look, { signal });
    review.listeners.add(this.draw);
    this.draw();
  }

  dispose(): void {
    this.closing.abort();
    this.review.listeners.delete(this.draw);
    render(null, this.node);
    super.dispose();
  }

  protected onAfterShow(): void {
    this.look();
  }

  protected onActivateRequest(): void {
    this.look();
  }

  private readonly draw = (): void => render(h(Viewer, { review: this.review }), this.node);

  private readonly look = (): void => {
    if (this.isVisible && !document.hidden) void this.review.reload();
  };
}

export class ViewerFactory extends ABCWidgetFactory<DocumentWidget> {
  /** Several views of one file share a context. */
  private readonly reviews = new WeakMap<DocumentRegistry.Context, OpenReview>();

  constructor(
    private readonly contents: Contents.IManager,
    options: DocumentRegistry.IWidgetFactoryOptions<DocumentWidget>,
  ) {
    super(options);
  }

  protected createNewWidget(context: DocumentRegistry.Context): DocumentWidget {
    const review = this.reviews.get(context) ?? this.open(context);
    return new DocumentWidget({ content: new ViewerPanel(review), context });
  }

  private open(context: DocumentRegistry.Context): OpenReview {
    const review = new OpenReview(this.contents, context);
    const follow = (_: unknown, { newValue, oldValue }: Contents.IChangedArgs): void => {
      if ([newValue?.path, oldValue?.path].includes(context.path)) void review.reload();
    };
    this.contents.fileChanged.connect(follow);
    context.disposed.connect(() => this.contents.fileChanged.disconnect(follow));
    context.pathChanged.connect(() => void review.reload());
    redirectFileMenu(context, this.contents, review);
    this.reviews.set(context, review);
    void review.reload();
    return review;
  }
}
