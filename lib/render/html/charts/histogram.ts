import * as Plot from "@observablehq/plot";
import type { HistogramBlock } from "../../blocks.ts";
import { formats } from "../../format.ts";
import { extent, spreadOf } from "../../scales.ts";
import { PALETTE } from "../style.ts";
import type { Chart } from "./frame.ts";

export function histogram(block: HistogramBlock): Chart {
  const { bins, median } = spreadOf(block, 20);
  const [low, high] = extent(bins.flatMap(({ from, to }) => [from, to]));
  // One bar would otherwise fill the chart.
  const domain = [low, bins.length > 1 ? high : low + 10 * (high - low)];
  return {
    note: bins.length ? `median ${formats[block.format](median)}` : "not known",
    plot: {
      width: 210,
      height: 76,
      margin: 6,
      marginLeft: 0,
      marginBottom: 18,
      x: { domain, axis: null },
      y: { axis: null },
      marks: [
        Plot.rectY(bins, { x1: "from", x2: "to", y: "count", fill: PALETTE[0], insetRight: 1, rx: 1 }),
        Plot.ruleY([0], { strokeOpacity: 0.25 }),
        bins.length > 1 ? Plot.ruleX([median], { strokeDasharray: "2 2" }) : null,
        extent(block.values).slice(0, Math.min(2, bins.length)).map((end, at) =>
          Plot.text([formats[block.format](end)], {
            frameAnchor: at ? "bottom-right" : "bottom-left",
            dy: 15,
            fillOpacity: 0.7,
          })
        ),
      ],
    },
  };
}
