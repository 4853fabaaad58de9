# A config for a public server, to install as /etc/gamed/config.yaml.
data_dir: /var/lib/gamed
drain_time: 2m

# Behind a reverse proxy on this host.
web:
  listen: 7180
  trusted_proxies: [127.0.0.1, "::1"]

# systemctl reload goes through this.
console:
  listen: 7100

# There is no webhooks.allow, so bot URLs must be public.

# For TLS, list a second endpoint beside the first:
#   listen:
#     - tcp:7101
#     - ssl:7201:privateKey=tls/privkey.pem:certKey=tls/fullchain.pem
arenas:
  sirpent: {listen: "tcp:7101", exhibition: true}
  snakewithus: {listen: "tcp:7102", exhibition: true}
  glisser: {listen: "tcp:7103", exhibition: true}
  gomoku: {listen: "tcp:7104", exhibition: true}
  quidditch: {listen: "tcp:7105", exhibition: true}
  battlesnake: {listen: "tcp:7106", exhibition: true}
