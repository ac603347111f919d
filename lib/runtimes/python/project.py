"""Loads a function as its project would, and finds the project's files that it depends on."""

import ast
import importlib
import importlib.util
import inspect
import os
import sys
from functools import reduce
from importlib.machinery import SourceFileLoader
from pathlib import Path

HERE = Path(__file__).resolve().parent
STANDARD_LIBRARY = Path(os.__file__).resolve().parent


def is_own(path):
    """Whether a file is the project's. A package that is installed as editable is."""
    path = Path(path).resolve()
    is_installed = {"site-packages", "dist-packages", "__pycache__"} & set(path.parts)
    return not is_installed and not {STANDARD_LIBRARY, HERE} & set(path.parents)


def nodes_of(path):
    try:
        return list(ast.walk(ast.parse(path.read_bytes())))
    except (SyntaxError, ValueError):  # The import says so, if it comes to that.
        return []


def files_along(name, folders):
    """The files that importing a dotted name from these folders may run."""
    for folder in folders:
        for part in name.split("."):
            folder = folder / part
            yield from filter(os.path.isfile, [Path(f"{folder}.py"), folder / "__init__.py"])


def imported_by(path, roots):
    """The files that a module may import, also inside its functions."""
    for node in nodes_of(path):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from files_along(alias.name, roots)
        elif isinstance(node, ast.ImportFrom):
            folders = list(path.parents)[node.level - 1 : node.level] if node.level else roots
            for alias in node.names:
                yield from files_along(".".join(filter(None, [node.module, alias.name])), folders)
        elif isinstance(node, ast.Call) and node.args:
            called = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            if called not in ("import_module", "__import__"):
                continue
            # A name that is computed may be any in the package that it starts with.
            name = node.args[0]
            start = next((at.value for at in ast.walk(name) if isinstance(at, ast.Constant)), "")
            start = start if isinstance(start, str) else ""
            yield from files_along(start.strip("."), [path.parent, *roots])
            if not isinstance(name, ast.Constant):
                for root in [path.parent, *roots]:
                    yield from root.joinpath(*start.split(".")[:-1]).glob("*.py")


class Project:
    """The current folder is its root."""

    def __init__(self, file):
        self.file = Path(file)
        self.opened, self.foreseen = None, set()
        top, root = self.file.parent, Path.cwd()
        while (top / "__init__.py").is_file():
            top = top.parent
        is_relative = any(getattr(node, "level", 0) for node in nodes_of(self.file))
        if is_relative and top == self.file.parent:  # A package needs no __init__.py.
            top = root if root in top.parents else top.parent
        self.name = ".".join(self.file.relative_to(top).with_suffix("").parts)
        # The folder of a package's module comes last, or its types.py would be everyone's.
        sys.path[:] = [str(top), str(root), *(at for at in sys.path if Path(at).resolve() != HERE)]
        sys.path += [str(root / "src"), str(self.file.parent)]

    def load(self, name):
        # Cached bytecode is taken for current after an edit of the same size in the same second.
        cached = SourceFileLoader.get_code
        SourceFileLoader.get_code = lambda loader, module: (
            loader.source_to_code(loader.get_data(loader.path), loader.path)
            if is_own(loader.path)
            else cached(loader, module)
        )
        self.foreseen = set(self.files())
        self.opened = set()
        sys.addaudithook(self.note_reading)
        if "." in self.name:
            module = importlib.import_module(self.name)
        else:
            spec = importlib.util.spec_from_file_location(self.name, self.file)
            module = importlib.util.module_from_spec(spec)
            sys.modules.setdefault(self.name, module)
            spec.loader.exec_module(module)

        if name:
            return reduce(getattr, name.split("."), module)
        names = [
            key
            for key, value in vars(module).items()
            if inspect.isfunction(value) and value.__module__ == module.__name__ and key[0] != "_"
        ]
        if len(names) == 1:
            return getattr(module, names[0])
        found = f"it defines {', '.join(names)}" if names else "it defines no function"
        raise LookupError(f"{found}; name one after the path, as in :{(names or ['answer'])[0]}")

    def note_reading(self, event, arguments):
        """A prompt is often a file that is read once, at the start."""
        if event == "open" and self.opened is not None:
            path, _, flags = arguments
            if not isinstance(path, int) and not flags & (os.O_WRONLY | os.O_RDWR):
                self.opened.add(os.path.abspath(os.fsdecode(path)))

    def files(self):
        """Those that its code may import. Once it is loaded: those that only loading has shown."""
        opened, self.opened = self.opened or [], None
        roots = [Path(at) for at in sys.path if is_own(Path(at, "any.py"))]
        waiting = [self.file, *files_along(self.name, roots), *map(Path, opened)]
        found = set()
        while waiting:
            path = waiting.pop().resolve()
            if path not in found and path.is_file() and (is_own(path) or path.samefile(self.file)):
                found.add(path)
                waiting += imported_by(path, roots) if path.suffix == ".py" else []
        return sorted(set(map(str, found)) - self.foreseen)
