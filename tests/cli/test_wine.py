"""UCI's wine quality files, from $SEPARA_DATA_DIR, give the tables that T. Thrall published."""

import json
import os
from pathlib import Path

from command import CommandTest

FOLDER = Path(os.environ["SEPARA_DATA_DIR"]) / "wine-quality"


class Wine(CommandTest):
    def test_the_files_work_as_they_are(self) -> None:
        for color, rows in (("red", 1599), ("white", 4898)):
            result = json.loads(self.output("lda", FOLDER / f"winequality-{color}.csv", "--label", "quality", "--json"))
            self.assertEqual((result["rows"], len(result["features"]), result["notes"]), (rows, 11, []))

    def test_the_joined_files_give_the_published_color_tables(self) -> None:
        text = ""
        for color in ("red", "white"):
            header, *lines = (FOLDER / f"winequality-{color}.csv").read_text().splitlines()
            text += "".join(f"{line};{color}\n" for line in lines)
        data = self.write(f'{header};"label"\n{text}')
        two = self.fit("lda", data, "--features", "density,residual sugar", "--cv", "none")
        self.assertEqual(two["confusion"]["counts"], [[1403, 196], [151, 4747]])
        eleven = self.fit("lda", data, "--exclude", "quality", "--cv", "none")
        self.assertEqual(eleven["confusion"]["counts"], [[1580, 19], [16, 4882]])
