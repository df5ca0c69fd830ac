from vaultdbt.cli import main

main()
