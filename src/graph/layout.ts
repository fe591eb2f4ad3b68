import dagre from "@dagrejs/dagre";
import type { GraphView } from "../generated/protocol";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Layout {
  width: number;
  height: number;
  boxes: Box[];
  paths: string[];
}

const LEAST_WIDTH = 112;
const AROUND_A_NAME = 40;
const MEMBER = 25;
const FRAME = 38;

/** Arrows that a longer path implies. In a long order they would bury the rest. */
export function implied(edges: GraphView["edges"]): boolean[] {
  const present = new Set(edges.map(String));
  return edges.map(([from, to]) =>
    edges.some(([a, b]) => a === from && present.has(String([b, to]))),
  );
}

/** Left to right, causes first. An arrow that is not drawn has an empty path. */
export function layOut(
  { components, edges }: GraphView,
  nameWidth: (feature: string) => number = () => 0,
): Layout {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir: "LR", ranksep: 30, nodesep: 14, edgesep: 8, marginx: 8, marginy: 4 });
  components.forEach(({ members }, i) => {
    graph.setNode(String(i), {
      width: Math.max(LEAST_WIDTH, AROUND_A_NAME + Math.max(...members.map(nameWidth))),
      height: FRAME + MEMBER * members.length,
    });
  });
  const hidden = edges.length > (3 * components.length) / 2 ? implied(edges) : [];
  edges.forEach(([from, to], i) => {
    if (!hidden[i]) graph.setEdge(String(from), String(to), {});
  });
  dagre.layout(graph);
  const boxes = components.map((_, i): Box => {
    const { x, y, width, height } = graph.node(String(i));
    return { x: x - width / 2, y: y - height / 2, width, height };
  });
  const paths = edges.map(([from, to], i) => {
    const points: { x: number; y: number }[] = hidden[i]
      ? []
      : graph.edge(String(from), String(to)).points;
    return points.map(({ x, y }, step) => `${step ? "L" : "M"}${x},${y}`).join("");
  });
  const { width = 0, height = 0 } = graph.graph();
  return components.length
    ? { width, height, boxes, paths }
    : { width: 0, height: 0, boxes, paths };
}
