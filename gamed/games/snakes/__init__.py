"""The code that Sirpent, Snakewithus and Battlesnake share. This package is not a game itself."""
