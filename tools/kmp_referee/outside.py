"""Takes a project that is not a published library into the corpus, as far as it is built for the JVM."""

import shutil
from functools import partial
from pathlib import Path

from .project import MODEL_FILE, Key, Module, Project, SourceSet, read_model


class Outside:
    """A model with every path spelled out, as `kmp-sepcheck model` prints it. The project's own folder is only read."""

    def __init__(self, path: Path) -> None:
        file = path.resolve() / MODEL_FILE if path.is_dir() else path.resolve()
        self.original = original = Project(file.parent, read_model(file))
        self.name = file.parent.name
        leaves = [leaf for leaf in original.leaves() if original.sets[leaf]["platform"] == "jvm"]
        if not leaves:
            raise SystemExit(f"{file} has no JVM target")
        self.kept = list(dict.fromkeys(key for leaf in leaves for key in original.closure(leaf)))

    def describe(self, folder: Path) -> Project:
        modules: list[Module] = []
        for name, module in self.original.modules.items():
            if sets := [self.source_set(key) for key in self.kept if key.module == name]:
                arguments, plugins = module.get("compilerArgs", []), module.get("plugins", [])
                modules.append({"name": name, "compilerArgs": arguments, "plugins": plugins, "sourceSets": sets})
        project = Project.of_modules(folder, modules)
        project.model["kotlinVersion"] = self.original.model.get("kotlinVersion", project.model["kotlinVersion"])
        project.model["jdkHome"] = self.original.model.get("jdkHome", project.model["jdkHome"])
        return project

    def source_set(self, key: Key) -> SourceSet:
        copy = self.original.sets[key].copy()
        copy["roots"] = [folder_of(key)]
        copy.pop("excluded", None)
        for entry in [*copy.get("dependencies", []), *copy.get("friends", [])]:
            if "path" in entry:
                entry["path"] = str(self.original.root / entry["path"])
        if "platform" in copy:
            copy["target"] = "jvm"
        return copy

    def roots(self, key: Key) -> list[Path]:
        roots = (self.original.root / root for root in self.original.sets[key].get("roots", []))
        return [root for root in roots if root.is_dir()]

    def stamps(self) -> list[tuple[str, int]]:
        """Changes when a source file does."""
        files = (file for key in self.kept for suffix in ("kt", "java") for file in self.original.files(key, suffix))
        return [(str(file), file.stat().st_mtime_ns) for file in files]

    def copy_sources(self, folder: Path) -> None:
        for key in self.kept:
            for root in self.roots(key):
                ignore = partial(self.excluded_among, key)
                shutil.copytree(root, folder / folder_of(key), ignore=ignore, dirs_exist_ok=True)

    def excluded_among(self, key: Key, parent: str, names: list[str]) -> list[str]:
        return [name for name in names if self.original.excludes(key, Path(parent, name))]


def folder_of(key: Key) -> str:
    return f"{key.module.strip(':').replace(':', '-') or 'root'}/{key.source_set}"
