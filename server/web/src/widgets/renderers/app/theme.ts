const textSizes = { xs: 0.75, sm: 0.8125, md: 0.875, lg: 1 };
const headingSizes = { xs: 0.875, sm: 1, md: 1.125, lg: 1.25, xl: 1.5, "2xl": 1.875, "3xl": 2.25 };

/**
 * The theme and the protocol's style variables, from those of the element. The probe's colour is black
 * in a light scheme. Colours keep their `light-dark()`, so they suit a view that stays light too.
 */
export function themeOf(probe: HTMLElement) {
  const style = getComputedStyle(probe);
  const own = (name: string) => style.getPropertyValue(`--${name}`).trim();
  const mix = (colour: string, percent: number) => `color-mix(in srgb, ${colour} ${percent}%, ${own("bg")})`;
  const [bg, text, muted, border] = [own("bg"), own("text"), own("muted"), own("border")];
  const status = {
    info: "light-dark(#1759b5, #8fbcf8)",
    danger: own("danger"),
    success: own("success"),
    warning: "light-dark(#805200, #f0c36a)",
  };
  const tints = (percent: number) => mapped(status, (colour) => mix(colour, percent));
  const shadow = "light-dark(#1d21241a, #00000059)";
  const groups: Record<string, Record<string, string>> = {
    "color-background": {
      ...{ primary: bg, secondary: own("surface"), tertiary: mix(text, 9), inverse: text },
      ...{ ghost: "transparent", disabled: mix(text, 5), ...tints(10) },
    },
    "color-text": {
      ...{ primary: text, secondary: muted, tertiary: mix(muted, 85), inverse: bg },
      ...{ ghost: muted, disabled: mix(muted, 55), ...status },
    },
    "color-border": {
      ...{ primary: mix(muted, 45), secondary: border, tertiary: mix(border, 60), inverse: bg },
      ...{ ghost: "transparent", disabled: mix(border, 60), ...tints(50) },
    },
    "color-ring": { primary: own("accent"), secondary: muted, inverse: bg, ...status },
    font: { sans: style.fontFamily, mono: own("mono") },
    "font-weight": { normal: "400", medium: "500", semibold: "600", bold: "700" },
    "font-text": scale(textSizes, "1.5"),
    "font-heading": scale(headingSizes, "1.25"),
    "border-radius": { xs: "2px", sm: "4px", md: "8px", lg: own("radius"), xl: "16px", full: "9999px" },
    "border-width": { regular: "1px" },
    shadow: mapped(
      { hairline: "0 0 0 1px", sm: "0 1px 2px", md: "0 4px 10px", lg: "0 10px 28px" },
      (at) => `${at} ${shadow}`,
    ),
  };
  const variables = Object.entries(groups).flatMap(([group, values]) =>
    Object.entries(values).map(([name, value]) => [`--${group}-${name}`, value]),
  );
  return {
    theme: style.color === "rgb(0, 0, 0)" ? "light" : "dark",
    styles: { variables: Object.fromEntries(variables) },
  };
}

function mapped(values: Record<string, string>, change: (value: string) => string): Record<string, string> {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, change(value)]));
}

function scale(sizes: Record<string, number>, lineHeight: string): Record<string, string> {
  return Object.fromEntries(
    Object.entries(sizes).flatMap(([name, rem]) => [
      [`${name}-size`, `${rem}rem`],
      [`${name}-line-height`, lineHeight],
    ]),
  );
}
