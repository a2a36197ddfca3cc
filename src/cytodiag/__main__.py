from cytodiag.cli import main

main()
