from domclust.cli.main import main

main()
