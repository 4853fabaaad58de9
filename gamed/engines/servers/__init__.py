"""Engines that are web servers, which gamed starts in the sandbox and calls there.

The sandbox has a network of its own, with only a loopback interface. gamed finds the port in that
network's table of sockets (`ports`), and connects with sockets that were made inside the network
(`sandbox_sockets`). So no relay stands between the two, and a reply is timed like any webhook's.
"""
