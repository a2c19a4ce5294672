import json
import os
import subprocess
import sys

from ecgsig.batch import first_run

SCRIPT = """
import gc

import numpy as np

import ecgsig
from ecgsig.batch.first_run import warm_up

def compiled():
    kernels = [x for x in gc.get_objects() if type(x).__name__ == "CPUDispatcher"]
    return {(x.py_func.__qualname__, str(types)) for x in kernels for types in x.signatures}

warm_up(None, 1)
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


def output_of(script, **environment):
    script = "import json; from ecgsig.batch import first_run\n" + script
    run = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, env=os.environ | environment
    )
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def test_the_list_of_kernels_is_what_labelling_loads():
    first_run.warm_up(None, 1)
    loaded = output_of("first_run.warm_up(None, 1); print(json.dumps(first_run.loaded_kernels()))")
    assert loaded == json.loads(first_run.KERNELS.read_text()), "run python -m ecgsig.batch.first_run"


def test_what_other_processes_compile_is_found_in_the_cache(tmp_path):
    listed = json.loads(first_run.KERNELS.read_text())
    (tmp_path / "two.json").write_text(
        json.dumps({x: listed[x] for x in ("ecgsig.layers", "ecgsig.leads.filters")})
    )
    script = f"""
from pathlib import Path
from ecgsig.leads import filters
first_run.KERNELS = Path({str(tmp_path / "two.json")!r})
first_run.compile_on(2)
filters.high_pass(filters.np.ones(9, "f4"), 1.0)
print(json.dumps([len(x) for x in (filters._biquad.stats.cache_hits, filters._biquad.stats.cache_misses)]))
"""
    assert output_of(script, NUMBA_CACHE_DIR=str(tmp_path)) == [1, 0]
