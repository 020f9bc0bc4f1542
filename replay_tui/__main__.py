from replay_tui.cli.main import main

main()
