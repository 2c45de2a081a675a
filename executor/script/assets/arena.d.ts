// What a script in an Arena tools folder can use. Editors read this file; Arena does not.

declare namespace Arena {
  /** A JSON Schema. */
  type Schema = { readonly [keyword: string]: unknown };

  /** What a tool's file exports as `descriptor`. */
  interface Descriptor {
    /** By default the file's name, without its extension. */
    name?: string;
    /** Tells the model what the tool does and when to use it. */
    description?: string;
    /** Arguments are checked against this before the function runs. */
    parameters?: Schema;
    /** The result's data is checked against this. */
    returns?: Schema;
    hints?: {
      /** It changes nothing, so its calls may overlap. */
      readOnly?: boolean;
      /** It may delete or overwrite what it did not create. */
      destructive?: boolean;
      /** Only widgets and the host can call it. */
      widgetOnly?: boolean;
      /** The argument that holds the path of a file that it writes. */
      writesFile?: string;
    };
    widgets?: WidgetType[];
  }

  /** A kind of widget that only this tool may show. */
  interface WidgetType {
    name: string;
    description?: string;
    props?: Schema;
    state?: Schema;
    /** The tools that its view may call. */
    tools?: string[];
    /** HTML, drawn in a sandboxed frame. Its scripts have a global `arena` of the type `Arena.View`. */
    view?: string;
    viewOptions?: {
      connectDomains?: string[];
      resourceDomains?: string[];
      frameDomains?: string[];
      baseUriDomains?: string[];
      permissions?: ("camera" | "microphone" | "geolocation" | "clipboardWrite")[];
      displayModes?: ("inline" | "fullscreen" | "pip")[];
      prefersBorder?: boolean;
    };
  }

  /** The global `arena` inside a view. */
  interface View<Props = any, State = any> {
    readonly props: Props | undefined;
    readonly state: State | null;
    /** Calls the listener with the props, and again at each update. Returns a function that stops that. */
    onProps(listener: (props: Props, state: State | null) => void): () => void;
    /** Calls one of the type's `tools`. */
    callTool<T = any>(name: string, args?: object): Promise<T>;
    /** Replaces the view's own state, which outlasts a reload and which no model sees. */
    setState(state: State): Promise<void>;
    /** Tells the model something with its next step. Null takes it back. */
    setContext(context: unknown): Promise<void>;
  }

  const made: unique symbol;
  /** Text or a widget. Return one, or an array of them and strings. */
  interface Block {
    readonly [made]: "block";
  }
  interface Result {
    readonly [made]: "result";
  }
  type Content = Block | string | (Block | string | false | null | undefined)[];

  interface Question {
    id: string;
    question: string;
    options: { id: string; label: string; description?: string }[];
    /** Whether the user may type an answer. By default they may. */
    allowCustomResponse?: boolean;
  }
  interface Answers {
    answers: { questionId: string; optionId?: string; customResponse?: string }[];
    /** Nobody answered. */
    skipped: boolean;
  }

  /** What a failed call rejects with. */
  interface ToolError extends Error {
    /** Such as "denied", "validation", "unknown_tool" or "timeout". */
    code: string;
    /** What the tool returned in spite of failing, or null. */
    data: any;
  }
}

/** Every tool, by name. A call gives the result's data, or its text if it has none. */
declare const tools: { readonly [name: string]: <T = any>(args?: object) => Promise<T> };

declare const arena: {
  text(text: string, format?: "plain" | "markdown" | "html"): Arena.Block;
  /** A new id mounts a widget, and a known id updates it. */
  widget(id: string, type: string, props?: object, state?: object): Arena.Block;
  /** Data for models and programs, with content for people. */
  result(parts: { data?: unknown; content?: Arena.Content }): Arena.Result;
  progress(report: { done?: number; total?: number; message?: string }): void;
  ask(questions: Arena.Question[]): Promise<Arena.Answers>;
};

/** Its newest output comes with an error. */
declare const console: Record<"log" | "info" | "warn" | "error" | "debug", (...values: unknown[]) => void>;
declare function setTimeout<A extends unknown[]>(callback: (...args: A) => void, milliseconds?: number, ...args: A): number;
declare function clearTimeout(id: number | undefined): void;

declare module "*.html" {
  const text: string;
  export default text;
}
