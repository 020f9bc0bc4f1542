"""Links between commits and the runs and steps behind them."""
