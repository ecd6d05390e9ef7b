from linkage.cli import main

main(prog_name="trial-link")
