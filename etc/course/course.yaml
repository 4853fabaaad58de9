# A course: students submit until the deadline, climb a ladder, and are marked against baselines.
# Its page is http://localhost:7180/tournament/course
game: gomoku
settings: {total_time: 10s, increment: 100ms}
format: ladder
submissions:
  # Anyone who has read this file knows this code, so change it. For marks that count, remove it,
  # and make the accounts with: gamed ctl -c etc/course/config.yaml account import class.csv
  join_code: change-this-code
  deadline: 2040-03-01T17:00:00+01:00
entrants:
  - {name: easy, house: easy, baseline: {matches: 20, score: 0.7, marks: 40}}
  - {name: medium, house: medium, baseline: {matches: 20, score: 0.6, marks: 35}}
  - {name: hard, house: hard, baseline: {matches: 20, score: 0.5, marks: 25}}
then: {top: 8, format: knockout, matches_per_pairing: 4}
