#pragma once

// The style of the HTML report, without that of its pictures.

#include <string_view>

namespace constshape::detail {

inline constexpr std::string_view page_rules = R"(
*{box-sizing:border-box}
body{max-width:1248px;margin:0 auto;padding:32px 24px 64px;background:$paper;color:$ink;
  font:15px/1.5 system-ui,-apple-system,"Segoe UI",Inter,Roboto,sans-serif;print-color-adjust:exact}
h1{margin:0;font-size:28px;line-height:1.2;overflow-wrap:anywhere}
h2{margin:44px 0 10px;padding-bottom:6px;border-bottom:1px solid $rule;font-size:19px;break-after:avoid}
h3{margin:18px 0 6px;font-size:15px;break-after:avoid}
p{margin:6px 0}a{color:$blue;text-decoration:none}a:hover{text-decoration:underline}svg a:hover{text-decoration:none}
code,table{font:12px/1.5 ui-monospace,SFMono-Regular,Menlo,Consolas,"DejaVu Sans Mono",monospace}
code{font-size:13px;white-space:pre-wrap;overflow-wrap:anywhere;unicode-bidi:isolate}
.aside{color:$faint;font-size:13px}nav{margin-top:10px}nav a{margin-right:18px;font-size:14px}
.tiles,.pair{display:grid;gap:12px 32px}
.tiles{grid-template-columns:repeat(auto-fit,minmax(180px,1fr));gap:12px;margin-top:22px}
.pair{grid-template-columns:repeat(auto-fit,minmax(min(440px,100%),1fr))}
.tiles>div{padding:12px 16px;border:1px solid $rule;border-radius:8px;background:$panel;overflow-wrap:anywhere}
.tiles b{display:block;font-size:24px;line-height:1.35}.tiles .warned{border-color:$red;background:$red-tint}
details{margin:8px 0;border:1px solid $rule;border-radius:8px}summary{padding:8px 14px;cursor:pointer;overflow-wrap:anywhere}
details ul{margin:0;padding:0 14px 8px;list-style:none}details li{padding:7px 0;border-top:1px solid $rule;font-size:14px}
.pill{margin-right:8px;padding:2px 9px;border-radius:10px;font-size:12px;font-weight:600}
.pill.warning{background:$red-tint;color:$red}.pill.note{background:$amber-tint;color:$amber}
.scroll{overflow-x:auto}.arena{display:block;max-width:100%;min-width:720px;height:auto}
.arena text{pointer-events:none}.graph{display:block;max-width:100%;height:auto;margin:16px auto 0}
table{width:100%;border-collapse:collapse;white-space:pre}
th,td{padding:3px 6px;border-bottom:1px solid $rule;text-align:left;vertical-align:top;unicode-bidi:isolate}
th{color:$faint}.number{text-align:right}tfoot td{font-weight:700;border-bottom:0}
tbody tr:hover{background:$panel}tbody tr:target{background:$amber-tint}:target{scroll-margin:40vh}h2:target{scroll-margin:8px}
.ranking td:first-child{max-width:220px;overflow:hidden;text-overflow:ellipsis}.ranking .track{width:40%}
.layers{font-size:11px}.layers .name div{width:max-content;max-width:36ch;white-space:pre-wrap;overflow-wrap:anywhere}
.bar{height:10px;margin-top:4px;min-width:1px;border-radius:2px;background:$blue}
.layers td{position:relative;z-index:0}
.layers .bar{position:absolute;z-index:-1;top:3px;right:0;height:16px;margin:0;min-width:0;background:$blue-tint}
@media print{body{padding:0}nav{display:none}.scroll{overflow:visible}.fitted{min-width:0!important}
  .arena{min-width:0}.layers{font-size:7px}}
)";

}  // namespace constshape::detail
