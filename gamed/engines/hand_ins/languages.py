"""Works out how to build and run a hand-in that gives no command. docs/hand-ins.md has the rules.

To add a language, write a function that finds its main file and returns a `Recipe`, and add a row
to `LANGUAGES`.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePath
from typing import NamedTuple

from gamed.engines.hand_ins import file_kinds
from gamed.engines.hand_ins.limits import BadHandIn, NoProgram
from gamed.engines.hand_ins.sources import (
    Sources,
    as_argument,
    depth,
    has_usual_name,
    is_not_test,
    name_some,
    prefer,
    shallowest,
    the_only,
)
from gamed.engines.program import BUILT_PROGRAM


class Recipe(NamedTuple):
    """How to build and run a hand-in."""

    command: tuple[str, ...]
    build: tuple[str, ...] | None = None
    main_file: PurePath = PurePath()
    is_sure: bool = False
    """The main file is marked as one, and isn't merely the only file of its language."""
    runs_what_is_built: bool = False
    """As for a `Program`."""


class Language(NamedTuple):
    """One language that gamed can start with no command."""

    suffixes: tuple[str, ...]
    tools: tuple[str, ...]
    """The programs that it needs, and that are often installed in a user's home folder."""
    find: Callable[[Sources], Recipe | None]
    is_compiled: bool = False


_OUTPUT, _CLASSES = "./bot.out", ".classes"
_C, _CPP = (".c",), (".cpp", ".cc", ".cxx", ".c++")
_COMMENT = re.compile(r'"(?:\\.|[^"\\\n])*"?|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_C_MAIN = re.compile(r"^[ \t]*(?:(?:int|int32_t|void|auto|signed)\s{1,9})?main\s{0,9}\(", re.M)
_INCLUDED = re.compile(r'#[ \t]{0,9}include[ \t]{0,9}["<]([^">\n]{1,200})')
_JAVA_MAIN = re.compile(r"\bvoid\s{1,9}main\s{0,9}\(")
_JAVA_CLASS = re.compile(r"\b(?:class|enum|record|interface)\s{1,9}(\w{1,200})")
_JAVA_PACKAGE = re.compile(r"\bpackage\s{1,9}([\w.]{1,500})\s{0,9};")
_PYTHON_MAIN = re.compile(r"^if\b[^\n]{0,40}['\"]__main__['\"]", re.M)
_PYTHON_IMPORT = re.compile(r"^[ \t]*(?:from|import)[ \t]([^\n#]{1,200})", re.M)
_PYTHON_WEB_APP = re.compile(
    r"^(?P<name>\w{1,50}) ?= ?(?:\w+\.)?(?P<framework>FastAPI|Flask)\(", re.M
)
_WEB_APP_SERVERS = {"FastAPI": "uvicorn {}", "Flask": "flask --app {} run"}
_JS_IMPORT = re.compile(r"""(?:require\(|from |import )["']\.([^"'\n]{1,200})""")


def _c(sources: Sources) -> Recipe | None:
    """Compile all its C and C++ together, but for tests and any other file that has a `main`."""
    files = sources.ending_in(*_C, *_CPP)
    included = {PurePath(name).name for f in files for name in _INCLUDED.findall(sources.text(f))}
    files = [file for file in files if file.name not in included]
    mains = [file for file in files if _C_MAIN.search(_code(sources, file))]
    if not mains:
        return None
    main = _choose_main(mains)
    files = [main, *sorted(set(filter(is_not_test, files)) - set(mains))]
    in_c = [file.suffix == ".c" for file in files]
    compiler = ("cc",) if any(in_c) else ("c++", "-std=gnu++20")
    headers = {folder for file in sources.ending_in(".h", ".hpp", ".hh") for folder in file.parents}
    build = (
        *(*compiler, "-O2", "-pthread", "-o", _OUTPUT),
        *(word for folder in sorted(headers) for word in ("-idirafter", as_argument(folder))),
        *map(as_argument, files),
        *(["-lstdc++"] if any(in_c) and not all(in_c) else []),
        "-lm",
    )
    return Recipe((_OUTPUT,), build, main, is_sure=True)


def _rust(sources: Sources) -> Recipe | None:
    """Compile the file that has `main`, for a hand-in with no Cargo.toml."""
    mains = [file for file in sources.ending_in(".rs") if "fn main(" in _code(sources, file)]
    if not mains:
        return None
    main = _choose_main(mains)
    options = ("-O", "--edition", "2021", "--crate-name", "bot", "-o", _OUTPUT)
    return Recipe((_OUTPUT,), ("rustc", *options, as_argument(main)), main, is_sure=True)


def _java(sources: Sources) -> Recipe | None:
    """Compile all its Java but the tests, and run the class with `main`. Or run its one jar."""
    jars = sources.ending_in(".jar")
    files = [file for file in sources.ending_in(".java") if file.name != "module-info.java"]
    mains = [file for file in files if _JAVA_MAIN.search(_code(sources, file))]
    if not mains:
        return _jar(the_only(shallowest(jars))) if jars else None
    main = the_only(prefer(mains, is_not_test, has_usual_name))
    files = [file for file in files if file == main or is_not_test(file)]
    code = _code(sources, main)
    before_main = _JAVA_CLASS.findall(_JAVA_MAIN.split(code, 1)[0])
    name = main.stem if main.stem in before_main or not before_main else before_main[-1]
    package = _JAVA_PACKAGE.search(code)
    # Windows saves comments in its own code page, which javac refuses to read as UTF-8.
    encoding = (
        "ISO-8859-1" if any("\ufffd" in sources.text(file)[:-1] for file in files) else "UTF-8"
    )
    resources = [path for path in ("src", "src/main/resources") if (sources.folder / path).is_dir()]
    class_path = ":".join([_CLASSES, ".", *resources, *map(str, jars)])
    build = ("javac", "-encoding", encoding, "-cp", class_path, "-d", _CLASSES)
    command = ("java", "-cp", class_path, f"{package[1]}.{name}" if package else name)
    # A package's folders say nothing about how prominent its file is.
    return Recipe(command, (*build, *map(as_argument, files)), PurePath(main.name), is_sure=True)


def _jar(file: PurePath) -> Recipe:
    return Recipe(("java", "-jar", as_argument(file)), main_file=file)


def _javascript(sources: Sources) -> Recipe | None:
    """Run what package.json starts, or else its main file."""
    if (manifest := sources.at_top("package.json")) and (recipe := _npm(sources, manifest)):
        return recipe
    files = _scripts(sources, "node", ".js", ".mjs", ".cjs")
    if not files:
        return None
    required = {PurePath(name).stem for f in files for name in _JS_IMPORT.findall(sources.text(f))}
    files = prefer(files, is_not_test, lambda file: file.stem not in required)
    main = the_only(prefer(shallowest(prefer(files, has_usual_name)), _is_named_as_a_server))
    return Recipe(("node", as_argument(main)), main_file=main, is_sure=has_usual_name(main))


def _npm(sources: Sources, manifest: PurePath) -> Recipe | None:
    """npm itself isn't used, since it is slow to start and prints on stdout."""
    try:
        package = json.loads(sources.text(manifest))
        scripts, main = dict(package.get("scripts") or {}), str(package.get("main"))
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise BadHandIn(f"its package.json can't be read: {error}") from None
    needs_compiling = sources.ending_in(".ts") and "build" in scripts
    build = ("sh", "-c", str(scripts["build"])) if needs_compiling else None
    if start := scripts.get("start"):
        # nodemon only restarts node when a file is edited.
        line = re.sub(r"^nodemon\b", "node", str(start))
        is_plain = re.fullmatch(r"node [\w ./-]+", line)
        return Recipe(
            tuple(line.split()) if is_plain else ("sh", "-c", line), build, manifest, True
        )
    if PurePath(main) in sources.files:
        return Recipe(("node", as_argument(PurePath(main))), build, manifest, is_sure=True)
    return None


def _python(sources: Sources) -> Recipe | None:
    """Run bot.py or main.py, the only file, or the only one with a `__main__` block."""
    files = [f for f in _scripts(sources, "python", ".py") if f.stem not in ("setup", "__init__")]
    if not files:
        return None
    with_main_block, importers = set(), defaultdict(set)
    for file in prefer(files, is_not_test):
        text = sources.text(file)
        if _PYTHON_MAIN.search(text):
            with_main_block.add(file)
        for module in re.findall(r"\w+", " ".join(_PYTHON_IMPORT.findall(text))):
            importers[module].add(file)

    def is_imported(file: PurePath) -> bool:
        return len(importers[file.stem]) > (file in importers[file.stem])

    files = prefer(
        files,
        is_not_test,
        lambda file: file in with_main_block or not is_imported(file),
        lambda file: file in with_main_block or has_usual_name(file),
    )
    files = prefer(
        shallowest(files),
        has_usual_name,
        lambda file: not is_imported(file),
        with_main_block.__contains__,
        _is_named_as_a_server,
    )
    main = the_only(files)
    command = _python_command(main, sources.text(main))
    return Recipe(command, main_file=main, is_sure=has_usual_name(main))


def _python_command(main: PurePath, code: str) -> tuple[str, ...]:
    module = ".".join(main.with_suffix("").parts)
    app = _PYTHON_WEB_APP.search(code)
    # A web app often has no line that starts it, since its framework's own command does that.
    if (
        app
        and not (_PYTHON_MAIN.search(code) or "run(" in code)
        and re.fullmatch(r"[\w.]+", module)
    ):
        server = _WEB_APP_SERVERS[app["framework"]].format(f"{module}:{app['name']}")
        return ("sh", "-c", f"exec python3 -m {server} --port $PORT")
    if main.suffix == ".py" and imports_from_package(code, main.parts[0]):
        return ("python3", "-m", module)
    return ("python3", as_argument(main))


def _other_program(sources: Sources) -> Recipe | None:
    """Run the only script or Linux program."""
    files = [
        file
        for file in sources.files
        if file.suffix == ".sh" or file_kinds.is_runnable(sources.folder / file)
    ]
    if not files:
        return None
    main = _choose_main(files)
    return Recipe(_script_command(sources, main), main_file=main)


LANGUAGES = (
    Language((*_C, *_CPP), (), _c, is_compiled=True),
    Language((".rs",), ("cargo", "rustc"), _rust, is_compiled=True),
    Language((".java", ".jar"), ("java", "javac"), _java),
    Language((".js", ".mjs", ".cjs", ".ts"), ("node",), _javascript),
    Language((".py",), ("python3",), _python),
)

# Make is told to build everything, since the hand-in may hold output from another machine.
_BUILD_BY_PROJECT_FILE = {
    "gnumakefile": "make -B",
    "makefile": "make -B",
    "cmakelists.txt": "cmake -B .build -DCMAKE_BUILD_TYPE=Release && cmake --build .build",
    "cargo.toml": "cargo build --release",
}
PROJECT_FILES = ("run.sh", "package.json", *_BUILD_BY_PROJECT_FILE)
"""A folder that has one of these, in any letter case, is the top of a project."""

_NEEDS_A_COMMAND = ".go .rb .pl .php .lua .hs .cs .kt .scala .swift .ml .jl .zig .r .class .sh"
_CANNOT_RUN = {
    ".exe": "was built for Windows; hand in its source",
    ".ipynb": "is a notebook; export it as a .py file",
    ".ts": "is TypeScript; add a package.json with build and start scripts",
}
# A script's makefile may do no more than start it, or fetch packages. So it may fail, or not end.
_OPTIONAL_BUILD = 'timeout 60 sh -c "{}"; true'
_LONGEST_COMMAND = 100_000


def recipe_for(sources: Sources) -> Recipe:
    """How to build and run the files. Raises `BadHandIn` if that can't be told."""
    recipe = _choose_recipe(sources)
    text = " ".join((*recipe.command, *(recipe.build or ())))
    if len(text) > _LONGEST_COMMAND or not text.isprintable():
        raise BadHandIn("gamed can't make a command of its files; add a bot.yaml that gives one")
    return recipe


def tools_for(sources: Sources) -> tuple[str, ...]:
    """The tools of every language that it holds, since a script or a makefile may call any."""
    used = (language for language in LANGUAGES if sources.ending_in(*language.suffixes))
    cmake = ("cmake",) if sources.at_top("cmakelists.txt") else ()
    return (*cmake, *(tool for language in used for tool in language.tools))


def is_source(name: str) -> bool:
    """Whether a file of this name is a program or part of one, even if gamed can't start it."""
    suffix = PurePath(name).suffix.lower()
    return (
        any(suffix in language.suffixes for language in LANGUAGES)
        or suffix in _NEEDS_A_COMMAND.split()
        or suffix in _CANNOT_RUN
    )


def imports_from_package(python: str, package: str) -> bool:
    """Whether Python code imports from its own folder as a package, and so runs from above it."""
    modules = (words.split() for words in _PYTHON_IMPORT.findall(python))
    return any(words and words[0].partition(".")[0] in ("", package) for words in modules)


def java_file_name(path: Path) -> str | None:
    """The name that javac demands for this file, if it has a public class."""
    code = _code(Sources(path.parent), PurePath(path.name))
    found = re.search(r"^public (?:final |abstract )?class (\w{1,50})\b", code, re.M)
    return found and f"{found[1]}.java"


def _choose_recipe(sources: Sources) -> Recipe:
    build = _project_build(sources)
    if script := sources.at_top("run.sh"):
        if builder := sources.at_top("build.sh"):
            return Recipe(_script_command(sources, script), _script_command(sources, builder))
        optional_build = _as_command(build, optional=True) if build else None
        return Recipe(_script_command(sources, script), optional_build)
    if not build:
        return _by_language(sources)
    by_language = None
    with suppress(BadHandIn):
        by_language = _by_language(sources)
    has_compiled_code = any(
        language.is_compiled and sources.ending_in(*language.suffixes) for language in LANGUAGES
    )
    if by_language and by_language.build and not has_compiled_code:
        return by_language  # A makefile for Java leaves classes, and no program to run.
    fallback = by_language.command if by_language and not by_language.build else None
    is_optional = bool(fallback) and not has_compiled_code
    return Recipe(
        fallback or BUILT_PROGRAM, _as_command(build, optional=is_optional), runs_what_is_built=True
    )


def _project_build(sources: Sources) -> str | None:
    for name, line in _BUILD_BY_PROJECT_FILE.items():
        file = sources.at_top(name)
        # A makefile that CMake wrote is full of its author's paths.
        if file and not sources.start_of(file).startswith(b"# CMAKE generated"):
            is_misnamed = "make" in line.split() and file.name not in ("Makefile", "makefile")
            return f"{line} -f {file}" if is_misnamed else line
    return None


def _as_command(line: str, *, optional: bool) -> tuple[str, ...]:
    if optional:
        line = _OPTIONAL_BUILD.format(line)
    return ("sh", "-c", line) if optional or "&&" in line else tuple(line.split())


def _by_language(sources: Sources) -> Recipe:
    """The recipe of the language whose main file is the plainest choice."""
    recipes, doubts = [], []
    for language in LANGUAGES:
        try:
            if recipe := language.find(sources):
                recipes.append(recipe)
        except BadHandIn as doubt:
            doubts.append(doubt)
    by_file = {recipe.main_file: recipe for recipe in recipes}
    files = shallowest(prefer(list(by_file), lambda file: by_file[file].is_sure))
    # A language that has several possible main files matters unless another has a plain one.
    if doubts and not any(by_file[file].is_sure and not depth(file) for file in files):
        raise doubts[0]
    if files:
        return by_file[the_only(files)]
    if recipe := _other_program(sources):
        return recipe
    raise NoProgram(_why_no_program(sources))


def _why_no_program(sources: Sources) -> str:
    for file in sources.files:
        name, suffix = name_some([file], ""), file.suffix.lower()
        if suffix in _CANNOT_RUN:
            return f"{name} {_CANNOT_RUN[suffix]}"
        if suffix in _NEEDS_A_COMMAND.split():
            return f"gamed doesn't know how to start {name}; add a bot.yaml with its command"
        if is_source(file.name):
            return f"it has no main function, in {name} or any other file"
    for file in sources.files:
        if file_kinds.is_archive(file.name) and not file_kinds.is_readable_archive(file.name):
            name = name_some([file], "")
            return f"{name} is a kind of archive that gamed can't open; hand in a zip or tar.gz"
    if not sources.files:
        return "it holds no files"
    return f"it holds no program, only {name_some(sources.files, 'and')}"


def _choose_main(files: list[PurePath]) -> PurePath:
    return the_only(prefer(shallowest(prefer(files, is_not_test)), has_usual_name))


def _code(sources: Sources, file: PurePath) -> str:
    """A file in a language like C, without its comments and strings."""
    return _COMMENT.sub(" ", sources.text(file))


def _scripts(sources: Sources, interpreter: str, *suffixes: str) -> list[PurePath]:
    """The files with these suffixes, and those with none whose #! line names the interpreter."""

    def names_interpreter(file: PurePath) -> bool:
        line = file_kinds.first_line(sources.folder / file)
        return line.startswith(b"#!") and interpreter.encode() in line

    return [*sources.ending_in(*suffixes), *filter(names_interpreter, sources.ending_in(""))]


def _script_command(sources: Sources, file: PurePath) -> tuple[str, ...]:
    if file_kinds.is_runnable(sources.folder / file):
        return (f"./{file}",)
    return ("bash", as_argument(file))


def _is_named_as_a_server(file: PurePath) -> bool:
    return file.stem.lower() in ("server", "app")
