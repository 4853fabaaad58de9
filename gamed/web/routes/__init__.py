"""The web port's handlers, with one module for each resource. docs/api.md lists the routes.

Each module has one class, whose `add_to` gives its routes to the `Router`.
"""
