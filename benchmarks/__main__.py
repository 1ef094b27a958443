"""Run the named benchmarks, or all of them."""

import pkgutil
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Absent

found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
known = [name for name in found if name not in ("__main__", "harness", "inputs", "peers", "rivals")]
if unknown := set(sys.argv[1:]) - set(known):
    sys.exit(f"no benchmark {min(unknown)!r}; there are: {', '.join(known)}")
for name in sys.argv[1:] or known:
    print(f"\n## {name}\n", flush=True)
    try:
        import_module(f"benchmarks.{name}").run()
    except Absent as reason:
        print(f"skipped: {reason}")
