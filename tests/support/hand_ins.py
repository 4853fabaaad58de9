"""Writing hand-ins as folders and archives, and reading them as a tournament does."""

import io
import json
import tarfile
import zipfile

from gamed.tournaments import tournament_config

HOUSES = [{"name": f"house {number}", "house": True} for number in (1, 2)]
MAIN = 'if __name__ == "__main__":\n    pass\n'


def write(folder, files):
    """Write files, given by their relative paths, as text or as bytes."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    """A zip file's bytes. A key is a name or a `ZipInfo`."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def zip_link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = 0o120777 << 16
    return info


def tarred(files, mode="w:gz"):
    """A tar file's bytes. A value is the content, or else the fields of a member that has none."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            if isinstance(content, dict):
                archive.addfile(_with(info, content))
            else:
                data = content if isinstance(content, bytes) else content.encode()
                archive.addfile(_with(info, {"size": len(data)}), io.BytesIO(data))
    return buffer.getvalue()


def _with(info, fields):
    for key, value in fields.items():
        setattr(info, key, value)
    return info


def tar_link(target, kind=tarfile.SYMTYPE):
    return {"type": kind, "linkname": target}


def write_class(folder, files, **keys):
    """Write the files, and a tournament whose hand-ins are in `bots` unless the keys say else."""
    usual = {"game": "gomoku", "settings": {"size": 7, "length": 4}, "entrants_from": "bots"}
    write(folder, {**files, "cup.yaml": json.dumps(usual | keys)})
    return folder / "cup.yaml"


def load_class(folder, files, **keys):
    """Read such a tournament. It is read as for a cluster, so no compiler need be installed."""
    path = write_class(folder, files, **{"entrants": HOUSES} | keys)
    return tournament_config.load(path, [folder / "cup-results"], on_cluster=True)


def outcomes(config):
    """For each hand-in's name, how it is run, or else its problem."""
    return {
        entrant.name: entrant.problem or entrant.program.describe()
        for entrant in config.entrants
        if not entrant.house
    }


def files_of(entrant):
    top = entrant.program.originals
    return sorted(str(path.relative_to(top)) for path in top.rglob("*") if not path.is_dir())
