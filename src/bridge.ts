// The only file that touches the widget model.
import type { AnyModel, RenderProps } from "@anywidget/types";
import { type ComponentType, h, render } from "preact";
import { type Send, uniqueId } from "./commands";
import type { FileView, OutcomeView, Reply } from "./generated/protocol";

export interface PanelProps<View> {
  view: View;
  outcome: OutcomeView;
  file: FileView;
  send: Send;
}

const TRAITS = ["view", "outcome", "file"];

function connect(model: AnyModel): { send: Send; disconnect: () => void } {
  const waiting = new Map<string, (reply: Reply) => void>();
  // Every browser hears every reply, and takes only its own.
  const hear = (reply: Reply): void => waiting.get(reply.id)?.(reply);
  model.on("msg:custom", hear);
  const send: Send = (command, gesture) =>
    new Promise((resolve, reject) => {
      if ((model as { comm_live?: boolean }).comm_live === false) {
        reject(new Error("The kernel is gone. Run the cell again."));
        return;
      }
      const id = uniqueId();
      waiting.set(id, (reply) => {
        waiting.delete(id);
        if (reply.error) reject(new Error(reply.error));
        else resolve(reply);
      });
      model.send({ id, command, gesture });
    });
  return { send, disconnect: () => model.off("msg:custom", hear) };
}

/** An anywidget module that draws `Panel` from the kernel's snapshots. */
export function widget<View>(Panel: ComponentType<PanelProps<View>>): {
  render: (props: RenderProps) => () => void;
} {
  return {
    render({ model, el }) {
      const { send, disconnect } = connect(model);
      const draw = (): void => {
        const [view, outcome, file] = TRAITS.map((name) => model.get(name));
        const ready = Object.keys(view).length > 0;
        render(
          ready
            ? h(Panel, { view, outcome, file, send })
            : h("p", { class: "rs-hint" }, "Loading…"),
          el,
        );
      };
      // Keeps the notebook's shortcuts, and MathJax, away from what people type here.
      el.classList.add("rs-panel", "tex2jax_ignore", "mathjax_ignore");
      el.dataset.lmSuppressShortcuts = "true";
      const events = TRAITS.map((name) => `change:${name}`);
      for (const event of events) model.on(event, draw);
      draw();
      return () => {
        for (const event of events) model.off(event, draw);
        disconnect();
        render(null, el);
      };
    },
  };
}
