"""The arguments that say what to recall, which `recall` and `pack` share."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH[:START-END]", help="the files or lines being worked on")
    parser.add_argument("--prompt", default="", metavar="TEXT", help="the task, as an agent would be told it")
    parser.add_argument("--role", action="append", default=[], help="ask only the cues for this role (repeatable)")
