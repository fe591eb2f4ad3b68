// The only file that touches widget models.
import type { AnyModel, RenderProps } from "@anywidget/types";
import type { Kernel } from "@jupyterlab/services";
import { type ComponentType, h, render } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { Refusal, type Send, uniqueId } from "./commands";
import { guardFocus } from "./controls/focus";
import { commitLeftField } from "./controls/leaving";
import { Version } from "./controls/version";
import type { Reply, SeatSnapshots } from "./generated/protocol";
import { type Contact, LOST, watchKernel } from "./kernel";
import { browserId, storedAuthor } from "./review/author";

/** The parts of ipywidgets' manager, models and views that anywidget's types leave out. */
interface Manager {
  kernel?: Kernel.IKernelConnection | null;
  get_model(id: string): Promise<Seat>;
  create_view(model: unknown): Promise<{ luminoWidget: object; remove(): void }>;
}
export interface Seat extends AnyModel<SeatSnapshots> {
  comm_live: boolean;
  model_id: string;
}

export interface Link {
  model: AnyModel;
  manager: Manager;
  node: HTMLElement;
  send: Send;
  contact: Contact;
}

type Waiting = Map<string, { resolve: (reply: Reply) => void; reject: (why: Error) => void }>;

function sender(model: AnyModel, waiting: Waiting, contact: () => Contact): Send {
  return (command, gesture) => {
    commitLeftField();
    return new Promise((resolve, reject) => {
      const now = contact();
      if (now !== "live") {
        reject(new Error(LOST[now]));
        return;
      }
      const id = uniqueId();
      waiting.set(id, { resolve, reject });
      model.send({ id, command, gesture, browser: browserId(), author: storedAuthor() });
    });
  };
}

/** An anywidget module that draws `Panel`. */
export function widget(Panel: ComponentType<Link>): {
  render: (props: RenderProps) => () => void;
} {
  return {
    render({ model, el }) {
      const manager = model.widget_manager as unknown as Manager;
      const waiting: Waiting = new Map();
      let contact: Contact = manager.kernel ? "live" : "gone";
      const send = sender(model, waiting, () => contact);
      const draw = (): void => render(h(Panel, { model, manager, node: el, send, contact }), el);
      // Every browser hears every reply, and takes only its own.
      const hear = (reply: Reply): void => {
        const request = waiting.get(reply.id);
        waiting.delete(reply.id);
        if (reply.error) request?.reject(new Refusal(reply));
        else request?.resolve(reply);
      };
      model.on("msg:custom", hear);
      const stopWatching = watchKernel(manager.kernel, (now) => {
        contact = now;
        if (now === "gone") for (const { reject } of waiting.values()) reject(new Error(LOST.gone));
        draw();
      });
      // Keeps MathJax away from what people type here.
      el.classList.add("rs-panel", "tex2jax_ignore", "mathjax_ignore");
      const stopGuarding = guardFocus(el);
      draw();
      return () => {
        model.off("msg:custom", hear);
        stopWatching();
        stopGuarding();
        render(null, el);
      };
    },
  };
}

/** A trait's value. The component is drawn again when it changes, and no other is. */
export function useTrait<Name extends keyof SeatSnapshots>(
  model: Seat,
  name: Name,
): SeatSnapshots[Name];
export function useTrait<Value>(model: AnyModel, name: string): Value;
export function useTrait(model: Seat | AnyModel, name: string): unknown {
  const traits = model as AnyModel;
  const [, setValue] = useState(() => traits.get(name));
  useLayoutEffect(() => {
    const follow = (): void => setValue(() => traits.get(name));
    traits.on(`change:${name}`, follow);
    follow();
    return () => traits.off(`change:${name}`, follow);
  }, [model, name]);
  return traits.get(name);
}

/** The seat with this model id. The last one stays until the next has been fetched. */
export function useSeat(manager: Manager, id: string): Seat | null {
  const [seat, setSeat] = useState<Seat | null>(null);
  useEffect(() => {
    let wanted = true;
    void manager.get_model(id).then((model) => wanted && setSeat(model));
    return () => {
      wanted = false;
    };
  }, [manager, id]);
  return seat;
}

/** Shows another widget inside `host`, which must be in the page. Resolves with its removal. */
export async function attach(manager: Manager, id: string, host: HTMLElement): Promise<() => void> {
  const view = await manager.create_view(await manager.get_model(id));
  // The page's own Lumino has to do this, so that the view hears that it is shown.
  const lumino = view.luminoWidget.constructor as unknown as {
    attach(widget: object, host: HTMLElement): void;
  };
  const holder = host.appendChild(document.createElement("div"));
  lumino.attach(view.luminoWidget, holder);
  return () => {
    // Lumino refuses to take down what has already left the page.
    document.body.append(holder);
    view.remove();
    holder.remove();
  };
}

/** An anywidget module for an editor that stands alone, with one `view` of its own. */
export function editor<View>(
  Editor: ComponentType<{ view: View; send: Send }>,
): ReturnType<typeof widget> {
  return widget(({ model, send, contact }) => {
    const view = useTrait<View & object>(model, "view");
    const revision = useTrait<number>(model, "revision");
    return h(
      Version.Provider,
      { value: revision },
      contact !== "live" && h("p", { class: "rs-error", role: "alert" }, LOST[contact]),
      Object.keys(view).length > 0 && h(Editor, { view, send }),
    );
  });
}
