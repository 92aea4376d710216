// Compiles the package into dist/.
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import process from "node:process";
import { buildSync } from "esbuild";

rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });

// The polling thread's code ships as a string. A file of its own would be left behind by the
// bundlers of the applications that use this package.
const [thread] = buildSync({
  entryPoints: ["dist/thread/main.js"],
  bundle: true,
  platform: "node",
  format: "cjs",
  write: false,
}).outputFiles;
writeFileSync("dist/worker/thread-source.js", `export default ${JSON.stringify(thread.text)};\n`);
rmSync("dist/thread", { recursive: true });
