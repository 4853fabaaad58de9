"""The daemon's config file: its keys, its checks, and the config that `gamed init` writes."""
