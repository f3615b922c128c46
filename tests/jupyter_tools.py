"""Run a notebook in a real Jupyter kernel, as a student would."""

import sys

import nbformat
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpec
from nbclient import NotebookClient


def run_in_jupyter(notebook, folder, python=sys.executable):
    """What each code cell showed, as text. Like a person, it goes on after an error."""
    document = nbformat.reads(notebook.decode(), 4)
    place = {"metadata": {"path": str(folder)}}

    class InThatPython(AsyncKernelManager):
        kernel_spec = KernelSpec(
            argv=[python, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        )

    options = {"timeout": 120, "allow_errors": True, "kernel_manager_class": InThatPython}
    NotebookClient(document, resources=place, **options).execute()
    return ["\n".join(map(_text, c.outputs)) for c in document.cells if c.cell_type == "code"]


def _text(output):
    if output.output_type == "error":
        return f"{output.ename}: {output.evalue}"
    return output.get("text") or output.data.get("text/plain", "")
