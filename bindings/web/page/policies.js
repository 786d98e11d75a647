// The policies that ship with the games. Each is fetched when it is first needed.

/** @import { Game, LoadedFile } from "./types.js" */

/** @type {Map<string, LoadedFile>} */
const fetched = new Map();

/**
 * Whether the agent plays by a policy, and names no file of its own.
 * @param {string} agent
 */
export function needsPolicy(agent) {
  return agent === "trained" || agent === "search";
}

/** @param {Game} game */
export async function shippedPolicy(game) {
  const name = `${game.versionedName}.safetensors`;
  const file = fetched.get(name) ?? { name, bytes: await fetchPolicy(name) };
  fetched.set(name, file);
  return file;
}

/** @param {string} name */
async function fetchPolicy(name) {
  try {
    const response = await fetch(new URL(`policies/${name}`, import.meta.url));
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  } catch (cause) {
    throw new Error(`can't fetch the policy ${name}: ${/** @type {Error} */ (cause).message}`);
  }
}
