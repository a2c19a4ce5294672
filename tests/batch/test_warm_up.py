import subprocess
import sys

SCRIPT = """
import gc

import numpy as np

import ecgsig
from ecgsig.batch.workers import _warm_up

def compiled():
    kernels = [x for x in gc.get_objects() if type(x).__name__ == "CPUDispatcher"]
    return {(x.py_func.__qualname__, str(types)) for x in kernels for types in x.signatures}

_warm_up(None)
before = compiled()
lead = ecgsig.read(ecgsig.SAMPLE).read()
leads = np.hstack((lead, np.gradient(lead, axis=0), -lead))
leads[9000:12000, :2] = np.nan
assert ecgsig.label(leads, 360).morphology.max() > 0
for signal, fs in ((lead[::3], 120), (leads[:900], 360), (lead[:400], 360), (lead[:9000], 1800)):
    ecgsig.label(signal, fs)
assert len(before) > 20 and compiled() == before, compiled() - before
"""


def test_no_recording_needs_a_kernel_that_the_first_run_did_not_compile():
    run = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
