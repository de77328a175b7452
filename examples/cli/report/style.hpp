#pragma once

namespace cli {

constexpr const char* report_style = R"css(
*{box-sizing:border-box}
body{margin:0;background:#f3f5f8;color:#1c2733;font:15px/1.5 system-ui,-apple-system,"Segoe UI",Roboto,sans-serif}
main{max-width:1180px;margin:auto;padding:28px 16px;overflow-wrap:anywhere}
h1{margin:0;font-size:27px;line-height:1.2;letter-spacing:-.01em}
h2{margin:0 0 6px;font-size:16px}
header p,figcaption,dt,.legend{color:#526172}
header p{margin:4px 0 0}
dl{display:flex;flex-wrap:wrap;gap:8px 40px;margin:18px 0}
dl div{display:flex;flex-direction:column-reverse}
dd{margin:0;font-size:24px;font-weight:650;line-height:1.2}
dt,figcaption{font-size:13px}
section,figure{margin:0 0 16px;padding:16px 18px;background:#fff;border:1px solid #dfe4ea;border-radius:10px}
ul{margin:0;padding-left:20px}
pre{margin:0;overflow-x:auto;font-size:13px}
.legend{display:flex;flex-wrap:wrap;gap:2px 18px;margin:0 0 12px;padding:0;list-style:none}
.legend svg{width:14px;margin-right:5px;vertical-align:-2px}
.plots{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(100%,440px),1fr));column-gap:16px}
figcaption{margin-top:8px}
figure{break-inside:avoid}
figure svg{display:block;width:100%;font-size:12.5px;fill:#1c2733}
text{dominant-baseline:central}
.middle{text-anchor:middle}
.end{text-anchor:end}
.tick{font-size:11px;fill:#526172}
.light{fill:#fff}
.name{font-weight:650;stroke:#fff;stroke-width:3.5;stroke-linejoin:round;paint-order:stroke}
.grid{stroke:#e9edf1}
.axis{stroke:#94a1af}
.point{fill-opacity:.75;stroke:#fff;stroke-width:.4}
.region{fill-opacity:.13}
.border{fill:none;stroke:#526172;stroke-width:.9}
.ellipse{fill:none;stroke-width:1.6}
.total{fill:none;stroke:#1c2733;stroke-width:1.4}
.threshold{stroke:#1c2733;stroke-width:1.5;stroke-dasharray:5 4}
)css";

}  // namespace cli
