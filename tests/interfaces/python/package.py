"""The library installs outside the checkout, and then runs its README's first example."""

import re
import shutil
import sys

from harness import SOURCE, Cases, equal, main, output_of

case = Cases()
LIBRARY = SOURCE / "clients/python"
OFFLINE = {"PYTHONPATH": "", "PIP_NO_INDEX": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}


def copy_of_the_library(stack, name):
    """Building writes beside the source."""
    folder = stack.dir.parent / name
    shutil.copytree(LIBRARY, folder / "checkout/clients/python")
    return folder


async def install_and_run_the_example(stack, folder, requirement):
    """Its dependencies and setuptools are the system's, so that no registry is needed."""
    await output_of(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", folder)
    python = folder / "bin/python"
    install = ["-m", "pip", "install", "--no-build-isolation", "--no-compile", requirement]
    await output_of(python, *install, env=OFFLINE)
    shutil.rmtree(folder / "checkout")
    assert list(folder.glob("lib/*/site-packages/restante/py.typed"))

    readme = (LIBRARY / "README.md").read_text()
    example, shown = re.search(r"```python\n(.*?)```.*?```text\n(.*?)```", readme, re.S).groups()
    await stack.admin.put_workspace(folder.name)
    agent = await stack.admin.create_token("reader", "agent", workspace=folder.name)
    env = OFFLINE | stack.env | {"RESTANTE_TOKEN": agent.token}
    equal(await output_of(python, "-c", example, env=env, cwd=folder), shown)


@case
async def wheel_installs_and_runs_the_first_example(stack):
    folder = copy_of_the_library(stack, "wheel")
    build = ["-m", "build", "--wheel", "--no-isolation", "--outdir", folder / "dist"]
    await output_of(sys.executable, *build, folder / "checkout/clients/python", env=OFFLINE)
    [wheel] = folder.glob("dist/restante-*-py3-none-any.whl")
    await install_and_run_the_example(stack, folder, wheel)


@case
async def git_url_installs_and_runs_the_first_example(stack):
    folder = copy_of_the_library(stack, "git")
    git = [
        "git",
        "-C",
        folder / "checkout",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@invalid",
    ]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "The library"]):
        await output_of(*git, *command)
    url = f"git+file://{folder}/checkout#subdirectory=clients/python"
    await install_and_run_the_example(stack, folder, url)


main(case)
