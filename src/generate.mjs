// Writes the TypeScript types and the published review schema from the Python classes.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";

const schema = (name) =>
  execFileSync("python", ["-m", "rshap_widget.ui.schemas", name], { encoding: "utf8" });

// A title on a field would become a type of its own, and this tool reads tuples the older way.
const protocol = JSON.parse(schema("protocol"), (_, node) => {
  if (typeof node?.title === "string" && !node.properties) delete node.title;
  return node?.prefixItems ? { ...node, items: node.prefixItems } : node;
});
const bannerComment = "// Made by `npm run generate` from the Python classes. Do not edit.";
const types = await compile(protocol, "Protocol", { bannerComment });
// A type is gone at run time, and the menu of samplers needs the names themselves.
const samplers = JSON.stringify(protocol.properties.sampler.enum);
const constants = `export const SAMPLER_NAMES = ${samplers} as const;\n`;
writeFileSync("src/generated/protocol.ts", `${types}\n${constants}`);
writeFileSync("docs/review.schema.json", schema("review"));
