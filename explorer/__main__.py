from explorer.serve.command import main

main()
