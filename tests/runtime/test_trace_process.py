"""The script runs as it would on its own, however it starts and ends."""

import json
import os
import signal
import subprocess
import sys

import pytest
from runtime_support import report
from support import gradfix, snapshot

OPS = """
    import torch

    class Twice(torch.autograd.Function):
        forward = staticmethod(lambda ctx, x: x * 2)
        backward = staticmethod(lambda ctx, grad: grad * 2)

    def step():
        Twice.apply(torch.ones(2, requires_grad=True)).sum().backward()
"""


def start(*args, **options):
    command = [sys.executable, "-m", "gradfix", *args]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


@pytest.mark.parametrize("command", ["trace", "verify"])
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--", "missing.py"], "no such script: missing.py"),
        (["--", "python", "main.py"], "leave out the interpreter"),
        (["--", "-m"], "-m needs the name of a module"),
        (["--stpes", "3", "main.py"], "no such option: --stpes"),
        (["--python", "/no/python", "--", "main.py"], "no such interpreter: /no/python"),
        (["--python", "false", "--", "main.py"], "stopped before the script started"),
        ([], "Missing argument"),
    ],
)
def test_bad_usage_is_exit_2(project, command, arguments, cause):
    project.write("")
    result = gradfix(command, *arguments)
    assert result.exit_code == 2 and cause in result.stderr


def test_an_interpreter_without_torch_is_exit_2(project):
    project.write("").write(f'#!/bin/sh\nexec "{sys.executable}" -I -S "$@"\n', "bare")
    (project.root / "bare").chmod(0o755)
    result = gradfix("trace", "--python", "./bare", "--", "main.py")
    assert result.exit_code == 2 and "cannot import torch" in result.stderr


@pytest.mark.torch
def test_the_script_sees_its_own_world_and_leaves_json_and_the_tree_intact(project):
    project.write(OPS, "code/ops.py").write(
        """
        import copy, io, os, pickle, sys
        import torch
        from torch import nn
        from ops import Twice, step

        assert __name__ == "__main__" and sys.argv[1:] == ["--steps", "-m"]
        print("not JSON")
        os.chdir("/")
        net = copy.deepcopy(nn.Linear(2, 2)).cuda().to("cuda:0")
        torch.jit.script(net)(torch.cuda.FloatTensor([1, 2]).cuda())
        torch.compile(lambda x: net(x))(torch.ones(2))
        net.weight.data = net.weight.data * 2
        torch.save({"weight": net.weight.data, **net.state_dict()}, saved := io.BytesIO())
        assert not vars(torch.load(io.BytesIO(saved.getvalue()))["weight"])
        x = torch.ones(2, dtype=torch.double, requires_grad=True)
        assert torch.autograd.gradcheck(Twice.apply, x, check_batched_grad=True)
        assert pickle.loads(pickle.dumps(Twice.apply)) == Twice.apply
        step()
        os._exit(0)
        """,
        "code/main.py",
    )
    before = snapshot(project.root)

    child = start("trace", "--cpu", "--format", "json", "code/main.py", "--steps", "-m")
    stdout, stderr = child.communicate()

    assert child.returncode == 0, stderr
    assert [(row["path"], row["verdict"]) for row in json.loads(stdout)["functions"]] == [("code/ops.py", "ok")]
    assert snapshot(project.root) == before


@pytest.mark.torch
def test_steps_stops_an_endless_loop_with_workers(project):
    project.write(OPS, "ops.py").write("""
        import torch
        from ops import step

        while __name__ == "__main__":
            try:
                for batch in torch.utils.data.DataLoader(range(100), num_workers=1):
                    step()
            except BaseException:
                pass
    """)

    code, found = report("trace", "--steps", "3", "--", "main.py")

    assert (code, found["ending"], found["steps"], found["functions"][0]["backward_calls"]) == (0, "steps", 3, 3)


@pytest.mark.torch
@pytest.mark.parametrize(
    ("last_line", "cause"),
    [("1 / 0", "ZeroDivisionError"), ("sys.exit(3)", "status 3"), ("os.kill(os.getpid(), 9)", "killed by a signal")],
)
def test_any_other_failure_is_exit_2(project, last_line, cause):
    project.write(OPS, "ops.py").write(f"import os, sys, ops\nops.step()\n{last_line}\n")
    result = gradfix("trace", "--", "main.py")
    assert result.exit_code == 2 and cause in result.stderr


@pytest.mark.torch
@pytest.mark.parametrize("command", ["trace", "verify"])
def test_ctrl_c_still_reports_and_cleans_up(project, tmp_path_factory, command):
    project.write(OPS, "ops.py").write("""
        import sys, time, torch
        from ops import Twice, step

        step()
        step()
        Twice.apply(torch.ones(1))
        print("waiting", file=sys.stderr, flush=True)
        time.sleep(600)
    """)
    temporary = tmp_path_factory.mktemp("temporary")
    child = start(command, "--format", "json", "main.py", env={**os.environ, "TMPDIR": str(temporary)})
    assert "waiting\n" in iter(child.stderr.readline, "")

    child.send_signal(signal.SIGINT)
    found = json.loads(child.communicate()[0])

    assert child.returncode == 0
    assert found.get("compared", found)["steps"] == 2
    assert not list(temporary.glob("gradfix-*"))
