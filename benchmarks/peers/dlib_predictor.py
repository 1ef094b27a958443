"""dlib's HOG detector and shape predictor, as in ML-morph but with settings that suit it better.

Argument: an .npz file with a `name`, `paths`, `shapes` and `tested`, which marks the photos to fit.
The predictor starts from the true box. The detector is only timed. Both are kept for later runs.
"""

import json
import sys
import time
from pathlib import Path

import dlib
import numpy as np

PADDING, JITTER = 0.25, 0.03  # of the box

job, random = np.load(sys.argv[1]), np.random.default_rng(0)
paths, shapes, tested = job["paths"], job["shapes"], job["tested"]
home = Path(sys.prefix, str(job["name"]))


def box_of(shape):
    low, size = shape.min(axis=0), np.ptp(shape, axis=0)
    corners = np.array([low - PADDING / 2 * size, low + (1 + PADDING / 2) * size])
    return dlib.rectangle(
        *(corners + random.normal(0, JITTER, 2) * size).astype(int).ravel().tolist()
    )


def train():
    photos = [dlib.load_rgb_image(str(path)) for path in paths[~tested]]
    marked = [
        [
            dlib.full_object_detection(
                box, [dlib.point(*at) for at in shape.round().astype(int).tolist()]
            )
        ]
        for box, shape, is_tested in zip(boxes, shapes, tested)
        if not is_tested
    ]
    options = dlib.shape_predictor_training_options()
    options.tree_depth, options.num_trees_per_cascade_level, options.cascade_depth = 2, 100, 15
    options.oversampling_amount, options.oversampling_translation_jitter = 100, 0.05
    start = time.process_time()
    predictor = dlib.train_shape_predictor(photos, marked, options)
    seconds = time.process_time() - start
    # A scan takes as long whatever it looks for, so one square will do to learn from.
    square = dlib.centered_rect(marked[0][0].rect.center(), 160, 160)
    settings = dlib.simple_object_detector_training_options()
    settings.num_threads, settings.upsample_limit = 1, 0
    detector = dlib.train_simple_object_detector(photos[:1], [[square]], settings)
    home.mkdir(exist_ok=True)
    predictor.save(str(home / "predictor"))
    detector.save(str(home / "detector"))
    (home / "seconds").write_text(str(seconds))


boxes = list(map(box_of, shapes))
if not (home / "seconds").exists():
    train()
predictor = dlib.shape_predictor(str(home / "predictor"))
detector = dlib.simple_object_detector(str(home / "detector"))
times = []
for _ in range(3):
    found, start = [], time.process_time()
    for number in np.flatnonzero(tested):
        photo = dlib.load_rgb_image(str(paths[number]))
        detector(photo, 0)
        found.append([(at.x, at.y) for at in predictor(photo, boxes[number]).parts()])
    times.append((time.process_time() - start) / len(found))
trained = float((home / "seconds").read_text())
print(json.dumps({"train": trained, "fit": min(times), "shapes": found}))
