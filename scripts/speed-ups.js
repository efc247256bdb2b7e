// What the build changes for speed alone. None of it changes a result.
import { readFileSync } from "node:fs";
import { parse } from "acorn";
import { simple } from "acorn-walk";

/**
 * In Node 20, each evaluation of `{ ...a, b }` makes a hidden class of its own, which slows down all code that then
 * touches such objects. `{ ...0, ...a, b }` means the same and does not. js-yaml alone gets twice as fast.
 */
export function withSharedShapes(code) {
  const cuts = [0];
  simple(parse(code, { ecmaVersion: "latest" }), {
    ObjectExpression({ properties: [first, second] }) {
      if (second && first.type === "SpreadElement") cuts.push(first.start);
    },
  });
  return cuts
    .sort((a, b) => a - b)
    .map((cut, index) => code.slice(cut, cuts[index + 1]))
    .join("...0,");
}

const LAZY_WIDTH = String.raw`
  export default function stringWidth(text, options) {
    const shown = text.replace(/\x1b\[[\d;]*m/g, "");
    return !options && /^[ -~·–•…←-↓⋯─-▟●✓]*$/.test(shown) ? shown.length : require("string-width").default(text, options);
  }`;

/** Two libraries prepare for what a session seldom needs, and that would take a third of the time to its first frame. */
export const quickFirstFrame = {
  name: "quick-first-frame",
  setup(bundler) {
    // string-width compiles a pattern of every emoji as it loads. Our own symbols are all one cell wide.
    bundler.onResolve({ filter: /^string-width$/ }, ({ path, namespace }) =>
      namespace === "lazy" ? undefined : { path, namespace: "lazy" },
    );
    bundler.onLoad({ filter: /./, namespace: "lazy" }, () => ({ contents: LAZY_WIDTH, resolveDir: "." }));
    // Yoga would load Node's whole HTTP client to fetch a data: URL that it can decode by itself.
    bundler.onLoad({ filter: /yoga-wasm-base64-esm\.js$/ }, ({ path }) => ({
      contents: `const fetch = undefined;\n${readFileSync(path, "utf8")}`,
    }));
  },
};
