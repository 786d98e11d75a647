// Files that come to the page, by dropping or choosing, and files that leave it.

/** @import { LoadedFile, Setup } from "./types.js" */
import * as core from "./core.js";
import { byId, make, onClick } from "./dom.js";
import { needsPolicy } from "./policies.js";
import { withGame } from "./setup.js";

// The readers of replays and levels have lower limits of their own.
const MAX_MEBIBYTES = 128;
const CHECKPOINT = "checkpoint.safetensors";
const FINAL_NETWORK = "final-network.safetensors";

/** @param {File} file */
async function load(file) {
  if (file.size > MAX_MEBIBYTES * 2 ** 20) {
    throw new Error(`${file.name} is too large; this page's limit is ${MAX_MEBIBYTES} MiB`);
  }
  return { name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) };
}

/**
 * @param {FileSystemDirectoryEntry} folder
 * @returns {Promise<File>}
 */
function checkpointIn(folder) {
  return new Promise((resolve, reject) => {
    const refuse = () => reject(new Error(`the folder ${folder.name} has no ${CHECKPOINT}`));
    /** @param {FileSystemEntry} entry */
    const read = (entry) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject);
    folder.getFile(CHECKPOINT, {}, read, () => folder.getFile(FINAL_NETWORK, {}, read, refuse));
  });
}

/** @param {DataTransfer} dropped */
async function fileIn({ files, items }) {
  if (files.length !== 1) throw new Error(`drop one file at a time, not ${files.length}`);
  const entry = [...items].find((item) => item.kind === "file")?.webkitGetAsEntry();
  if (!entry?.isDirectory) return files[0];
  return checkpointIn(/** @type {FileSystemDirectoryEntry} */ (entry));
}

/** @param {(file: Promise<LoadedFile>) => void} open */
export function onFile(open) {
  const chooser = byId("chooser", HTMLInputElement);
  onClick("open", () => chooser.click());
  chooser.addEventListener("change", () => {
    if (chooser.files?.length) open(load(chooser.files[0]));
    chooser.value = ""; // Clearing it lets the same file be chosen again.
  });

  const hint = byId("drop-hint");
  /** @param {DragEvent} event */
  const accept = (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    hint.hidden = false;
  };
  addEventListener("dragenter", accept);
  addEventListener("dragover", accept);
  hint.addEventListener("dragleave", () => {
    hint.hidden = true;
  });
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    hint.hidden = true;
    open(fileIn(event.dataTransfer).then(load));
  });
}

/**
 * The setup that shows a file, whose name says what it is.
 * @param {LoadedFile} file
 * @param {Setup} present
 * @returns {Setup}
 */
export function setupFor(file, present) {
  const { seed, agent } = present;
  if (/\.(replay|json)$/i.test(file.name)) return { ...present, mode: "watch", replay: file };
  if (/\.(safetensors|pt)$/i.test(file.name)) {
    const { game, options, playsAnyGame } = core.checkPolicy(file, present.game);
    return {
      mode: "watch",
      game,
      seed,
      options: playsAnyGame ? present.options : options,
      agent: needsPolicy(agent) ? agent : "trained",
      policy: { ...file, playsAnyGame },
    };
  }
  const game = core.checkLevel(file, present.game);
  const { levels: _, ...options } = game === present.game ? present.options : {};
  const text = new TextDecoder().decode(file.bytes);
  return { ...withGame(present, game), mode: "draw", options: { ...options, layout_text: text } };
}

/**
 * Hands a file to the browser to save.
 * @param {string} name
 * @param {BlobPart} content
 */
export function save(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
