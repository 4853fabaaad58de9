"""`gamed try`, which checks a bot against the cases that authors often get wrong."""
