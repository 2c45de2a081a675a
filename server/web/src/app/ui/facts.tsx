import type { ComponentChildren } from "preact";

/** Names and their values. One without a value is left out. */
export function Facts({ facts }: { facts: Array<[name: string, value: ComponentChildren]> }) {
  return (
    <dl class="facts">
      {facts
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
