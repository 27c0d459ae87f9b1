"""`python -m glaneur.cli`, by which the embedded services run this same installation."""

from glaneur.cli import main

main(prog_name="glaneur")
