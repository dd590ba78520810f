export const UI_STYLE = `
:root{--rule:light-dark(#e3e6eb,#2b2f38);--soft:light-dark(#f6f7f9,#1c1f26);--accent:light-dark(#1f6aa8,#7db8ea);
--dim:light-dark(#646b78,#9aa1ad);scroll-padding:64px 0 24px;overflow-anchor:none}
[hidden]{display:none!important}
a{color:var(--accent);text-decoration:none}
:focus-visible{outline:2px solid var(--accent);outline-offset:-1px}
mark,.matches td:last-child .hc-strong{background:light-dark(#ffe58a,#6b5400);color:inherit;border-radius:2px}

header{position:sticky;top:0;z-index:2;display:flex;align-items:center;gap:0 20px;min-height:48px;padding:0 20px;
background:var(--paper);border-bottom:1px solid var(--rule)}
header>b{font-size:15px;letter-spacing:-.01em}
header nav{display:flex;gap:0 18px;overflow-x:auto;flex:1}
header nav a{padding:13px 0 11px;color:var(--dim);border-bottom:2px solid transparent}
header nav a:is(:hover,[aria-current]){color:inherit}header nav a[aria-current]{border-color:var(--accent)}
main{padding-top:22px;gap:16px}main.wide,main.wide .hc{max-width:1480px}main.wide figure{max-width:940px}main>.hc:empty{display:none}main>p{margin:0}
section,.left,.matches,.forms{display:grid;grid-template-columns:minmax(0,1fr);gap:14px;align-content:start}
main>section:not(:first-child){margin-top:12px}article{padding-top:12px;border-top:1px solid var(--rule)}
.title{display:flex;flex-wrap:wrap;align-items:center;justify-content:space-between;gap:10px 20px}
footer{max-width:none;padding:12px 20px 24px;opacity:1;color:var(--dim);text-align:center}
footer span{margin:0 8px;white-space:nowrap}
#notice{position:fixed;z-index:3;top:56px;left:50%;translate:-50%;width:max-content;max-width:85vw;margin:0;
padding:8px 14px;border:1px solid #e0561b;border-radius:8px;background:var(--paper);box-shadow:0 4px 16px #0003}

input,select,textarea,button,a.button{font:inherit;color:inherit;padding:4px 10px;border:1px solid var(--rule);
border-radius:6px;background:var(--soft);min-width:0;max-width:100%;box-sizing:border-box}
button{cursor:pointer}:is(button,a.button):hover,button[aria-pressed=true]{border-color:var(--accent)}
button[aria-pressed=true]{font-weight:600;box-shadow:inset 0 0 0 1px var(--accent)}
kbd{font:11px ui-monospace,monospace;padding:0 4px;border:1px solid var(--rule);border-radius:4px;color:var(--dim)}
.bar{display:flex;flex-wrap:wrap;align-items:center;gap:8px 12px;font-size:13px}
.bar>input[type=search]{flex:0 1 300px}.bar textarea{flex:1 1 100%;font-family:ui-monospace,monospace}
.bar select{max-width:20em}.bar .end{margin-left:auto}.dim{color:var(--dim)}
.tabs{display:flex;border:1px solid var(--rule);border-radius:6px;overflow:hidden}
.tabs a{padding:4px 11px;color:var(--dim)}.tabs a+a{border-left:1px solid var(--rule)}
.tabs a[aria-current]{background:var(--soft);color:inherit;font-weight:600}
.chip{padding:2px 0 2px 10px;border:1px solid var(--rule);border-radius:12px;background:var(--soft);overflow-wrap:anywhere}
.chip a{padding:4px 9px}
.live{color:light-dark(#00785a,#3cc9a0);font-weight:600}
.working{color:var(--dim);font-size:13px}
.working:before{content:"";display:inline-block;width:9px;height:9px;margin-right:7px;border:2px solid var(--rule);
border-top-color:var(--accent);border-radius:50%;vertical-align:-1px;animation:turn 1s linear infinite}
@keyframes turn{to{rotate:1turn}}

.hc.hc table.list{width:100%}
.hc.hc .list th a[href]:not(.hc-line),.hc.hc.hc span.hc-bad>a.hc-count{color:inherit}
.hc.hc tbody tr:focus-within{background:var(--wash)}
.hc.hc .list .name{white-space:nowrap}.hc.hc .list .rest{width:100%}
.hc.hc .list .cell{padding:2px 1px;text-align:center;vertical-align:middle}.hc.hc .list th.cell{padding-inline:6px}
.hc.hc .list:has(.cell) th{vertical-align:bottom}.hc.hc .list:has(.cell) td{border:0;padding-block:1px;vertical-align:middle}
.hc.hc .list .cell+.hc-cut{padding-left:14px;width:100%}
.on-end{display:inline-block;writing-mode:vertical-rl;rotate:180deg}
.hc.hc.hc a.tile[href]{display:block;padding:3px 6px;border-radius:4px;font-size:12px;white-space:nowrap;color:inherit;
background:color-mix(in srgb,var(--shade,#8a919c) 24%,transparent)}
.tile.hc-good{--shade:#009e73}.tile.hc-warn{--shade:#e69f00}.hc.hc.hc a.tile.hc-bad[href]{background:#e0561b66}

a.hc-line{color:inherit}.hc a.hc-line>p{white-space:nowrap}
.hc a.hc-line[aria-current]{outline:2px solid var(--accent);outline-offset:-2px;border-radius:4px}
.panes{display:grid;grid-template-columns:minmax(0,10fr) minmax(0,9fr);gap:28px;align-items:start}
#step{position:sticky;top:64px;max-height:calc(100vh - 130px);overflow:auto;box-sizing:border-box;display:grid;
grid-template-columns:minmax(0,1fr);gap:6px;padding:0 18px;border:1px solid var(--rule);border-radius:10px;
scroll-padding:48px 0 64px}
#step .hc.hc pre{max-height:none}#step .hc.hc .hc-callout{font-size:13.5px;padding:7px 12px}
#step :is(.tools,.forms){position:sticky;z-index:1;padding:10px 0;background:var(--paper)}
#step .tools{top:0}#step .forms{bottom:0;gap:8px;margin-top:8px;border-top:1px solid var(--rule);font-size:13px}
#step form{gap:6px}#step form input{flex:1 1 90px}#step form select{max-width:12em}#step details>form{margin-top:8px}#step .forms summary{cursor:pointer;color:var(--dim)}
.standing{font-weight:600}.standing small{font-weight:400;color:var(--dim)}
#step .close{display:none;margin:-10px -14px -10px 0;padding:8px 16px;font-size:22px;line-height:26px;color:var(--dim)}

@media (max-width:1000px){
.panes{grid-template-columns:minmax(0,1fr)}
#step{position:fixed;inset:auto 0 0;z-index:1;max-height:60vh;padding:0 14px;border-radius:12px 12px 0 0;
background:var(--paper);box-shadow:0 -6px 24px #0003}
#step .close{display:block}#step:not(.chosen){display:none}.panes:has(.chosen){padding-bottom:60vh}
:root:has(.chosen){scroll-padding-bottom:62vh}
header{position:static;flex-wrap:wrap;padding:8px 14px 0}header form{margin-left:auto}
header nav{order:1;flex-basis:100%;flex-wrap:wrap;gap:0 16px;font-size:13px}header nav a{padding:8px 0 5px}}
@media (max-width:760px){
main{padding-inline:14px}footer,button kbd{display:none}h1{font-size:21px}
.bar .end{margin-left:0}#step .bar .end{margin-left:auto}.bar>input[type=search]{flex-basis:100%}
.hc.hc .list:has(.cell) td.name{min-width:8em;white-space:normal;overflow-wrap:anywhere}}
`.replaceAll("\n", "");
