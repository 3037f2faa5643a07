from cheaptalk.cli import main

main()
