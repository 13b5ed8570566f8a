"""Compare the names and signatures of an old stack with today's, and write the data that GF280 to GF282 report.

    measure_api.py OLD_PYTHON NEW_PYTHON [--newest-python PYTHON]

Both interpreters need every library in LIBRARIES. The standard library is compared with that of `--newest-python`,
which needs no packages.
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

LIBRARIES = "torch torchvision numpy scipy PIL sklearn pandas matplotlib h5py yaml".split()  # noqa: SIM905
PROBE = Path(__file__).resolve().with_name("api_probe.py")
DATA = PROBE.parents[1] / "gradfix/codemods/libraries/changes.tsv"


def measure(old: Path, new: Path, libraries: list[str]) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        for command in ([old, PROBE, "describe", "old", *libraries], [new, PROBE, "compare", "new", "old"]):
            environment = os.environ | {"MPLBACKEND": "Agg"}
            subprocess.run(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, check=True)
        return json.loads(Path(folder, "new").read_text())


def by_owner(found: Any) -> dict[str, dict[str, Any]]:
    """What became of each name in each module, in the form that `codemods/libraries/changes.py` describes."""
    owners: dict[str, dict[str, Any]] = defaultdict(lambda: defaultdict(dict))
    for path in found["gone"]:
        owner, _, name = path.rpartition(".")
        owners[owner].setdefault("gone", []).append(name)
    for path, new in found["moved"].items():
        (owner, _, name), (new_owner, _, new_name) = path.rpartition("."), new.rpartition(".")
        place = new_owner if name == new_name else f"={new}"
        owners[owner]["moved"].setdefault(place, []).append(name)
    firsts: dict[str, str] = {}
    for change in found["changed"]:
        for path in change.pop("paths"):
            owner, _, name = path.rpartition(".")
            first = firsts.setdefault(json.dumps(change), path)
            owners[owner]["changed"][name] = change if path == first else first
    for record in owners.values():
        for names in record.get("moved", {}).values():
            names.sort()
    return owners


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument("--newest-python", type=Path)
    options = parser.parse_args()
    old, new, newest = (path.absolute() for path in (options.old, options.new, options.newest_python or options.new))
    stack, standard = measure(old, new, LIBRARIES), measure(old, newest, [])
    stack["moved"] |= standard["moved"]
    owners = by_owner(stack | {key: stack[key] + standard[key] for key in ("gone", "changed")})
    lines = [
        f"{owner}\t{json.dumps(owners[owner], separators=(',', ':'), sort_keys=True)}\n" for owner in sorted(owners)
    ]
    DATA.write_text("".join(lines))
    print(f"{len(lines)} modules, {DATA.stat().st_size // 1024} KB")


if __name__ == "__main__":
    main()
