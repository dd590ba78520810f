import http from "node:http";
import { parseHTML } from "linkedom";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";
import { KEY, looping, openBrowser, startUi } from "../views/support.ts";

export const project = (more = {}) =>
  tempFolder({
    ".hindcast/config.yaml": "",
    "logs/stuck.json": looping(),
    "logs/fine.json": conversation(`All done, with ${KEY}`),
    "private/other.json": conversation("A confidential reply"),
    ...more,
  });

/** Unlike `fetch`, this can set any header. */
export function ask(ui, path, { method = "GET", headers = {}, body = undefined } = {}) {
  return new Promise((resolve, reject) => {
    const answered = async (response) => {
      const text = (await Array.fromAsync(response.setEncoding("utf8"))).join("");
      resolve({ status: response.statusCode, headers: response.headers, text });
    };
    http.request(ui.at(path), { method, headers, agent: false }, answered).on("error", reject).end(body);
  });
}

export async function mainOf(ui, path) {
  return parseHTML((await ask(ui, path)).text).document.querySelector("main");
}

export async function textOf(ui, path) {
  return (await ask(ui, path)).text.replace(/^[^]*<main/, "<").replace(/<[^>]+>/g, " ").replace(/\s+/g, " ");
}

/** The real `ui` command, open in Chromium. */
export async function browse(args, cwd, options = {}) {
  await using stack = new AsyncDisposableStack();
  const ui = stack.use(await startUi(args, cwd));
  const { page, problems } = stack.use(await openBrowser(options));
  page.setDefaultTimeout(90_000);
  const held = stack.move();
  return {
    ui,
    page,
    problems,
    open: (path) => page.goto(ui.at(path)),
    panel: (text) => page.locator("#step", { hasText: text }).waitFor(),
    pressAndLoad: (key) => Promise.all([page.waitForEvent("load"), page.keyboard.press(key)]),
    /** Presses the key that leads to a field, and types there. */
    async typeAfter(key, text) {
      await page.keyboard.press(key);
      await page.locator("input:focus").waitFor();
      await page.keyboard.type(text);
    },
    [Symbol.asyncDispose]: () => held.disposeAsync(),
  };
}
