"""Turns what people hand in into a folder of files, and the commands that build and run it.

`listing` finds the hand-ins in a folder or a download. `unpacking` copies one out of its archives,
`wrappers` finds the folder that holds its program, and `recipes` works out its commands.
`reading` takes those steps in turn. A hand-in is a stranger's input, and nothing here runs it.
"""
