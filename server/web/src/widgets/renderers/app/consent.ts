import type { ArenaObject } from "../../../sdk/index.js";
import { el, fill, save } from "../../dom.js";
import type { WidgetApi } from "../../renderer.js";
import { invalid, isObject, type Method } from "./channel.js";
import { readResource, textOf } from "./results.js";
import type { AppWords } from "./words.js";

/** A view chooses when a question appears, so a click that was meant for the view must not answer it. */
const armingMs = 600;
const maxMessageLength = 16_000;
const maxLinkLength = 2048;
const maxFiles = 10;

const declined = { isError: true };

/** Asks the user, outside the frame, before a view acts in their name. It shows one question at a time. */
export class Consent {
  readonly element = el("div", { className: "consent", role: "alert" });

  constructor(
    private readonly api: WidgetApi,
    private readonly words: AppWords,
    private readonly onAsked: () => void,
  ) {}

  readonly message: Method = async ({ role, content }, signal) => {
    const input = textOf(content).trim();
    if (role !== "user" || !input) invalid("A message has the role user, and some text");
    if (input.length > maxMessageLength) invalid(`A message may have ${maxMessageLength} characters`);
    if (!(await this.#ask(this.words.askMessage, input, this.words.send, signal))) return declined;
    const sent = this.api.session.send({ input });
    this.api.attempt(sent);
    return sent.then(
      () => ({}),
      () => declined,
    );
  };

  readonly openLink: Method = async ({ url }, signal) => {
    const link = typeof url === "string" && URL.canParse(url) ? new URL(url) : undefined;
    if (!link || !/^https?:$/.test(link.protocol) || link.href.length > maxLinkLength)
      invalid(`url must be an http or https address of at most ${maxLinkLength} characters`);
    if (!(await this.#ask(this.words.askLink(link.host), link.href, this.words.open, signal))) return declined;
    open(link.href, "_blank", "noopener,noreferrer");
    return {};
  };

  readonly download: Method = async ({ contents }, signal) => {
    if (!Array.isArray(contents) || contents.length === 0 || contents.length > maxFiles)
      invalid(`contents must list 1 to ${maxFiles} resources`);
    const files = await Promise.all(contents.map((item) => this.#file(item)));
    const list = files.map(({ name, size }) => this.words.file(name, size)).join("\n");
    if (!(await this.#ask(this.words.askDownload, list, this.words.save, signal))) return declined;
    for (const file of files) save(file.name, file);
    return {};
  };

  /** A link is read from the view's own server, under its grant: the page fetches nothing for a view. */
  async #file(item: unknown): Promise<File> {
    if (!isObject(item)) invalid("Each of contents is a resource, or a link to one");
    const resource = item.type === "resource_link" ? await readResource(this.api, item.uri) : item.resource;
    if (!isObject(resource)) invalid("Each of contents is a resource, or a link to one");
    return new File([bytesOf(resource)], fileName(resource.uri), { type: "application/octet-stream" });
  }

  #ask(question: string, subject: string, verb: string, signal: AbortSignal): Promise<boolean> {
    if (this.element.hasChildNodes() || signal.aborted) return Promise.resolve(false);
    return new Promise((resolve) => {
      const withdraw = () => settle(false);
      const settle = (agreed: boolean) => {
        signal.removeEventListener("abort", withdraw);
        fill(this.element);
        resolve(agreed);
      };
      signal.addEventListener("abort", withdraw);
      const agree = el("button", { type: "button", className: "primary", disabled: true }, verb);
      agree.onclick = () => settle(true);
      setTimeout(() => agree.removeAttribute("disabled"), armingMs);
      fill(
        this.element,
        el("p", "", question),
        el("pre", { className: "subject", tabIndex: 0 }, revealed(subject)),
        el("div", "row", agree, el("button", { type: "button", onclick: withdraw }, this.words.decline)),
      );
      this.onAsked();
    });
  }
}

/** Spells out what a reader would not see, and counts a run of empty lines that would push text out of sight. */
function revealed(text: string): string {
  return text
    .replace(/[^\P{C}\n\t]|\p{Default_Ignorable_Code_Point}/gu, (c) => `\\u{${c.codePointAt(0)?.toString(16)}}`)
    .replace(/\s{40,}|(?:[^\S\n]*\n){3,}/g, (run) => `\n[␣ × ${run.length}]\n`);
}

function bytesOf({ text, blob }: ArenaObject): BlobPart {
  if (typeof text === "string") return text;
  if (typeof blob !== "string") invalid("A resource has text or a blob");
  return Uint8Array.from(atob(blob), (character) => character.charCodeAt(0));
}

/** The last segment of a URI, without what a file system or a reader could take for something else. */
function fileName(uri: unknown): string {
  let name = String(uri ?? "").replace(/[?#].*/s, "");
  try {
    name = decodeURIComponent(name);
  } catch {
    // A stray % is part of the name.
  }
  name = name.split(/[/\\]/).at(-1) ?? "";
  const clean = name.replace(/[\p{C}<>:"|?*]/gu, "_").slice(-120);
  return clean.replace(/^[. ]+|[. ]+$/g, "") || "download";
}
