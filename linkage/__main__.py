from linkage.ui.cli import main

main(prog_name="trial-link")
