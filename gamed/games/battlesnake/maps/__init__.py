"""Battlesnake's maps, which place the snakes, the food and the hazards. `catalogue` names them."""
