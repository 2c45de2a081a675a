const en = {
  close: "Close widget",
  inspect: "Inspect widget",
  resume: "Resume",
  suspended: "This widget is suspended.",
  noRenderer: (type: string) => `This page cannot draw a widget of the type “${type}”.`,
  rendererFailed: (reason: string) => `This widget could not be drawn: ${reason}`,
  types: { table: "Table", chart: "Chart", form: "Form", diff: "Changes", file: "File", progress: "Progress" },
  filter: "Filter rows",
  rows: (shown: string, all: string) =>
    shown === all ? `${all} ${all === "1" ? "row" : "rows"}` : `${shown} of ${all} rows`,
  selected: (count: string) => `${count} selected`,
  selectRow: (row: number) => `Select row ${row}`,
  selectAll: "Select the rows shown",
  tooManySelected: (limit: string) => `At most ${limit} rows can be selected.`,
  noRows: "No rows",
  exportCsv: "Export CSV",
  reload: "Reload from file",
  showData: "Data",
  series: "Series",
  submit: "Submit",
  submitted: "Submitted",
  add: "Add",
  remove: "Remove",
  choose: "Choose…",
  chooseAtLeast: (count: number) => `Choose at least ${count}.`,
  notJson: "This is not valid JSON.",
  wrongPattern: "This does not have the form that is asked for.",
  open: "Open",
  download: "Download",
  truncated: "Part of this is left out.",
  output: "Output",
  exitCode: (code: number) => `Exit code ${code}`,
  status: { pending: "Pending", running: "Running", done: "Done", failed: "Failed" },
};

export type Words = typeof en;

const zh: Words = {
  close: "关闭组件",
  inspect: "检查组件",
  resume: "恢复",
  suspended: "此组件已暂停。",
  noRenderer: (type) => `此页面无法显示“${type}”类型的组件。`,
  rendererFailed: (reason) => `无法显示此组件：${reason}`,
  types: { table: "表格", chart: "图表", form: "表单", diff: "改动", file: "文件", progress: "进度" },
  filter: "筛选行",
  rows: (shown, all) => (shown === all ? `${all} 行` : `${shown} 行，共 ${all} 行`),
  selected: (count) => `已选 ${count} 行`,
  selectRow: (row) => `选择第 ${row} 行`,
  selectAll: "选择显示的所有行",
  tooManySelected: (limit) => `最多可选择 ${limit} 行。`,
  noRows: "没有数据",
  exportCsv: "导出 CSV",
  reload: "从文件重新加载",
  showData: "数据",
  series: "数据系列",
  submit: "提交",
  submitted: "已提交",
  add: "添加",
  remove: "移除",
  choose: "请选择…",
  chooseAtLeast: (count) => `请至少选择 ${count} 项。`,
  notJson: "这不是有效的 JSON。",
  wrongPattern: "格式不符合要求。",
  open: "打开",
  download: "下载",
  truncated: "部分内容已省略。",
  output: "输出",
  exitCode: (code) => `退出码 ${code}`,
  status: { pending: "等待中", running: "运行中", done: "已完成", failed: "失败" },
};

/** The words in the language of the nearest `lang`, also beyond shadow roots. */
export function wordsFor(element: Element): Words {
  const lang = element.closest("[lang]")?.getAttribute("lang");
  const root = element.getRootNode();
  if (lang == null && root instanceof ShadowRoot) return wordsFor(root.host);
  return lang?.toLowerCase().startsWith("zh") ? zh : en;
}
