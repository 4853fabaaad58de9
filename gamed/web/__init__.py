"""The web port: the JSON API, the pages, and the lobbies where webhook bots gather.

A connection is accepted and limited by `site`. Each of its requests goes through `router` to a
handler in `routes`, which has one module for each resource. The other modules hold what those
handlers share, and `app` puts it all together. The pages are drawn in the browser, by the scripts
in `static`.
"""
