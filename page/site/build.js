// Writes the site into a folder. scripts/site builds the engine, and then runs this.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { manual } from "./manual.js";

const [folder] = process.argv.slice(2);
/** @type {{ target_directory: string, packages: { name: string, manifest_path: string }[] }} */
const cargo = JSON.parse(
  String(
    execFileSync("cargo", ["metadata", "--locked", "--format-version=1", "--filter-platform=wasm32-unknown-unknown"], {
      maxBuffer: 2 ** 28,
    }),
  ),
);
const ENGINE = join(cargo.target_directory, "wasm32-unknown-unknown/browser/flockd_worker.wasm");
/** The program's own font, so that lettering comes out the same. */
const FONTS = join(
  cargo.packages.find(({ name }) => name === "dejavu")?.manifest_path ?? "",
  "../assets/dejavu-fonts-ttf-2.37",
);
const WEB = fileURLToPath(new URL("../web/", import.meta.url));
/** The page's oldest browsers. Those that cannot run the engine must still get as far as saying so. */
const TARGET = ["chrome90", "firefox90", "safari15"];

/** @param {string} name */
const webFile = (name) => readFileSync(join(WEB, name));
/** @type {(contents: (string | Buffer)[], encoding?: "hex" | "base64") => string} */
const digest = (contents, encoding = "hex") =>
  contents.reduce((hash, part) => hash.update(part), createHash("sha256")).digest(encoding);

/** @param {import("esbuild").BuildOptions} options */
const bundle = (options) =>
  buildSync({ ...options, bundle: true, minify: true, write: false, charset: "utf8" }).outputFiles[0].text;

const styles = [...String(webFile("index.html")).matchAll(/href="(style\/[^"]+)"/g)].map(([, name]) => name);
const style = bundle({
  stdin: { contents: styles.map((name) => `@import "./${name}";`).join(""), loader: "css", resolveDir: WEB },
  target: TARGET,
});
const script = bundle({ entryPoints: [join(WEB, "standalone/main.js")], format: "iife", target: "es2022" });
const oldBrowser = bundle({ entryPoints: [join(WEB, "old-browser.js")], target: "es5" });
const languages = readdirSync(join(WEB, "languages")).map((file) => file.replace(".json", ""));

/** What standalone/files.js reads. @type {[string, Buffer][]} */
const packed = Object.entries({
  "engine.wasm": readFileSync(ENGINE),
  "font.ttf": readFileSync(join(FONTS, "ttf/DejaVuSans.ttf")),
  ...Object.fromEntries(languages.map((tag) => [`languages/${tag}.json`, webFile(`languages/${tag}.json`)])),
}).map(([name, bytes]) => [name, gzipSync(bytes, { level: 9 })]);
/** Its name changes with what it holds, so no cache mixes two versions. */
const files = `files-${digest([script, style, ...packed.map(([, bytes]) => bytes)]).slice(0, 12)}`;

/** It is in each language, since a browser that gets it may not be able to unpack a catalog. */
const CANNOT_RUN =
  "This browser cannot run flockd by itself. Update it, or use Safari 16.4, Chrome 91, Firefox 113 or anything newer.";
/** @param {string} tag */
const cannotRunIn = (tag) => `data-${tag}="${JSON.parse(String(webFile(`languages/${tag}.json`))).page[CANNOT_RUN]}"`;

/**
 * The server's own front page, with another head and another end.
 * @param {{ policy: string, head: string[], end?: string[] }} parts `policy` says where it may load from
 */
function page({ policy, head, end = [] }) {
  const lines = [
    `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; worker-src 'self' blob:; ${policy}">`,
    `<meta name="flockd-languages" content="${languages.join(" ")}">`,
    ...head,
  ];
  return String(webFile("index.html"))
    .replace(/ *<(meta name="flockd-|link |script ).*\n/g, "")
    .replace("  </head>", () => `${lines.join("\n")}\n</head>`)
    .replace("<p>…", `<p ${languages.map(cannotRunIn).join(" ")}>…`)
    .replace("  </body>", () => `${end.join("\n")}\n</body>`);
}

/** @param {string} source */
const allowed = (source) => `'sha256-${digest([source], "base64")}'`;

const frontPage = page({
  policy: "script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self' data: blob:; connect-src 'self'",
  head: [
    `<meta name="flockd-files" content="${files}">`,
    '<link rel="icon" href="icon.svg" type="image/svg+xml">',
    `<link rel="preload" href="${files}/engine.wasm.packed" as="fetch" crossorigin>`,
    `<link rel="stylesheet" href="${files}/page.css">`,
    `<script defer src="${files}/old-browser.js"></script>`,
    `<script defer src="${files}/page.js"></script>`,
  ],
});

/** It may load nothing at all. */
const blankPage = page({
  policy: `script-src ${allowed(oldBrowser)} ${allowed(script)} 'wasm-unsafe-eval'; style-src ${allowed(style)}; img-src data: blob:`,
  head: [
    '<meta name="flockd-world" content="">',
    `<link rel="icon" href="data:image/svg+xml;base64,${webFile("icon.svg").toString("base64")}">`,
    `<style>${style}</style>`,
  ],
  end: [
    ...packed.map(
      ([name, bytes]) => `<script type="text/plain" data-file="${name}">${bytes.toString("base64")}</script>`,
    ),
    `<script>${oldBrowser}</script>`,
    `<script>${script}</script>`,
  ],
});

const pictures = readdirSync(join(WEB, "scenarios")).map((file) => `scenarios/${file}`);
/** @type {Record<string, string | Buffer>} */
const site = {
  "index.html": frontPage,
  [`${files}/page.js`]: script,
  [`${files}/page.css`]: style,
  [`${files}/old-browser.js`]: oldBrowser,
  ...Object.fromEntries(packed.map(([name, bytes]) => [`${files}/${name}.packed`, bytes])),
  "flockd.html": blankPage,
  ...Object.fromEntries(["icon.svg", ...pictures].map((name) => [name, webFile(name)])),
  ...manual(),
  "LICENSE-DejaVu.txt": readFileSync(join(FONTS, "LICENSE")),
};
const kept = { version: digest(Object.values(site)).slice(0, 12), files: Object.keys(site) };
const offline = String(readFileSync(new URL("offline.js", import.meta.url)));
site["offline.js"] = offline.replace('{ version: "", files: [] }', JSON.stringify(kept));

mkdirSync(folder, { recursive: true });
for (const old of readdirSync(folder).filter((name) => /^files-[0-9a-f]{12}$/.test(name)))
  rmSync(join(folder, old), { recursive: true });
for (const [name, contents] of Object.entries(site)) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), contents);
}
