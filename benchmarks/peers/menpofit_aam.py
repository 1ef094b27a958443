"""menpofit's AAM on dense gradient orientations (IGO) at two scales, from the true box.

Arguments: an .npz file with `paths`, `shapes` and `tested`, which marks the photos to fit; and
the feature: igo, double_igo, or no_op for the pixels themselves.
"""

import json
import sys
import time
import warnings

import menpo.io
import numpy as np
from menpo.feature import double_igo, igo, no_op
from menpo.shape import PointCloud
from menpofit.aam import HolisticAAM, LucasKanadeAAMFitter

warnings.simplefilter("ignore")


def load(path, shape):
    image = menpo.io.import_image(str(path))
    image = image.as_greyscale() if image.n_channels == 3 and sys.argv[2] != "no_op" else image
    image.landmarks["shape"] = PointCloud(shape[:, ::-1])
    return image


job = np.load(sys.argv[1])
tested = job["tested"]

start = time.process_time()
images = [
    load(path, shape).crop_to_landmarks_proportion(0.2)
    for path, shape in zip(job["paths"][~tested], job["shapes"][~tested])
]
feature = {"no_op": no_op, "igo": igo, "double_igo": double_igo}[sys.argv[2]]
model = HolisticAAM(images, "shape", holistic_features=feature, diagonal=150, scales=(0.5, 1.0))
fitter = LucasKanadeAAMFitter(model, n_shape=[5, 15], n_appearance=[10, 20])
trained = time.process_time()
found = []
for path, shape in zip(job["paths"][tested], job["shapes"][tested]):
    image = load(path, shape)
    result = fitter.fit_from_bb(image, image.landmarks["shape"].bounding_box(), max_iters=40)
    found.append(result.final_shape.points[:, ::-1].tolist())
each = (time.process_time() - trained) / len(found)
print(json.dumps({"train": trained - start, "fit": each, "shapes": found}))
