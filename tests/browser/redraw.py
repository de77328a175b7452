"""Times the playground's redraw with 2,000 points: the fits, the drawing, the layout and the canvas' pixels.

usage: redraw.py PLAYGROUND_HTML
"""

import random
import statistics
import sys
from pathlib import Path

from browser import show_playground, start

GOAL_MS = 16
LAYOUTS = {
    "two clouds": [(0, 4.0, 4.5), (1, 6.0, 5.5)],
    "two phenotypes": [(0, 5.0, 5.0), (0, 5.0, 5.0), (1, 2.6, 7.4), (1, 7.4, 2.6)],
    "three clouds": [(0, 3.5, 4.0), (1, 6.5, 4.0), (2, 5.0, 6.5)],
}
# Each redraw follows one more point, as in a drag. Reading a pixel back makes the canvas finish its work.
SCRIPT = """const [all, model, leavesOutliersOut, done] = arguments;
    robust.checked = leavesOutliersOut;
    document.querySelector(`[name=model][value=${model}]`).checked = true;
    (async () => {
      const times = [];
      for (let count = all.length - 40; count < all.length; count++) {
        await new Promise(requestAnimationFrame);
        const start = performance.now();
        playground.setPoints(all.slice(0, count));
        points.getContext('2d').getImageData(0, 0, 1, 1);
        document.body.getBoundingClientRect();
        times.push(performance.now() - start);
      }
      done(times.slice(10));
    })();"""


def main() -> None:
    generator = random.Random(1)
    with start() as browser:
        show_playground(browser, Path(sys.argv[1]))
        print(f"{'points':16}{'regions':9}{'median':>10}{'worst':>10}   (goal: {GOAL_MS} ms)")
        for name, clouds in LAYOUTS.items():
            points = [
                {"group": group, "x": generator.gauss(x, 0.8), "y": generator.gauss(y, 0.8)}
                for group, x, y in (clouds[i % len(clouds)] for i in range(2030))
            ]
            for model in ("none", "lda", "qda", "mda", "kernel", "robust"):
                is_robust = model == "robust"
                times = browser.execute_async_script(SCRIPT, points, "lda" if is_robust else model, is_robust)
                print(f"{name:16}{model:9}{statistics.median(times):7.1f} ms{max(times):7.1f} ms")


if __name__ == "__main__":
    main()
