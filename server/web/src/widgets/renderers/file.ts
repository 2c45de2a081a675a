import { el, fill, icon, iconButton, save } from "../dom.js";
import type { Renderer } from "../renderer.js";
import { wordsFor } from "../words.js";

function sizeText(bytes: number): string {
  const scale = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** scale).toFixed(1))} ${["B", "KB", "MB", "GB"][scale]}`;
}

export const renderFile: Renderer = (container, { props }, api) => {
  const words = wordsFor(container);
  const path = String(props.path);
  const name = String(props.name ?? path);
  const download = () => api.attempt(api.session.download(path, api.signal).then((blob) => save(name, blob)));
  // A page that has a viewer prevents the default. Elsewhere the file is saved.
  const open = () => api.emit("arena-open-file", { path }) && download();
  const facts = [props.mimeType, typeof props.size === "number" && sizeText(props.size)].filter(Boolean).join(" · ");
  fill(
    container,
    el(
      "div",
      "padded row",
      icon("file"),
      el("div", "grow", el("div", "", name), el("div", "muted", facts)),
      el("button", { type: "button", onclick: open }, words.open),
      iconButton("download", words.download, download),
    ),
  );
};
