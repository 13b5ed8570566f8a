import os
import random
import subprocess

import pytest

from gradfix.source.discovery import find_files


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def found(folder):
    return [path.relative_to(folder).as_posix() for path in find_files(folder)]


def test_modules_and_notebooks_are_sorted_and_absolute(tmp_path, monkeypatch):
    make(tmp_path, "b.py", "a/ü n.ipynb", "a/notes.txt", "c.py/d.py", "._b.py")
    monkeypatch.chdir(tmp_path)
    assert find_files(tmp_path.relative_to(tmp_path)) == [tmp_path / n for n in ("a/ü n.ipynb", "b.py", "c.py/d.py")]


def test_nested_ignore_files_override_outer_ones(tmp_path):
    make(tmp_path, "top.py", "gen_a.py", "sub/top.py", "sub/gen_a.py", "sub/gen_b.py", "out/a.py", "sub/local.py")
    (tmp_path / ".gitignore").write_bytes(b"\xef\xbb\xbf/top.py\r\n# caf\xe9\r\ngen_*.py\r\nout/\r\n!out/a.py\r\n")
    (tmp_path / "sub/.gitignore").write_text("!gen_b.py\nlocal.py\n")
    assert found(tmp_path) == ["sub/gen_b.py", "sub/top.py"]


def test_an_allow_list_works(tmp_path):
    make(tmp_path, "a.py", "sub/b.py", "sub/c.ipynb")
    (tmp_path / ".gitignore").write_text("*\n!*/\n!*.py\n")
    assert found(tmp_path) == ["a.py", "sub/b.py"]


def test_a_file_can_be_taken_back_from_an_ignored_folder_content(tmp_path):
    make(tmp_path, "data/a.py", "data/load.py", "logs/a.py", "logs/keep.py")
    (tmp_path / ".gitignore").write_text("data/*\n!data/load.py\nlogs/**\n!logs/keep.py\n")
    assert found(tmp_path) == ["data/load.py", "logs/keep.py"]


def test_git_agrees_on_random_patterns(tmp_path, tmp_path_factory):
    make(tmp_path, *(f"{folder}{name}.py" for folder in ("", "a/", "b/", "a/a/", "a/b/", "b/a/b/") for name in "ab"))
    # The repository is kept elsewhere, so that the search has to read the patterns itself.
    git = ["git", f"--git-dir={tmp_path_factory.mktemp('git')}", f"--work-tree={tmp_path}"]
    subprocess.run([*git, "init", "-q"], cwd=tmp_path, check=True)
    listing = [*git, "ls-files", "--others", "--exclude-per-directory=.gitignore", "*.py"]
    rng = random.Random(0)

    def pattern():
        parts = rng.choices(["a", "b", "*", "**", "a.py", "*.py", "[ab]"], k=rng.choice([1, 1, 2, 3]))
        return rng.choice(["", "!"]) + rng.choice(["", "/"]) + "/".join(parts) + rng.choice(["", "", "/"]) + "\n"

    for _ in range(60):
        for folder in (tmp_path, tmp_path / "a"):
            (folder / ".gitignore").write_text("".join(pattern() for _ in range(4)))
        assert sorted(found(tmp_path)) == subprocess.check_output(listing, cwd=tmp_path, text=True).split()


def test_a_malformed_pattern_is_skipped(tmp_path):
    make(tmp_path, "a.py", "b.py")
    (tmp_path / ".gitignore").write_text("!\nbad\\\n[z-a]\nb.py\n")
    assert found(tmp_path) == ["a.py"]


def git(folder, *arguments):
    subprocess.run(["git", *arguments], cwd=folder, check=True)


def test_in_a_checkout_git_says_which_files_there_are(tmp_path):
    make(tmp_path, "src/tracked.py", "src/ignored.py", "src/néw.py", "src/gone.py", "src/inner/a.py", "src/inner/b.py")
    git(tmp_path, "init", "-q")
    git(tmp_path / "src/inner", "init", "-q")
    git(tmp_path, "add", "src/tracked.py", "src/gone.py")
    (tmp_path / "src/gone.py").unlink()
    (tmp_path / ".gitignore").write_text("tracked.py\nignored.py\na.py\n")
    (tmp_path / "src/inner/.gitignore").write_text("b.py\n")
    assert found(tmp_path / "src") == ["inner/a.py", "néw.py", "tracked.py"]


@pytest.mark.parametrize("folder", ["ignored", "ignored/deep", "venv", "venv/lib/site-packages/pkg", "build"])
def test_a_folder_given_by_name_is_searched(tmp_path, folder):
    make(tmp_path, "venv/pyvenv.cfg", f"{folder}/a.py")
    git(tmp_path, "init", "-q")
    (tmp_path / ".gitignore").write_text("ignored/\n")
    (tmp_path / "venv/.gitignore").write_text("*\n")
    assert found(tmp_path / folder) == ["a.py"]


def test_environments_and_build_output_are_skipped(tmp_path):
    make(tmp_path, "py/pyvenv.cfg", "conda/conda-meta/history", "env/bin/activate")
    folders = "py conda env venv .venv build/lib dist x.egg-info .ipynb_checkpoints .tox lib/site-packages"
    make(tmp_path, *(f"{folder}/a.py" for folder in folders.split()))
    assert found(tmp_path) == []


def test_a_build_folder_of_tracked_source_is_kept(tmp_path):
    make(tmp_path, "build/net.py", "dist/lib/copy.py")
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    assert found(tmp_path) == ["build/net.py"]


def test_source_folders_with_such_names_are_kept(tmp_path):
    names = ["build/__init__.py", "env/maze.py", "pkg/__init__.py", "pkg/dist/sync.py"]
    make(tmp_path, *names)
    assert found(tmp_path) == names


def test_a_linked_file_is_visited_once_by_its_real_path(tmp_path):
    make(tmp_path, "z/real.py")
    (tmp_path / "a.py").symlink_to("z/real.py")
    (tmp_path / "alias").symlink_to("z")
    os.link(tmp_path / "z/real.py", tmp_path / "z/second.py")
    assert found(tmp_path) == ["z/real.py"]


def test_loops_and_dangling_links_are_survived(tmp_path):
    make(tmp_path, "sub/a.py")
    for name, target in {"sub/up": "..", "self.py": "self.py", "gone.py": "missing.py", "loop": "loop"}.items():
        (tmp_path / name).symlink_to(target)
    assert found(tmp_path) == ["sub/a.py"]


def test_links_out_of_the_project_are_listed_if_they_lead_to_source(tmp_path):
    make(tmp_path, "project/a.py", "other/b.py", "other/c.py", "images/1.png")
    for name, target in {"b.py": "../other/b.py", "lib": "../other", "data": "../images"}.items():
        (tmp_path / "project" / name).symlink_to(target)
    assert found(tmp_path / "project") == ["a.py", "b.py", "lib"]
