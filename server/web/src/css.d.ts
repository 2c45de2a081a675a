/** A stylesheet under src/widgets or src/app/console is bundled as its text; any other goes into the page's stylesheet. */
declare module "*.css" {
  const text: string;
  export default text;
}
