import type { Tone } from "../spans.ts";

/** After Okabe and Ito, so that the colour-blind can tell them apart; each shows on white and on black. */
export const PALETTE = ["#3b8ed0", "#e69f00", "#cc79a7", "#009e73", "#8a919c", "#56b4e9"];

export const TONE_COLOURS: Record<Tone, string> = {
  good: "#009e73",
  warn: "#e69f00",
  bad: "#e0561b",
  accent: "#9b6ee0",
  muted: "#8a919c",
  strong: "currentColor",
  code: PALETTE[0],
};

const ROLE_COLOURS = new Map([
  ["system", "#8a919c"],
  ["user", "#cc79a7"],
  ["assistant", PALETTE[0]],
  ["tool", "#3b8ed059"],
  ["span", "#009e73"],
]);

/** A role has the same colour everywhere; any other group takes its turn in the palette. */
export function colourOfGroup(name: string, position = 0): string {
  return ROLE_COLOURS.get(name) ?? PALETTE[position % PALETTE.length];
}

const { good, warn, bad, accent, muted, code } = TONE_COLOURS;

/** Every colour is mixed from the host's text colour, so a view follows any theme without knowing it. */
export const VIEW_STYLE = `
.hc{--line:color-mix(in srgb,currentColor 13%,transparent);--wash:color-mix(in srgb,currentColor 4%,transparent);
--mono:ui-monospace,SFMono-Regular,Menlo,Consolas,"DejaVu Sans Mono",monospace;--tone:${code};
font:14px/1.5 system-ui,-apple-system,"Segoe UI",sans-serif;max-width:1000px;container-type:inline-size;
overflow-wrap:anywhere;text-align:left}
.hc *{box-sizing:border-box}
.hc.hc :is(p,h2,h3,ul,dl,dd,pre,figure,table){margin:0}
.hc.hc,.hc .hc-stack{display:grid;grid-template-columns:minmax(0,1fr);gap:14px;align-content:start}
.hc.hc{margin:0}
.hc.hc h2{font-size:17px;line-height:1.3;font-weight:650;letter-spacing:-.01em}
.hc.hc h2:not(:first-child){margin-top:14px}
.hc.hc h2+p:not(.hc-callout){margin-top:-9px}.hc.hc p:not(.hc-callout)+:is(pre,ul,.hc-facts){margin-top:-8px}
.hc.hc .hc-stack>p:not(.hc-callout)+pre{margin-top:-4px}.hc.hc>:not(figure,h2)+figure{margin-top:6px}
.hc.hc hr{border:0;border-top:1px solid var(--line);margin:16px 0;width:100%}
.hc h2>span:has(+small){margin-right:6px}
.hc h2 small{display:inline-block;font-size:13px;letter-spacing:0;white-space:pre-wrap}
.hc .hc-stack h2{font-size:14px}
.hc .hc-good{--tone:${good}}.hc .hc-warn{--tone:${warn}}.hc .hc-bad{--tone:${bad}}
.hc .hc-accent{--tone:${accent}}.hc .hc-muted{--tone:${muted}}
.hc span:is(.hc-good,.hc-bad,.hc-accent),.hc.hc a[href]:not(.hc-line){color:color-mix(in oklab,var(--tone) 78%,currentColor)}
.hc span.hc-warn{color:color-mix(in oklab,var(--tone) 66%,currentColor)}
.hc span.hc-muted,.hc :is(dt,th,small){color:color-mix(in srgb,currentColor 66%,transparent)}
.hc .hc-strong:not(.hc-callout){font-weight:600}
.hc.hc :is(.hc-code,code){font:.92em var(--mono);color:inherit;background:none;padding:0}
.hc.hc table:has(.hc-prose){width:100%}.hc.hc table:has(.hc-prose) td:not(.hc-prose){width:1%}
.hc.hc a[href]:not(.hc-line){--tone:${code};text-decoration:none}.hc.hc a[href]:not(.hc-line):hover{text-decoration:underline}
.hc.hc samp{font:inherit}
.hc small{font-size:12px;font-weight:400}
.hc.hc .hc-callout{padding:10px 14px;border-left:3px solid var(--tone);border-radius:0 6px 6px 0;font-size:15px;
background:color-mix(in srgb,var(--tone) 10%,transparent)}
.hc .hc-figures{display:flex;flex-wrap:wrap;gap:10px 32px}
.hc.hc :is(dt,dd){float:none;width:auto;padding:0;font-weight:400}
.hc .hc-figures dt{font-size:12px}
.hc.hc .hc-figures dd{font-size:20px;line-height:1.25;font-weight:600;letter-spacing:-.01em}
.hc .hc-facts{display:grid;grid-template-columns:fit-content(35%) minmax(0,1fr);gap:3px 18px}
.hc.hc ul{padding-left:18px}
.hc.hc .hc-tree{list-style:none;padding:0;white-space:pre-wrap}
.hc.hc .hc-tree .hc-tree{margin-left:6px;padding-left:14px;border-left:1px solid var(--line)}
.hc.hc pre{font:12.5px/1.5 var(--mono);white-space:pre-wrap;padding:8px 12px;border-radius:6px;color:inherit;
background:var(--wash);max-height:32em;overflow:auto}
.hc .hc-scroll{overflow-x:auto}
.hc.hc table{border-collapse:collapse;table-layout:auto;font-size:13px;color:inherit;min-width:min(100%,560px);
font-variant-numeric:tabular-nums}
.hc.hc tbody tr:nth-child(n){background:none}.hc.hc tbody tr:hover{background:var(--wash)}
.hc.hc thead{border:0}
.hc.hc :is(th,td){padding:5px 16px 5px 0;text-align:left;vertical-align:baseline;overflow-wrap:normal;max-width:none;
border:0;border-bottom:1px solid var(--line)}
.hc.hc :is(th,td):last-child{padding-right:0}
.hc.hc th{font-size:12px;font-weight:500;white-space:nowrap}
.hc.hc :is(th,td).hc-right{text-align:right;white-space:nowrap}.hc.hc td.hc-keep{white-space:nowrap}
.hc.hc td.hc-prose{overflow-wrap:anywhere;min-width:15em}
.hc.hc table:has(.hc-cut){width:100%}
.hc.hc td.hc-cut{max-width:0;width:45%;min-width:11em;overflow:hidden;text-overflow:ellipsis;white-space:nowrap}
.hc .hc-metered{display:inline-block;min-width:3.6em;text-align:right}
.hc .hc-meter{display:inline-block;width:64px;height:7px;margin-left:8px;border-radius:2px;
background:linear-gradient(90deg,var(--tone) var(--share),var(--line) 0)}
.hc summary{cursor:pointer;display:list-item}
.hc details>.hc-stack{padding:10px 0 4px 16px}
.hc .hc-columns{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(100%,230px),1fr));gap:14px 24px}
.hc .hc-columns>.hc-stack{gap:8px}
.hc .hc-histograms{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(45%,200px),1fr));gap:14px 24px}
.hc figcaption{display:flex;flex-wrap:wrap;gap:0 14px;align-items:baseline;font-size:13px}
.hc .hc-histogram figcaption{flex-direction:column}
.hc figcaption b{font-weight:600}
.hc figcaption i{font-style:normal;margin-right:4px}
.hc.hc svg{display:block;max-width:100%;height:auto;overflow:visible;font-size:11.5px;font-variant-numeric:tabular-nums}
.hc figure:not(.hc-histogram,.hc-own) svg{width:100%}.hc.hc .hc-ramp i{margin:0}
.hc.hc figcaption svg{display:inline;vertical-align:middle}.hc figcaption [class$=-swatch]{margin-right:14px}
.hc svg a[*|href]:hover{opacity:.6}
.hc .hc-steps{border-top:1px solid var(--line)}
.hc-cell .hc-long{max-height:460px;overflow:auto;padding-bottom:36px;
mask-image:linear-gradient(#000 calc(100% - 40px),#0003)}
.hc .hc-wide:has(svg){display:block!important}.hc.hc .hc-wide:has(svg)~.hc-picture{display:none}
.hc .hc-step{border-bottom:1px solid var(--line);font-size:13px}
.hc .hc-line{display:grid;grid-template-columns:3.2em 11.5em minmax(0,1fr) auto;gap:0 10px;padding:4px 8px 4px 0;
align-items:baseline}
.hc.hc .hc-step>summary{display:block}
.hc a.hc-line:hover,.hc .hc-step>summary:hover,.hc .hc-step[open]>summary{background:var(--wash)}
.hc .hc-step:has(+.hc-step>.hc-result){border-bottom:0}.hc .hc-line.hc-result{padding-top:0}
.hc .hc-result>b{font-weight:400;opacity:.75}.hc .hc-line.hc-result>b:before{content:"↳";background:none;height:auto}
.hc.hc .hc-agent{padding:8px 8px 3px calc(3.2em + 10px + var(--depth)*12px);font-size:13px;white-space:nowrap;
overflow:hidden;text-overflow:ellipsis;border-bottom:1px solid var(--line)}
@supports selector(::details-content){.hc .hc-all{display:block!important}}
.hc.hc .hc-all>summary{width:fit-content;margin:0 0 3px auto;font-size:12px;opacity:.7}
.hc .hc-all[open]+.hc-steps .hc-step::details-content{content-visibility:visible}
.hc .hc-call{border:1px solid var(--line);border-radius:7px}
.hc.hc .hc-call>.hc-stack{gap:8px;padding:7px 10px 10px;scroll-margin-top:30vh}
.hc .hc-call>*+*{border-top:1px solid var(--line)}
.hc.hc .hc-markdown{display:grid;grid-template-columns:minmax(0,1fr);gap:8px;font-size:14px}
.hc.hc .hc-markdown :is(ol,blockquote,hr){margin:0}.hc.hc .hc-markdown ol{padding-left:24px}
.hc.hc .hc-markdown p+:is(pre,ul):nth-child(n){margin-top:0}.hc.hc .hc-markdown table{min-width:0}
.hc.hc .hc-markdown blockquote{padding:0 0 0 12px;border-left:3px solid var(--line)}
.hc.hc .hc-markdown code{background:var(--wash);padding:1px 4px;border-radius:4px}
.hc .hc-verbatim{white-space:pre-wrap}.hc .hc-cut-note{font-style:italic}
.hc.hc .hc-edit{padding:6px 0}.hc .hc-edit del{--tone:${bad}}.hc .hc-edit ins{--tone:${good}}
.hc .hc-edit samp>*{display:block;padding:0 12px 0 calc(12px + 2ch);text-decoration:none}
.hc .hc-edit i{font-style:normal;user-select:none;opacity:.7;margin-left:-2ch}
.hc .hc-edit :is(ins,del),.hc .hc-changed{background:color-mix(in srgb,var(--tone) 13%,transparent)}
.hc .hc-edit b{font-weight:400;border-radius:2px;background:color-mix(in srgb,var(--tone) 30%,transparent)}
:is(.hc,.hc-source) [class^=hljs-]{color:color-mix(in oklab,var(--ink,currentColor) 62%,currentColor)}
:is(.hc,.hc-source) :is(.hljs-keyword,.hljs-literal,.hljs-name,.hljs-meta){--ink:${accent}}
:is(.hc,.hc-source) :is(.hljs-string,.hljs-regexp){--ink:${good}}:is(.hc,.hc-source) :is(.hljs-number,.hljs-built_in,.hljs-type){--ink:${bad}}
:is(.hc,.hc-source) :is(.hljs-attr,.hljs-title,.hljs-variable,.hljs-section,.hljs-attribute){--ink:${code}}
:is(.hc,.hc-source) .hljs-comment{opacity:.62}
.hc .hc-pair{display:grid;grid-template-columns:repeat(2,minmax(0,1fr))}
.hc .hc-pair>*+*{border-left:1px solid var(--line)}.hc .hc-pair .hc-step{border:0}
.hc.hc .hc-pair>div>.hc-stack{gap:8px;padding:8px 10px 14px}.hc.hc .hc-titles>p{padding:5px 10px}
.hc .hc-titles{border-bottom:1px solid var(--line)}
.hc .hc-absent{background:repeating-linear-gradient(135deg,var(--wash) 0 5px,transparent 0 10px)}
.hc .hc-row:is(.hc-bad,.hc-warn){background:color-mix(in srgb,var(--tone) 7%,transparent)}
.hc .hc-row>summary>.hc-change,.hc .hc-row>.hc-change{display:block;padding:3px 10px 0;font-size:11px;font-weight:600;
color:color-mix(in oklab,var(--tone) 66%,currentColor)}
.hc.hc .hc-row>.hc-stack{padding:8px 10px}
.hc.hc .hc-pair .hc-line{grid-template-columns:2.4em auto minmax(0,1fr)}.hc.hc .hc-pair .hc-line>:nth-child(4){display:none}
.hc.hc .hc-pair .hc-line>p{grid-column:2/-1}
.hc .hc-line>*{overflow:hidden;text-overflow:ellipsis;white-space:nowrap}
.hc .hc-line>:first-child{text-align:right;font-variant-numeric:tabular-nums}
.hc .hc-line>b{font-weight:500;padding-left:calc(var(--depth,0)*12px)}
.hc .hc-line>b:before{content:"";display:inline-block;width:8px;height:8px;margin-right:7px;border-radius:2px;
background:var(--role)}
.hc .hc-line>p{grid-column:3/-1;white-space:normal}
.hc .hc-line:is(.hc-good,.hc-warn,.hc-bad,.hc-accent){box-shadow:inset 3px 0 var(--tone);
background:color-mix(in srgb,var(--tone) 9%,transparent)}
.hc .hc-step>.hc-stack{gap:8px;padding:8px 8px 14px calc(3.2em + 10px);scroll-margin-top:30vh}
.hc .hc-step:has(>:target),.hc .hc-call>:target,.hc .hc-pair :target{outline:2px solid ${code};outline-offset:-1px;border-radius:3px}
.hc.hc .hc-gap{padding:4px 0;font-size:12px}
.hc.hc .hc-steps>.hc-gap{text-align:center;border-bottom:1px solid var(--line)}
@container (max-width:700px){.hc .hc-drop{display:none}}
@container (max-width:600px){
.hc.hc :is(th,td){padding-right:9px}.hc.hc table{min-width:100%;font-size:12px}.hc .hc-meter{display:none}
.hc.hc td:is(.hc-prose,.hc-cut){min-width:7em}
.hc.hc table:not(.hc-stacks) td.hc-keep:not(:has(.hc-name)){max-width:10em;white-space:normal;overflow-wrap:break-word}
.hc.hc .hc-wide:has(+.hc-narrow){display:none!important}.hc .hc-narrow:has(svg){display:block!important;max-width:460px}
.hc.hc table.hc-stacks{table-layout:fixed;width:100%}
.hc.hc .hc-stacks tr{display:flex;flex-wrap:wrap;padding:6px 0;
border-bottom:1px solid var(--line)}
.hc.hc table.hc-stacks tr>:nth-child(n){width:auto;max-width:100%;padding:0 12px 0 0;border:0}
.hc.hc table.hc-stacks tr>td:is(.hc-prose,.hc-cut):nth-child(n){order:1;width:100%}
.hc .hc-figures{gap:8px 22px}
.hc .hc-line{grid-template-columns:2.4em minmax(0,1fr) auto}
.hc .hc-line>:is(:nth-child(3),p){grid-column:2/-1;order:1}
.hc.hc .hc-pair .hc-line{grid-template-columns:2em minmax(0,1fr);gap:0 6px}
.hc .hc-row>.hc-pair:has(>div>.hc-stack){grid-template-columns:minmax(0,1fr)}
.hc .hc-step>.hc-stack,.hc.hc .hc-agent{padding-left:8px}}
`.replaceAll("\n", "");
