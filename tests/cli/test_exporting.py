"""separa export, whose header is compiled and run."""

import os
import subprocess

from command import IRIS, CommandTest, iris, reference

PROGRAM = r"""
#include "iris.h"
#include <stdio.h>

int main(void) {
  REAL x[IRIS_FEATURES] = {ROW}, proba[IRIS_CLASSES];
  const int best = iris_predict_proba(x, proba);
  printf("%s %s", iris_feature_name(0), iris_class_name(best));
  for (int k = 0; k < IRIS_CLASSES; ++k) printf(" %.17g", (double)proba[k]);
  return 0;
}
"""


class Exporting(CommandTest):
    def test_the_header_gives_the_posteriors_of_r_and_the_names_of_the_file(self) -> None:
        header, row = iris()[:2]
        for method, real, flags, tolerance in ("lda", "float", [], 1e-4), ("qda", "double", ["--double"], 1e-8):
            self.output(method, IRIS, "--label", "label", "--quiet", "--save", "model.json")
            self.write(self.output("export", "model.json", "--name", "iris", *flags), "iris.h")
            self.write(PROGRAM.replace("REAL", real).replace("ROW", ", ".join(row[:4])), "main.c")
            compiler = [os.environ.get("CC", "cc"), "-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
            subprocess.run([*compiler, "main.c", "-lm", "-o", "main"], cwd=self.folder, check=True)
            feature, label, *posteriors = subprocess.check_output([self.folder / "main"], text=True).split()
            self.assertEqual([feature, label], [header[0], "setosa"])
            # The third is 3e-42, where a float has few digits left.
            wanted = reference("iris")[method]["posteriors"][0][:2]
            self.assert_close([float(p) / w for p, w in zip(posteriors[:2], wanted, strict=True)], [1, 1], tolerance)

    def test_a_name_that_c_cannot_take_is_refused_before_any_output(self) -> None:
        self.output("pca", IRIS, "--label", "label", "--quiet", "--save", "model.json")
        self.assertIn("int model_transform(const float* x", self.output("export", "model.json"))
        self.assert_refused(["export", "model.json", "--name", "my-model"], "must start with a letter")
        self.assertEqual(self.separa("export", "model.json", "--name", "2").stdout, "")
