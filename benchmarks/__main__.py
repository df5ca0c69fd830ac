import click

from benchmarks.loads import loads
from benchmarks.tooling import tooling

click.Group(commands=[loads, tooling])()
