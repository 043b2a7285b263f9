// Builds programs for the tests, and runs the built sizediff on them.

import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const kRepository = fileURLToPath(new URL("../..", import.meta.url));
const kProgram = resolve(process.env.SIZEDIFF ?? join(kRepository, "build/sizediff"));
const kFolder = mkdtempSync(join(tmpdir(), "sizediff-page-"));
process.on("exit", () => rmSync(kFolder, { recursive: true }));

/** @param {string[]} args */
function makeFixtures(...args) {
  execFileSync("make", ["-s", "-j2", "-C", join(kRepository, "fixtures"), ...args]);
}

/**
 * One build of the fixture.
 * @param {string[]} settings As fixtures/Makefile takes them.
 */
export function fixture(...settings) {
  const out = mkdtempSync(join(kFolder, "fixture"));
  makeFixtures("program", `OUT=${out}`, ...settings);
  return join(out, "program.elf");
}

let hasDemo = false;

/** The old and the new build of the demo. */
export function demo() {
  const out = join(dirname(kProgram), "demo");
  if (!hasDemo) makeFixtures(`OUT=${out}`);
  hasDemo = true;
  return [join(out, "op_selective.elf"), join(out, "dtype_selective.elf")];
}

/**
 * @param {string} name
 * @param {string} contents
 */
export function write(name, contents) {
  const path = join(kFolder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, contents);
  return path;
}

/**
 * Makes NAME.tgz.
 * @param {string} name
 * @param {Record<string, string>} files For each path in it, the file to put there.
 */
export function pack(name, files) {
  const folder = mkdtempSync(join(kFolder, "package"));
  for (const [path, source] of Object.entries(files)) cpSync(source, join(folder, path));
  const packed = join(kFolder, `${name}.tgz`);
  execFileSync("tar", ["czf", packed, "-C", folder, "."]);
  return packed;
}

/**
 * Links NAME.elf, with NAME.map, from assembly for the host. A failed link leaves the map alone.
 * @param {string} name
 * @param {string} assembly
 * @param {string[]} flags
 */
export function link(name, assembly, flags = []) {
  const source = write(`${name}.s`, `.text\n.globl _start\n_start: nop\n${assembly}\n`);
  const stem = source.slice(0, -2);
  execFileSync("cc", ["-c", source, "-o", `${stem}.o`]);
  spawnSync("ld", [`${stem}.o`, "-o", `${stem}.elf`, `-Map=${stem}.map`, ...flags]);
  return `${stem}.elf`;
}

/**
 * Compiles and links NAME/app.elf, with its map, for the host.
 * @param {string} name
 * @param {Record<string, string>} sources C or C++, by the names of their files.
 * @param {string[]} flags
 */
export function compile(name, sources, flags = []) {
  const objects = Object.entries(sources).map(([file, text]) => {
    const source = write(`${name}/${file}`, text);
    execFileSync("cc", ["-O0", "-g", "-c", source, "-o", `${source}.o`]);
    return `${source}.o`;
  });
  const stem = join(kFolder, name, "app");
  execFileSync("cc", [...objects, "-o", `${stem}.elf`, `-Wl,-Map=${stem}.map`, ...flags]);
  return `${stem}.elf`;
}

/**
 * Links NAME/app.elf with a constant `table`, a variable `state` and a zeroed `arena` of these
 * sizes. Where they do not fit, there is the map alone.
 * @param {string} name
 * @param {{table?: number, state?: number, arena?: number, flash?: string, ram?: number}} sizes
 */
export function firmware(name, sizes) {
  const { table = 1000, state = 100, arena = 500, flash = "FLASH", ram = 8192 } = sizes;
  const script = write(
    `${name}/app.ld`,
    `MEMORY { ${flash} (rx) : ORIGIN = 0x10000, LENGTH = 8192  RAM (rw) : ORIGIN = 0x20000, LENGTH = ${ram} }
     SECTIONS { .rodata : { *(.rodata) } > ${flash} .data : { *(.data) } > RAM AT> ${flash}
                .bss (NOLOAD) : { *(.bss) } > RAM /DISCARD/ : { *(*) } }`,
  );
  const assembly =
    constant("table", table) +
    constant("state", state).replace(".rodata", ".data") +
    constant("arena", arena).replace(".rodata", ".bss").replace(", 1, 1", ", 1, 0");
  const elf = link(`${name}/app`, assembly, ["-T", script, "-e", "table"]);
  return existsSync(elf) ? elf : elf.replace(/elf$/, "map");
}

/**
 * Assembly for a constant of `size` bytes.
 * @param {string} name
 * @param {number} size
 */
export function constant(name, size) {
  const quoted = JSON.stringify(name);
  return `.section .rodata\n.globl ${quoted}\n.type ${quoted}, %object\n${quoted}: .fill ${size}, 1, 1\n.size ${quoted}, ${size}\n`;
}

/**
 * What sizediff prints. A breached budget is no failure here.
 * @param {string[]} args
 */
export function sizediff(...args) {
  const { status, stdout, stderr, error } = spawnSync(kProgram, args, {
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  if (status !== 0 && status !== 1)
    throw new Error(`sizediff ${args.join(" ")}: ${error ?? stderr}`);
  return stdout;
}

/** @type {Map<string, string>} What has been asked before. */
const answers = new Map();

/**
 * @param {string[]} args
 * @param {() => string} answer
 */
function once(args, answer) {
  const key = JSON.stringify(args);
  const text = answers.get(key) ?? answer();
  answers.set(key, text);
  return text;
}

/**
 * @param {string[]} args
 * @returns {any}
 */
export function jsonOf(...args) {
  return JSON.parse(once(["json", ...args], () => sizediff(...args, "--format", "json")));
}

/**
 * The address of the HTML report.
 * @param {string[]} args
 */
export function pageOf(...args) {
  return once(["html", ...args], () => {
    const path = join(kFolder, `report${answers.size}.html`);
    sizediff(...args, "-o", path);
    return pathToFileURL(path).href;
  });
}
