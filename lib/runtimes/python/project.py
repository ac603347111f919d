"""Loads a function as its project would. The current folder is the project's root."""

import importlib
import importlib.util
import inspect
import os
import re
import sys
from functools import reduce
from importlib.machinery import PathFinder, SourceFileLoader
from pathlib import Path

HERE = Path(__file__).resolve().parent
STANDARD_LIBRARY = Path(os.__file__).resolve().parent


def is_installed(path):
    """Whether a file is Python's or a package's. One that is installed as editable is not."""
    path = Path(path).resolve()
    return bool({"site-packages", "dist-packages"} & set(path.parts)) or STANDARD_LIBRARY in path.parents


class OwnCheckoutFirst:
    """An editable install or PYTHONPATH may name another checkout. This finds our own copy."""

    def __init__(self, checkout):
        self.checkout = Path(checkout)
        self.inherited = set(sys.path)

    def find_spec(self, name, package_path=None, target=None):
        if package_path is not None:  # A submodule is found through its package.
            return None
        others = (each for each in sys.meta_path if each is not self and hasattr(each, "find_spec"))
        spec = next(filter(None, (each.find_spec(name, None) for each in others)), None)
        if not spec or not spec.has_location or is_installed(spec.origin):
            return spec
        folder = Path(spec.origin).parents[1 if spec.submodule_search_locations else 0]
        if str(folder) in set(sys.path) - self.inherited:  # We or the app chose this folder.
            return spec
        # For /other/libs/src, these are the checkout itself, its src, its libs/src, and so on.
        twins = [self.checkout.joinpath(*folder.parts[at:]) for at in range(len(folder.parts), 0, -1)]
        own = PathFinder.find_spec(name, [str(twin) for twin in twins])
        return own if own and own.has_location else spec


def import_file(file, checkout):
    top, root = file.parent, Path.cwd()
    while (top / "__init__.py").is_file():
        top = top.parent
    has_relative_import = re.search(rb"^\s*from \.[\w.]* import ", file.read_bytes(), re.MULTILINE)
    if has_relative_import and top == file.parent:  # A package needs no __init__.py.
        top = root if root in top.parents else top.parent
    name = ".".join(file.relative_to(top).with_suffix("").parts)

    inherited = [at for at in sys.path if Path(at).resolve() not in (HERE, top, root)]
    sys.path[:] = inherited
    sys.meta_path.insert(0, OwnCheckoutFirst(checkout))
    # The folder of a package's module comes last, or its types.py would hide Python's own.
    sys.path[:] = [str(top), str(root), *inherited, str(root / "src"), str(file.parent)]

    # Skip cached bytecode: Python misses an edit of the same size within the same second.
    cached = SourceFileLoader.get_code
    SourceFileLoader.get_code = lambda loader, module: (
        cached(loader, module)
        if is_installed(loader.path)
        else loader.source_to_code(loader.get_data(loader.path), loader.path)
    )
    if "." in name:
        return importlib.import_module(name)
    spec = importlib.util.spec_from_file_location(name, file)
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(name, module)
    spec.loader.exec_module(module)
    return module


def load(file, name, checkout):
    """The function of this name or, with no name, the only one that the file defines."""
    module = import_file(Path(file), checkout)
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
