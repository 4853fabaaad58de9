# A ranking of a class: one entrant for each hand-in in bots/.
#   gamed tournament run class.yaml
#   gamed tournament report class.yaml
game: gomoku
settings: {total_time: 10s, increment: 100ms}
format: round_robin
entrants_from: bots
entrants:
  - {name: house, house: true}
