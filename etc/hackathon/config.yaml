# A daemon for one hackathon, on this machine only. docs/hackathon.md says how to open it to a room.
#   twistd -n gamed -c etc/hackathon/config.yaml
data_dir: data
web:
  listen: 7180
console:
  listen: 7100
# Teams' URLs must be public, or in one of these networks. Add the room's, such as 192.168.1.0/24.
webhooks:
  allow: [127.0.0.0/8]
tournaments: [hackathon.yaml]
