"""GIAS3's registration by radial basis functions, with its own settings, in millimetres.

Argument: an .npz file with the points of a `template`, and `targets` that lie in its pose.
"""

import json
import sys
import time

import numpy as np
from gias3.registration.RBF import rbfRegNPass

job, start = np.load(sys.argv[1]), time.process_time()
bent = [rbfRegNPass(job["template"], target)[0].tolist() for target in job["targets"]]
print(json.dumps({"seconds": (time.process_time() - start) / len(bent), "shapes": bent}))
