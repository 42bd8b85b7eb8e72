"""`--profile`: the page as Chromium shows it."""

import html
import os
import re
import shlex
import unittest

from harness import HISTOGRAM, HISTOGRAM_BUFFERS, TEPUI, ToolTest

SHADER = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer B { uint v[]; };
void main() { // </script><img src=x onerror="document.title = 'owned'"> & größer
    uint i = gl_GlobalInvocationID.x;
    if (i % 4 == 0)
        v[i] = v[i] * 3 + 1;
    if (v.length() == 1)
        v[0] = 7;
}
"""
NAME = "<b>a&b.comp"

CLICK_LINE_7 = """<script>
const rows = [...document.querySelectorAll("#source tbody tr")];
rows.find(row => row.cells[4].textContent === "7").click();
</script>"""


class ProfileTest(ToolTest):
    def show(self, fragment="", script=""):
        page = self.folder / "page.html"
        page.write_text(page.read_text().replace("</body>", script + "</body>"))
        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []  # it cannot start for root
        return self.call(
            "chromium",
            "--headless",
            *sandbox,
            "--disable-gpu",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-quic",
            "--disable-sync",
            "--no-first-run",
            f"--user-data-dir={self.folder}/browser",
            "--dump-dom",
            page.as_uri() + fragment,
        ).stdout

    def rows(self, page, pane, attribute=""):
        body = re.search(rf'id="{pane}">.*?<tbody>(.*?)</tbody>', page, re.S)[1]
        return [
            [html.unescape(cell) for cell in re.findall(r"<td[^>]*>([^<]*)</td>", cells)]
            for attributes, cells in re.findall(r"<tr([^>]*)>(.*?)</tr>", body, re.S)
            if attribute in attributes
        ]

    def test_costs_by_line(self):
        self.write(NAME, SHADER)
        self.tepui(
            "run", NAME, "--groups=3", "--buffer=0=u32/192", "--profile=page.html", "--stats=s.tsv"
        )
        page = self.show(script=CLICK_LINE_7)
        self.assertIn("<title>Tepui profile</title>", page)

        title, *lines = self.rows(page, "source")
        self.assertEqual([title[5]] + [row[5] for row in lines], [NAME] + SHADER.splitlines())
        self.assertEqual([lines[number - 1][2] for number in (2, 6, 7, 9)], ["", "100%", "25%", ""])

        chosen = self.rows(page, "assembly", "chosen")
        store = next(row for row in chosen if row[5].startswith("buffer_store_b32"))
        self.assertEqual([store[0], store[2], store[3]], ["3", "25%", "2"])
        for column in (0, 1):
            self.assertEqual(
                sum(int(row[column].replace(",", "") or 0) for row in chosen),
                int(lines[6][column].replace(",", "")),
            )

        header, row = (
            line.split("\t") for line in (self.folder / "s.tsv").read_text().splitlines()
        )
        counts = dict(zip(header, row))
        executed = sum(int(counts[name]) for name in "valu salu vmem smem lds branch other".split())
        (dispatch,) = self.rows(page, "dispatches")
        self.assertEqual(dispatch[1:3], [f"{executed:,}", f"{int(counts['cycles']):,}"])
        self.assertEqual(dispatch[4:], ["3×1×1", "64×1×1", "64", f"{NAME}: main"])

    def test_each_dispatch_of_a_command(self):
        self.write(NAME, SHADER)
        runs = [
            [TEPUI, "run", NAME, "--buffer=0=u32/64"],
            [TEPUI, "run", HISTOGRAM, *HISTOGRAM_BUFFERS],
        ]
        self.tepui(
            "sim",
            "--profile=page.html",
            "sh",
            "-c",
            "; ".join(shlex.join(map(str, run)) for run in runs),
        )
        page = self.show("#1")
        self.assertEqual([row[0] for row in self.rows(page, "dispatches")], ["0", "1"])
        self.assertEqual(self.rows(page, "source")[0][5], str(HISTOGRAM))

    def test_a_command_that_dispatches_nothing(self):
        self.tepui("sim", "--profile=page.html", "true")
        self.assertIn("<p>No dispatch.</p>", self.show())


if __name__ == "__main__":
    unittest.main()
