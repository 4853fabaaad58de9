"""The operator's console, for telnet and `gamed ctl`."""
