import { Component, type ComponentChildren, type ComponentType, type FunctionComponent } from "preact";
import { useLoad } from "./hooks.js";
import { ErrorNote, Loading } from "./notes.js";

/** Renders the view again only when a prop changes. If it throws, the error takes its place and the rest goes on. */
export function memo<P extends object>(View: FunctionComponent<P>): ComponentType<P> {
  return class extends Component<P, { error?: unknown }> {
    static override getDerivedStateFromError = (error: unknown) => ({ error });

    override shouldComponentUpdate(next: P, { error }: { error?: unknown }): boolean {
      const props: P = this.props;
      return (
        error !== this.state.error || (Object.keys(next) as Array<keyof P>).some((key) => next[key] !== props[key])
      );
    }

    render(props: P): ComponentChildren {
      return this.state.error ? <ErrorNote error={this.state.error} /> : <View {...props} />;
    }
  };
}

/** A view whose code is fetched when it is first shown. */
export function lazy<P extends object>(load: () => Promise<FunctionComponent<P>>): FunctionComponent<P> {
  let View: FunctionComponent<P> | undefined;
  return (props) => {
    const { error } = useLoad(load, async () => {
      View = await load();
    });
    if (View) return <View {...props} />;
    // A browser remembers a failed import until the page is loaded again.
    return error ? <ErrorNote error={error} onRetry={() => location.reload()} /> : <Loading />;
  };
}
