"""The twistd plugin, which makes the daemon from its config and connects its parts."""

import sys
from pathlib import Path
from typing import ClassVar

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from twisted.python import usage

from gamed.config import daemon_config
from gamed.config.daemon_config import Config
from gamed.net.ports import CannotListen
from gamed.service.console.auth import ConsoleAuth
from gamed.service.daemon import Daemon
from gamed.service.guest_limiter import GuestLimiter
from gamed.service.logs import LogWriter
from gamed.service.match_log import MatchLog
from gamed.service.metrics import Metrics
from gamed.store.errors import StoreError
from gamed.util import garbage_collection
from gamed.util.reactor import global_reactor
from gamed.util.user_file import EX_CONFIG, BadFile
from gamed.web.app import make_site
from gamed.web.policy import WebPolicy
from gamed.web.response import Response


class Options(usage.Options):
    """Host contests between game-playing programs."""

    optParameters: ClassVar[list[list[str]]] = [["config", "c", "config.yaml", "The config file."]]


def makeService(options: Options) -> Daemon:
    garbage_collection.pause()
    try:
        config = daemon_config.load(Path(options["config"]))
        daemon = Daemon(global_reactor(), config, _log_writer(options.parent, config))
        _connect_parts(daemon)
        daemon.listen()
    except BadFile as error:
        print(error, file=sys.stderr)
        sys.exit(EX_CONFIG)
    except (CannotListen, StoreError) as error:
        sys.exit(str(error))
    return daemon


def _log_writer(twistd: usage.Options | None, config: Config) -> LogWriter | None:
    """gamed formats the log itself only on stdout. For a file or syslog, twistd does it."""
    if twistd and twistd["nodaemon"] and twistd["logfile"] in (None, "-") and not twistd["syslog"]:
        return LogWriter(sys.stdout, config.sections.log_format)
    return None


def _connect_parts(daemon: Daemon) -> None:
    scheduler, limiter, store = daemon.scheduler, daemon.limiter, daemon.store
    metrics = Metrics(scheduler, daemon.arenas, limiter, store)
    metrics.measure_lag()
    guest_limiter = GuestLimiter(scheduler.timekeeper, limiter, store.folder)
    scheduler.check_admission = guest_limiter.obstacle
    console_auth = ConsoleAuth(daemon)
    scheduler.listeners += [MatchLog(), metrics, guest_limiter, console_auth.tracer]

    policy = WebPolicy()
    daemon.tournaments.address_policy = policy
    site = make_site(
        scheduler, daemon.arenas, limiter, policy, store, daemon.tournaments, daemon.contests
    )
    site.router.add("GET", "/metrics", lambda _: Response(metrics.text(), CONTENT_TYPE_PLAIN_0_0_4))

    def update_web_policy(config: Config) -> None:
        web = config.sections.web
        policy.allow = config.sections.webhooks.allow
        policy.trusted_proxies = web.trusted_proxies if web else ()
        policy.head_images = bool(web and web.head_images)
        policy.own_ports = {port.number for port in daemon.ports.all() if port.number}
        policy.arena_ports = {
            name: [(port.number, port.secure) for port in ports if port.number]
            for name in config.arenas
            if (ports := daemon.ports.for_section("arenas", name))
        }

    daemon.factories = {("web",): site, ("console",): console_auth.factory}
    daemon.on_config += [update_web_policy, console_auth.publish]
