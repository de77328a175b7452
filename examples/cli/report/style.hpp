#pragma once

namespace cli {

/// The layout code relies on the cards' widths (text.hpp), on text of 11.5 px, and on the cells' padding.
constexpr const char* report_style = R"css(
*{box-sizing:border-box;print-color-adjust:exact;-webkit-print-color-adjust:exact}
body{margin:0;background:#f3f5f8;color:#1c2733;font:15px/1.5 system-ui,-apple-system,"Segoe UI",Roboto,sans-serif;text-size-adjust:100%;-webkit-text-size-adjust:100%}
main{max-width:1180px;margin:auto;padding:28px 16px;overflow-wrap:anywhere}
h1{margin:0;font-size:27px;line-height:1.25;letter-spacing:-.01em}
h2{margin:0 0 6px;font-size:16px;break-after:avoid}
p{margin:0}
header p,figcaption,.peaks,dt,.legend,.key,.x,.y,thead{color:#526172}
header p{margin:4px 0 0}
dl{display:flex;flex-wrap:wrap;gap:8px 36px;margin:18px 0}
dl div{display:flex;flex-direction:column-reverse;justify-content:flex-end}
dd{margin:0;font-size:24px;font-weight:650;line-height:1.25}
dt,figcaption{font-size:13px}
ul{margin:0;padding-left:20px}
.unbroken{display:inline-block}
.alerts{display:grid;gap:6px;margin:0 0 14px}
.alerts a{padding:6px 12px;border-left:4px solid #94a1af;border-radius:4px;background:#fff;color:inherit;font-size:13.5px;text-decoration:none}
.alerts [href='#findings']{border-color:#d98e04;background:#fff7e6}
.alerts u{white-space:nowrap;color:#005a8f}
section:target{border-color:#526172}
section{scroll-margin:12px}
sup{font-size:10px;line-height:0}
.legend,.key{display:flex;flex-wrap:wrap;gap:2px 18px;margin:0 0 12px;padding:0;list-style:none}
.legend svg{width:14px;margin-right:5px;vertical-align:-2px}
.key{margin:8px 0 0;font-size:12px}

.cards{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(100%,440px),1fr));grid-auto-flow:dense;gap:16px;margin-bottom:16px}
section,figure{margin:0;padding:16px 18px;background:#fff;border:1px solid #dfe4ea;border-radius:10px;container-type:inline-size;break-inside:avoid}
section,.wide{grid-column:1/-1}
figcaption{margin-top:8px}
figcaption ul{margin-top:4px;color:#1c2733}

.plot{position:relative;margin:10px 12px 26px 0;font-size:11.5px;line-height:14px}
.plot svg{display:block;width:100%;overflow:visible;fill:#1c2733}
.plot svg *{vector-effect:non-scaling-stroke}
.plot span{position:absolute;white-space:nowrap;transform:translate(-50%,-50%)}
.plot .x{transform:translate(-50%,8px)}
.plot .y{transform:translate(calc(-100% - 6px),-50%)}
.name{padding:0 2px;border:1px solid #94a1af;border-radius:4px;background:#fff}
.x-title,.y-title{font-size:12.5px}
.peaks{font-size:12.5px}
.x-title{text-align:right}
.grid{stroke:#e9edf1}
.axis{stroke:#94a1af}
.point{fill-opacity:.75;stroke:#fff;stroke-width:.4}
.outlier{fill:none;stroke:#c1272d;stroke-width:1.3}
.region{fill-opacity:.13;shape-rendering:crispEdges}
.border{fill:none;stroke:#526172;stroke-width:.9}
.ellipse{fill:none;stroke-width:1.6}
.leader{stroke:#526172;stroke-width:.7}
.curve,.arrow{fill:none;stroke:#1c2733;stroke-width:1.4}
.chance,.ideal{stroke-dasharray:5 4}
.noise{fill:none;stroke:#c1272d;stroke-width:1.8}
.interval{stroke:#7d93a8;stroke-width:1.4}
.spectrum{fill:none;stroke:#33587d;stroke-width:1.4;stroke-linejoin:round}
.narrow{display:none}
@container (width < 440px){.narrow{display:inline}.broad{display:none}}
.threshold{stroke:#1c2733;stroke-width:1.5;stroke-dasharray:5 4}

table{width:100%;border-collapse:collapse;font-size:11.5px;line-height:16px;font-variant-numeric:tabular-nums;overflow-wrap:normal}
table+table{margin-top:12px}
th,td{padding:3px 5px;font-weight:400;text-align:right;white-space:nowrap}
thead th{white-space:normal;vertical-align:bottom}
tr{break-inside:avoid}
.long,.bars th{white-space:normal;overflow-wrap:anywhere}
.long{min-width:114px}
.cells th:first-child{text-align:left}
.cells tbody tr{border-top:1px solid #e9edf1}
.cut{display:none;flex-wrap:wrap;align-items:start;gap:12px 20px}
.cut table{flex:1 1 316px;width:auto;margin:0}
.matrix td,.matrix th+th{padding:2px 1px;text-align:center}
.matrix td{border:1px solid #fff;background:#f5f8fb}
.matrix th:first-child{width:1px;padding:2px 5px}
.roomy td{height:min(44px,12cqw)}
.upright{writing-mode:vertical-rl;white-space:nowrap;vertical-align:bottom}
.panels{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(100%,240px),1fr));align-items:start;gap:12px 20px}
.curves{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(100%,440px),1fr));gap:16px 28px}
.panels table{margin:0}
caption{grid-column:1/-1;padding:2px 0;font-size:13px;font-weight:650;text-align:left}
.bars{display:grid;grid-template-columns:fit-content(62%) 1fr auto;align-items:center}
.bars tbody,.bars tr{display:contents}
.bars td{padding-right:0}
.bars i{display:block;height:13px;background:#54708c}
.bars .negative{background:#b9c4cf}
@container (width > 480px){figure>.bars{font-size:13px}.roomy td{font-size:15px}}

@media screen and (max-width:600px){main{padding:20px 9px}section,figure{padding:12px}h1{font-size:23px}dl{column-gap:24px}.legend{column-gap:12px;font-size:13px}section{font-size:14px}}
@page{margin:12mm}
@media print{body{background:none;font-size:13px}main{padding:0}section,figure{padding:10px 12px}.cards{grid-template-columns:repeat(auto-fill,minmax(342px,1fr));gap:10px}section,.wide{break-inside:auto}}
)css";

}  // namespace cli
