// The form for the seed and the game's options.

/** @import { App } from "./app.js" */
/** @import { Screen } from "./screen.js" */
/** @import { Game, Options } from "./types.js" */
import { byId, make, onClick } from "./dom.js";

/** @param {Game["options"][number]} option */
function fieldFor({ name, meaning, fallback }) {
  const input = make("input", { name, placeholder: fallback, autocomplete: "off" });
  input.autocapitalize = "none";
  return make("label", {}, make("code", {}, name), input, make("small", {}, meaning));
}

/**
 * @param {App} app
 * @param {Screen} screen
 */
export function setUpSettings(app, screen) {
  const form = byId("settings", HTMLFormElement);
  const seed = byId("seed", HTMLInputElement);
  const fields = byId("options");
  const inputs = fields.getElementsByTagName("input");

  /** @param {string | undefined} level */
  const apply = (level) => {
    /** @type {Options} */
    const options = level === undefined ? {} : { layout_text: level };
    for (const { name, value } of inputs) if (value.trim()) options[name] = value.trim();
    return app.change({ seed: seed.value.trim(), options });
  };
  form.addEventListener("change", () => apply(app.setup.options.layout_text));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if ((await apply(app.setup.options.layout_text)) && app.setup.mode === "play") screen.focus();
  });
  onClick("new-seed", () => {
    seed.value = String(Math.floor(Math.random() * 1e6));
    form.requestSubmit();
  });
  onClick("remove-level", async () => {
    if (await apply(undefined)) screen.focus();
  });

  app.listeners.push(({ about: { game } }, setup) => {
    // Fields stay while the game does, so that they keep the focus.
    if (fields.dataset.game !== game.name) {
      fields.dataset.game = game.name;
      const typed = game.options.filter(({ name }) => name !== "layout_text");
      fields.replaceChildren(...typed.map(fieldFor));
    }
    for (const input of inputs) input.value = setup.options[input.name] ?? "";
    seed.value = setup.seed;
    const given = [...inputs].filter(({ value }) => value).map((i) => `${i.name}=${i.value}`);
    byId("options-given").textContent = given.join(" ");
    byId("own-level").hidden = !("layout_text" in setup.options);
    byId("settings-fields", HTMLFieldSetElement).disabled = setup.replay !== undefined;
  });
}
