import os

import pytest


@pytest.fixture(scope="session")
def jupyter_environment(tmp_path_factory):
    """Variables that keep Jupyter away from the user's own settings, kernels and history."""
    home = tmp_path_factory.mktemp("jupyter")
    private = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    variables = {**os.environ, **{name: str(home / name.lower()) for name in private}, "OMP_NUM_THREADS": "1"}
    if variables.pop("PYTHONDONTWRITEBYTECODE", None):  # or each kernel would compile every import afresh
        variables["PYTHONPYCACHEPREFIX"] = str(home / "bytecode")
    return variables
