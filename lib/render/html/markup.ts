/** HTML that is safe to insert as it is. Plain strings are always escaped. */
export class Markup {
  constructor(readonly html: string) {}
}

export type Content = Markup | string | number | false | undefined | Content[];

/** `true` writes the name alone; `false` and `undefined` leave the attribute out. */
export type Attributes = Record<string, string | number | boolean | undefined>;

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
const EMPTY_ELEMENTS = new Set(["br", "hr", "img", "input", "link", "meta"]);

export function htmlOf(content: Content): string {
  if (content instanceof Markup) return content.html;
  if (Array.isArray(content)) return content.map(htmlOf).join("");
  if (content === false || content === undefined) return "";
  return String(content).replace(/[&<>"]/g, (character) => ENTITIES[character]);
}

function isAttributes(value: Attributes | Content): value is Attributes {
  return typeof value === "object" && !Array.isArray(value) && !(value instanceof Markup);
}

/** An element, from its tag with any classes (`p.note.small`), its attributes if it has any, and its children. */
export function h(selector: string, first?: Attributes | Content, ...rest: Content[]): Markup {
  const [tag, ...classes] = selector.split(".");
  const [attributes, children] = isAttributes(first) ? [first, rest] : [{}, [first, ...rest]];
  let opening = classes.length ? `${tag} class="${classes.join(" ")}"` : tag;
  for (const [name, value] of Object.entries(attributes)) {
    if (value === true) opening += ` ${name}`;
    else if (value !== false && value !== undefined) opening += ` ${name}="${htmlOf(value)}"`;
  }
  return new Markup(EMPTY_ELEMENTS.has(tag) ? `<${opening}>` : `<${opening}>${htmlOf(children)}</${tag}>`);
}
