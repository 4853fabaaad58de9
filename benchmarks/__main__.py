"""Run benchmarks: python -m benchmarks [all | NAME...]. With no name, those of the main table."""

import pkgutil
import sys
from importlib import import_module

import benchmarks
from gamed.net.limits import raise_open_file_limit

_TABLE = ["sirpent", "gomoku", "glisser", "connections", "battlesnake", "pbrain", "quidditch"]

raise_open_file_limit()
found = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
names = [name.removeprefix("bench_") for name in found if name.startswith("bench_")]
wanted = names if sys.argv[1:] == ["all"] else sys.argv[1:] or [*_TABLE, "fairness"]
if unknown := set(wanted) - set(names):
    sys.exit(f"no benchmark called {', '.join(unknown)}; choose from all, {', '.join(names)}")
for name in wanted:
    print(f"\n{name}", flush=True)
    import_module(f"benchmarks.bench_{name}").run()
