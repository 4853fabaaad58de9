"""The three levels of Sirpent's house bot.

The grid is so roomy that a match is a race for food. So the lower levels differ in how much they
dawdle, and the hard bot searches only to keep out of danger.
"""

from gamed.core.game import HouseLevel
from gamed.games.snakes.house_duel import Outlook
from gamed.games.snakes.house_easy import Dawdler
from gamed.games.snakes.house_hard import Fighter

_OUTLOOK = Outlook(depth=1, horizon=24, territory_worth=0, length_worth=10)

HOUSE_LEVELS = {
    HouseLevel.EASY: Dawdler(enough_room=30, dawdle_chance=0.35).think,
    HouseLevel.MEDIUM: Dawdler(enough_room=60, dawdle_chance=0.08).think,
    HouseLevel.HARD: Fighter(outlook=_OUTLOOK, plan_worth=5).think,
}
