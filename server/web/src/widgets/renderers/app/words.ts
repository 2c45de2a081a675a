const en = {
  view: "Interactive view",
  modes: { inline: "Back to the conversation", fullscreen: "Full screen", pip: "Picture in picture" },
  awaitingApproval: (tool: string) => `The view’s call of ${tool} is waiting for your approval.`,
  askMessage: "The view wants to send this message as you:",
  askLink: (host: string) => `The view wants to open a page on ${host}:`,
  askDownload: "The view wants to save to your device:",
  send: "Send",
  open: "Open",
  save: "Save",
  decline: "Decline",
  file: (name: string, bytes: number) => `${name} (${bytes.toLocaleString("en")} bytes)`,
  blocked: (addresses: string) => `The view was kept from ${addresses}, which it has not declared.`,
  scriptError: (message: string) => `Its script failed: ${message}`,
  unreachable: (origin: string) =>
    `Its view could not be loaded from ${origin}. Behind a proxy, set ARENA_VIEW_ORIGIN.`,
  silent: (seconds: number) => `Its view did not complete the handshake within ${seconds} seconds.`,
  left: "Its view left its page.",
  flooded: "Its view sent too many messages.",
};

export type AppWords = typeof en;

const zh: AppWords = {
  view: "交互视图",
  modes: { inline: "返回对话", fullscreen: "全屏", pip: "画中画" },
  awaitingApproval: (tool) => `视图对 ${tool} 的调用正在等待你的批准。`,
  askMessage: "视图想以你的名义发送这条消息：",
  askLink: (host) => `视图想打开 ${host} 上的页面：`,
  askDownload: "视图想把以下文件保存到你的设备：",
  send: "发送",
  open: "打开",
  save: "保存",
  decline: "拒绝",
  file: (name, bytes) => `${name}（${bytes.toLocaleString("zh")} 字节）`,
  blocked: (addresses) => `已阻止视图访问未声明的地址 ${addresses}。`,
  scriptError: (message) => `其脚本出错：${message}`,
  unreachable: (origin) => `无法从 ${origin} 加载视图。使用代理时，请设置 ARENA_VIEW_ORIGIN。`,
  silent: (seconds) => `视图未在 ${seconds} 秒内完成握手。`,
  left: "视图离开了自己的页面。",
  flooded: "视图发送的消息过多。",
};

/** The nearest `lang`, also beyond shadow roots. */
export function languageOf(element: Element): string {
  const root = element.getRootNode();
  const own = element.closest("[lang]")?.getAttribute("lang");
  return own || (root instanceof ShadowRoot ? languageOf(root.host) : "en");
}

export function appWordsFor(element: Element): AppWords {
  return languageOf(element).toLowerCase().startsWith("zh") ? zh : en;
}
