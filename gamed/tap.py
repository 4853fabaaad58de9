"""From twistd's options to a daemon: the one place where its parts are wired together."""

import sys
from pathlib import Path
from typing import Any, ClassVar

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from twisted.python import usage

from gamed.config import daemon_config
from gamed.config.daemon_config import Config
from gamed.net.ports import CannotListen
from gamed.service import metrics
from gamed.service.admission import Admission
from gamed.service.console.auth import ConsoleAuth
from gamed.service.daemon import Daemon
from gamed.service.logs import LineLog
from gamed.service.match_log import MatchLog
from gamed.store.database import StoreError
from gamed.util import garbage_collection
from gamed.util.user_file import EX_CONFIG, BadFile
from gamed.web.app import make_site
from gamed.web.policy import WebPolicy
from gamed.web.response import Response


class Options(usage.Options):
    optParameters: ClassVar[Any] = [["config", "c", "config.yaml", "The config file."]]


def makeService(options: Options) -> Daemon:
    from twisted.internet import reactor

    garbage_collection.pause()
    try:
        loaded = daemon_config.load(Path(options["config"]))
        daemon = Daemon(reactor, loaded, _line_log(options.parent, loaded))
        _wire(daemon)
        daemon.listen()
    except BadFile as error:
        print(error, file=sys.stderr)
        sys.exit(EX_CONFIG)
    except (CannotListen, StoreError) as error:
        sys.exit(str(error))
    return daemon


def _line_log(twistd: Any, loaded: Config) -> LineLog | None:
    """gamed's own log goes to stdout. Told to log elsewhere, twistd uses its own format."""
    if twistd and twistd["nodaemon"] and twistd["logfile"] in (None, "-") and not twistd["syslog"]:
        return LineLog(sys.stdout, loaded.sections.log_format)
    return None


def _wire(daemon: Daemon) -> None:
    scheduler, limiter, store = daemon.scheduler, daemon.limiter, daemon.store
    figures = metrics.Metrics(scheduler, daemon.arenas, limiter, store)
    figures.watch_lag()
    admission = Admission(scheduler.timekeeper, limiter, store.folder)
    scheduler.check_admission = admission.obstacle
    console_auth = ConsoleAuth(daemon)
    scheduler.listeners += [MatchLog(), figures, admission, console_auth.tracer]

    policy = WebPolicy()
    site = make_site(scheduler, daemon.arenas, limiter, policy, store, daemon.tournaments)
    site.router.add("GET", "/metrics", lambda _: Response(figures.text(), CONTENT_TYPE_PLAIN_0_0_4))

    def obey(loaded: Config) -> None:
        web = loaded.sections.web
        policy.allow = loaded.sections.webhooks.allow
        policy.trusted_proxies = web.trusted_proxies if web else ()
        policy.head_images = bool(web and web.head_images)
        policy.own_ports = {port.number for port in daemon.ports.all() if port.number}
        policy.arena_ports = {
            name: [(port.number, port.secure) for port in ports if port.number]
            for name in loaded.arenas
            if (ports := daemon.ports.of("arenas", name))
        }

    daemon.factories = {("web",): site, ("console",): console_auth.factory}
    daemon.on_config += [obey, console_auth.publish]
