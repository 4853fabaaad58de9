"""What makes gamed a long-running service: start, reload and stop, logs, metrics and a console."""
