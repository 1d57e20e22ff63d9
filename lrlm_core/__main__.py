from lrlm_core.cli import main

main()
