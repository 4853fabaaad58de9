"""The stages that a turn can have once the snakes have moved. `rulesets` puts them in order."""

from collections.abc import Callable

from gamed.games.battlesnake.position import FULL_HEALTH, BattlesnakeBoard, Heads

Stage = Callable[[BattlesnakeBoard, Heads], None]

STARVED = "out-of-health"
HIT_HAZARD = "hazard"
HIT_WALL = "wall-collision"
HIT_SELF = "snake-self-collision"
HIT_SNAKE = "snake-collision"
HIT_HEAD = "head-collision"


def wrap_heads(position: BattlesnakeBoard, heads: Heads) -> None:
    landing = position.grid.landing
    for seat, head in heads.items():
        heads[seat] = position.snakes[seat].body[0] = landing[head]


def apply_hazards(position: BattlesnakeBoard, heads: Heads) -> None:
    """A snake that dies here is removed before collisions are judged, as a starved one is."""
    hazards = position.hazards
    if not hazards:
        return
    for seat, head in tuple(heads.items()):
        if head in hazards and head not in position.food:
            snake = position.snakes[seat]
            snake.health = min(FULL_HEALTH, max(0, snake.health - position.damage_at(head)))
            if not snake.health:
                position.remove_snake(seat, heads, HIT_HAZARD, "ran out of health in a hazard")


def feed_snakes(position: BattlesnakeBoard, heads: Heads) -> None:
    food = position.food
    if food.keys().isdisjoint(heads.values()):
        return
    for seat in [seat for seat, head in heads.items() if head in food]:
        snake = position.snakes[seat]
        snake.health = FULL_HEALTH
        snake.body.append(snake.body[-1])
        food.pop(heads[seat], None)


def remove_starved_and_out_of_bounds(position: BattlesnakeBoard, heads: Heads) -> None:
    """These snakes are removed before collisions are judged, so no other runs into them."""
    snakes, inside = position.snakes, position.grid.inside
    for seat, head in heads.copy().items():
        if not snakes[seat].health:
            position.remove_snake(seat, heads, STARVED, "starved")
        elif not inside[head]:
            position.remove_snake(seat, heads, HIT_WALL, "left the board")


def resolve_collisions(position: BattlesnakeBoard, heads: Heads) -> None:
    """Judge every snake before removing any."""
    owners, cells = position.owners, set(heads.values())
    if len(cells) < len(heads) or not owners.keys().isdisjoint(cells):
        collisions = [(seat, _judge_collision(position, seat, heads)) for seat in heads]
        for seat, collision in collisions:
            if collision:
                position.remove_snake(seat, heads, *collision)
    for seat, head in heads.items():
        owners[head] = seat


def _judge_collision(position: BattlesnakeBoard, seat: int, heads: Heads) -> tuple[str, str] | None:
    """Return the cause of this snake's death and the words for it, or None if it lives."""
    head, length = heads[seat], len(position.snakes[seat].body)
    owner = position.owners.get(head)
    if owner == seat:
        return HIT_SELF, "ran into itself"
    if owner is not None:
        return HIT_SNAKE, "ran into another snake"
    met = (other for other, cell in heads.items() if cell == head and other != seat)
    longest = max((len(position.snakes[other].body) for other in met), default=0)
    if longest < length:
        return None
    rival = "a longer snake" if longest > length else "a snake as long"
    return HIT_HEAD, f"met the head of {rival}"


def clear_food(position: BattlesnakeBoard, heads: Heads) -> None:
    position.food.clear()


def grow_snakes(position: BattlesnakeBoard, heads: Heads) -> None:
    """Give every snake full health and a doubled tail, which won't move on the next turn."""
    for snake in position.living.values():
        snake.health = FULL_HEALTH
        if snake.body[-1] != snake.body[-2]:
            snake.body.append(snake.body[-1])


def shrink_board(position: BattlesnakeBoard, heads: Heads) -> None:
    """Replace the hazards with all that lies outside the safe area."""
    outside = position.shrink_if_due()
    lasting = position.lasting_hazards
    position.hazards = {**outside, **lasting} if lasting else outside
    position.coming_hazards = {}
