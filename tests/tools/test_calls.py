"""Help, and calls that are wrong whatever the files hold."""

import re
import unittest

from harness import HISTOGRAM, ROOT, ToolTest

COMMANDS = ["compile", "disasm", "run", "sim", "gpus"]


class CallTest(ToolTest):
    def test_help_names_every_command(self):
        self.assertEqual(re.findall(r"^  (\w+)", self.tepui("--help"), re.M), COMMANDS)
        self.assertRegex(self.tepui("--version"), r"^tepui \d+\.\d+\.\d+\n$")

    def test_the_manual_has_every_option(self):
        manual = (ROOT / "docs/cli.md").read_text()
        for command in COMMANDS:
            options = re.findall(r"^  (--[\w-]+)", self.tepui(command, "--help"), re.M)
            self.assertIn("--help", options)
            self.assertEqual([option for option in options if option not in manual], [])

    def test_wrong_calls_give_status_2(self):
        for words, *arguments in [
            ("a command is missing",),
            ("'build' is not a command", "build"),
            ("compile needs FILE", "compile"),
            ("sim needs -- COMMAND", "sim", "--strict", "--"),
            ("'b' is too many", "disasm", "a", "b"),
            ("disasm has no option --wave", "disasm", "--wave", "32", "a"),
            ("run has no option -o", "run", "-o", "a"),
            ("--wave needs a value", "compile", HISTOGRAM, "--wave"),
            ("--wave takes 32|64, not '16'", "compile", HISTOGRAM, "--wave", "16"),
            ("--emit takes elf|asm|nir", "compile", HISTOGRAM, "--emit=obj"),
            ("'gfx803' is not a known chip (gfx1100", "sim", "--gpu", "gfx803", "true"),
            ("--jobs takes a number from 1", "compile", HISTOGRAM, "-j", "0"),
            ("--spec takes ID=VALUE", "compile", HISTOGRAM, "--spec", "size=4"),
            ("--spec takes ID=VALUE", "compile", HISTOGRAM, "--spec", "1=1,5"),
            ("at most three numbers", "run", HISTOGRAM, "--groups", "1,1,1,1"),
            ("--groups takes a number", "run", HISTOGRAM, "--groups", "-1"),
            ("--seed takes a number", "sim", "--seed", "18446744073709551616", "true"),
        ]:
            with self.subTest(words):
                self.refuses(2, words, *arguments)
        self.assertEqual(self.names(), [])


if __name__ == "__main__":
    unittest.main()
