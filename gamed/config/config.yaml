# Start the daemon with:  twistd -n gamed -c config.yaml
# Check this file with:   gamed check -c config.yaml
#
# A bare port is served to this machine only. To let others in, write an
# endpoint such as "tcp:7104", or a list of several. A duration is 200ms, 5s,
# 3m or none. Commented lines show the defaults.

# Results, ladders and accounts. A relative path starts from this file.
data_dir: data

# The pages, the API and the lobby for webhook bots.
web:
  listen: 7180

# For the operator: gamed ctl, or telnet.
console:
  listen: 7100

# Networks that aren't public, and that bot URLs may point to all the same.
webhooks:
  allow: [127.0.0.0/8, "::1/128"]

# Tournaments that start with the daemon: their files, or their keys. This one
# is a ladder to which anyone on this machine may submit a bot. It is off where
# the sandbox can't run. Remove it before you let others reach the web port.
tournaments:
  - name: practice
    game: gomoku
    settings: {total_time: 10s, increment: 100ms}
    format: ladder
    submissions: {open: true}
    entrants:
      - {name: easy, house: easy}
      - {name: medium, house: medium}
      - {name: hard, house: hard}

# An arena is a game with settings, on its own port, with its own ladder.
# Every arena takes these, beside its game's own:
#
#   start_delay: 1s     from enough players being there to the start
#   grace: 50ms         added to each deadline, for the network
#   guests: true        whether players without an account may play
#   house_after: none   house bots join a player who has waited this long
#   exhibition: false   house bots play while someone watches the web page
arenas:
  sirpent:
    listen: 7101
    exhibition: true
    # grid: {tiling: hexagon, radius: 25}
    # min_players: 2
    # max_players: 10
    # move_time: 5s
    # max_rounds: 1000
    # requeue: true

  snakewithus:
    listen: 7102
    exhibition: true
    # width: 20
    # height: 20
    # min_players: 2
    # max_players: 8
    # move_time: 1s
    # max_turns: 1000

  glisser:
    listen: 7103
    exhibition: true
    # players: 2
    # move_time: 30s
    # max_turns: 200
    # auto_join: 10s

  gomoku:
    listen: 7104
    exhibition: true
    # size: 15
    # length: 5
    # rule: standard      # or freestyle, or renju
    # protocol: gamed     # or pbrain, for Gomocup's engines
    # total_time: 3m
    # increment: 2s

  quidditch:
    listen: 7105
    exhibition: true
    # max_turns: 1000

  battlesnake:
    listen: 7106
    exhibition: true
    # ruleset: standard     # or solo, wrapped, constrictor, wrapped_constrictor, royale
    # map: standard         # one from `gamed battlesnake map list`, or the path of a file
    # width: 11
    # height: 11
    # min_players: 2
    # max_players: 8
    # move_time: 500ms
    # food_spawn_chance: 15
    # minimum_food: 1
    # hazard_damage: 14     # a negative figure heals
    # shrink_every: 25
    # max_turns: 2000

  # A game can have several arenas. `game` defaults to the arena's name.
  # blitz:
  #   listen: 7114
  #   game: gomoku
  #   total_time: 10s
  #   increment: 100ms
