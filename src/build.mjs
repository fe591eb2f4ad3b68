// Bundles each widget's module and the style sheet for the kernel to send, then the Lab plugin.
import { readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";

const outdir = "rshap_widget/ui/static";
const shared = { bundle: true, format: "esm", minify: true, target: "es2022", logLevel: "warning" };

rmSync(outdir, { recursive: true, force: true });
await build({ ...shared, entryPoints: ["src/entries/*.tsx"], outdir });
await build({ ...shared, entryPoints: ["src/style/index.css"], outfile: `${outdir}/style.css` });
await build({
  ...shared,
  entryPoints: ["src/lab/plugin.ts"],
  outfile: "build/lab.js",
  external: ["@jupyterlab/*", "@lumino/*"],
  define: { STYLE: JSON.stringify(readFileSync(`${outdir}/style.css`, "utf8")) },
});
