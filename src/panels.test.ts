// @vitest-environment happy-dom
import { h, render } from "preact";
import { act } from "preact/test-utils";
import { expect, test, vi } from "vitest";
import { widget } from "./bridge";
import { Field } from "./controls/Field";
import { guardFocus } from "./controls/focus";
import { rekeyed } from "./controls/keys";
import { throttled } from "./controls/throttle";
import { implied, layOut } from "./graph/layout";
import { RowTable } from "./rows/RowTable";
import { dragged } from "./subspace/Brush";
import { isBlock } from "./utility/Grid";
import { CausalOrder } from "./workbench/CausalOrder";

test("a drag moves an end, moves the span, or draws a new one", () => {
  expect(dragged([0.25, 0.5], 0.26, 0.125)).toEqual([0.125, 0.5]);
  expect(dragged([0.25, 0.5], 0.26, 0.75)).toEqual([0.5, 0.75]);
  expect(dragged([0.25, 0.5], 0.375, 2)).toEqual([0.75, 1]);
  expect(dragged([0, 1], 0.75, 0.25)).toEqual([0.25, 0.75]);
});

test("a key follows its name through a rename, a removal and a swap", () => {
  const keys = rekeyed(new Map(), ["a", "b", "c"]);
  const [a, b, c] = keys.values();
  expect([...rekeyed(keys, ["a", "x", "c"]).values()]).toEqual([a, b, c]);
  expect([...rekeyed(keys, ["b", "c"]).values()]).toEqual([b, c]);
  expect([...rekeyed(keys, ["c", "b", "a"]).values()]).toEqual([c, b, a]);
  expect(new Set(rekeyed(keys, ["x", "a", "b", "c"]).values()).size).toBe(4);
});

test("a flood is thinned to its first and its last", () => {
  vi.useFakeTimers();
  const seen = [];
  const { offer } = throttled((value) => seen.push(value));
  for (let value = 1; value <= 50; value++) offer(value);
  vi.runAllTimers();
  vi.useRealTimers();
  expect(seen).toEqual([1, 50]);
});

test("a value that is flushed goes at once, and only once", () => {
  vi.useFakeTimers();
  const seen = [];
  const { offer, flush } = throttled((value) => seen.push(value));
  for (const value of [1, 2, 3]) offer(value);
  flush();
  expect(seen).toEqual([1, 3]);
  vi.runAllTimers();
  vi.useRealTimers();
  expect(seen).toEqual([1, 3]);
});

test("causes are laid out left of their effects", () => {
  const components = ["c", "a", "b"].map((name) => ({ members: [name] }));
  const edges = [
    [1, 2],
    [2, 0],
    [1, 0],
  ];
  const [c, a, b] = layOut({ components, edges }).boxes;
  expect(a.x + a.width).toBeLessThan(b.x);
  expect(b.x + b.width).toBeLessThan(c.x);
  expect(implied(edges)).toEqual([false, false, true]);
});

test("only several cells are pasted into a name as a block", () => {
  const texts = ["1\t2", "1\n2", "save more", "save more\r\n"];
  expect(texts.map(isBlock)).toEqual([true, true, false, false]);
});

test("refused text stays in its field, and is sent once", async () => {
  const [root, commit] = [document.createElement("div"), vi.fn(async () => undefined)];
  act(() => render(h(Field, { label: "bound", value: "1", commit }), root));
  const input = root.querySelector("input");
  await act(async () => {
    input.value = "abc";
    input.dispatchEvent(new Event("input"));
    input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
    input.dispatchEvent(new Event("blur"));
  });
  expect(commit.mock.calls).toEqual([["abc"]]);
  await vi.waitFor(() => expect(input.getAttribute("aria-invalid")).toBe("true"));
  expect(input.value).toBe("abc");
});

test("a browser takes only the replies to its own requests", async () => {
  const [handlers, sent] = [{}, []];
  const signal = { connect() {} };
  const model = {
    widget_manager: {
      kernel: {
        statusChanged: signal,
        iopubMessage: signal,
        connectionStatusChanged: signal,
        disposed: signal,
      },
    },
    on: (name, handler) => Object.assign(handlers, { [name]: handler }),
    send: (message) => sent.push(message),
  };
  let reply: unknown;
  widget(({ send }) => {
    reply = send({ do: "undo" });
    return null;
  }).render({ model, el: document.createElement("div") });
  handlers["msg:custom"]({ id: "another", error: "theirs" });
  handlers["msg:custom"]({ id: sent[0].id, error: "mine" });
  await expect(reply).rejects.toThrow("mine");
});

test("quick clicks each turn a page of rows", async () => {
  const root = document.body.appendChild(document.createElement("div"));
  const stopGuarding = guardFocus(root);
  const send = async ({ page = 0 }) => ({
    rows: { columns: [], labels: [], rows: [], count: 40, page, pages: 5 },
  });
  act(() => render(h(RowTable, { send }), root));
  await vi.waitFor(() => expect(root.textContent).toContain("page 1 of 5"));
  const next = root.querySelector("[aria-label='Next page']");
  for (const detail of [1, 2])
    act(() => void next.dispatchEvent(new MouseEvent("click", { detail, bubbles: true })));
  await vi.waitFor(() => expect(root.textContent).toContain("page 3 of 5"));
  stopGuarding();
});

test.each([
  ["shared", null],
  ["marginal", "peers"],
])("causal values take the place of those on screen, which are %s", (kind, candidate) => {
  const root = document.createElement("div");
  const send = vi.fn(async () => ({}));
  const graph = { components: [{ members: ["a"] }], edges: [], unplaced: [], labels: [] };
  const view = { graph, graph_in_use: false, selected: "peers", own_function: { kind } };
  act(() => render(h(CausalOrder, { view, send }), root));
  root.querySelector(".rs-notice button").click();
  expect(send.mock.calls).toEqual([[{ do: "set_value_function", kind: "causal", candidate }]]);
});
