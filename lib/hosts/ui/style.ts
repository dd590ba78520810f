export const UI_STYLE = `
:root{--rule:light-dark(#e3e6eb,#2b2f38);--soft:light-dark(#f6f7f9,#1c1f26);--accent:light-dark(#1f6aa8,#7db8ea);
--dim:light-dark(#646b78,#9aa1ad);scroll-padding:64px 0 24px}
a{color:var(--accent);text-decoration:none}
:focus-visible{outline:2px solid var(--accent);outline-offset:-1px}
header{position:sticky;top:0;z-index:2;display:flex;align-items:center;gap:0 20px;min-height:48px;padding:0 20px;
background:var(--paper);border-bottom:1px solid var(--rule)}
header>b{font-size:15px;letter-spacing:-.01em}
header nav{display:flex;gap:18px;overflow-x:auto;flex:1}
header nav a{padding:13px 0 11px;color:var(--dim);border-bottom:2px solid transparent}
header nav a:is(:hover,[aria-current]){color:inherit}header nav a[aria-current]{border-color:var(--accent)}
input,select,textarea,button{font:inherit;color:inherit;padding:4px 10px;border:1px solid var(--rule);border-radius:6px;
background:var(--soft);min-width:0;max-width:100%;box-sizing:border-box}
button{cursor:pointer}button:hover{border-color:var(--accent)}
kbd{font:11px var(--mono,monospace);padding:0 4px;border:1px solid var(--rule);border-radius:4px;color:var(--dim)}
main{padding-top:22px}main.wide,main.wide>.hc,main.wide [data-live]>.hc{max-width:1480px}
[data-live]{display:grid;grid-template-columns:minmax(0,1fr);gap:16px;align-content:start}
.bar{display:flex;flex-wrap:wrap;align-items:center;gap:8px 12px;font-size:13px}
.bar>input:first-of-type{flex:0 1 280px}.bar textarea{flex:1 1 100%;font-family:ui-monospace,monospace}
.bar select{max-width:15em}.bar .end{margin-left:auto}.dim{color:var(--dim)}
.hc.hc table.list{width:100%}
.hc.hc .list th a[href]:not(.hc-line){color:inherit}
.hc.hc tbody tr:focus-within{background:var(--wash)}
a.hc-line{color:inherit}.hc a.hc-line>p{white-space:nowrap}
.hc a.hc-line[aria-current]{outline:2px solid var(--accent);outline-offset:-2px;border-radius:4px}
.panes{display:grid;grid-template-columns:minmax(0,11fr) minmax(0,8fr);gap:28px;align-items:start}
#step{position:sticky;top:70px;max-height:calc(100vh - 92px);overflow:auto;box-sizing:border-box;display:grid;
grid-template-columns:minmax(0,1fr);gap:14px;padding:14px 18px 18px;border:1px solid var(--rule);border-radius:10px}
#step .hc.hc pre{max-height:none}#step .hc.hc .hc-callout{font-size:13.5px;padding:7px 12px}
#step form{padding-top:14px;border-top:1px solid var(--rule)}#step form input{flex:1 1 90px}#step form{gap:6px}
.live{color:light-dark(#00785a,#3cc9a0);font-weight:600}
footer{max-width:none;padding:12px 20px 24px;opacity:1;color:var(--dim);text-align:center}footer span{margin:0 8px}
@media (max-width:1000px){
.panes{grid-template-columns:minmax(0,1fr)}
#step{position:fixed;inset:auto 0 0;z-index:1;max-height:55vh;border-radius:12px 12px 0 0;background:var(--paper);
box-shadow:0 -6px 24px #0003}
#step:not(.chosen){display:none}.panes:has(.chosen){padding-bottom:55vh}
:root:has(.chosen){scroll-padding-bottom:58vh}}
@media (max-width:760px){header{position:static;flex-wrap:wrap;padding:8px 14px 0}header form{margin-left:auto}
header nav{order:1;flex-basis:100%;gap:8px;justify-content:space-between;font-size:13px}main{padding-inline:14px}footer{display:none}}
`.replaceAll("\n", "");
