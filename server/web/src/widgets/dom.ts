type Child = Node | string | false | undefined;

/** Properties of an element, and its attributes whose names have a hyphen. */
type Settings<E> = Partial<Omit<E, "style">> & { [attribute: `${string}-${string}`]: string };

/** Makes an element. Strings become text nodes, so nothing here is ever parsed as HTML. */
export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  settings: Settings<HTMLElementTagNameMap[Tag]> | string = "",
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  const entries = typeof settings === "string" ? [["className", settings || undefined]] : Object.entries(settings);
  for (const [name = "", value] of entries) {
    if (value === undefined) continue;
    if (name.includes("-")) element.setAttribute(name, String(value));
    else Reflect.set(element, name, value);
  }
  fill(element, ...children);
  return element;
}

export function fill(parent: ParentNode, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

const sheets = new Map<string, CSSStyleSheet>();

/** Styles the shadow root that a node is in. Adopted sheets work under any content security policy. */
export function adopt(node: Node, ...styles: string[]): void {
  const root = node.getRootNode();
  if (!(root instanceof ShadowRoot)) return;
  for (const text of styles) {
    let sheet = sheets.get(text);
    if (!sheet) {
      sheet = new CSSStyleSheet();
      sheet.replaceSync(text);
      sheets.set(text, sheet);
    }
    if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
  }
}

const iconPaths = {
  close: "M6 6l12 12M18 6L6 18",
  inspect: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 11v5M12 8v.01",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  reload: "M20 5v5h-5M19.5 10A8 8 0 1 0 20 14",
  file: "M14 3H6v18h12V7zM14 3v4h4",
};

export type Icon = keyof typeof iconPaths;

export function icon(name: Icon): SVGElement {
  const namespace = "http://www.w3.org/2000/svg";
  const [svg, path] = [document.createElementNS(namespace, "svg"), document.createElementNS(namespace, "path")];
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", iconPaths[name]);
  svg.append(path);
  return svg;
}

export function iconButton(name: Icon, label: string, onclick: () => void): HTMLButtonElement {
  return el("button", { type: "button", className: "icon", title: label, ariaLabel: label, onclick }, icon(name));
}

/** Has the browser save a file. */
export function save(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function messageOf(reason: unknown): string {
  return reason instanceof Error ? reason.message : String(reason);
}

/** Takes over properties that a page set before the element was defined. */
export function upgrade(element: HTMLElement, ...names: string[]): void {
  for (const name of names.filter((name) => Object.hasOwn(element, name))) {
    const value: unknown = Reflect.get(element, name);
    Reflect.deleteProperty(element, name);
    Reflect.set(element, name, value);
  }
}
